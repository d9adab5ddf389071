/** Windows on arrays in files, and their statistics. Only statistics and searches read a whole array. */
import { setImmediate } from "node:timers/promises";
import { isFloat } from "../../compiler/syntax/primitive-types.ts";
import { elementCount, typeText } from "../../compiler/testing/binary-values.ts";
import { elementsOf, primitiveOf } from "../../compiler/testing/values.ts";
import { scalarText } from "../../compiler/testing/write-values.ts";
import { RunError } from "../failure.ts";
import { NpyFile } from "./npy.ts";
import type { ArrayStatistics, Viewed, Window } from "./shapes.ts";

type Elements = ReturnType<typeof elementsOf>;
type Read = (file: NpyFile) => Buffer;

function withFiles<T>(
  { path, minus }: Viewed,
  use: (file: NpyFile, read: (how: Read) => Elements) => T | Promise<T>,
): Promise<T> {
  return NpyFile.with(path, (file) => {
    const from = (source: NpyFile, how: Read) => elementsOf(source.element, how(source));
    if (minus === undefined) return use(file, (how) => from(file, how));
    return NpyFile.with(minus, (other) => {
      if (typeText(file) !== typeText(other) || file.isRowMajor !== other.isRowMajor)
        throw new RunError(
          "input",
          `These cannot be subtracted: one is ${typeText(file)}, and the other ${typeText(other)}.`,
        );
      return use(file, (how) => difference(from(file, how), from(other, how)));
    });
  });
}

/** Equal infinities, and two NaNs, do not differ. */
function difference(these: Elements, those: Elements): Float64Array<ArrayBuffer> {
  const gaps = new Float64Array(these.length);
  for (let at = 0; at < gaps.length; at++)
    gaps[at] = Object.is(these[at], those[at]) ? 0 : Number((these[at] as number) - (those[at] as number));
  return gaps;
}

const numbersOf = (elements: Elements) =>
  elements instanceof BigInt64Array || elements instanceof BigUint64Array
    ? Float64Array.from(elements, Number)
    : elements;

function readWindow<T>(
  viewed: Viewed,
  { corner, rows, columns }: Window,
  take: (row: Elements, file: NpyFile) => T,
): Promise<T[]> {
  return withFiles(viewed, (file, read) => {
    const first = corner.reduce((sum, index, axis) => sum + index * file.strides[axis], 0);
    const [down, across] = [rows, columns].map(({ axis, step }) =>
      axis === undefined ? 1 : step * file.strides[axis],
    );
    const [height, width] = [rows, columns].map(({ axis, step, count }) =>
      axis === undefined ? 1 : Math.max(0, Math.min(count, Math.ceil((file.shape[axis] - corner[axis]) / step))),
    );
    const length = file.shape.every((size, axis) => corner[axis] < size) ? height : 0;
    return Array.from({ length }, (_, row) =>
      take(
        read((it) => it.readSpaced(first + row * down, across, width)),
        file,
      ),
    );
  });
}

export const windowNumbers = (viewed: Viewed, window: Window): Promise<Float64Array[]> =>
  readWindow(viewed, window, (row) => new Float64Array(numbersOf(row)));

/** Exact, as Futhark prints them. */
export const windowTexts = (viewed: Viewed, window: Window): Promise<string[][]> =>
  readWindow(viewed, window, (row, { element }) => {
    const type = viewed.minus === undefined ? element : "f64";
    const isWhole = type !== element && !isFloat(element);
    return [...row].map((stored) => (isWhole ? String(stored) : scalarText(type, primitiveOf(type, stored), true)));
  });

const pieceLength = 2 ** 17;

/** Lets other work in between pieces. `visit` ends it by giving true. */
async function scan(
  file: NpyFile,
  read: (how: Read) => Elements,
  start: number,
  visit: (piece: ArrayLike<number>, first: number) => unknown,
) {
  const count = elementCount(file.shape);
  for (let first = start; first < count; first += pieceLength) {
    if (visit(numbersOf(read((it) => it.read(first, Math.min(pieceLength, count - first)))), first) === true) return;
    await setImmediate();
  }
}

const binCount = 64;

export const statisticsOf = (viewed: Viewed): Promise<ArrayStatistics> =>
  withFiles(viewed, async (file, read) => {
    const all = { least: Infinity, greatest: -Infinity, sum: 0, nans: 0, infinities: 0, nonzero: 0 };
    await scan(file, read, 0, (piece) => {
      let { least, greatest, sum, nans, infinities, nonzero } = all;
      for (let at = 0; at < piece.length; at++) {
        const x = piece[at];
        if (x !== 0) nonzero++;
        if (x - x === 0) {
          if (x < least) least = x;
          if (x > greatest) greatest = x;
          sum += x;
        } else if (x === x) infinities++;
        else nans++;
      }
      Object.assign(all, { least, greatest, sum, nans, infinities, nonzero });
    });
    const { sum, ...found } = all;
    const finite = elementCount(file.shape) - found.nans - found.infinities;
    const [mean, least, bins] = [sum / finite, found.least, new Float64Array(binCount)];
    const scale = found.greatest > least ? binCount / (found.greatest - least) : 0;
    let squares = 0;
    await scan(file, read, 0, (piece) => {
      let own = 0;
      for (let at = 0; at < piece.length; at++) {
        const x = piece[at];
        if (x - x !== 0) continue;
        own += (x - mean) * (x - mean);
        bins[Math.min(binCount - 1, ((x - least) * scale) | 0)]++;
      }
      squares += own;
    });
    return { ...found, mean, deviation: Math.sqrt(squares / finite), bins: [...bins] };
  });

/** The index of the next element that is not finite, or in a difference not zero. It goes round at the end. */
export const findOddElement = (viewed: Viewed, after?: readonly number[]): Promise<number[] | undefined> =>
  withFiles(viewed, async (file, read) => {
    const isOdd = viewed.minus === undefined ? (x: number) => x - x !== 0 : (x: number) => x !== 0;
    const start = after ? 1 + after.reduce((sum, index, axis) => sum + index * file.strides[axis], 0) : 0;
    let found: number[] | undefined;
    for (const from of new Set([start, 0])) {
      await scan(file, read, from, (piece, first) => {
        for (let at = 0; at < piece.length && !found; at++) if (isOdd(piece[at])) found = file.indexOf(first + at);
        return found !== undefined;
      });
      if (found) break;
    }
    return found;
  });
