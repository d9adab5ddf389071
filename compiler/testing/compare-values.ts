/** Compares a program's results with those that a test expects. */
import { byteSize, isFloat } from "../syntax/primitive-types.ts";
import { elementCount, typeText } from "./binary-values.ts";
import { MemorySpool, type Spool } from "./spool.ts";
import { type DataValue, elementsOf, piecesOf, primitiveOf, streamed, type StreamedValue } from "./values.ts";
import { scalarText } from "./write-values.ts";

/** Floats may be off by this part of the largest finite one that is expected in the same array, or of 1. */
const tolerance = 0.002;

/** Describes the first difference, if there is one. */
export function findDifference(actual: readonly DataValue[], expected: readonly DataValue[]): string | undefined {
  if (actual.length !== expected.length) {
    return `there ${actual.length === 1 ? "is 1 result" : `are ${actual.length} results`}, and not ${expected.length}`;
  }
  for (const [position, value] of actual.entries()) {
    const difference = differenceOf(value, expected[position]);
    if (difference) return `${actual.length > 1 ? `result ${position + 1}` : "the result"} ${difference}`;
  }
  return undefined;
}

function differenceOf(actual: DataValue, expected: DataValue): string | undefined {
  if (typeText(actual) !== typeText(expected)) return `has type ${typeText(actual)}, and not ${typeText(expected)}`;
  if (Buffer.compare(actual.bytes, expected.bytes) === 0) return undefined;
  let first: Difference | undefined;
  let differing = 0;
  for (const difference of differences(streamed(actual), streamed(expected), new MemorySpool())) {
    first ??= difference;
    differing++;
  }
  if (!first) return undefined;
  const { index, is, was } = first.describe();
  if (index.length === 0) return `is ${is}, and not ${was}`;
  const count = differing > 1 ? `; ${differing} of ${elementCount(actual.shape)} differ` : "";
  return `has ${is} at [${index.join(", ")}], and not ${was}${count}`;
}

export interface Difference {
  describe(): { readonly index: readonly number[]; readonly is: string; readonly was: string };
}

/**
 * The elements in which two values of one type differ. The tolerance is known only after the last element, so floats
 * that are off by more than the tolerance so far wait in the spool.
 */
export function* differences(actual: StreamedValue, expected: StreamedValue, spool: Spool): Generator<Difference> {
  const { element, shape } = actual;
  const difference = (position: number, x: number | bigint, y: number | bigint): Difference => ({
    describe: () => ({
      index: shape.map((size, axis) => Math.floor(position / elementCount(shape.slice(axis + 1))) % size),
      is: scalarText(element, primitiveOf(element, x)),
      was: scalarText(element, primitiveOf(element, y)),
    }),
  });
  const isNear = (x: number | bigint, y: number | bigint) =>
    Object.is(x, y) || (isFloat(element) && Math.abs(Number(x) - Number(y)) <= tolerance * largest);
  let [start, largest, waiting] = [0, 1, 0];
  spool.clear();
  for (const piece of piecesOf(actual)) {
    const wanted = expected.read(piece.length);
    if (isFloat(element)) largest = largestFinite(elementsOf(element, wanted), largest);
    if (Buffer.compare(piece, wanted) !== 0) {
      const [xs, ys] = [elementsOf(element, piece), elementsOf(element, wanted)];
      const suspects: number[] = [];
      for (let at = 0; at < xs.length; at++) {
        if (isNear(xs[at], ys[at])) continue;
        if (isFloat(element)) suspects.push(start + at, Number(xs[at]), Number(ys[at]));
        else yield difference(start + at, xs[at], ys[at]);
      }
      spool.write(new Uint8Array(new Float64Array(suspects).buffer));
      waiting += suspects.length / 3;
    }
    start += piece.length / byteSize[element];
  }
  for (; waiting > 0; waiting -= suspectsAtOnce) {
    const suspects = elementsOf("f64", spool.read(3 * 8 * Math.min(waiting, suspectsAtOnce)));
    for (let at = 0; at < suspects.length; at += 3) {
      if (!isNear(suspects[at + 1], suspects[at + 2]))
        yield difference(Number(suspects[at]), suspects[at + 1], suspects[at + 2]);
    }
  }
}

const suspectsAtOnce = 2 ** 12;

function largestFinite(floats: ArrayLike<number | bigint>, least: number): number {
  let largest = least;
  for (let at = 0; at < floats.length; at++) {
    const size = Math.abs(floats[at] as number);
    if (size > largest && size < Infinity) largest = size;
  }
  return largest;
}
