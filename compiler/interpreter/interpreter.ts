/**
 * Runs checked programs directly from the typed tree. It shares nothing with lowering and the passes, so it is the
 * oracle for their tests.
 */
import type { Origin } from "../core/ir.ts";
import { backtrace } from "../core/origins.ts";
import type { EntryPoint } from "../program-map.ts";
import type { Span } from "../syntax/source.ts";
import { elementCount, typeText } from "../testing/binary-values.ts";
import { dataValue, elementReader, type DataValue } from "../testing/values.ts";
import { ModuleInstance } from "../types/instances.ts";
import { showSize } from "../types/show.ts";
import type { Definition, FunctionType, Type } from "../types/tree.ts";
import { scalars, sizeOf } from "../types/types.ts";
import { leafCount, leavesOf, mostLeaves, packed, sizesOf, tooLarge } from "./arrays.ts";
import { moduleDefinition } from "./functions.ts";
import { fromPrimitive, toPrimitive } from "./scalars.ts";
import { Frame, homeOf, Scope, type Machine, type Site } from "./scopes.ts";
import { dimensionsOf, lengthAt, live, readSizes, sizeIfKnown, unfold, type LiveType } from "./types.ts";
import { apply, ArrayValue, fail, Failure, plain, type Value } from "./values.ts";

export interface TypedValue {
  readonly value: Value;
  readonly type: LiveType;
}

/** A call in progress. Its variables can be read only until the program goes on. */
export interface StackFrame {
  readonly origin: Origin;
  variables(): Map<string, TypedValue>;
}

export interface Observers {
  readonly trace?: (line: string) => void;
  /** The program waits at a `#[break]` until this returns. The stack has the user's frames, innermost first. */
  readonly pause?: (stack: readonly StackFrame[]) => void;
  /** Hears of each binding, branch and body in the user's files before it is evaluated, and how many calls deep it is. */
  readonly step?: (span: Span, depth: number, stack: () => readonly StackFrame[]) => void;
}

/** A failure of the running program. The message ends with the backtrace. */
export class RunFailure extends Error {
  override readonly name = "RunFailure";
  readonly frames: readonly StackFrame[];

  constructor(message: string, frames: readonly StackFrame[]) {
    super(frames.length > 0 ? `${message}\n\nBacktrace:\n${backtrace(frames[0].origin).trimEnd()}` : message);
    this.frames = frames;
  }
}

const mostFrames = 40;

function depthOf(top: Frame | undefined): number {
  let depth = 0;
  for (let frame = top; frame; frame = frame.caller) depth++;
  return depth;
}

function stackFrom(top: Frame | undefined): StackFrame[] {
  const calls: [Frame, Site][] = [];
  for (let frame = top; frame && calls.length < mostFrames; frame = frame.caller) {
    if (frame.site && !frame.site.span.file.isPrelude) calls.push([frame, frame.site]);
  }
  return calls.reduceRight((callers: StackFrame[], [frame, { span, scope }]) => {
    const origin = { span, definition: scope.routine.name, caller: callers.at(0)?.origin };
    return [{ origin, variables: () => variablesIn(scope, frame) }, ...callers];
  }, []);
}

