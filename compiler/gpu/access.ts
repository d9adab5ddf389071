/** Which way a nest's inner sweeps go through memory. That decides whether a thread or a block should run each. */
import { type Atom, is, type Statement, type Sweep } from "../core/ir.ts";
import { dependents, nestedIn } from "../core/traverse.ts";
import { indicesOf, type Nest } from "./nest.ts";

/**
 * `rows`: each iteration of the nest sweeps along memory of its own, so a block's threads should share the sweep.
 * `columns`: neighbouring iterations of the nest read neighbouring elements, so each should be a thread.
 */
export type Access = "rows" | "columns" | "neither";

export function accessOf(nest: Nest, sweep: Sweep): Access {
  const { statements } = nest.body;
  const outer: ReadonlySet<Atom> = dependents(indicesOf(nest), statements);
  const neighbours: ReadonlySet<Atom> = dependents(indicesOf(nest).slice(-1), statements);
  const inner: ReadonlySet<Atom> = dependents([sweep.index], sweep.body.statements);
  const reads = directReads(sweep.body.statements).filter((indices) => indices.some((index) => inner.has(index)));
  const isAlong = (indices: readonly Atom[]) => inner.has(indices[indices.length - 1]);
  if (reads.some((indices) => isAlong(indices) && indices.some((index) => outer.has(index)))) return "rows";
  return reads.some((indices) => neighbours.has(indices[indices.length - 1])) ? "columns" : "neither";
}

/** The indices of reads that are not within further loops. */
function directReads(statements: readonly Statement[]): (readonly Atom[])[] {
  return statements.flatMap((statement) => {
    if (is(statement, "index")) return [statement.operation.indices];
    return is(statement, "branch")
      ? nestedIn(statement.operation).flatMap(({ block }) => directReads(block.statements))
      : [];
  });
}
