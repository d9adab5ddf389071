/** Making, copying, comparing and writing to arrays. */
import { ArrayValue, Callable, fail, isRecord, plain, Sum, type Axis, type Captured, type Value } from "./values.ts";

/** JavaScript's arrays end a little above this. */
export const mostLeaves = 2 ** 26;
export const tooLarge = `the interpreter's arrays hold at most ${mostLeaves} elements.`;

export const leafCount = (axis: Axis | undefined): number => (axis ? axis.size * leafCount(axis.inner) : 1);

export const sizesOf = (axis: Axis | undefined): number[] => (axis ? [axis.size, ...sizesOf(axis.inner)] : []);

export const shapeText = (sizes: readonly unknown[]): string => sizes.map((size) => `[${String(size)}]`).join("");

/** The axes of an array whose leaves are in row-major order. */
export const packed = (sizes: readonly number[]): Axis | undefined =>
  sizes.reduceRight<Axis | undefined>((inner, size) => ({ size, stride: leafCount(inner), inner }), undefined);

function forEachPosition(offset: number, axis: Axis | undefined, visit: (position: number) => void): void {
  if (!axis) return visit(offset);
  const { size, stride, inner } = axis;
  if (!inner) for (let at = 0; at < size; at++) visit(offset + at * stride);
  else if (leafCount(inner) > 0) for (let at = 0; at < size; at++) forEachPosition(offset + at * stride, inner, visit);
}

/** In row-major order. */
export function leavesOf({ leaves, offset, axis }: ArrayValue): Value[] {
  const found: Value[] = [];
  forEachPosition(offset, axis, (position) => found.push(leaves[position]));
  return found;
}

export const withLeaves = ({ axis, sample }: ArrayValue, leaves: Value[], sizes = sizesOf(axis)): ArrayValue =>
  new ArrayValue(leaves, 0, packed(sizes)!, sample);

function holdsArrays(value: Value): boolean {
  if (value instanceof Sum) return holdsArrays(value.payload) || holdsArrays(value.samples);
  return isRecord(value) ? value.some(holdsArrays) : value instanceof ArrayValue;
}

/** An equal value that no update of another can change. */
export function copy(value: Value): Value {
  if (typeof value !== "object") return value;
  if (value instanceof ArrayValue) {
    const leaves = leavesOf(value);
    return withLeaves(value, holdsArrays(value.sample) ? leaves.map(copy) : leaves);
  }
  if (value instanceof Sum) return new Sum(value.tag, value.payload.map(copy), value.samples);
  return isRecord(value) ? value.map(copy) : value;
}

/** Protects a constant. A function may hand it out, and the function's caller may then update it. */
export function frozen(constant: Value): Value {
  const seen = new Set<Captured>();
  function freeze(value: Value): void {
    if (isRecord(value)) value.forEach(freeze);
    else if (value instanceof Sum) freeze(value.payload);
    else if (value instanceof ArrayValue && !Object.isFrozen(value.leaves)) freeze(Object.freeze(value.leaves));
    else if (value instanceof Callable) {
      for (let held = value.captured; held && !seen.has(held); held = held.parent) {
        seen.add(held);
        freeze(held.slots);
      }
    }
  }
  freeze(constant);
  return constant;
}

export const writable = (array: ArrayValue): ArrayValue =>
  Object.isFrozen(array.leaves) ? (copy(array) as ArrayValue) : array;

/** An array of that length whose rows are like `row`, and whose leaves are yet to be added. */
export function arrayLike(length: number, row: Value): ArrayValue {
  if (!(row instanceof ArrayValue)) return new ArrayValue([], 0, { size: length, stride: 1, inner: undefined }, row);
  return withLeaves(row, [], [length, ...sizesOf(row.axis)]);
}

export function checkLength(length: number): void {
  if (length < 0) fail(`Range 0..1..<${BigInt(length)} is invalid: a size cannot be negative.`);
  if (length > mostLeaves) fail(`Out of memory: ${tooLarge}`);
}

/** A new array. `rowSample` is asked for only if there are no rows. */
export function build(length: number, rowAt: (index: number) => Value, rowSample: () => Value): ArrayValue {
  checkLength(length);
  const first = length > 0 ? rowAt(0) : rowSample();
  const array = arrayLike(length, first);
  checkLength(leafCount(array.axis));
  const { leaves, axis } = array;
  const isDeep = holdsArrays(array.sample);
  for (let index = 0; index < length; index++) {
    const row = index === 0 ? first : rowAt(index);
    if (!axis.inner) leaves.push(isDeep ? copy(row) : row);
    else {
      const { leaves: source, offset, axis } = row as ArrayValue;
      forEachPosition(offset, axis, (at) => leaves.push(isDeep ? copy(source[at]) : source[at]));
    }
  }
  return array;
}

export const fromRows = (rows: readonly Value[], rowSample: () => Value): ArrayValue =>
  build(rows.length, (index) => rows[index], rowSample);

/** Overwrites a part of an array with a value of that part's shape. */
export function write({ leaves }: ArrayValue, offset: number, axis: Axis | undefined, value: Value): void {
  const own = copy(value);
  if (!axis) return void (leaves[offset] = own);
  const source = (own as ArrayValue).leaves;
  let next = 0;
  forEachPosition(offset, axis, (position) => (leaves[position] = source[next++]));
}

export function equal(left: Value, right: Value): boolean {
  if (left instanceof ArrayValue && right instanceof ArrayValue) {
    if (left.length !== right.length) return false;
    for (let at = 0; at < left.length; at++) if (!equal(left.at(at), right.at(at))) return false;
    return true;
  }
  if (left instanceof Sum && right instanceof Sum) return left.tag === right.tag && equal(left.payload, right.payload);
  if (isRecord(left) && isRecord(right)) return left.every((part, at) => equal(part, right[at]));
  return plain(left) === plain(right);
}
