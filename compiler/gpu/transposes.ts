/**
 * A map that reads an array across its rows goes through shared memory a square at a time, so that both its reads and
 * its writes are coalesced.
 */
import { type Atom, i64, is, isArray, type Statement, type Variable } from "../core/ir.ts";
import { unravel, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, canFail, dependents } from "../core/traverse.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import type { Host, Version } from "./host.ts";
import { copierAt, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { wholeBlocks } from "./teams.ts";

const leastSide = 32;
/** Each takes a square of shared memory. */
const mostReads = 4;

export function transposedInTiles(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const found = transposedReads(nest);
  if (!found) return otherwise();
  const widths = widthsOf(nest);
  host.remark("transposed through shared memory");
  const isWide = [widths[found.dimension], widths[widths.length - 1]].map((width) =>
    host.atLeast(width, leastSide / 4),
  );
  return host.choose(
    host.b.all(host.cooperative, ...isWide),
    () => tiled(host, nest, found.dimension, found.reads),
    otherwise,
  );
}

/** Reads that step through memory along another dimension of the nest than its last. */
function transposedReads(nest: Nest): { dimension: number; reads: Statement[] } | undefined {
  const { statements, results } = nest.body;
  const isCombining = writesOutside(statements).some(({ operation }) => operation.operator);
  if (canFail(statements) || isCombining || results.some(isArray)) return undefined;
  const isInvariant = invariantIn(nest);
  const varying = nest.space.map(({ index }): ReadonlySet<Atom> => dependents([index], statements));
  const last = varying[varying.length - 1];
  for (let dimension = varying.length - 2; dimension >= 0; dimension--) {
    const reads = statements.filter((statement) => {
      if (!is(statement, "index") || !isInvariant(statement.operation.array)) return false;
      const [inner] = statement.operation.indices.slice(-1);
      return last.has(statement.results[0]) && !last.has(inner) && varying[dimension].has(inner);
    });
    if (reads.length > 0) return { dimension, reads: reads.slice(0, mostReads) };
  }
  return undefined;
}

function tiled(host: Host, nest: Nest, across: number, reads: readonly Statement[]): readonly Atom[] {
  const { b } = host;
  const widths = widthsOf(nest);
  const along = widths.length - 1;
  const values = reads.map(({ results }) => results[0]);
  const side = values.every(({ element }) => byteSize[element] <= 2) ? 2 * leastSide : leastSide;
  const arrays = nest.body.results.map(({ element }) => b.scratch({ element, shape: widths }));
  const tiles = widths.map((width, at) => (at === across || at === along ? host.divideUp(width, i64(side)) : width));
  const blocks = makeNest(b, tiles, [...nest.targets, ...arrays], (tile) => {
    /** Sweeps over the square, with the dimension `fast` changing from one thread to the next. */
    const overSquare = (fast: number, targets: Variable[], visit: (indices: Atom[], within: Atom[]) => void) =>
      b.sweep({ width: i64(side * side), targets }, (position) => {
        const steps = unravel(b, position, [i64(side), i64(side)]);
        const within = fast === along ? steps : steps.toReversed();
        const offset = (at: number) => within[at === across ? 0 : 1];
        const indices = tile.map((index, at) =>
          at === across || at === along ? b.add(b.multiply(index, i64(side)), offset(at)) : index,
        );
        visit(indices, within);
        return [];
      });
    const empty = values.map(({ element }) =>
      b.name(b.scratch({ element, shape: [i64(side), i64(side + 1)] }), "square"),
    );
    const squares = overSquare(across, empty, (indices, within) => {
      // Past the edges the last element is read again, so that no branch holds up the reads.
      const clamped = indices.map((index, at) => b.primitive("min", index, b.subtract(widths[at], i64(1))));
      const loaded = copierAt(b, nest, clamped).block({
        statements: backwardSlice(nest.body.statements, values),
        results: values,
      });
      loaded.forEach((value, at) => b.accumulate([empty[at]], within, [value]));
    });
    const finish = (indices: Atom[], within: Atom[]) => {
      const copier = copierAt(b, nest, indices);
      copier.bind(
        values,
        squares.map((square) => b.index(square, within)),
      );
      const rest = nest.body.statements.filter((statement) => !reads.includes(statement));
      const results = copier.block({ statements: rest, results: nest.body.results });
      results.forEach((value, at) => b.accumulate([arrays[at]], indices, [value]));
    };
    overSquare(along, [], (indices, within) =>
      b.when(b.all(...[across, along].map((at) => host.below(indices[at], widths[at]))), () => finish(indices, within)),
    );
    return [];
  });
  return host.launch(blocks, wholeBlocks(host));
}
