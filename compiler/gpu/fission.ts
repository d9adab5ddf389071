/**
 * Takes the parallel work out of a reduction or scan, as a map of its own, so that it can become part of a nest.
 *
 *   sum (map (\row -> maximum row) a)    =>    let t = map maximum a in sum t
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, is, type Statement, type Sweep, sweepParts, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasParallelism, isIndependent, ownRow, writesOutside } from "../core/sweeps.ts";
import { freeInBlock, knownBefore } from "../core/traverse.ts";
import { enter, makeNest, type Nest, widthsOf } from "./nest.ts";

interface Cut {
  readonly first: readonly Statement[];
  readonly rest: readonly Statement[];
  /** What the first part defines for the rest. */
  readonly passed: readonly Variable[];
}

function cutOf(statement: Statement): Cut | undefined {
  if (!is(statement, "sweep") || isIndependent(statement.operation) || statement.operation.sequential) return undefined;
  const { statements, results } = statement.operation.body;
  const ordered = statements.findIndex((each) => is(each, "prefix") || writesOutside([each]).length > 0);
  const end =
    1 + statements.slice(0, ordered < 0 ? undefined : ordered).findLastIndex((each) => hasParallelism([each]));
  const [first, rest] = [statements.slice(0, end), statements.slice(end)];
  const needed = freeInBlock({ statements: rest, results });
  const passed = first.flatMap((each) => each.results).filter((result) => needed.has(result));
  const isRegular = passed.every(({ shape }) => shape.every(knownBefore(statement)));
  return end > 0 && isRegular ? { first, rest, passed } : undefined;
}

export const needsFission = (nest: Nest): boolean => nest.body.statements.some(cutOf);

export function withFission(b: Builder, nest: Nest): Nest {
  return makeNest(b, widthsOf(nest), nest.targets, (indices) => {
    const copier = enter(new Splitter(b), nest, indices);
    for (const statement of nest.body.statements) {
      const cut = cutOf(statement);
      if (cut && is(statement, "sweep")) copier.split(statement, cut);
      else copier.statement(statement);
    }
    return copier.atoms(nest.body.results);
  });
}

class Splitter extends Rewriter {
  split(statement: Statement<Sweep>, { first, rest, passed }: Cut): void {
    const { b } = this;
    const { operation } = statement;
    const { origin } = b;
    b.origin = statement.origin;
    const width = this.atom(operation.width);
    const stored = b.sweep({ width }, (index) => {
      b.noteFused(operation.fused);
      this.bind([operation.index], [index]);
      return this.block({ statements: first, results: passed }).map((row) => ownRow(b, row));
    });
    const reductions = operation.reductions.map((operator) => this.operator(operator));
    const second = { ...statement, operation: { ...operation, body: { ...operation.body, statements: rest } } };
    const results = b.sweep({ width, reductions, targets: this.arrays(operation.targets) }, (index) => {
      this.bind(
        passed,
        stored.map((array) => b.index(array, [index])),
      );
      const { operands, rows } = this.iteration(second, index);
      return [...operands, ...rows.map((row) => ownRow(b, row))];
    });
    const { mapped, rows } = sweepParts(statement);
    // Of two results with the same row, only the first can be the stored array.
    const asStored = (result: Variable): Atom | undefined =>
      stored[passed.findIndex((each) => mapped[rows.indexOf(each)] === result)];
    this.bind(
      statement.results,
      statement.results.map((result, at) => asStored(result) ?? results[at]),
    );
    b.origin = origin;
  }
}
