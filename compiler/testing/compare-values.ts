/** Compares a program's results with those that a test expects. */
import { isFloat } from "../syntax/primitive-types.ts";
import { elementCount, typeText } from "./binary-values.ts";
import { elementReader, scalarText, type DataValue } from "./values.ts";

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
  const { element, shape } = actual;
  const [count, actualAt, expectedAt] = [elementCount(shape), elementReader(actual), elementReader(expected)];
  let largest = 1;
  for (let at = 0; isFloat(element) && at < count; at++) {
    const size = Math.abs(Number(expectedAt(at)));
    if (size < Infinity && size > largest) largest = size;
  }
  let [first, differing] = [0, 0];
  for (let at = 0; at < count; at++) {
    const [x, y] = [actualAt(at), expectedAt(at)];
    if (Object.is(x, y) || (typeof x === "number" && Math.abs(x - Number(y)) <= tolerance * largest)) continue;
    if (differing++ === 0) first = at;
  }
  if (differing === 0) return undefined;
  const [is, was] = [actualAt(first), expectedAt(first)].map((value) => scalarText(element, value));
  if (shape.length === 0) return `is ${is}, and not ${was}`;
  const index = shape.map((size, axis) => Math.floor(first / elementCount(shape.slice(axis + 1))) % size);
  return `has ${is} at [${index.join(", ")}], and not ${was}${differing > 1 ? `; ${differing} of ${count} differ` : ""}`;
}
