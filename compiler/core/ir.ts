/**
 * The core IR: typed A-normal form over scalars and arrays of scalars.
 *
 * Evaluation is strict and in order. An assertion guards everything after it, and no other operation checks anything.
 * An array that is updated in place is consumed: neither it nor an alias is used again.
 * Shapes that must be equal are equal at run time, but need not be the same atoms.
 */
import type { EntryPoint, Tunable } from "../program-map.ts";
import type { PrimitiveType, PrimitiveValue } from "../syntax/primitive-types.ts";
import type { Span } from "../syntax/source.ts";
import type { PrimitiveName } from "./primitives.ts";

/** A scalar has an empty shape. Dimensions are `i64` atoms. */
export interface Type {
  readonly element: PrimitiveType;
  readonly shape: readonly Atom[];
}

export interface Variable extends Type {
  readonly kind: "variable";
  /** Dense within a function, for indexing side tables. */
  readonly id: number;
  /** Its name in the source, or empty. */
  hint: string;
}

export interface Constant extends Type {
  readonly kind: "constant";
  readonly value: PrimitiveValue;
}

export type Atom = Variable | Constant;

/** The expression that a statement came from, the function that holds it, and the call that led there. */
export interface Origin {
  readonly span: Span;
  readonly definition: string;
  readonly caller: Origin | undefined;
  /** What the attributes around the expression ask of later passes. */
  readonly wishes?: readonly Wish[];
}

export const flatteningWishes = [
  "no_outer",
  "no_intra",
  "only_intra",
  "only_inner",
  "sequentialise_nonuniform",
] as const;

export type Wish = (typeof flatteningWishes)[number] | "safety_checks" | "unroll";

export interface Statement<Kind extends Operation = Operation> {
  readonly results: readonly Variable[];
  readonly operation: Kind;
  readonly origin: Origin;
}

export interface Block {
  readonly statements: readonly Statement[];
  readonly results: readonly Atom[];
}

/** The indices `start`, `start + stride` and so on, `count` in all. */
export interface Range {
  readonly kind: "range";
  readonly start: Atom;
  readonly count: Atom;
  readonly stride: Atom;
}

/** For every dimension of an array, either one index, which removes the dimension, or a range. */
export type Selection = readonly (Atom | Range)[];

/** An associative function on tuples of values. Its results have the shapes of `neutral`. */
export interface Operator {
  readonly neutral: readonly Atom[];
  readonly commutative: boolean;
  readonly left: readonly Variable[];
  readonly right: readonly Variable[];
  readonly body: Block;
}

/**
 * The one parallel form: `body` runs for each `index` below `width`, in any order.
 *
 * The body yields the operands of each reduction, then one row of each mapped array.
 * The statement yields the updated targets, then the reduced values, then the mapped arrays.
 * A scan is a `Prefix` in the body; a scatter or histogram is an `Accumulate`.
 * The body consumes nothing from outside, and never reads a target.
 */
export interface Sweep {
  readonly kind: "sweep";
  readonly index: Variable;
  readonly width: Atom;
  /** Consumed, and write-only within the body, however deeply nested. */
  readonly targets: readonly Variable[];
  readonly reductions: readonly Operator[];
  readonly body: Block;
  /** Must run as a loop. Sweeps inside it may still be parallel. */
  readonly sequential: boolean;
  /** The other parallel expressions that were fused into this one. */
  readonly fused: readonly Origin[];
}

/** Directly in a sweep's body: `initial` combined with `values` of every iteration up to and including this one. */
export interface Prefix {
  readonly kind: "prefix";
  readonly operator: Operator;
  readonly initial: readonly Atom[];
  readonly values: readonly Atom[];
}

/**
 * Writes elements or rows of an enclosing sweep's targets, or combines them atomically with what is there.
 * In the `memory` stage an array value was built in a view of the target, so there is nothing left to write.
 */
