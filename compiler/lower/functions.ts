/** Making function values and applying them. An application is inlined unless there is a reason not to. */
import type { ModuleInstance } from "../types/instances.ts";
import type { Definition, Lambda, Name } from "../types/tree.ts";
import { evaluate } from "./expressions.ts";
import { Frame } from "./frames.ts";
import { type Dimension, dimensionOf, type Layout, layoutOf } from "./layouts.ts";
import { type Lowering, plainMode } from "./lowering.ts";
import { callVersion, canOutline } from "./outline.ts";
import { bind, nameAfter, nameValue } from "./patterns.ts";
import { noteConstant, unshared } from "./sharing.ts";
import { readSizes, sizeOf } from "./sizes.ts";
import { atomsOf, functionValue, isAtom, isRecord, type Leaf, leavesOf, type Value } from "./values.ts";

type Code = Omit<Definition, "variable" | "type" | "declared">;

/** A definition or lambda, with what its free names stand for. */
export interface Closure {
  readonly kind: "closure";
  readonly name: string;
  readonly code: Code;
  readonly home: Frame;
  /** False if it was written inside `#[unsafe]`. */
  readonly checks: boolean;
  /** The work of inlining it so far, for each combination of function arguments. */
  readonly costs: Map<string, Cost>;
  /** How many of its versions that are not inlined are being lowered. */
  unfinished: number;
}

interface Cost {
  total: number;
  /** For one application. */
  most: number;
}

/** What one use of a name gives for the type and size parameters of its definition. */
export interface Instantiation {
  readonly types: readonly Layout[];
  readonly sizes: readonly Dimension[];
}

/** Once inlining a function has taken this much work in all, it is called, unless it is small. */
const inliningBudget = 50_000;
const smallFunction = 1_000;

export const closureOf = (name: string, code: Code, home: Frame, checks: boolean): Closure => ({
  kind: "closure",
  name,
  code,
  home,
  checks,
  costs: new Map(),
  unfinished: 0,
});

export function moduleClosure({ closures }: Lowering, definition: Definition, instance: ModuleInstance): Closure {
  const { name } = definition.variable;
  const inInstance = closures.get(instance) ?? new Map<Definition, Closure>();
  const closure = inInstance.get(definition) ?? closureOf(name, definition, new Frame(instance, name), true);
  closures.set(instance, inInstance.set(definition, closure));
  return closure;
}

export function lambdaValue(lowering: Lowering, { span, parameters, body }: Lambda, frame: Frame): Value {
  const code: Code = {
    span,
    typeParameters: [],
    sizeParameters: [],
    parameters,
    result: body.type,
    body,
    attributes: [],
    isRecursive: false,
  };
  const closure = closureOf(frame.definition, code, frame, lowering.mode.checks);
  return instantiate(lowering, closure, { types: [], sizes: [] });
}

export const instantiationOf = ({ typeArguments, sizeArguments }: Name, frame: Frame): Instantiation => ({
  types: typeArguments.map((type) => layoutOf(type, frame)),
  sizes: sizeArguments.map((size) => dimensionOf(size, frame)),
});

export function instantiate(lowering: Lowering, closure: Closure, instantiation: Instantiation): Value {
  const { parameters, sizeParameters, body } = closure.code;
  if (parameters.length > 0) {
    return functionValue(parameters.length, (args, noinline) => call(lowering, closure, instantiation, args, noinline));
  }
  const frame = frameFor(lowering, closure, instantiation.types);
  sizeParameters.forEach((size, at) => frame.bind(size, instantiation.sizes[at]));
  return evaluate(lowering, body, frame);
}

/** A module-level constant without type or size parameters. The entry point computes it once, outside any loop. */
export function constantValue(lowering: Lowering, closure: Closure): Value {
  const { constants, entry } = lowering;
  let value = constants.get(closure);
  if (!value) {
    const compute = () =>
      lowering.kept?.valueIn(lowering, closure) ?? evaluate(lowering, closure.code.body, closure.home.child());
    const first = entry.own.length;
    value = entry.atTop(() => lowering.within(plainMode, compute, entry));
    const made = entry.own.slice(first);
    lowering.madeFor.set(closure, made);
    noteConstant(lowering, made);
    nameValue(entry, value, closure.name);
    constants.set(closure, value);
  }
  for (const atom of atomsOf(value)) for (const size of atom.shape) entry.facts.assumeSize(size);
  return lowering.local(value);
}

