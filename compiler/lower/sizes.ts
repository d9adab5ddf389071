/** Between the sizes in source types and the dimensions of atoms. */
import { type Atom, i64 } from "../core/ir.ts";
import type { Size, Type, Variable } from "../types/tree.ts";
import { evaluate, UnboundName } from "./expressions.ts";
import type { Frame } from "./frames.ts";
import { type Dimension, isDimension, type Layout, type Slot, slotsOf, type Static } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import {
  asAtom,
  atomsOf,
  field,
  functionValue,
  type Leaf,
  mapLeaves,
  shapeOf,
  type Value,
  withShapes,
  zero,
} from "./values.ts";

/** Whether a size is mere arithmetic on variables that are bound. */
function isAtHand(size: Size, frame: Frame): boolean {
  switch (size.kind) {
    case "literal":
      return true;
    case "name": {
      const bound = frame.lookUp(size.variable);
      if (!bound) return size.variable.meaning !== undefined;
      return !isDimension(bound) || isKnown(bound);
    }
    case "binary":
      return isAtHand(size.left, frame) && isAtHand(size.right, frame);
    case "unary":
      return isAtHand(size.operand, frame);
    case "project":
      return isAtHand(size.record, frame);
    default:
      return false;
  }
}

/** Whether a size can be had for next to nothing, and without failing. */
export const isKnown = ({ size, frame }: Dimension): boolean =>
  frame.lookUp(size) !== undefined || isAtHand(size, frame);

/** Throws `UnboundName` where `sizeOf` gives nothing. */
export function evaluateSize(lowering: Lowering, { size, frame }: Dimension): Atom {
  const noted = frame.lookUp(size);
  if (noted && "element" in noted) return lowering.b.localAtom(noted);
  const { b } = lowering;
  const { origin } = b;
  try {
    return asAtom(evaluate(lowering, size, frame.child()));
  } finally {
    b.origin = origin;
  }
}

export const knownSize = (lowering: Lowering, dimension: Dimension): Atom | undefined =>
  isKnown(dimension) ? lowering.within({ checks: false }, () => evaluateSize(lowering, dimension)) : undefined;

/** Nothing, if the size depends on one that only a value can tell. */
export function sizeOf(lowering: Lowering, dimension: Dimension): Atom | undefined {
  if (dimension.size.kind === "name" && !isKnown(dimension)) return undefined;
  try {
    return evaluateSize(lowering, dimension);
  } catch (error) {
    if (error instanceof UnboundName) return undefined;
    throw error;
  }
}

export function checkSize(lowering: Lowering, size: Atom): void {
  const message = ["Range 0..1..<", size, " is invalid: a size cannot be negative."];
  lowering.check(() => lowering.b.primitive("le", i64(0), size), message);
}

/** The shape of each atom of a value that is about to be made. */
export const requiredShapes = (lowering: Lowering, layout: Layout): (Atom | undefined)[][] =>
  slotsOf(layout).map(({ dimensions }) =>
    dimensions.map((dimension) => {
      const size = sizeOf(lowering, dimension);
      if (size) checkSize(lowering, size);
      return size;
    }),
  );

export const knownShapes = (lowering: Lowering, layout: Layout): (Atom | undefined)[][] =>
  slotsOf(layout).map(({ dimensions }) => dimensions.map((dimension) => knownSize(lowering, dimension)));

/** Makes dimensions that are equal by type the same atoms. */
export const conform = (lowering: Lowering, value: Value, layout: Layout): Value =>
  withShapes(lowering.b, value, knownShapes(lowering, layout));

/** Binds each variable to the first dimension of the value that the layout, made in this frame, gives exactly that size. */
export function readSizes(variables: readonly Variable[], value: Value, layout: Layout, frame: Frame): void {
  const atoms = atomsOf(value);
  slotsOf(layout).forEach(({ dimensions }, at) =>
    dimensions.forEach(({ size, frame: home }, dimension) => {
      if (size.kind !== "name" || home !== frame || frame.binds(size.variable)) return;
      if (variables.includes(size.variable)) frame.bind(size.variable, atoms[at].shape[dimension]);
    }),
  );
}

/** Records what the compound sizes in a value's type came to: what they mention may be costly, or consumed later. */
export function noteSizes(value: Value, type: Type, frame: Frame, depth = 0): void {
  if (type.kind === "array") {
    const { size } = type;
    if (size.kind !== "name" && size.kind !== "literal") frame.bind(size, shapeOf(value)[depth]);
    noteSizes(value, type.element, frame, depth + 1);
  } else if (type.kind === "record") {
    for (const [name, part] of type.fields) noteSizes(field(value, name), part, frame, depth);
  }
}

/** A value whose contents are never looked at. */
export function blank(lowering: Lowering, layout: Layout): Value {
  return mapLeaves<Slot | Static, Leaf>(layout, (leaf) => {
    if (leaf.kind === "static") return functionValue(1, () => blank(lowering, leaf.result()));
    const shape = requiredShapes(lowering, leaf)[0].map((size) => size ?? i64(0));
    return shape.length === 0 ? zero(leaf.element) : lowering.b.scratch({ element: leaf.element, shape });
  });
}

/** A shape as it is written in a type, for a message. */
export const shapeText = (shape: readonly Atom[]): (string | Atom)[] => shape.flatMap((size) => ["[", size, "]"]);
