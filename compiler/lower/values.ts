/**
 * What an expression evaluates to while it is lowered: a tree that is known now, over atoms that are known at run time.
 *
 * An array of records is a record of arrays. A sum is a record of its tag and the payload of every constructor, of
 * which all but one are blank. The empty tuple is a `bool`, so that an array of them has a length.
 */
import type { Builder } from "../core/builder.ts";
import { asArray, type Atom, bool, constant, type Variable } from "../core/ir.ts";
import { isFloat, type PrimitiveType } from "../syntax/primitive-types.ts";

export type Fields<Leaf> = ReadonlyMap<string, Tree<Leaf>>;
export type Tree<Leaf> = Leaf | Fields<Leaf>;

export interface FunctionValue {
  readonly kind: "function";
  readonly arity: number;
  /** The arguments given so far. */
  readonly held: readonly Value[];
  /** `noinline` is whether the application has that attribute. */
  readonly run: (args: readonly Value[], noinline: boolean) => Value;
}

/** A write-only view of the targets of an enclosing sweep. */
export interface Accumulator {
  readonly kind: "accumulator";
  readonly write: (index: Atom, value: Value) => void;
}

export type Leaf = Atom | FunctionValue | Accumulator;
export type Value = Tree<Leaf>;

export const unit = bool(false);

/** The field of a sum that holds the position of its constructor. */
export const tagField = "#";

export const tagType = (constructors: number): PrimitiveType => (constructors <= 256 ? "u8" : "u32");

export const zero = (type: PrimitiveType): Atom => constant(type, type === "bool" ? false : isFloat(type) ? 0 : 0n);

export const isRecord = <L>(tree: Tree<L>): tree is Fields<L> => tree instanceof Map;

export const isAtom = (value: Value): value is Atom =>
  !isRecord(value) && (value.kind === "variable" || value.kind === "constant");

export function asAtom(value: Value): Atom {
  if (!isAtom(value)) throw new Error("expected a primitive value or an array of them");
  return value;
}

export function asRecord<L>(tree: Tree<L>): Fields<L> {
  if (!isRecord(tree)) throw new Error("expected a record");
  return tree;
}

export function field<L>(tree: Tree<L>, name: string): Tree<L> {
  const found = asRecord(tree).get(name);
  if (!found) throw new Error(`expected the field ${name}`);
  return found;
}

export const tuple = <L>(parts: readonly Tree<L>[]): Fields<L> => new Map(parts.map((part, at) => [`${at}`, part]));

export const functionValue = (arity: number, run: FunctionValue["run"]): FunctionValue => ({
  kind: "function",
  arity,
  held: [],
  run,
});

export function mapLeaves<From, To>(tree: Tree<From>, change: (leaf: From) => Tree<To>): Tree<To> {
  if (!isRecord(tree)) return change(tree);
  const fields = new Map<string, Tree<To>>();
  for (const [name, part] of tree) fields.set(name, mapLeaves(part, change));
  return fields;
}

export function leavesOf<L>(tree: Tree<L>, into: L[] = []): L[] {
  if (isRecord(tree)) for (const part of tree.values()) leavesOf(part, into);
  else into.push(tree);
  return into;
}

export const atomsOf = (value: Value): Atom[] => leavesOf(value).filter(isAtom);

export const arraysOf = (value: Value): Variable[] => atomsOf(value).map(asArray);

/** `change` is also given each atom's position in `atomsOf`. */
export function mapAtoms(value: Value, change: (atom: Atom, at: number) => Atom): Value {
  let at = 0;
  return mapLeaves<Leaf, Leaf>(value, (leaf) => (isAtom(leaf) ? change(leaf, at++) : leaf));
}

/** The inverse of `atomsOf`. */
export const withAtoms = (value: Value, atoms: readonly Atom[]): Value => mapAtoms(value, (_, at) => atoms[at]);

/** The dimensions of an array. Only those that the source type gives the array itself are the same for all atoms. */
export const shapeOf = (array: Value): readonly Atom[] => atomsOf(array)[0].shape;

export const lengthOf = (array: Value): Atom => shapeOf(array)[0];

/** Unchecked. */
export const elementAt = (b: Builder, array: Value, ...indices: Atom[]): Value =>
  mapAtoms(array, (atom) => b.index(atom, indices));

/** Gives each atom the dimensions, equal at run time, that `shapes` has for it. */
export const withShapes = (b: Builder, value: Value, shapes: readonly (readonly (Atom | undefined)[])[]): Value =>
  mapAtoms(value, (atom, at) =>
    b.reshape(
      atom,
      atom.shape.map((size, dimension) => shapes[at][dimension] ?? size),
    ),
  );
