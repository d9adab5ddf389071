/** Which way a nest's inner sweeps go through memory. That decides whether a thread or a block should run each. */
import type { Definitions } from "../core/definitions.ts";
import { type Atom, is, type Statement, type Sweep, type Variable } from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { hasLoops } from "../core/sweeps.ts";
import { dependents, nestedIn } from "../core/traverse.ts";
import { indicesOf, type Nest } from "./nest.ts";

/**
 * `rows`: each iteration of the nest sweeps along memory of its own, so a block's threads should share the sweep.
 * `columns`: neighbouring iterations of the nest read neighbouring elements, so each should be a thread.
 */
export type Access = "rows" | "columns" | "neither";

export function accessOf(definitions: Definitions, nest: Nest, sweep: Sweep): Access {
  const { statements } = nest.body;

  const [neighbour] = indicesOf(nest).slice(-1);
  const [inner, across] = [
    stepper(definitions, sweep.index, sweep.body.statements),
    stepper(definitions, neighbour, statements),
  ];
  const reads = directReads(sweep.body.statements).filter((indices) => inner(indices) !== "none");
  if (reads.some((indices) => inner(indices) === "next" && across(indices) === "far")) return "rows";
  return reads.some((indices) => across(indices) === "next") ? "columns" : "neither";
}

/** Whether every iteration of the nest reads the same elements, in order, and does nothing that loops. */
export function readsInCommon(definitions: Definitions, nest: Nest, { index, body }: Sweep): boolean {
  const inner = stepper(definitions, index, body.statements);
  const own: ReadonlySet<Atom> = dependents(indicesOf(nest), nest.body.statements);
  const reads = directReads(body.statements).filter((indices) => inner(indices) !== "none");
  const isCommon = (indices: readonly Atom[]) => inner(indices) === "next" && !indices.some((each) => own.has(each));
  return reads.length > 0 && reads.every(isCommon) && !hasLoops(body.statements);
}

/** Tells whether a step of a variable moves a read to a nearby element, or further, or not at all. */
export function stepper(definitions: Definitions, variable: Variable, statements: readonly Statement[]) {
  const moving: ReadonlySet<Atom> = dependents([variable], statements);
  return (indices: readonly Atom[]): "next" | "far" | "none" => {
    const last = indices[indices.length - 1];
    if (!moving.has(last)) return indices.some((index) => moving.has(index)) ? "far" : "none";
    // An array that was flat has its rows' length in the index.
    const slope = P.linearIn(definitions.polynomial(last), variable)?.slope ?? [];
    const distance = Math.abs(Number(P.asInteger(slope) ?? Infinity));
    return distance < 8 ? "next" : "far";
  };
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
