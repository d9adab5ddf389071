/** Rows of different lengths laid end to end, and the operations on them that flattening is built from. */
import type { Builder } from "../core/builder.ts";
import { type Atom, i64, range, type Variable } from "../core/ir.ts";
import { plainOperator } from "../core/operators.ts";
import { ravel } from "../core/sweeps.ts";

/** An array for each iteration of a nest, all in one flat array. Each is dense. */
export interface Ragged {
  readonly data: Variable;
  readonly startOf: (iteration: Atom) => Atom;
}

export const viewOf = (b: Builder, { data, startOf }: Ragged, iteration: Atom, shape: readonly Atom[]): Atom =>
  b.reshape(b.slice(data, [range(startOf(iteration), b.multiply(...shape))]), shape);

/** Where an element of one iteration's array is in the flat array. */
export const positionIn = (
  b: Builder,
  array: Ragged,
  iteration: Atom,
  shape: readonly Atom[],
  indices: readonly Atom[],
): Atom => b.add(array.startOf(iteration), ravel(b, indices, shape));

export interface Segments {
  readonly total: Atom;
  readonly starts: Variable;
  /** The segment that holds a position, and how far into it that is. */
  locate(position: Atom): { segment: Atom; offset: Atom };
}

const addition = (b: Builder) => plainOperator(b, "add", i64(0));

export function segmentsOfLengths(b: Builder, count: Atom, lengthOf: (segment: Atom) => Atom): Segments {
  const [total, starts] = b.sweep({ width: count, reductions: [addition(b)] }, (segment) => {
    const length = lengthOf(segment);
    return [length, b.subtract(b.prefix(addition(b), [length])[0], length)];
  });
  b.name(starts, "segment_starts");
  // The last segment that starts at or before a position is never an empty one.
  const search = (position: Atom) =>
    b.loop({ initial: [b.primitive("lt", i64(1), count), i64(0), count] }, ([, low, high]) => {
      const middle = b.primitive("shr", b.add(low, high), i64(1));
      const isAbove = b.primitive("le", b.index(starts, [middle]), position);
      const [from, to] = [b.primitive("select", isAbove, middle, low), b.primitive("select", isAbove, high, middle)];
      return [b.primitive("lt", b.add(from, i64(1)), to), from, to];
    })[1];
  return {
    total,
    starts,
    locate(position) {
      const segment = b.name(search(position), "segment");
      return { segment, offset: b.subtract(position, b.index(starts, [segment])) };
    },
  };
}

/** Some of the iterations of a nest. */
export interface Subset {
  readonly count: Atom;
  readonly iterationOf: (position: Atom) => Atom;
}

/** The iterations for which a test holds, and the others. */
export function partition(b: Builder, count: Atom, test: (iteration: Atom) => Atom): [Subset, Subset] {
  const empty = b.scratch({ element: "i64", shape: [count] }, "the iterations that take each side of a branch");
  const fromEnd = (position: Atom) => b.subtract(b.subtract(count, i64(1)), position);
  const [order, passing] = b.sweep({ width: count, targets: [empty], reductions: [addition(b)] }, (iteration) => {
    const holds = test(iteration);
    const one = b.convert("i64", holds);
    const [rank] = b.prefix(addition(b), [one]);
    b.accumulate(
      [empty],
      [b.primitive("select", holds, b.subtract(rank, i64(1)), fromEnd(b.subtract(iteration, rank)))],
      [iteration],
    );
    return [one];
  });
  return [
    { count: passing, iterationOf: (position) => b.index(order, [position]) },
    { count: b.subtract(count, passing), iterationOf: (position) => b.index(order, [fromEnd(position)]) },
  ];
}
