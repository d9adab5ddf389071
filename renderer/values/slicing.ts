/** Slices as the user types them, and the windows that show them. */
import type { Sampling, Window } from "../../profiles/values/shapes.ts";

export interface Extent {
  readonly start: number;
  readonly count: number;
  /** False for a single index. */
  readonly isRange: boolean;
}

/** The last two dimensions whole, or the first two where the last looks like a pixel's channels. */
export function firstSlice(shape: readonly number[]): string {
  if (shape.length === 3 && [3, 4].includes(shape[2]) && shape[0] > 4) return ":, :, 0";
  return shape.map((_, axis) => (axis < shape.length - 2 ? "0" : ":")).join(", ");
}

/** Gives a sentence if the text is no slice. Dimensions that it leaves out are whole. */
export function parseSlice(text: string, shape: readonly number[]): Extent[] | string {
  const parts = text
    .replace(/[[\]\s]/g, "")
    .split(",")
    .filter(Boolean);
  if (parts.length > shape.length) return `The array has ${shape.length} dimensions.`;
  const extents: Extent[] = [];
  for (const [axis, size] of shape.entries()) {
    const [, from, colon, to] = /^(\d*)(:?)(\d*)$/.exec(parts.at(axis) ?? ":") ?? [];
    if (from === undefined) return "Write an index or a range for each dimension, such as 3, 10:20, :";
    const [start, end] = [Number(from), colon ? Number(to || size) : Number(from) + 1];
    if (start > end || end > size) return `${parts[axis]} is outside 0:${size}.`;
    extents.push({ start, count: end - start, isRange: colon !== "" });
  }
  return extents.filter(({ isRange }) => isRange).length > 2 ? "At most two dimensions can be ranges." : extents;
}

/** The dimensions that run down and across. A lone range runs across. */
export function axesOf(slice: readonly Extent[]): [down: number | undefined, across: number | undefined] {
  const ranges = slice.flatMap(({ isRange }, axis) => (isRange ? axis : []));
  return [ranges.at(-2), ranges.at(-1)];
}

/** The whole slice, in evenly spaced samples. */
export function overview(slice: readonly Extent[], mostRows: number, mostColumns: number): Window {
  const [down, across] = axesOf(slice);
  const sampling = (axis: number | undefined, most: number): Sampling => {
    const count = axis === undefined ? 1 : slice[axis].count;
    const step = Math.max(1, Math.ceil(count / most));
    return { axis, step, count: Math.ceil(count / step) };
  };
  return {
    corner: slice.map(({ start }) => start),
    rows: sampling(down, mostRows),
    columns: sampling(across, mostColumns),
  };
}
