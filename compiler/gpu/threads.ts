/** The versions of a nest in which each thread runs the body by itself, and how their memory accesses coalesce. */
import { asArray, type Atom, bool, i64, is, isArray, sameAtom, type Statement, type Variable } from "../core/ir.ts";
import { hasLoops, hasParallelism } from "../core/sweeps.ts";
import { countStatements, dependents, forEachStatement, nestedIn, someStatement, usesAny } from "../core/traverse.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import { accessOf } from "./access.ts";
import { privatised, withSpreadBins } from "./histograms.ts";
import type { Host, Version } from "./host.ts";
import { sharedBytes } from "./launch.ts";
import { copierAt, indicesOf, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { withPackedBins } from "./packed-bins.ts";
import { inPatches } from "./patches.ts";
import { isSmall, vectorBytes } from "./resources.ts";
import { smallTeams } from "./teams.ts";
import { transposedInTiles } from "./transposes.ts";

export const plainThreads = (host: Host, nest: Nest): readonly Atom[] => host.launch(nest, { kind: "threads" });

/** A row shorter than this shares cache lines with its neighbours, and gains nothing from being transposed. */
const shortRow = 8n;

/** A thread reads a row of up to so many elements at once, and the cache serves that well: more if it can use vectors. */
const cachedRow = { byElements: 16, byVectors: 64 };

function isLong(host: Host, { element, shape }: Variable, own: number): Atom {
  const { b } = host;
  const length = b.multiply(...shape.slice(own + 1));
  const spare = b.primitive("rem", length, i64(vectorBytes / byteSize[element]));
  const most = b.primitive(
    "select",
    b.primitive("eq", spare, i64(0)),
    i64(cachedRow.byVectors),
    i64(cachedRow.byElements),
  );
  return host.below(most, length);
}

export function inThreads(host: Host, nest: Nest): readonly Atom[] {
  const { b } = host;
  const run = (version: Nest, interleavesRows: boolean) =>
    withPackedBins(host, version, (packed) =>
      privatised(host, packed, () =>
        withSpreadBins(host, packed, (spread) => host.launch(spread, { kind: "threads" }, { interleavesRows })),
      ),
    );
  const plain = () => inPatches(host, nest, () => run(nest, false));
  if (!hasLoops(nest.body.statements)) return transposedInTiles(host, nest, plain);
  const inputs = rowsWalkedByThreads(nest);
  const hasRows = nest.body.results.some((row) => isArray(row) && !isShort(row.shape));
  const [{ width }] = nest.space.slice(-1);
  if ((inputs.size === 0 && !hasRows) || isShort([width])) return plain();
  host.remark("long rows are transposed, so that neighbouring threads touch neighbouring elements");
  const areLong = [...inputs].map(([array, own]) => isLong(host, array, own));
  return host.choose(
    b.all(host.cooperative, host.any(bool(hasRows), ...areLong)),
    () => run(withTransposedInputs(host, nest, inputs), hasRows),
    () => run(nest, false),
  );
}

/** A block should hold at least this many rows, or too few threads would be at work. */
const leastRows = 8;
const largestSharedBody = 200;

/**
 * Where each iteration copies rows of its own and then works on them in a loop, the rows can be in shared memory. A few
 * threads move them in and out together, so nothing needs to be transposed.
 */
export function withRowsShared(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const { statements } = nest.body;
  const serial = statements.filter((statement) => !hasParallelism([statement]));
  const worksOnRows = serial.some(
    (statement) => is(statement, "loop") && statement.results.some((result) => !isSmall(result)),
  );
  const [isInvariant, own] = [invariantIn(nest), dependents(indicesOf(nest), statements)];
  const readsOwnRow = (each: Statement) => is(each, "index") && isInvariant(each.operation.array) && usesAny(each, own);
  // Steps that depend on the data outweigh the moving, and the threads that only move would idle through them.
  const diverges = someStatement(serial, (each) => is(each, "loop") && !each.operation.counter);
  const suits =
    worksOnRows &&
    !diverges &&
    countStatements(statements) <= largestSharedBody &&
    statements.some((each) => is(each, "sweep") && accessOf(b.definitions, nest, each.operation) === "rows") &&
    !someStatement(
      serial.filter((each) => hasLoops([each])),
      readsOwnRow,
    );
  const bytes = suits ? sharedBytes(host, nest) : undefined;
  if (!bytes) return otherwise();
  host.remark("its rows are kept in shared memory, when they are short");
  return host.choose(
    b.all(host.hasWarps, host.fits(bytes), host.fits(b.multiply(bytes, i64(leastRows)))),
    () => host.launch(nest, smallTeams(host, b.multiply(...widthsOf(nest)), bytes)),
    otherwise,
  );
}

const isShort = (shape: readonly Atom[]) =>
  shape.every((size) => size.kind === "constant") &&
  shape.reduce((all, size) => all * BigInt(size.value), 1n) < shortRow;

/** The host's arrays of which each thread walks along a row of its own, with the dimension that tells threads apart. */
function rowsWalkedByThreads(nest: Nest): Map<Variable, number> {
  const { statements } = nest.body;
  const isInvariant = invariantIn(nest);
  const stepping = dependents(loopVariables(statements), statements);
  const found = new Map<Variable, number>();
  const dimension = nest.space.length - 1;
  forEachStatement(statements, (statement) => {
    if (!is(statement, "index")) return;
    const { array, indices } = statement.operation;
    const [last] = indices.slice(-1);
    const own = indices.indexOf(nest.space[dimension].index);
    const isWhole = (index: Atom, at: number) =>
      nest.space.some((each) => each.index === index && sameAtom(each.width, array.shape[at]));
    if (!isInvariant(array) || own < 0 || last.kind === "constant" || !stepping.has(last)) return;
    if (indices.slice(0, own + 1).every(isWhole) && !isShort(array.shape.slice(own + 1))) found.set(array, own);
  });
  return found;
}

function loopVariables(statements: readonly Statement[]): Variable[] {
  const variables: Variable[] = [];
  forEachStatement(statements, ({ operation }) => variables.push(...nestedIn(operation).flatMap(({ bound }) => bound)));
  return variables;
}

function withTransposedInputs(host: Host, nest: Nest, inputs: ReadonlyMap<Variable, number>): Nest {
  const { b } = host;
  const views = [...inputs].map(([array, dimension]) => {
    const order = [...[...array.shape.keys()].filter((at) => at !== dimension), dimension];
    const [transposed] = host.extraction.dense([b.permute(array, order)]);
    const back = order.map((_, at) => order.indexOf(at));
    return b.permute(asArray(transposed), back);
  });
  return makeNest(b, widthsOf(nest), nest.targets, (indices) => {
    const copier = copierAt(b, nest, indices);
    copier.bind([...inputs.keys()], views);
    return copier.block(nest.body);
  });
}
