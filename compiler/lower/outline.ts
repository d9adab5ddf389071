/**
 * Applications that are not inlined become calls. A function gets one version for each combination of types, function
 * arguments and attributes. What its body uses from outside, such as constants or the variables of a function
 * argument, becomes further parameters.
 */
import {
  asArray,
  type Atom,
  type Definition,
  type Signature,
  type ValueKind,
  type Variable,
  withSizes,
} from "../core/ir.ts";
import { fail } from "../syntax/diagnostics.ts";
import type { Type, Variable as SourceVariable } from "../types/tree.ts";
import { evaluate } from "./expressions.ts";
import { Frame } from "./frames.ts";
import { FunctionBuilder, kindOf } from "./function-builder.ts";
import { bindParameters, type Closure, frameFor, readSizeParameters } from "./functions.ts";
import { type Dimension, type Layout, layoutOf, mapDimensions, slotsOf } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { consumedBy } from "./patterns.ts";
import { noteCall, unshared } from "./sharing.ts";
import { conform, sizeOf } from "./sizes.ts";
import { atomsOf, isAtom, isRecord, leavesOf, mapAtoms, mapLeaves, type Tree, tuple, type Value } from "./values.ts";

export interface Version {
  signature: Signature;
  /** The variables of other functions that each call passes last. */
  captured: readonly Variable[];
  /** Whether a call has relied on `signature`. */
  isCalled: boolean;
  definition: Definition | undefined;
}

export interface Application {
  readonly closure: Closure;
  readonly types: readonly Layout[];
  /** The size parameters that are no dimension of an argument. */
  readonly unread: readonly SourceVariable[];
  readonly args: readonly Value[];
  /** Binds the parameters to the caller's values. */
  readonly frame: Frame;
  readonly inlining: Signature["inlining"];
}

/** More versions of one function within each other than this means that they never end. */
const deepestNesting = 200;

/** A function or accumulator cannot leave an IR function, nor an accumulator enter one. */
export const canOutline = (result: Type, args: readonly Value[], frame: Frame): boolean =>
  leavesOf(layoutOf(result, frame)).every(({ kind }) => kind === "slot") &&
  leavesOf(tuple(args)).every(({ kind }) => kind !== "accumulator");

const dimensionsOf = (types: readonly Layout[]): Dimension[] =>
  slotsOf(tuple(types)).flatMap(({ dimensions }) => dimensions);

function treeKey<Leaf>(tree: Tree<Leaf>, leafKey: (leaf: Leaf) => string): string {
  return isRecord(tree)
    ? `{${[...tree].map(([name, part]) => `${name}:${treeKey(part, leafKey)}`).join()}}`
    : leafKey(tree);
}

export function callVersion(lowering: Lowering, application: Application): Value {
  const { closure, types, unread, args, frame, inlining } = application;
  const { b, mode } = lowering;
  const unreadSizes = unread
    .map((size) => frame.lookUp(size))
    .map((size) => (size && "element" in size ? size : undefined));
  const sizes = [...unreadSizes, ...dimensionsOf(types).map((dimension) => sizeOf(lowering, dimension))];
  const inputs = [...atomsOf(tuple(args)), ...sizes.filter((size) => size !== undefined)];
  const result = layoutOf(closure.code.result, frame);
  const key = [
    lowering.identity(closure),
    treeKey(tuple(types), (leaf) => (leaf.kind === "slot" ? `${leaf.dimensions.length}${leaf.element}` : "")),
    treeKey(tuple(args), (leaf) =>
      isAtom(leaf) ? `${leaf.shape.length}${leaf.element}` : `${lowering.identity(leaf)}`,
    ),
    sizes.map((size) => size !== undefined),
    [inlining, mode.checks, mode.sequential, mode.sequentialInside],
  ].join(" ");

  let version = lowering.versions.get(key);
  if (!version) {
    const consumed = closure.code.parameters.flatMap((pattern, at) => consumedBy(pattern, args[at]));
    const signature = {
      name: lowering.functionName(closure.name),
      parameters: inputs.map((input, at) => ({ ...kindOf(input), consumed: consumed[at] ?? false })),
      results: slotsOf(result).map(({ element, dimensions }): ValueKind => ({ element, rank: dimensions.length })),
      inlining,
    };
    version = { signature, captured: [], isCalled: false, definition: undefined };
    lowering.versions.set(key, version);
    define(lowering, version, closure, (parameters) => lowerBody(lowering, application, sizes, parameters));
  }
  version.isCalled = true;
  const results = b.call(version.signature, [...inputs, ...version.captured.map((atom) => b.localAtom(atom))]);
  noteCall(lowering, results, inputs);
  let next = 0;
  return conform(
    lowering,
    mapLeaves(result, (): Value => results[next++]),
    result,
  );
}

/** `sizes` are the caller's; each that is present has a parameter, after those of the arguments. */
function lowerBody(
  lowering: Lowering,
  { closure, types, unread, args }: Application,
  sizes: readonly (Atom | undefined)[],
  parameters: readonly Variable[],
): Value {
  const { code, home, name } = closure;
  let next = 0;
  const given = args.map((arg) => mapAtoms(arg, () => parameters[next++]));
  const ownSizes = sizes.map((size) => size && parameters[next++]);
  next = unread.length;
  const ownDimension = ({ size }: Dimension): Dimension => {
    const frame = new Frame(home.instance, name);
    const atom = ownSizes[next++];
    if (atom) frame.bind(size, atom);
    else frame.hidesSizes = true;
    return { kind: "dimension", size, frame };
  };
  const ownTypes = types.map((type) => mapDimensions(type, (dimensions) => dimensions.map(ownDimension)));
  const frame = frameFor(lowering, closure, ownTypes);
  readSizeParameters(code, given, frame);
  unread.forEach((size, at) => ownSizes[at] && frame.bind(size, ownSizes[at]));
  const conformed = code.parameters.map(({ type }, at) => conform(lowering, given[at], layoutOf(type, frame)));
  bindParameters(lowering, code, conformed, frame);
  return unshared(lowering, evaluate(lowering, code.body, frame), []);
}

/** What a body captures is known only at its end, so one whose recursive calls passed too little is lowered again. */
function define(
  lowering: Lowering,
  version: Version,
  closure: Closure,
  build: (parameters: Variable[]) => Value,
): void {
  const { versions } = lowering;
  const { signature } = version;
  const origin = { span: closure.code.span, definition: closure.name, caller: undefined };
  if (++closure.unfinished > deepestNesting) {
    fail(origin.span, "this recursion passes a different function each time, so it cannot be compiled");
  }
  const earlier = versions.size;
  while (!version.definition) {
    const b = new FunctionBuilder(origin);
    const inputs = b.sizedVariables(signature.parameters);
    for (const atom of version.captured) b.capture(atom);
    const results = atomsOf(lowering.within({}, () => build(inputs), b));
    if (b.captured.size > version.captured.length) {
      version.captured = [...b.captured.keys()];
      const further = version.captured.map((atom) => ({ ...kindOf(atom), consumed: false }));
      version.signature = { ...signature, parameters: [...signature.parameters, ...further] };
      if (version.isCalled) {
        for (const key of [...versions.keys()].slice(earlier)) versions.delete(key);
        continue;
      }
    }
    const parameters = withSizes([...inputs, ...b.captured.values()]).map(asArray);
    version.definition = { signature: version.signature, parameters, body: b.finish(withSizes(results)), origin };
  }
  closure.unfinished--;
}
