/** Which sweeps of a nest are cut into chunks together, and which may be cut again within a chunk. */
import type { Definitions } from "../core/definitions.ts";
import { type Atom, is, isArray, type Statement, type Sweep } from "../core/ir.ts";
import { isIndependent, isLight, writesOutside } from "../core/sweeps.ts";
import { knownBefore, nestedIn } from "../core/traverse.ts";
import { planLanes } from "../cpu/plan.ts";
import { isSlight } from "./work.ts";

/** With this many iterations, the sweeps inside need not be cut. */
const plenty = 1024;
/** A loop of fewer, known to the C compiler, is better unrolled than cut. */
const short = 64;

const constantOf = (width: Atom) => (width.kind === "constant" ? Number(width.value) : undefined);

const hasPlenty = (nest: readonly Statement<Sweep>[]) =>
  nest.reduce((count, { operation }) => count * (constantOf(operation.width) ?? 1), 1) >= plenty;

export const isWorthCutting = (statement: Statement): statement is Statement<Sweep> =>
  is(statement, "sweep") && !statement.operation.sequential && !isSlight(statement);

/**
 * The sweep, and each sweep that is all that the one before does, apart from a little scalar work that can be repeated.
 * Their iterations are numbered as one range, so a chunk may begin and end within a row.
 */
export function collapsed(definitions: Definitions, outermost: Statement<Sweep>): Statement<Sweep>[] {
  const isKnown = knownBefore(outermost);
  const nest = [outermost];
  for (let inner = onlySweepIn(outermost); inner && !hasPlenty(nest); inner = onlySweepIn(inner)) {
    const { width, targets } = inner.operation;
    const counts = writesOutside([inner], true).some(
      ({ operation }) => operation.operator && targets.includes(operation.targets[0]),
    );
    if (
      !isKnown(width) ||
      (constantOf(width) ?? short) < short ||
      counts ||
      planLanes(definitions, nest[nest.length - 1])
    )
      break;
    nest.push(inner);
  }
  return nest;
}

function onlySweepIn({ operation: outer }: Statement<Sweep>): Statement<Sweep> | undefined {
  const { statements } = outer.body;
  const at = statements.findIndex((statement) => !isLight(statement));
  const inner = statements[at];
  if (!inner || !is(inner, "sweep") || inner.operation.sequential) return undefined;
  const makesNoCode = ({ operation }: Statement) =>
    operation.kind === "reshape" || (operation.kind === "accumulate" && operation.values.every(isArray));
  const isAll = statements.slice(at + 1).every(makesNoCode);
  return isAll && isIndependent(outer) && isIndependent(inner.operation) ? inner : undefined;
}

/** The outermost sweeps within a nest that could occupy threads for which it has no iterations. */
export function innerSweeps(nest: readonly Statement<Sweep>[]): Statement<Sweep>[] {
  const among = (statements: readonly Statement[]): Statement<Sweep>[] =>
    statements.flatMap((statement) => {
      const inside = nestedIn(statement.operation);
      return isWorthCutting(statement) ? [statement] : inside.flatMap(({ block }) => among(block.statements));
    });
  return hasPlenty(nest) ? [] : among(nest[nest.length - 1].operation.body.statements);
}
