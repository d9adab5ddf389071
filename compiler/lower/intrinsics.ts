/** The meaning of each `val` in prelude/intrinsics.fut. */
import { asArray, type Atom, i64, range, type Variable } from "../core/ir.ts";
import { arityOf, primitiveFamilies } from "../core/primitives.ts";
import { forwardDerivative, reverseDerivative, withReverse } from "./derivatives.ts";
import { apply } from "./functions.ts";
import { type Layout, resultLayout, rowLayout, slotsOf } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { arithmeticShift, checkedOperation, convert } from "./operators.ts";
import { checkSize, requiredShapes, shapeText } from "./sizes.ts";
import {
  classify,
  copy,
  gather,
  nest,
  reduce,
  scan,
  scatter,
  segments,
  stream,
  tabulate,
  writeInto,
} from "./sweeps.ts";
import {
  arraysOf,
  asAtom,
  atomsOf,
  elementAt,
  functionValue,
  isRecord,
  lengthOf,
  mapAtoms,
  mapLeaves,
  shapeOf,
  tuple,
  type Value,
} from "./values.ts";

/** `result` gives the layout of the result. */
type Run = (lowering: Lowering, args: readonly Value[], result: () => Layout) => Value;
type Intrinsic = readonly [arity: number, run: Run];

function scalarIntrinsics(): [string, Intrinsic][] {
  const { numeric, logical, integral, comparisons, real } = primitiveFamilies;
  return [...numeric, ...logical, ...integral, ...comparisons, ...real].map((name) => [
    name,
    [arityOf(name), (lowering, args) => checkedOperation(lowering, name, args.map(asAtom))],
  ]);
}

const mapArrays = (array: Value, change: (array: Variable) => Atom): Value =>
  mapAtoms(array, (atom) => change(asArray(atom)));

const zip: Run = ({ b }, arrays) =>
  mapArrays(tuple(arrays), (array) => b.reshape(array, [lengthOf(arrays[0]), ...array.shape.slice(1)]));

const unzip: Intrinsic = [1, (_, [array]) => array];

const concat: Run = (lowering, [first, second]) => {
  const { b } = lowering;
  const [front, back] = [atomsOf(first), atomsOf(second)];
  const middle = lengthOf(first);
  return gather(lowering, b.add(middle, lengthOf(second)), first, (atom, row, inner) => {
    const fromFront = () => [b.index(front[atom], [row, ...inner])];
    const fromBack = () => [b.index(back[atom], [b.subtract(row, middle), ...inner])];
    return b.branch(b.primitive("lt", row, middle), fromFront, fromBack)[0];
  });
};

const rotate: Run = (lowering, [amount, array]) => {
  const { b } = lowering;
  const width = lengthOf(array);
  const atoms = atomsOf(array);
  // One step either way is within the range of `wrap` for every width at which there is an element.
  const given = asAtom(amount);
  const isStep = given.kind === "constant" && BigInt(given.value) ** 2n <= 1n;
  const offset = isStep ? given : b.primitive("mod", given, width);
  return gather(lowering, width, array, (atom, row, inner) =>
    b.index(atoms[atom], [b.primitive("wrap", b.add(row, offset), width), ...inner]),
  );
};

/** Whether the product of two sizes is an `i64`. */
const productFits = ({ b }: Lowering, rows: Atom, columns: Atom): Atom =>
  b.all(
    b.primitive("eq", b.primitive("mul_hi", rows, columns), i64(0)),
    b.primitive("le", i64(0), b.multiply(rows, columns)),
  );

const flatten: Run = (lowering, [array]) => {
  const { b } = lowering;
  const [rows, columns] = shapeOf(array);
  const message = ["Cannot flatten array of shape ", ...shapeText([rows, columns]), ": its length overflows."];
  lowering.check(() => productFits(lowering, rows, columns), message);
  return mapArrays(array, (atom) => b.reshape(atom, [b.multiply(rows, columns), ...atom.shape.slice(2)]));
};

