/**
 * Copies a body for several iterations at once, with their loops joined, so that the builder shares what they have in
 * common: a read that neighbours both make, or work that depends only on a loop's own index.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, type Block, is, isArray, type Loop, type Statement, type Sweep } from "../core/ir.ts";
import type { Rewriter } from "../core/rewrite.ts";
import { isLight, prefixOf, writesOutside } from "../core/sweeps.ts";

/** Whether the iterations of a nest, between which `varying` differs, can all run a statement as one. */
function isJoinable(statement: Statement, varying: ReadonlySet<Atom>): statement is Statement<Sweep | Loop> {
  if (statement.results.some(isArray) || writesOutside([statement]).length > 0) return false;
  if (is(statement, "sweep")) return !varying.has(statement.operation.width) && !prefixOf(statement.operation);
  const count = is(statement, "loop") ? statement.operation.counter?.count : undefined;
  return count !== undefined && !varying.has(count);
}

/** Whether all of a block's loops can be joined. */
export const runsInStep = (statements: readonly Statement[], varying: ReadonlySet<Atom>): boolean =>
  statements.every((statement) =>
    isJoinable(statement, varying) ? runsInStep(statement.operation.body.statements, varying) : isLight(statement),
  );

/** Gives the block's results for each copier. */
export function inLockstep(
  b: Builder,
  copiers: readonly Rewriter[],
  block: Block,
  varying: ReadonlySet<Atom>,
): Atom[][] {
  for (const statement of block.statements) {
    if (!isJoinable(statement, varying)) {
      for (const copier of copiers) copier.statement(statement);
      continue;
    }
    const { origin } = b;
    b.origin = statement.origin;
    const { results, operation } = statement;
    const ofCopier = <Item>(all: readonly Item[], at: number) =>
      all.slice(at * results.length, (at + 1) * results.length);
    const body = () => inLockstep(b, copiers, operation.body, varying).flat();
    const [first] = copiers;
    let joined: readonly Atom[] = [];
    if (operation.kind === "sweep") {
      const reductions = copiers.flatMap((copier) => operation.reductions.map((each) => copier.operator(each)));
      joined = b.sweep({ width: first.atom(operation.width), reductions, sequential: true }, (index) => {
        b.noteFused(operation.fused);
        for (const copier of copiers) copier.bind([operation.index], [index]);
        return body();
      });
    } else if (operation.counter) {
      const { counter } = operation;
      const initial = copiers.flatMap((copier) => copier.atoms(operation.initial));
      joined = b.loop({ initial, count: first.atom(counter.count) }, (parameters, index) => {
        copiers.forEach((copier, at) => {
          copier.bind(operation.parameters, ofCopier(parameters, at));
          if (index) copier.bind([counter.index], [index]);
        });
        return body();
      });
    }
    copiers.forEach((copier, at) => copier.bind(results, ofCopier(joined, at)));
    b.origin = origin;
  }
  return copiers.map((copier) => copier.atoms(block.results));
}
