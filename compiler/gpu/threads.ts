/** The versions of a nest in which each thread runs the body by itself, and how their memory accesses coalesce. */
import { asArray, type Atom, is, isArray, sameAtom, type Statement, type Variable } from "../core/ir.ts";
import { hasLoops } from "../core/sweeps.ts";
import { dependents, forEachStatement, nestedIn } from "../core/traverse.ts";
import { privatised } from "./histograms.ts";
import type { Host } from "./host.ts";
import { copierAt, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { transposedInTiles } from "./transposes.ts";

export const plainThreads = (host: Host, nest: Nest): readonly Atom[] => host.launch(nest, { kind: "threads" });

/** A row shorter than this shares cache lines with its neighbours, and gains nothing from being transposed. */
const shortRow = 8n;

export function inThreads(host: Host, nest: Nest): readonly Atom[] {
  const run = (version: Nest, interleavesRows: boolean) =>
    privatised(host, version, () => host.launch(version, { kind: "threads" }, { interleavesRows }));
  if (!hasLoops(nest.body.statements)) return transposedInTiles(host, nest, () => run(nest, false));
  const inputs = rowsWalkedByThreads(nest);
  const hasRows = nest.body.results.some((row) => isArray(row) && !isShort(row.shape));
  const [{ width }] = nest.space.slice(-1);
  if ((inputs.size === 0 && !hasRows) || isShort([width])) return run(nest, false);
  host.remark("rows are transposed, so that neighbouring threads touch neighbouring elements");
  return host.choose(
    host.cooperative,
    () => run(withTransposedInputs(host, nest, inputs), hasRows),
    () => run(nest, false),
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
