/** The meaning of each `val` in prelude/intrinsics.fut. Parallel operations run from first element to last. */
import { arityOf, primitiveFamilies } from "../core/primitives.ts";
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import { build, copy, fromRows, leavesOf, shapeText, sizesOf, withLeaves, writable, write } from "./arrays.ts";
import { forwardMode, reverseMode, withAdjoint } from "./differentiation.ts";
import { arithmeticShift, conversion, operation, type Operation } from "./scalars.ts";
import type { Machine } from "./scopes.ts";
import { primitiveOf, sampleOf, type LiveType } from "./types.ts";
import { apply, ArrayValue, Callable, fail, isRecord, isTrue, plain, toNumber } from "./values.ts";
import type { Accumulator, Axis, Value } from "./values.ts";

/** `types` are the arguments for its type parameters. */
type Intrinsic = (types: readonly LiveType[], machine: Machine) => Callable;

/** The checker has seen to it that the arguments are what `run` takes them to be. */
const taking =
  <Args extends readonly Value[]>(
    arity: number,
    run: (args: Args, types: readonly LiveType[], machine: Machine) => Value,
  ): Intrinsic =>
  (types, machine) =>
    new Callable(arity, (args) => run(args as Args, types, machine));

const onScalars =
  (arity: number, choose: (from: PrimitiveType, to: PrimitiveType) => Operation): Intrinsic =>
  (types) => {
    const [from, to] = types.map((type) => primitiveOf(type) ?? fail("This intrinsic needs a primitive type."));
    const run = choose(from, to);
    return new Callable(arity, (args) => run(args[0], args[1], args[2]));
  };

/** A new array with rows like those of another. */
const gather = (like: ArrayValue, length: number, rowAt: (index: number) => Value) =>
  build(length, rowAt, () => like.rowSample);

const zip = (arity: number) =>
  taking(arity, (arrays: ArrayValue[]) =>
    build(
      arrays[0].length,
      (index) => arrays.map((array) => array.at(index)),
      () => arrays.map((array) => array.rowSample),
    ),
  );

const unzip = taking(1, ([array]: [ArrayValue]) =>
  (array.sample as Value[]).map((sample, field) =>
    build(
      array.length,
      (index) => (array.at(index) as Value[])[field],
      () => sample,
    ),
  ),
);

function flatten([array]: [ArrayValue]): Value {
  const { size: rows, stride, inner } = array.axis;
  const size = rows * inner!.size;
  if (size >= 2 ** 63) fail(`Cannot flatten array of shape ${shapeText([rows, inner!.size])}: its length overflows.`);
  if (stride === inner!.size * inner!.stride) return array.part(array.offset, { ...inner!, size });
  return withLeaves(array, leavesOf(array), [size, ...sizesOf(inner!.inner)]);
}

function unflatten([givenRows, givenColumns, array]: [Value, Value, ArrayValue]): Value {
  const [rows, columns] = [givenRows, givenColumns].map(toNumber);
  if (rows < 0 || columns < 0 || rows * columns !== array.length) {
    const shape = shapeText([givenRows, givenColumns].map(plain));
    fail(`Cannot unflatten array of shape [${array.length}] to array of shape ${shape}.`);
  }
  const inner = { ...array.axis, size: columns };
  return array.part(array.offset, { size: rows, stride: columns * inner.stride, inner });
}

function rotate([amount, array]: [Value, ArrayValue]): Value {
  const { length } = array;
  const shift = length && Number(BigInt(plain(amount)) % BigInt(length)) + length;
  return gather(array, length, (index) => array.at((index + shift) % length));
}

const reduce = taking(3, ([combine, neutral, array]: [Value, Value, ArrayValue]) => {
  let total = neutral;
  for (let index = 0; index < array.length; index++) total = apply(combine, [total, array.at(index)]);
  return total;
});