function variablesIn(scope: Scope, frame: Frame): Map<string, TypedValue> {
  const variables = new Map<string, TypedValue>();
  for (const [key, binding] of scope.visible()) {
    if (binding.kind !== "slot" || "kind" in key || !/^[\w']+$/.test(key.name)) continue;
    const value = homeOf(binding, { scope, frame }).slots[binding.slot];
    variables.set(key.name, { value, type: live(binding.type, { scope, frame }) });
  }
  return variables;
}

/** Keeps the constants that it has computed, also from one checked program to another that shares its files. */
export class Interpreter {
  readonly #machine: Machine;
  readonly #instance = new ModuleInstance();

  constructor({ trace = () => {}, pause, step }: Observers = {}) {
    const stack = () => stackFrom(this.#machine.top);
    this.#machine = {
      top: undefined,
      differentiation: undefined,
      definitions: new Map(),
      typeScopes: new Map(),
      trace,
      pause: () => pause?.(stack()),
      step: step && ((span) => step(span, depthOf(this.#machine.top), stack)),
    };
  }

  /** Applies a top-level definition to arguments of its types, whose sizes it checks. Throws a `RunFailure`. */
  call(definition: Definition, args: readonly Value[]): TypedValue {
    const machine = this.#machine;
    const { top, differentiation } = machine;
    machine.top = machine.differentiation = undefined;
    try {
      return this.#call(definition, args);
    } catch (error) {
      const isTooDeep = error instanceof RangeError && error.message.includes("call stack");
      if (!isTooDeep && !(error instanceof Failure)) throw error;
      throw new RunFailure(
        isTooDeep ? "Out of stack: the recursion is too deep." : error.message,
        stackFrom(machine.top),
      );
    } finally {
      Object.assign(machine, { top, differentiation });
    }
  }

  /** As `call`, but the arguments' types are checked too, and a tuple gives a result for each part. */
  run(definition: Definition, entry: EntryPoint, inputs: readonly DataValue[]): TypedValue[] {
    const problem = inputProblem(entry, inputs);
    if (problem) throw new RunFailure(problem, []);
    const result = this.call(definition, inputs.map(fromData));
    const whole = unfold(result.type);
    if (entry.results.length === 1 || whole.type.kind !== "record") return [result];
    const values = result.value as readonly Value[];
    return [...whole.type.fields.values()].map((type, at) => ({ value: values[at], type: live(type, whole) }));
  }

  /** The type of a top-level function's first parameter, for some choice of the function's sizes. */
  parameterType({ variable, sizeParameters, type }: Definition, chooseSize: () => number): LiveType {
    const scope = Scope.outermost(this.#machine, this.#instance, variable.name);
    const frame = new Frame(0);
    for (const size of sizeParameters) frame.slots[scope.bind(size, scalars.i64)] = chooseSize();
    return { type: arrowOf(type).parameter, scope, frame };
  }

  #call(definition: Definition, args: readonly Value[]): TypedValue {
    const scope = Scope.outermost(this.#machine, this.#instance, definition.variable.name);
    const frame = new Frame(0);
    const unread = new Set(definition.sizeParameters);
    let type: Type = definition.type;
    const arrows = args.map((value) => {
      const arrow = arrowOf(type);
      if (arrow.name) frame.slots[scope.bind(arrow.name, arrow.parameter)] = value;
      readSizes(unread, arrow.parameter, scope)?.(frame, value);
      type = arrow.result;
      return arrow;
    });
    arrows.forEach(({ parameter }, at) => {
      const pattern = definition.parameters.at(at);
      const label = pattern?.kind === "name" ? pattern.variable.name : `${at + 1}`;
      checkSizes(args[at], live(parameter, { scope, frame }), label);
    });

    const instantiate = moduleDefinition(this.#machine, { definition, instance: this.#instance });
    const typeArguments = definition.typeParameters.map((name) => ({ kind: "parameter", name }) as const);
    const sizeArguments = definition.sizeParameters.map(sizeOf);
    const callee = instantiate(undefined, { typeArguments, sizeArguments, scope, frame });
    return { value: args.length > 0 ? apply(callee, args) : callee, type: live(type, { scope, frame }) };
  }
}

const arrowOf = (type: Type) => (type.kind === "exists" ? type.type : type) as FunctionType;

function checkSizes(value: Value, type: LiveType, label: string): void {
  for (const dimension of dimensionsOf(type)) {
    const actual = lengthAt(value, dimension.path);
    const required = sizeIfKnown(dimension) ?? actual;
    if (required === actual) continue;
    const size = dimension.size.kind === "literal" ? required : `${showSize(dimension.size)} = ${required}`;
    fail(
      `Entry point arguments have invalid sizes: argument ${label} has size ${actual}, which does not match ${size}.`,
    );
  }
}

function inputProblem({ name, parameters }: EntryPoint, inputs: readonly DataValue[]): string | undefined {
  const opaque = parameters.find(({ element }) => !element);
  if (opaque) return `${name} cannot be given input: values of type ${opaque.type} have no external representation.`;
  if (inputs.length !== parameters.length) {
    const count = `${parameters.length} argument${parameters.length === 1 ? "" : "s"}`;
    return `Bad input: ${name} takes ${count}, but was given ${inputs.length}.`;
  }
  if (inputs.some(({ shape }) => elementCount(shape) > mostLeaves)) return `Bad input: ${tooLarge}`;
  const at = parameters.findIndex(
    ({ element, shape }, at) => element !== inputs[at].element || shape.length !== inputs[at].shape.length,
  );
  if (at < 0) return undefined;
  return `Bad input for argument ${at + 1} of ${name}: the value has type ${typeText(inputs[at])}, and not ${parameters[at].type}.`;
}

function fromData(data: DataValue): Value {
  const [axis, elementAt] = [packed(data.shape), elementReader(data)];
  const leaves: Value[] = [];
  for (let at = 0, count = leafCount(axis); at < count; at++) leaves.push(fromPrimitive(elementAt(at)));
  return axis ? new ArrayValue(leaves, 0, axis, 0) : leaves[0];
}

/** Nothing, unless it is a scalar or an array of them. */
export function toData({ value, type }: TypedValue): DataValue | undefined {
  let leaf = unfold(type);
  while (leaf.type.kind === "array") leaf = unfold(live(leaf.type.element, leaf));
  if (leaf.type.kind !== "primitive") return undefined;
  const element = leaf.type.name;
  const [shape, leaves] = value instanceof ArrayValue ? [sizesOf(value.axis), leavesOf(value)] : [[], [value]];
  return dataValue(
    { element, shape },
    leaves.map((scalar) => toPrimitive(element, plain(scalar))),
  );
}
