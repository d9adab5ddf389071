/**
 * Recognises nests like a matrix product: a reduction whose operands each depend on only one of the nest's last two
 * dimensions. A block can then compute each operand once, keep it in shared memory, and use it for a whole tile.
 */
import {
  type Atom,
  type Block,
  type Dimension,
  i64,
  is,
  isArray,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { isLight, reducedOnly } from "../core/sweeps.ts";
import { backwardSlice, canFail, contains, dependents, freeInBlock, usesAny } from "../core/traverse.ts";
import type { Host, Version } from "./host.ts";
import { type Nest, widthsOf } from "./nest.ts";
import { mostThreads, registerBytes, tileThreads } from "./resources.ts";

export interface Contraction {
  readonly sweep: Statement<Sweep>;
  /** What depends on neither of the two dimensions, nor on the reduction. */
  readonly shared: readonly Statement[];
  /** For each of the two dimensions, the values to keep in shared memory and the statements that compute them. */
  readonly sides: readonly [Block, Block];
  /** From the values of both sides to the operands of the reduction. */
  readonly combine: Block;
  /** All else that one element of the result needs. */
  readonly finish: readonly Statement[];
}

const mostSideBytes = 16;

export function contractionOf(space: readonly Dimension[], body: Block): Contraction | undefined {
  const at = body.statements.findIndex((statement) => !isLight(statement));
  const sweep = body.statements[at];
  if (space.length < 2 || !sweep || !is(sweep, "sweep") || !reducedOnly(sweep) || canFail(body.statements))
    return undefined;
  const { index, width, reductions, body: inner } = sweep.operation;
  const [before, after] = [body.statements.slice(0, at), body.statements.slice(at + 1)];
  if (!inner.statements.every(isLight) || contains(after, "sweep", "loop", "scratch") || body.results.some(isArray))
    return undefined;

  const all = [...before, ...inner.statements];
  const [rows, columns] = space.slice(-2).map((dimension) => dependents([dimension.index], all));
  const steps = dependents([index], all);
  const combine = {
    statements: inner.statements.filter((each) => usesAny(each, rows) && usesAny(each, columns)),
    results: inner.results,
  };
  const varying = [...freeInBlock(combine)].filter(
    (value) => rows.has(value) || columns.has(value) || steps.has(value),
  );
  const isShared = (statement: Statement) => !usesAny(statement, rows) && !usesAny(statement, columns);
  const side = (values: Variable[]): Block => ({
    statements: backwardSlice(all, values).filter((each) => !(before.includes(each) && isShared(each))),
    results: values,
  });
  const sides = [
    side(varying.filter((value) => !columns.has(value))),
    side(varying.filter((value) => columns.has(value))),
  ] as const;
  const header = { ...sweep, operation: { ...sweep.operation, body: { statements: [], results: [] } } };
  const isTiled =
    !contains(combine.statements, "index") &&
    isShared(header) &&
    !before.some(({ results }) => results.some((result) => result === width)) &&
    !varying.some((value) => isArray(value) || (rows.has(value) && columns.has(value))) &&
    sides.every(
      ({ statements, results }) => contains(statements, "index") && registerBytes(results) <= mostSideBytes,
    ) &&
    reductions.every((operator) => operator.body.statements.every(isLight));
  // What a side needs only when it is combined may depend on neither dimension and on no step: that is shared too.
  const invariant = inner.statements.filter((each) => isShared(each) && !usesAny(each, steps));
  if (!isTiled || invariant.length > 0) return undefined;
  return {
    sweep,
    shared: before.filter(isShared),
    sides,
    combine,
    finish: [...before.filter((each) => !isShared(each)), ...after],
  };
}

/** Larger tiles use each operand more often, so the largest are chosen of which there are enough to fill the device. */
export function inTiles(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const contraction = contractionOf(nest.space, nest.body);
  if (!contraction) return otherwise();
  host.remark("tiled in shared memory and registers");
  const widths = widthsOf(nest);
  const { width, reductions } = contraction.sweep.operation;
  const accumulatorBytes = registerBytes(reductions.flatMap(({ neutral }) => neutral));
  const tiled = (perThread: number) => () => host.launch(nest, { kind: "tiles", perThread });
  const mostSide = host.size(
    "tile_size",
    8 * tileThreads,
    [2, 4, 8].map((each) => each * tileThreads),
  );
  const fills = (perThread: number) => {
    const side = perThread * tileThreads;
    const tiles = widths.map((each, at) => (at < widths.length - 2 ? each : b.divideUp(each, i64(side))));
    return b.all(
      host.atLeast(mostSide, side),
      host.atLeast(b.multiply(...tiles), host.perUnit(1)),
      ...widths.slice(-2).map((each) => host.atLeast(each, (side * 3) / 4)),
    );
  };
  const largest = [4, 8]
    .filter((perThread) => perThread * perThread * accumulatorBytes <= 256)
    .reduce((smaller: Version, perThread) => () => host.choose(fills(perThread), tiled(perThread), smaller), tiled(2));
  const suitsTiles = b.all(
    host.fits(i64(2 * 1152 * registerBytes(contraction.sides.flatMap(({ results }) => results)))),
    host.atLeast(host.blockThreads, mostThreads),
    host.atLeast(width, 8),
    ...widths.slice(-2).map((each) => host.atLeast(each, 12)),
    host.any(host.atLeast(b.multiply(...widths), host.threshold("tiles_enough", 16384)), host.below(width, 512)),
  );
  return host.choose(suitsTiles, largest, otherwise);
}