/** Writes to, or with `combine` adds to, the place that an index or tuple of indices names, if there is one. */
function writeWithin(array: ArrayValue, indices: Value, value: Value, combine?: Value): void {
  let { offset } = array;
  let axis: Axis | undefined = array.axis;
  for (const index of (isRecord(indices) ? indices : [indices]).map(toNumber)) {
    if (index < 0 || index >= axis!.size) return;
    offset += index * axis!.stride;
    axis = axis!.inner;
  }
  write(array, offset, axis, combine ? apply(combine, [array.part(offset, axis), value]) : value);
}

function scatter(target: ArrayValue, indices: ArrayValue, values: ArrayValue, combine?: Value): Value {
  const array = writable(target);
  for (let at = 0; at < indices.length; at++) writeWithin(array, indices.at(at), values.at(at), combine);
  return array;
}

function stream(target: ArrayValue, step: Value, inputs: ArrayValue, combine?: Value): Value {
  const array = writable(target);
  const accumulator: Accumulator = { write: (index, value) => writeWithin(array, index, value, combine) };
  for (let at = 0; at < inputs.length; at++) apply(step, [accumulator, inputs.at(at)]);
  return array;
}

/** For each predicate, the rows for which it is the first to hold; then the rest. */
function classify(predicates: readonly Value[], array: ArrayValue): (() => ArrayValue)[] {
  const classes = Array.from({ length: predicates.length + 1 }, (): Value[] => []);
  for (let at = 0; at < array.length; at++) {
    const row = array.at(at);
    classes.at(predicates.findIndex((holds) => isTrue(apply(holds, [row]))))!.push(row);
  }
  return classes.map((rows) => () => fromRows(rows, () => array.rowSample));
}

const partition = (count: number) =>
  taking(count + 1, (args: Value[]) => classify(args.slice(0, count), args[count] as ArrayValue).map((make) => make()));

function segments([, , segmentOf, inputs]: [Value, Value, Value, ArrayValue], types: readonly LiveType[]): Value {
  const rows: Value[] = [];
  for (let at = 0; at < inputs.length; at++) {
    const segment = apply(segmentOf, [inputs.at(at)]) as ArrayValue;
    for (let index = 0; index < segment.length; index++) rows.push(segment.at(index));
  }
  return fromRows(rows, () => sampleOf(types[1]));
}

/** The rows at `start + Σ index * stride`, for all indices below the counts. */
function strided(array: ArrayValue, start: number, counts: readonly number[], strides: readonly number[]): ArrayValue {
  const reaches = counts.map((count, at) => (count - 1) * strides[at]);
  const [low, high] = [Math.min, Math.max].map((pick) => reaches.reduce((sum, reach) => sum + pick(reach, 0), start));
  if (counts.some((count) => count < 0) || (!counts.includes(0) && (low < 0 || high >= array.length))) {
    const text = counts.map((count, at) => `${count}:${strides[at]}`).join(", ");
    fail(`Index [${start}; ${text}] out of bounds for array of shape [${array.length}].`);
  }
  const { stride, inner } = array.axis;
  const axis = counts.reduceRight((inner, size, at): Axis => ({ size, stride: strides[at] * stride, inner }), inner);
  return array.part(array.offset + start * stride, axis) as ArrayValue;
}

const flatIndex = (rank: number) =>
  taking(2 + 2 * rank, ([array, ...rest]: [ArrayValue, ...Value[]]) => {
    const [start, ...pairs] = rest.map(toNumber);
    const [counts, strides] = [0, 1].map((parity) => pairs.filter((_, at) => at % 2 === parity));
    return strided(array, start, counts, strides);
  });

const flatUpdate = (rank: number) =>
  taking(3 + rank, ([target, ...rest]: [ArrayValue, ...Value[]]) => {
    const array = writable(target);
    const values = rest.pop() as ArrayValue;
    const [start, ...strides] = rest.map(toNumber);
    const { offset, axis } = strided(array, start, sizesOf(values.axis).slice(0, rank), strides);
    write(array, offset, axis, values);
    return array;
  });

