/** Where an array's elements are. Slices, transposes and reshapes change only this, and move no data. */
import type { Atom, Selection } from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import type { Memory } from "./code.ts";

/** Element `[i, j]` is at `offset + i * strides[0] + j * strides[1]`. */
export interface View {
  readonly memory: Memory;
  readonly offset: P.Polynomial;
  readonly strides: readonly P.Polynomial[];
}

/** Row-major order, with `unit` from one element to the next. */
export function rowMajor(
  memory: Memory,
  shape: readonly Atom[],
  offset: P.Polynomial = [],
  unit = P.fromInteger(1n),
): View {
  const strides: P.Polynomial[] = [];
  let stride = unit;
  for (const size of shape.toReversed()) {
    strides.unshift(stride);
    stride = P.times(stride, P.fromAtom(size));
  }
  return { memory, offset, strides };
}

export const offsetOf = (view: View, indices: readonly P.Polynomial[]): P.Polynomial =>
  indices.reduce((sum, index, at) => P.plus(sum, P.times(index, view.strides[at])), view.offset);

export function sliced(view: View, selection: Selection): View {
  const starts = selection.map((part) => P.fromAtom(part.kind === "range" ? part.start : part));
  const strides = selection.flatMap((part, at) =>
    part.kind === "range" ? [P.times(view.strides[at], P.fromAtom(part.stride))] : [],
  );
  return { memory: view.memory, offset: offsetOf(view, starts), strides };
}

export const permuted = (view: View, order: readonly number[]): View => ({
  ...view,
  strides: order.map((at) => view.strides[at]),
});

/** To change rank, a view must have the `regular` layout. */
export const reshaped = (view: View, shape: readonly Atom[]): View =>
  shape.length === view.strides.length ? view : rowMajor(view.memory, shape, view.offset, view.strides.at(-1));