export function apply(lowering: Lowering, callee: Value, args: readonly Value[], noinline = false): Value {
  if (args.length === 0) return callee;
  if (isRecord(callee) || callee.kind !== "function") throw new Error("expected a function");
  const { arity, held, run } = callee;
  const missing = arity - held.length;
  if (args.length < missing) return { kind: "function", arity, held: held.concat(args), run };
  const { b } = lowering;
  const { origin } = b;
  const given = args.slice(0, missing);
  const result = run(held.map((arg) => lowering.local(arg)).concat(given), noinline);
  b.origin = origin;
  return apply(lowering, unshared(lowering, result, given), args.slice(missing), noinline);
}

/** An IR function starts with the origin of its own source, which is no call of it. */
export function frameFor({ b }: Lowering, { name, code, home }: Closure, types: readonly Layout[]): Frame {
  const frame = new Frame(home.instance, name, b.origin.span === code.span ? undefined : b.origin, home);
  code.typeParameters.forEach((parameter, at) => frame.bindType(parameter, types[at]));
  return frame;
}

/** Binds the size parameters that the arguments have as dimensions. */
export function readSizeParameters({ parameters, sizeParameters }: Code, args: readonly Value[], frame: Frame): void {
  if (sizeParameters.length === 0) return;
  parameters.forEach(({ type }, at) => readSizes(sizeParameters, args[at], layoutOf(type, frame), frame));
}

export function bindParameters(lowering: Lowering, code: Code, args: readonly Value[], frame: Frame): void {
  for (const size of code.sizeParameters) nameAfter(lowering.b, size, frame);
  code.parameters.forEach((pattern, at) => bind(lowering, pattern, args[at], frame));
}

function costOf(lowering: Lowering, { costs }: Closure, args: readonly Value[]): Cost {
  const leaves: Leaf[] = [];
  for (const arg of args) leavesOf(arg, leaves);
  lowering.passed += leaves.length;
  let key = "";
  for (const leaf of leaves) if (!isAtom(leaf)) key += `${lowering.identity(leaf)},`;
  const cost = costs.get(key) ?? { total: 0, most: 0 };
  costs.set(key, cost);
  return cost;
}

function call(
  lowering: Lowering,
  closure: Closure,
  { types, sizes }: Instantiation,
  args: readonly Value[],
  noinline: boolean,
): Value {
  const { code } = closure;
  const frame = frameFor(lowering, closure, types);
  readSizeParameters(code, args, frame);
  const unread = code.sizeParameters.filter((size) => !frame.binds(size));
  for (const size of unread) {
    const argument = sizes[code.sizeParameters.indexOf(size)];
    frame.bind(size, sizeOf(lowering, argument) ?? argument);
  }
  bindParameters(lowering, code, args, frame);

  const has = (attribute: string) => code.attributes.some(({ name }) => name === attribute);
  const isKept = code.isRecursive || has("noinline") || (noinline && !code.span.file.isPrelude);
  const cost = costOf(lowering, closure, args);
  const isCostly = cost.total > inliningBudget && cost.most > smallFunction && !has("inline");
  const run = () => {
    if ((isKept || isCostly) && canOutline(code.result, args, frame)) {
      return callVersion(lowering, { closure, types, unread, args, frame, inlining: isKept ? "never" : "allowed" });
    }
    const before = lowering.work;
    const result = evaluate(lowering, code.body, frame);
    cost.total += lowering.work - before;
    cost.most = Math.max(cost.most, lowering.work - before);
    return result;
  };
  lowering.callDepth++;
  try {
    lowering.checkLimits();
    return closure.checks ? run() : lowering.within({ checks: false }, run);
  } finally {
    lowering.callDepth--;
  }
}