const intrinsics: Readonly<Partial<Record<string, Intrinsic>>> = {
  ...Object.fromEntries(
    Object.values(primitiveFamilies)
      .flat()
      .map((name) => [name, onScalars(arityOf(name), (from, to) => operation(name, from, to))]),
  ),
  convert: onScalars(1, (from, to) => conversion(from, to)),
  ashr: onScalars(2, (type) => arithmeticShift(type)),

  zip: zip(2),
  zip3: zip(3),
  zip4: zip(4),
  zip5: zip(5),
  unzip,
  unzip3: unzip,
  unzip4: unzip,
  unzip5: unzip,
  transpose: taking(1, ([array]: [ArrayValue]) => {
    const columns = array.axis.inner!;
    return array.part(array.offset, { ...columns, inner: { ...array.axis, inner: columns.inner } });
  }),
  reverse: taking(1, ([array]: [ArrayValue]) => {
    const { size, stride } = array.axis;
    return array.part(array.offset + (size - 1) * stride, { ...array.axis, stride: -stride });
  }),
  flatten: taking(1, flatten),
  unflatten: taking(3, unflatten),

  copy: taking(1, ([value]: [Value]) => copy(value)),
  manifest: taking(1, ([value]: [Value]) => copy(value)),
  concat: taking(2, ([front, back]: ArrayValue[]) =>
    gather(front, front.length + back.length, (at) => (at < front.length ? front.at(at) : back.at(at - front.length))),
  ),
  rotate: taking(2, rotate),
  tabulate: taking(2, ([length, rowAt]: Value[], [row]) =>
    build(
      toNumber(length),
      (index) => apply(rowAt, [index]),
      () => sampleOf(row),
    ),
  ),
  map: taking(2, ([change, array]: [Value, ArrayValue], [, row]) =>
    build(
      array.length,
      (index) => apply(change, [array.at(index)]),
      () => sampleOf(row),
    ),
  ),
  reduce,
  reduce_comm: reduce,
  scan: taking(3, ([combine, neutral, array]: [Value, Value, ArrayValue]) => {
    let total = neutral;
    return gather(array, array.length, (index) => (total = apply(combine, [total, array.at(index)])));
  }),
  scatter: taking(3, ([array, indices, values]: ArrayValue[]) => scatter(array, indices, values)),
  hist: taking(5, ([array, combine, , indices, values]: [ArrayValue, Value, Value, ArrayValue, ArrayValue]) =>
    scatter(array, indices, values, combine),
  ),
  filter: taking(2, ([keeps, array]: [Value, ArrayValue]) => classify([keeps], array)[0]()),
  partition: partition(1),
  partition2: partition(2),
  segments: taking(4, segments),

  flat_index_2d: flatIndex(2),
  flat_index_3d: flatIndex(3),
  flat_index_4d: flatIndex(4),
  flat_update_2d: flatUpdate(2),
  flat_update_3d: flatUpdate(3),
  flat_update_4d: flatUpdate(4),

  scatter_stream: taking(3, ([array, step, inputs]: [ArrayValue, Value, ArrayValue]) => stream(array, step, inputs)),
  hist_stream: taking(5, ([array, combine, , step, inputs]: [ArrayValue, Value, Value, Value, ArrayValue]) =>
    stream(array, step, inputs, combine),
  ),
  acc_write: taking(3, ([accumulator, index, value]: [Accumulator, Value, Value]) => {
    accumulator.write(index, value);
    return accumulator;
  }),

  jvp2: taking(3, forwardMode),
  vjp2: taking(3, reverseMode),
  with_vjp: taking(3, withAdjoint),
};

export function intrinsic(name: string): Intrinsic {
  const found = intrinsics[name];
  if (!found) throw new Error(`the intrinsic ${name} has no implementation`);
  return found;
}
