/** Names, function values and their application. A body is compiled when it is first run. */
import type { Apply, Definition, Expression, Lambda, Name, Pattern, TypeName, Variable } from "../types/tree.ts";
import { none } from "../types/types.ts";
import type { Resolved } from "../types/instances.ts";
import { frozen } from "./arrays.ts";
import { compile, compileStep } from "./expressions.ts";
import { intrinsic } from "./intrinsics.ts";
import { both, compilePattern } from "./patterns.ts";
import { Frame, memoised, Scope } from "./scopes.ts";
import type { Code, Instantiate, Instantiation, Machine } from "./scopes.ts";
import { beforeRunning, evaluateSize, live, primitiveOf, readSizes, unknownSize } from "./types.ts";
import { apply, Callable, type Value } from "./values.ts";

interface Source {
  readonly typeParameters?: readonly TypeName[];
  readonly sizeParameters?: readonly Variable[];
  readonly parameters: readonly Pattern[];
  readonly body: Expression;
}

function compileBody({ typeParameters = none, sizeParameters = none, parameters, body }: Source, scope: Scope) {
  typeParameters.forEach((parameter, position) => scope.bindParameter(parameter, position));
  const unread = new Set(sizeParameters);
  const reads = parameters.map(({ type }) => (unread.size > 0 ? readSizes(unread, type, scope) : undefined));
  for (const size of unread) scope.bindParameter(size, sizeParameters.indexOf(size));
  const binders = parameters.map((pattern, position) => both(reads[position], compilePattern(pattern, scope)));
  return { binders, code: compileStep(body, scope) };
}

/** `scope` is a new routine's. */
export function compileFunction(source: Source, scope: Scope): Instantiate {
  const { routine } = scope;
  const { machine } = routine;
  const arity = source.parameters.length;
  let compiled: ReturnType<typeof compileBody> | undefined;
  function call(home: Frame | undefined, instantiation: Instantiation | undefined, args: readonly Value[]): Value {
    const { binders, code } = (compiled ??= compileBody(source, scope));
    const frame = new Frame(routine.slotCount, home, instantiation);
    for (let position = 0; position < arity; position++) binders[position](frame, args[position]);
    frame.caller = machine.top;
    machine.top = frame;
    const result = code(frame);
    machine.top = frame.caller;
    return result;
  }
  return arity === 0
    ? (home, instantiation) => call(home, instantiation, none)
    : (home, instantiation) => new Callable(arity, (args) => call(home, instantiation, args), home);
}

/** One without type or size parameters is computed once, when it is first needed. */
export const moduleDefinition = (machine: Machine, { definition, instance }: Resolved<Definition>): Instantiate =>
  memoised(machine.definitions, instance, definition, () => {
    const instantiate = compileFunction(definition, Scope.outermost(machine, instance, definition.variable.name));
    if (definition.typeParameters.length + definition.sizeParameters.length > 0) return instantiate;
    let value: Value | undefined;
    return () => (value ??= frozen(instantiate(undefined, undefined)));
  });

export function compileLambda(lambda: Lambda, scope: Scope): Code {
  const instantiate = compileFunction(lambda, scope.nested());
  return (frame) => instantiate(frame, undefined);
}

export function compileName(name: Name, scope: Scope): Code {
  if (name.variable.meaning) {
    const { machine, instance } = scope.routine;
    const resolved = instance.value(name.variable);
    if (typeof resolved === "string") return compileIntrinsic(resolved, name, scope.block());
    return compileUse(moduleDefinition(machine, resolved), name, scope);
  }
  const binding = scope.lookUp(name.variable);
  if (!binding) {
    return () => {
      throw unknownSize;
    };
  }
  const steps = scope.routine.depth - binding.depth;
  if (binding.kind === "function") return compileUse(binding.instantiate, name, scope, steps);
  const { slot } = binding;
  if (binding.kind === "parameter") return (frame) => sizeArgument(frame.up(steps), slot, binding.position);
  if (steps === 0) return (frame) => frame.slots[slot];
  return steps === 1 ? (frame) => frame.parent!.slots[slot] : (frame) => frame.up(steps).slots[slot];
}

function sizeArgument({ slots, instantiation }: Frame, slot: number, position: number): Value {
  if (!instantiation) throw unknownSize;
  const { sizeArguments, scope, frame } = instantiation;
  return (slots[slot] ??= evaluateSize({ size: sizeArguments[position], scope, frame }));
}

/** A local function's home is `steps` routines out. */
function compileUse(instantiate: Instantiate, name: Name, outer: Scope, steps?: number): Code {
  const { typeArguments, sizeArguments } = name;
  const site = outer.site(name);
  const { scope } = site;
  const isPolymorphic = typeArguments.length + sizeArguments.length > 0;
  return (frame) => {
    frame.site = site;
    const home = steps === undefined ? undefined : frame.up(steps);
    return instantiate(home, isPolymorphic ? { typeArguments, sizeArguments, scope, frame } : undefined);
  };
}

function compileIntrinsic(intrinsicName: string, { typeArguments }: Name, scope: Scope): Code {
  const { machine } = scope.routine;
  const make = intrinsic(intrinsicName);
  const known = typeArguments.map((type) => beforeRunning(type, scope));
  if (!known.every(primitiveOf))
    return (frame) =>
      make(
        typeArguments.map((type) => live(type, { scope, frame })),
        machine,
      );
  const value = make(known, machine);
  return () => value;
}

export function compileApply(expression: Apply, scope: Scope): Code {
  const { isInfix, arguments: written } = expression;
  const codes = (isInfix ? written : written.toReversed()).map((argument) => compile(argument, scope));
  const callee = compile(expression.function, scope);
  const site = scope.site(expression);
  const last = codes.length - 1;
  return (frame) => {
    const args = new Array<Value>(last + 1);
    for (let at = 0; at <= last; at++) args[isInfix ? at : last - at] = codes[at](frame);
    const value = callee(frame);
    frame.site = site;
    return apply(value, args);
  };
}
