/**
 * `jvp2`, `vjp2` and `with_vjp`. The function is lowered by itself, transformed, and copied to where it is applied, so
 * an outer derivative finds nothing left of an inner one but ordinary IR.
 */
import { define } from "../core/builder.ts";
import { CallGraph } from "../core/call-graph.ts";
import { asArray, type Atom, type Definition, type Signature, withSizes } from "../core/ir.ts";
import { userFrames } from "../core/origins.ts";
import { jvp } from "../differentiate/forward.ts";
import type { CustomReverse, Library } from "../differentiate/library.ts";
import { vjp } from "../differentiate/reverse.ts";
import type { Attribute } from "../syntax/ast.ts";
import { fail } from "../syntax/diagnostics.ts";
import type { Expression } from "../types/tree.ts";
import { FunctionBuilder, kindOf } from "./function-builder.ts";
import { apply } from "./functions.ts";
import type { Layout } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import type { Version } from "./outline.ts";
import { conform } from "./sizes.ts";
import { atomsOf, mapAtoms, tuple, type Value, withAtoms } from "./values.ts";

/** An application, lowered as a function of the arguments' atoms and then of the variables that it captures. */
class Staged {
  readonly b: FunctionBuilder;
  readonly result: Value;
  private readonly given: readonly Atom[];
  private readonly inputs: readonly Atom[];

  /** Unless `keepsSizes`, the arguments only show the structure: their sizes need not be in scope. */
  constructor(lowering: Lowering, callee: Value, args: readonly Value[], keepsSizes = true) {
    const b = (this.b = new FunctionBuilder(lowering.b.origin));
    this.given = args.flatMap(atomsOf);
    this.inputs = b.sizedVariables(this.given.map(kindOf));
    let next = 0;
    const parameter = (atom: Atom) => {
      const input = b.name(this.inputs[next++], atom.kind === "variable" ? atom.hint : "");
      return b.reshape(input, keepsSizes ? atom.shape.map((size) => b.localAtom(size)) : input.shape);
    };
    const parameters = args.map((arg) => mapAtoms(arg, parameter));
    this.result = lowering.within({}, () => apply(lowering, callee, parameters), b);
  }

  /** What a call passes. */
  argumentsIn(caller: FunctionBuilder): Atom[] {
    return [...this.given, ...[...this.b.captured.keys()].map((atom) => caller.localAtom(atom))];
  }

  definition(name: string): Definition {
    const { b } = this;
    const [values, results] = [[...this.inputs, ...b.captured.values()], atomsOf(this.result)];
    const parameters = values.map((value) => ({ ...kindOf(value), consumed: false }));
    const signature: Signature = { name, parameters, results: results.map(kindOf), inlining: "allowed" };
    const body = b.finish(withSizes(results));
    return { signature, parameters: withSizes(values).map(asArray), body, origin: b.origin };
  }
}

export function forwardDerivative(lowering: Lowering, [callee, point, direction]: readonly Value[]): Value {
  const { b } = lowering;
  const staged = new Staged(lowering, callee, [point]);
  const values = jvp(b, libraryOf(lowering), staged.definition("jvp"), staged.argumentsIn(b), atomsOf(direction));
  return withAtoms(tuple([staged.result, staged.result]), values);
}

export function reverseDerivative(lowering: Lowering, [callee, point, weights]: readonly Value[]): Value {
  const { b } = lowering;
  const staged = new Staged(lowering, callee, [point]);
  const activity = atomsOf(point).map(() => true);
  const [definition, args] = [staged.definition("vjp"), staged.argumentsIn(b)];
  return withAtoms(
    tuple([staged.result, point]),
    vjp(b, libraryOf(lowering), definition, args, activity, atomsOf(weights)),
  );
}

const customReverses = new WeakMap<Signature, CustomReverse>();

/** A call, which stays one for as long as reverse mode may meet it. It also passes what `reverse` captures. */
export function withReverse(lowering: Lowering, [callee, reverse, point]: readonly Value[], result: Layout): Value {
  const { b } = lowering;
  const primal = new Staged(lowering, callee, [point]);
  const back = new Staged(lowering, reverse, [primal.result, primal.result], false);
  const captured = [...back.b.captured.keys()];
  for (const variable of captured) primal.b.capture(variable);
  const [forwards, backwards] = [primal, back].map((staged, at) => {
    const definition = staged.definition(lowering.functionName(at === 0 ? "with_vjp" : "custom_vjp"));
    const { signature } = definition;
    lowering.versions.set(signature.name, { signature, captured: [], isCalled: true, definition });
    return signature;
  });
  const order = [...primal.b.captured.keys()];
  const positions = captured.map((variable) => atomsOf(point).length + order.indexOf(variable));
  customReverses.set(forwards, { reverse: backwards, captured: positions });
  return conform(lowering, withAtoms(primal.result, b.call(forwards, primal.argumentsIn(b))), result);
}

function libraryOf(lowering: Lowering): Library {
  const { versions, b } = lowering;
  const [{ span }] = userFrames(b.origin);
  const definitions = () => [...versions.values()].flatMap((version) => version.definition ?? []);
  const definition = ({ name }: Signature) =>
    definitions().find(({ signature }) => signature.name === name) ??
    fail(span, "this differentiates a function from within that function's own recursion, which cannot be compiled");
  return {
    definition,
    isRecursive: ({ name }) => new CallGraph({ definitions: definitions(), entryPoints: [] }).isRecursive(name),
    customReverse: (callee) => customReverses.get(callee),
    loopAttribute: (loop) => lowering.loopAttributes.get(loop.span),
    derived(callee, { mode, activity }, kinds, build) {
      const key = `${callee.name} ${mode} ${activity.join()}`;
      const known = versions.get(key);
      if (known) return known.signature;
      const signature = { ...kinds, name: lowering.functionName(`${callee.name}_${mode}`), inlining: callee.inlining };
      const version: Version = { signature, captured: [], isCalled: true, definition: undefined };
      versions.set(key, version);
      version.definition = define(signature, definition(callee).origin, build);
      return signature;
    },
  };
}

/** Notes `#[stripmine(k)]` or `#[bound(n)]`, for reverse mode to find by the origin of the loop. */
export function noteLoopAttribute({ loopAttributes }: Lowering, attribute: Attribute, loop: Expression): void {
  const { name } = attribute;
  const value = Number(attribute.arguments.at(0)?.name);
  if ((name === "stripmine" || name === "bound") && Number.isSafeInteger(value)) {
    loopAttributes.set(loop.span, { name, value });
  }
}
