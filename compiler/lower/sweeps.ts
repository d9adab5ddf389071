/** The parallel operations of the prelude, each as one sweep. */
import { asArray, type Atom, bool, i64, type Operator, range, type Variable } from "../core/ir.ts";
import { apply } from "./functions.ts";
import type { Layout } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { both } from "./operators.ts";
import { requiredShapes } from "./sizes.ts";
import {
  type Accumulator,
  arraysOf,
  asAtom,
  atomsOf,
  elementAt,
  lengthOf,
  mapAtoms,
  unit,
  type Value,
  withAtoms,
  withShapes,
} from "./values.ts";

/** An array with an element for each index. Its layout gives the sizes of rows that compute their own. */
export function tabulate(lowering: Lowering, width: Atom, element: (index: Atom) => Value, layout?: Layout): Value {
  const shapes = layout && requiredShapes(lowering, layout);
  let row: Value = unit;
  const arrays = lowering.sweep({ width }, (index) => {
    row = element(index);
    return atomsOf(shapes ? withShapes(lowering.b, row, shapes) : row);
  });
  return withAtoms(row, arrays);
}

/** A nest of sweeps that computes one scalar at a time. */
export function nest(lowering: Lowering, shape: readonly Atom[], element: (indices: Atom[]) => Atom): Atom {
  const from = (indices: Atom[]): Atom =>
    indices.length === shape.length
      ? element(indices)
      : lowering.sweep({ width: shape[indices.length] }, (index) => [from([...indices, index])])[0];
  return from([]);
}

export const copy = (lowering: Lowering, atom: Atom): Atom =>
  nest(lowering, atom.shape, (indices) => lowering.b.index(atom, indices));

/** A new array of that length, each of whose atoms has the rows of the matching atom of `like`. */
export function gather(
  lowering: Lowering,
  width: Atom,
  like: Value,
  element: (atom: number, row: Atom, inner: Atom[]) => Atom,
): Value {
  return tabulate(lowering, width, (row) =>
    mapAtoms(like, ({ shape }, atom) => nest(lowering, shape.slice(1), (inner) => element(atom, row, inner))),
  );
}

const shapesBelow = (array: Value, rank: number) => atomsOf(array).map(({ shape }) => shape.slice(rank));

/** An operator on what is left of `array` after `rank` indices. */
function operatorOf(
  lowering: Lowering,
  combine: Value,
  given: Value,
  commutative: boolean,
  array: Value,
  rank = 1,
): Operator {
  const { b } = lowering;
  const neutral = withShapes(b, given, shapesBelow(array, rank));
  return b.operator(atomsOf(neutral), commutative, (left, right) =>
    lowering.inner(() => atomsOf(apply(lowering, combine, [withAtoms(neutral, left), withAtoms(neutral, right)]))),
  );
}

export function reduce(lowering: Lowering, [combine, neutral, array]: readonly Value[], commutative: boolean): Value {
  const reductions = [operatorOf(lowering, combine, neutral, commutative, array)];
  const operands = (index: Atom) => atomsOf(elementAt(lowering.b, array, index));
  return withAtoms(neutral, lowering.sweep({ width: lengthOf(array), reductions }, operands));
}

export function scan(lowering: Lowering, [combine, neutral, array]: readonly Value[]): Value {
  const { b } = lowering;
  const operator = operatorOf(lowering, combine, neutral, false, array);
  const prefixes = (index: Atom) => b.prefix(operator, atomsOf(elementAt(b, array, index)));
  return withAtoms(array, lowering.sweep({ width: lengthOf(array) }, prefixes));
}

/** Runs `write` for each index, with the array as the sweep's targets. */
export function writeInto(lowering: Lowering, array: Value, width: Atom, write: (index: Atom) => void): Value {
  const results = lowering.sweep({ width, targets: arraysOf(array) }, (index) => {
    write(index);
    return [];
  });
  return withAtoms(array, results);
}

/** A write to an enclosing sweep's targets, which does nothing if it is out of bounds. */
function writeWithin({ b }: Lowering, array: Value, indices: readonly Atom[], value: Value, operator?: Operator): void {
  const targets = arraysOf(array);
  b.when(b.inBounds(indices, targets[0].shape), () => {
    b.accumulate(targets, indices, atomsOf(withShapes(b, value, shapesBelow(array, indices.length))), operator);
  });
}