const unflatten: Run = (lowering, args) => {
  const { b } = lowering;
  const [rows, columns] = args.slice(0, 2).map(asAtom);
  const [before, after] = [shapeText([lengthOf(args[2])]), shapeText([rows, columns])];
  lowering.check(
    () =>
      b.all(b.primitive("le", i64(0), rows), b.primitive("le", i64(0), columns), productFits(lowering, rows, columns)),
    ["Cannot unflatten array of shape ", ...before, " to array of shape ", ...after, "."],
  );
  return mapArrays(args[2], (atom) => b.reshape(atom, [rows, columns, ...atom.shape.slice(1)]));
};

/** Checks that `offset + Σ index * stride` is in bounds for all indices below the counts, and gives that function. */
function stridedIndex(
  lowering: Lowering,
  array: Value,
  offset: Atom,
  counts: readonly Atom[],
  strides: readonly Atom[],
) {
  const { b } = lowering;
  const length = lengthOf(array);
  const isValid = () => {
    const reaches = counts.map((count, at) => b.multiply(b.subtract(count, i64(1)), strides[at]));
    const extreme = (name: "min" | "max") =>
      reaches.reduce((sum, reach) => b.add(sum, b.primitive(name, reach, i64(0))), offset);
    const isInside = b.inBounds([extreme("min"), extreme("max")], [length, length]);
    const isInsideOrEmpty = counts.reduce(
      (is, count) => b.primitive("or", is, b.primitive("eq", count, i64(0))),
      isInside,
    );
    return b.all(isInsideOrEmpty, ...counts.map((count) => b.primitive("le", i64(0), count)));
  };
  const text = counts.flatMap((count, at) => [at > 0 ? ", " : "; ", count, ":", strides[at]]);
  lowering.check(isValid, ["Index [", offset, ...text, "] out of bounds for array of shape [", length, "]."]);
  return (indices: readonly Atom[]) =>
    strides.reduce((sum, stride, at) => b.add(sum, b.multiply(indices[at], stride)), offset);
}

const flatIndex: Run = (lowering, [array, ...rest]) => {
  const [offset, ...pairs] = rest.map(asAtom);
  const [counts, strides] = [0, 1].map((parity) => pairs.filter((_, at) => at % 2 === parity));
  const position = stridedIndex(lowering, array, offset, counts, strides);
  return mapArrays(array, (atom) =>
    nest(lowering, [...counts, ...atom.shape.slice(1)], (indices) =>
      lowering.b.index(atom, [position(indices), ...indices.slice(counts.length)]),
    ),
  );
};

const flatUpdate: Run = (lowering, [array, ...rest]) => {
  const { b } = lowering;
  const values = rest[rest.length - 1];
  const [offset, ...strides] = rest.slice(0, -1).map(asAtom);
  const counts = shapeOf(values).slice(0, strides.length);
  const position = stridedIndex(lowering, array, offset, counts, strides);
  const write = (indices: Atom[]): Atom[] => {
    if (indices.length < counts.length) {
      return lowering.sweep({ width: counts[indices.length] }, (index) => write([...indices, index]));
    }
    b.accumulate(arraysOf(array), [position(indices)], atomsOf(elementAt(b, values, ...indices)));
    return [];
  };
  return writeInto(lowering, array, counts[0], (index) => write([index]));
};

const joinSegments: Run = (lowering, [length, offsets, segmentOf, inputs], result) => {
  const row = rowLayout(result());
  const shapes = requiredShapes(lowering, row);
  const arrays = slotsOf(row).map(({ element }, at) =>
    lowering.b.scratch({ element, shape: [asAtom(length), ...shapes[at].map((size) => size ?? i64(0))] }),
  );
  let next = 0;
  return segments(
    lowering,
    mapLeaves(row, (): Value => arrays[next++]),
    offsets,
    segmentOf,
    inputs,
  );
};

const accumulatorWrite: Run = (_, [accumulator, index, value]) => {
  // Anything else came from a hole, so this is never reached.
  if (!isRecord(accumulator) && accumulator.kind === "accumulator") accumulator.write(asAtom(index), value);
  return accumulator;
};