export interface Accumulate {
  readonly kind: "accumulate";
  readonly targets: readonly Variable[];
  readonly indices: readonly Atom[];
  readonly values: readonly Atom[];
  readonly operator: Operator | undefined;
}

/** A dimension of a result may be another result. */
export interface Branch {
  readonly kind: "branch";
  readonly condition: Atom;
  readonly whenTrue: Block;
  readonly whenFalse: Block;
}

/** A dimension of a parameter may be another parameter. A `while` loop runs as long as its first parameter holds. */
export interface Loop {
  readonly kind: "loop";
  readonly parameters: readonly Variable[];
  readonly initial: readonly Atom[];
  /** Absent in a `while` loop. `index` has the type of `count`. */
  readonly counter: { readonly index: Variable; readonly count: Atom } | undefined;
  readonly body: Block;
}

export interface Dimension {
  readonly index: Variable;
  readonly width: Atom;
}

/** How a kernel's iterations are spread over the device. */
export type Schedule =
  /** A thread for each iteration. Sweeps in the body are loops. With a `patch`, most iterations compute so many elements. */
  | { readonly kind: "threads"; readonly patch?: readonly number[] }
  /**
   * A team of threads for each iteration. They share out the body's sweeps, and its arrays are in shared memory.
   * A block holds several teams only if each fits in a warp.
   */
  | { readonly kind: "blocks"; readonly threads: Atom; readonly teams: Atom }
  /** As `blocks`, but a prefix carries on along the last dimension. A thread takes at most `length * rounds` of its steps. */
  | { readonly kind: "chained"; readonly length: number; readonly rounds: number }
  /** The last two dimensions are cut into tiles that share the operands of the body's one reduction. */
  | { readonly kind: "tiles"; readonly perThread: number };

/** A launch. It yields the updated targets, which are all that its body writes. Only in the `kernels` stage. */
export interface Kernel {
  readonly kind: "kernel";
  readonly space: readonly Dimension[];
  readonly schedule: Schedule;
  readonly targets: readonly Variable[];
  readonly body: Block;
  readonly fused: readonly Origin[];
  /** The settings that chose this version. */
  readonly tunables: readonly string[];
}

export type DeviceLimit = "cooperative" | "compute_units" | "block_threads" | "warp_threads" | "shared_bytes";

export type Operation =
  | { readonly kind: "primitive"; readonly name: PrimitiveName; readonly args: readonly Atom[] }
  /** The atoms in the message are integers. */
  | { readonly kind: "assert"; readonly condition: Atom; readonly message: readonly (string | Atom)[] }
  /** Prints a value on standard error, or captures it. Kernels leave it out. */
  | { readonly kind: "trace"; readonly label: string; readonly value: Atom; readonly toFile?: boolean }
  /** Reads one scalar. */
  | { readonly kind: "index"; readonly array: Variable; readonly indices: readonly Atom[] }
  // These four are views: the result is an alias of the operand.
  | { readonly kind: "slice"; readonly array: Variable; readonly selection: Selection }
  /** Dimension `d` of the result is dimension `order[d]` of the array. */
  | { readonly kind: "permute"; readonly array: Variable; readonly order: readonly number[] }
  | { readonly kind: "reshape"; readonly array: Variable; readonly shape: readonly Atom[] }
  /** The value itself, hidden from the optimiser. */
  | { readonly kind: "opaque"; readonly value: Atom }
  | { readonly kind: "literal"; readonly rows: readonly Atom[] }
  /** A new array whose contents are undefined. `reason` says why, if the compiler and not the source wants it. */
  | { readonly kind: "scratch"; readonly shape: readonly Atom[]; readonly reason: string | undefined }
  /** Consumes the array. The value is no alias of it. */
  | { readonly kind: "update"; readonly array: Variable; readonly selection: Selection; readonly value: Atom }
  /** Arguments and results are laid out by `withSizes`. */
  | { readonly kind: "call"; readonly callee: Signature; readonly args: readonly Atom[] }
  /** An `i64` that is fixed when the executable starts. */
  | { readonly kind: "limit"; readonly name: DeviceLimit }
  | ({ readonly kind: "tunable" } & Tunable)
  | Branch
  | Loop
  | Sweep
  | Prefix
  | Accumulate
  | Kernel;

