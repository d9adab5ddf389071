/**
 * A map that reads an array across its rows goes through shared memory a tile at a time, so that both its reads and
 * its writes are coalesced. A tile is square, unless the array is narrower than that.
 */
import type { Definitions } from "../core/definitions.ts";
import { type Atom, i64, is, isArray, type Statement, type Variable } from "../core/ir.ts";
import { unravel, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, canFail } from "../core/traverse.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import { stepper } from "./access.ts";
import type { Host, Version } from "./host.ts";
import { copierAt, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { wholeBlocks } from "./teams.ts";

const leastSide = 32;
/** Each takes a tile of shared memory. */
const mostReads = 4;

export function transposedInTiles(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const found = transposedReads(host.b.definitions, nest);
  if (!found) return otherwise();
  const widths = widthsOf(nest);
  host.remark("transposed through shared memory");
  const plane = host.b.multiply(widths[found.dimension], widths[widths.length - 1]);
  const isWorthIt = host.b.all(host.cooperative, host.atLeast(plane, (leastSide * leastSide) / 4));
  const inTiles = () => tiled(host, nest, found.dimension, found.reads);
  const isColumn = host.b.primitive("eq", widths[widths.length - 1], i64(1));
  return host.choose(
    isColumn,
    () => asColumn(host, nest),
    () => host.choose(isWorthIt, inTiles, otherwise),
  );
}

/** Rows of one element lie as one row does, so nothing needs to change places. */
function asColumn(host: Host, nest: Nest): readonly Atom[] {
  const { b } = host;
  const widths = widthsOf(nest);
  const flat = makeNest(b, widths.slice(0, -1), nest.targets, (indices) =>
    copierAt(b, nest, [...indices, i64(0)]).block(nest.body),
  );
  return host
    .launch(flat, { kind: "threads" })
    .map((result, at) => (at < nest.targets.length ? result : b.reshape(result, widths)));
}

/** Reads that step through memory along another dimension of the nest than its last. */
function transposedReads(definitions: Definitions, nest: Nest): { dimension: number; reads: Statement[] } | undefined {
  const { statements, results } = nest.body;
  const isCombining = writesOutside(statements).some(({ operation }) => operation.operator);
  if (canFail(statements) || isCombining || results.some(isArray)) return undefined;
  const isInvariant = invariantIn(nest);
  const steps = nest.space.map(({ index }) => stepper(definitions, index, statements));
  for (let dimension = steps.length - 2; dimension >= 0; dimension--) {
    const reads = statements.filter((statement) => {
      if (!is(statement, "index") || !isInvariant(statement.operation.array)) return false;
      const { indices } = statement.operation;
      return steps[steps.length - 1](indices) === "far" && steps[dimension](indices) === "next";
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
  const area = i64(side * side);
  const longSide = (taken: Atom) =>
    b.multiply(b.primitive("quot", area, b.multiply(taken, i64(leastSide))), i64(leastSide));
  const isTall = host.below(widths[along], side);
  const [narrowRows, narrowColumns] = [across, along].map((at) => b.primitive("min", widths[at], i64(side)));
  const rows = b.name(b.primitive("select", isTall, longSide(narrowColumns), narrowRows), "tile_rows");
  const columns = b.name(b.primitive("select", isTall, narrowColumns, longSide(narrowRows)), "tile_columns");
  const sideOf = (at: number) => (at === across ? rows : at === along ? columns : i64(1));
  const arrays = nest.body.results.map(({ element }) => b.scratch({ element, shape: widths }));
  const tiles = widths.map((width, at) => b.divideUp(width, sideOf(at)));
  const blocks = makeNest(b, tiles, [...nest.targets, ...arrays], (tile) => {
    /** Sweeps over the tile and perhaps a little past it, with the dimension `fast` changing from one thread to the next. */
    const overTile = (fast: number, targets: Variable[], visit: (indices: Atom[], within: Atom[]) => void) =>
      b.sweep({ width: area, targets }, (position) => {
        const steps = unravel(b, position, [area, sideOf(fast)]);
        const place = fast === along ? steps : steps.toReversed();
        const offset = (at: number) => (at === across ? place[0] : at === along ? place[1] : i64(0));
        visit(
          tile.map((index, at) => b.add(b.multiply(index, sideOf(at)), offset(at))),
          place,
        );
        return [];
      });
    const isInTile = ([row, column]: Atom[]) => b.all(host.below(row, rows), host.below(column, columns));
    const empty = values.map(({ element }) =>
      b.name(b.scratch({ element, shape: [rows, b.primitive("or", columns, i64(1))] }), "tile"),
    );
    const filled = overTile(across, empty, (indices, within) => {
      // Past the edges the last element is read again, so that no branch holds up the reads.
      const clamped = indices.map((index, at) => b.primitive("min", index, b.subtract(widths[at], i64(1))));
      const loaded = copierAt(b, nest, clamped).block({
        statements: backwardSlice(nest.body.statements, values),
        results: values,
      });
      b.when(isInTile(within), () => loaded.forEach((value, at) => b.accumulate([empty[at]], within, [value])));
    });
    const finish = (indices: Atom[], within: Atom[]) => {
      const copier = copierAt(b, nest, indices);
      copier.bind(
        values,
        filled.map((each) => b.index(each, within)),
      );
      const rest = nest.body.statements.filter((statement) => !reads.includes(statement));
      const results = copier.block({ statements: rest, results: nest.body.results });
      results.forEach((value, at) => b.accumulate([arrays[at]], indices, [value]));
    };
    overTile(along, [], (indices, within) =>
      b.when(b.all(isInTile(within), ...[across, along].map((at) => host.below(indices[at], widths[at]))), () =>
        finish(indices, within),
      ),
    );
    return [];
  });
  return host.launch(blocks, wholeBlocks(host));
}