const elementOf = (layout: Layout) => slotsOf(layout)[0].element;

const intrinsics = new Map<string, Intrinsic>([
  ...scalarIntrinsics(),
  ...Object.entries<Intrinsic>({
    convert: [1, ({ b }, [value], result) => convert(b, elementOf(result()), asAtom(value))],
    bitcast: [1, ({ b }, [value], result) => b.operation("bitcast", [asAtom(value)], elementOf(result()))],
    ashr: [2, ({ b }, [value, count]) => arithmeticShift(b, asAtom(value), asAtom(count))],

    zip: [2, zip],
    zip3: [3, zip],
    zip4: [4, zip],
    zip5: [5, zip],
    unzip,
    unzip3: unzip,
    unzip4: unzip,
    unzip5: unzip,
    transpose: [1, ({ b }, [array]) => mapArrays(array, (atom) => b.permute(atom, [1, 0]))],
    reverse: [
      1,
      ({ b }, [array]) => {
        const backwards = range(b.subtract(lengthOf(array), i64(1)), lengthOf(array), i64(-1));
        return mapArrays(array, (atom) => b.slice(atom, [backwards]));
      },
    ],
    flatten: [1, flatten],
    unflatten: [3, unflatten],

    copy: [1, (lowering, [value]) => mapAtoms(value, (atom) => copy(lowering, atom))],
    manifest: [1, (lowering, [value]) => mapAtoms(value, (atom) => lowering.b.opaque(copy(lowering, atom)))],
    concat: [2, concat],
    rotate: [2, rotate],
    tabulate: [
      2,
      (lowering, [width, element], result) => {
        checkSize(lowering, asAtom(width));
        return tabulate(lowering, asAtom(width), (index) => apply(lowering, element, [index]), rowLayout(result()));
      },
    ],
    map: [
      2,
      (lowering, [change, array], result) => {
        const element = (index: Atom) => apply(lowering, change, [elementAt(lowering.b, array, index)]);
        return tabulate(lowering, lengthOf(array), element, rowLayout(result()));
      },
    ],
    reduce: [3, (lowering, args) => reduce(lowering, args, false)],
    reduce_comm: [3, (lowering, args) => reduce(lowering, args, true)],
    scan: [3, (lowering, args) => scan(lowering, args)],
    scatter: [3, (lowering, [array, indices, values]) => scatter(lowering, array, indices, values)],
    hist: [5, (lowering, [array, op, ne, indices, values]) => scatter(lowering, array, indices, values, [op, ne])],
    filter: [2, (lowering, [keeps, array]) => classify(lowering, [keeps], array, false)[0]],
    partition: [2, (lowering, [first, array]) => tuple(classify(lowering, [first], array, true))],
    partition2: [3, (lowering, [first, second, array]) => tuple(classify(lowering, [first, second], array, true))],
    segments: [4, joinSegments],

    flat_index_2d: [6, flatIndex],
    flat_index_3d: [8, flatIndex],
    flat_index_4d: [10, flatIndex],
    flat_update_2d: [5, flatUpdate],
    flat_update_3d: [6, flatUpdate],
    flat_update_4d: [7, flatUpdate],

    scatter_stream: [3, (lowering, [array, step, inputs]) => stream(lowering, array, step, inputs)],
    hist_stream: [5, (lowering, [array, op, ne, step, inputs]) => stream(lowering, array, step, inputs, [op, ne])],
    acc_write: [3, accumulatorWrite],

    jvp2: [3, forwardDerivative],
    vjp2: [3, reverseDerivative],
    with_vjp: [3, (lowering, args, result) => withReverse(lowering, args, result())],
  }),
]);

/** `layout` gives the type that it has where it is named. */
export function intrinsic(lowering: Lowering, name: string, layout: () => Layout): Value {
  const found = intrinsics.get(name);
  if (!found) throw new Error(`the intrinsic ${name} has no implementation`);
  const [arity, run] = found;
  return functionValue(arity, (args) => run(lowering, args, () => resultLayout(layout(), arity)));
}