/** A scatter or, given a function and its neutral element, a histogram. */
export function scatter(
  lowering: Lowering,
  array: Value,
  indices: Value,
  values: Value,
  combining?: readonly Value[],
): Value {
  const { b } = lowering;
  const rank = atomsOf(indices).length;
  const operator = combining && operatorOf(lowering, combining[0], combining[1], true, array, rank);
  return writeInto(lowering, array, lengthOf(indices), (index) =>
    writeWithin(lowering, array, atomsOf(elementAt(b, indices, index)), elementAt(b, values, index), operator),
  );
}

/** Applies `step` to an accumulator for the array and to each input. */
export function stream(
  lowering: Lowering,
  array: Value,
  step: Value,
  inputs: Value,
  combining?: readonly Value[],
): Value {
  const write = (index: Atom, value: Value) => {
    const operator = combining && operatorOf(lowering, combining[0], combining[1], true, array);
    writeWithin(lowering, array, [index], value, operator);
  };
  const accumulator: Accumulator = { kind: "accumulator", write };
  return writeInto(lowering, array, lengthOf(inputs), (index) => {
    apply(lowering, step, [accumulator, elementAt(lowering.b, inputs, index)]);
  });
}

/** Fills an array with the segment that `segmentOf` gives for each input, at the matching offset. */
export function segments(lowering: Lowering, array: Value, offsets: Value, segmentOf: Value, inputs: Value): Value {
  const { b } = lowering;
  return writeInto(lowering, array, lengthOf(inputs), (index) => {
    const segment = apply(lowering, segmentOf, [elementAt(b, inputs, index)]);
    const offset = asAtom(elementAt(b, offsets, index));
    lowering.sweep({ width: lengthOf(segment) }, (at) => {
      writeWithin(lowering, array, [b.add(offset, at)], elementAt(b, segment, at));
      return [];
    });
  });
}

/**
 * For each predicate, the elements for which it is the first to hold; then, if wanted, the rest.
 *
 * One pass counts each class with a prefix sum and writes it to an array that has room for all elements. The last
 * iteration writes the counts, so the offsets are never stored.
 */
export function classify(lowering: Lowering, predicates: readonly Value[], array: Value, keepsRest: boolean): Value[] {
  const { b } = lowering;
  const width = lengthOf(array);
  const room = () =>
    atomsOf(array).map(({ element, shape }) => b.scratch({ element, shape: [width, ...shape.slice(1)] }));
  const classes = Array.from({ length: predicates.length + Number(keepsRest) }, room);
  const totals = b.scratch({ element: "i64", shape: [i64(predicates.length)] }, "the number of elements kept");
  const zeros = predicates.map(() => i64(0));
  const sum = b.operator(zeros, true, (left, right) => left.map((count, at) => b.add(count, right[at])));
  const withRest = (counts: readonly Atom[], all: Atom) => [
    ...counts,
    counts.reduce((rest, count) => b.subtract(rest, count), all),
  ];

  const [written, ...filled] = lowering.sweep({ width, targets: [totals, ...classes.flat()] }, (index) => {
    const element = elementAt(b, array, index);
    let isLeft: Atom = bool(true);
    const flags = predicates.map((predicate) => {
      const flag = both(b, isLeft, () => asAtom(apply(lowering, predicate, [element])));
      isLeft = b.all(isLeft, b.primitive("not", flag));
      return flag;
    });
    const counts = b.prefix(
      sum,
      flags.map((flag) => b.convert("i64", flag)),
    );
    const seen = b.add(index, i64(1));
    const ends = keepsRest ? withRest(counts, seen) : counts;
    classes.forEach((targets, at) =>
      b.when(flags.at(at) ?? isLeft, () => b.accumulate(targets, [b.subtract(ends[at], i64(1))], atomsOf(element))),
    );
    b.when(b.primitive("eq", seen, width), () =>
      counts.forEach((count, at) => b.accumulate([totals], [i64(at)], [count])),
    );
    return [];
  });

  const read = () => predicates.map((_, at) => b.index(written, [i64(at)]));
  const lengths = withRest(
    b.branch(b.primitive("eq", width, i64(0)), () => zeros, read),
    width,
  );
  const cut = (full: Variable, length: Atom) => asArray(b.slice(full, [range(i64(0), length)]));
  return classes.map(({ length: atoms }, at) =>
    mapAtoms(array, (_, atom) => cut(filled[at * atoms + atom], lengths[at])),
  );
}