export interface ValueKind {
  readonly element: PrimitiveType;
  readonly rank: number;
}

/** All that a caller knows. Results may be aliases of arguments. */
export interface Signature {
  /** Unique in the program. */
  readonly name: string;
  readonly parameters: readonly (ValueKind & { readonly consumed: boolean })[];
  readonly results: readonly ValueKind[];
  readonly inlining: "allowed" | "never";
}

/** Parameters and results are laid out by `withSizes`, so each dimension of a parameter is a variable of its own. */
export interface Definition {
  readonly signature: Signature;
  readonly parameters: readonly Variable[];
  readonly body: Block;
  readonly origin: Origin;
}

export interface Program {
  readonly definitions: readonly Definition[];
  /** An entry point with an opaque parameter has no definition. */
  readonly entryPoints: readonly { readonly description: EntryPoint; readonly definition: string | undefined }[];
}

export const entryNames = ({ entryPoints }: Program): Set<string | undefined> =>
  new Set(entryPoints.map(({ definition }) => definition));

const noDimensions: readonly Atom[] = [];

export const scalar = (element: PrimitiveType): Type => ({ element, shape: noDimensions });

export function constant(element: PrimitiveType, value: PrimitiveValue): Constant {
  return { kind: "constant", element, shape: noDimensions, value };
}

export const i64 = (value: number | bigint): Constant => constant("i64", BigInt(value));
export const bool = (value: boolean): Constant => constant("bool", value);

export const isArray = (atom: Atom): atom is Variable & { readonly shape: { 0: Atom } } => atom.shape.length > 0;

export const isConstant = (atom: Atom, value: PrimitiveValue): boolean =>
  atom.kind === "constant" && Object.is(atom.value, value);

export const sameAtom = (a: Atom, b: Atom): boolean =>
  a === b || (a.kind === "constant" && a.element === b.element && isConstant(b, a.value));

export function sameAtoms(a: readonly Atom[], b: readonly Atom[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!sameAtom(a[at], b[at])) return false;
  return true;
}

/** Narrows an atom that is known to be an array. */
export function asArray(atom: Atom): Variable {
  if (atom.kind === "constant") throw new Error("a constant was used as an array");
  return atom;
}

export const range = (start: Atom, count: Atom, stride: Atom = i64(1)): Range => ({
  kind: "range",
  start,
  count,
  stride,
});

export const selectedShape = (selection: Selection): Atom[] =>
  selection.flatMap((part) => (part.kind === "range" ? [part.count] : []));

/** The values, followed by every dimension of each. */
export const withSizes = <A extends Atom>(values: readonly A[]): (A | Atom)[] => [
  ...values,
  ...values.flatMap((value) => value.shape),
];

export const is = <Kind extends Operation["kind"]>(
  statement: Statement,
  kind: Kind,
): statement is Statement<Extract<Operation, { kind: Kind }>> => statement.operation.kind === kind;

export const reducedCount = (sweep: Sweep): number =>
  sweep.reductions.reduce((count, operator) => count + operator.neutral.length, 0);

/** A sweep's results and those of its body, by role. */
export function sweepParts({ results, operation }: Statement<Sweep>) {
  const targets = operation.targets.length;
  const reduced = reducedCount(operation);
  return {
    updated: results.slice(0, targets),
    reduced: results.slice(targets, targets + reduced),
    mapped: results.slice(targets + reduced),
    operands: operation.body.results.slice(0, reduced),
    rows: operation.body.results.slice(reduced),
  };
}

/** Cuts a list that has an item for each component of each operator into one list per operator. */
export function perOperator<Item>(operators: readonly Operator[], items: readonly Item[]): Item[][] {
  let at = 0;
  return operators.map((operator) => items.slice(at, (at += operator.neutral.length)));
}
