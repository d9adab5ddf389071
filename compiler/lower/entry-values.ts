/** An entry point's arguments as the leaves that the runtime passes, checked against the sizes in their types. */
import type { Atom, ValueKind, Variable } from "../core/ir.ts";
import type { EntryPoint, EntryValue } from "../program-map.ts";
import { arrowsOf, concrete } from "../types/entry-points.ts";
import type { Definition, Type } from "../types/tree.ts";
import { isTuple } from "../types/types.ts";
import type { Frame } from "./frames.ts";
import { type Dimension, layoutOf, type Slot, slotsOf, type Static } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { nameAfter } from "./patterns.ts";
import { readSizes, sizeOf } from "./sizes.ts";
import { type Leaf, mapAtoms, mapLeaves, type Value } from "./values.ts";

export const describedKind = ({ element = "bool", shape }: EntryValue): ValueKind => ({ element, rank: shape.length });

/** A leaf of an opaque value. */
export const describeLeaf = ({ element, rank }: ValueKind, name = "", consumed = false): EntryValue => ({
  name,
  type: "[]".repeat(rank) + element,
  element,
  shape: new Array<null>(rank).fill(null),
  consumed,
});

const isPlain = (type: Type): boolean => (type.kind === "array" ? isPlain(type.element) : type.kind === "primitive");

/** Whether each parameter is a value of the data format, or a tuple of them, which is given as its parts. */
export const takesPlainValues = ({ type }: Definition): boolean =>
  arrowsOf(type).every(({ parameter }) => {
    const whole = concrete(parameter);
    const isTupled = whole.kind === "record" && whole.fields.size > 0 && isTuple(whole);
    return isTupled ? [...whole.fields.values()].every(isPlain) : isPlain(whole);
  });

export interface Received {
  readonly leaves: readonly EntryValue[];
  readonly inputs: readonly Variable[];
  /** One for each parameter. */
  readonly args: readonly Value[];
}

export function receiveArguments(lowering: Lowering, entry: EntryPoint, source: Definition, frame: Frame): Received {
  const { b } = lowering;
  const arrows = arrowsOf(source.type);
  const layouts = arrows.map(({ parameter }) => layoutOf(parameter, frame));
  const leaves = entry.parameters.flatMap((whole, at) =>
    whole.element
      ? [whole]
      : slotsOf(layouts[at]).map(({ element, dimensions }) =>
          describeLeaf({ element, rank: dimensions.length }, whole.name, whole.consumed),
        ),
  );
  const inputs = b.sizedVariables(leaves.map(describedKind));
  inputs.forEach((input, at) => b.name(input, leaves[at].name));
  let next = 0;
  const given = layouts.map((layout, at) => {
    const value = mapLeaves<Slot | Static, Leaf>(layout, () => inputs[next++]);
    const { name } = arrows[at];
    if (name) frame.bind(name, value);
    readSizes(source.sizeParameters, value, layout, frame);
    return value;
  });
  for (const size of source.sizeParameters) nameAfter(b, size, frame);
  const args = given.map((value, at) => {
    const [slots, label] = [slotsOf(layouts[at]), entry.parameters[at].name || `${at + 1}`];
    return mapAtoms(value, (input, leaf) => checkedInput(lowering, input, label, slots[leaf].dimensions));
  });
  return { leaves, inputs, args };
}

/** A size that a type hides is that of the first leaf to have it. */
function requiredSize(lowering: Lowering, dimension: Dimension, actual: Atom): Atom {
  const { size, frame } = dimension;
  const known = sizeOf(lowering, dimension);
  if (!known && size.kind === "name" && frame.hidesSizes) frame.bind(size.variable, actual);
  return known ?? actual;
}

function checkedInput(lowering: Lowering, input: Atom, label: string, dimensions: readonly Dimension[]): Atom {
  const { b } = lowering;
  const shape = dimensions.map((dimension, at) => {
    const actual = input.shape[at];
    const required = requiredSize(lowering, dimension, actual);
    const { size } = dimension;
    const which = dimensions.length > 1 ? ` in dimension ${at + 1}` : "";
    const called = size.kind === "name" && size.variable.name ? `${size.variable.name} = ` : "";
    b.assert(b.primitive("eq", actual, required), [
      `Entry point arguments have invalid sizes: argument ${label} has size `,
      actual,
      `${which}, which does not match ${called}`,
      required,
      ".",
    ]);
    return required;
  });
  return b.reshape(input, shape);
}
