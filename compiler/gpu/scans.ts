/** How many iterations of a scan, or of a reduction in order, one thread takes. Its registers set the limit. */
import type { Definitions } from "../core/definitions.ts";
import { type Atom, is, isConstant, type Prefix, type Statement, type Sweep, type Variable } from "../core/ir.ts";
import { hasLoops, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, countStatements, freeInBlock, usesAny } from "../core/traverse.ts";
import { isInteger } from "../syntax/primitive-types.ts";
import { registerBytes, vectorBytes } from "./resources.ts";

/** A thread has `rounds` strips of `length` neighbouring iterations. */
export interface ScanShape {
  readonly length: number;
  readonly rounds: number;
}

export const countsPerWord = 2;

/** Whether every component of a scan adds up values that are 0 or 1, as in a filter or a partition. */
export function isCounting(definitions: Definitions, { operator, values }: Prefix): boolean {
  const isBit = (value: Atom): boolean => {
    if (value.kind === "constant") return value.value === 0n || value.value === 1n;
    const [converted] = definitions.argumentsOf(value, "convert") ?? [];
    if (converted) return converted.element === "bool" || isBit(converted);
    const choices = definitions.argumentsOf(value, "select")?.slice(1);
    return choices?.every(isBit) ?? definitions.argumentsOf(value, "and")?.some(isBit) ?? false;
  };
  const { neutral, left, right, body } = operator;
  return values.every((value, at) => {
    const terms = definitions.argumentsOf(body.results[at], "add") ?? [];
    const isSum = isConstant(neutral[at], 0n) && terms.includes(left[at]) && terms.includes(right[at]);
    return isSum && isInteger(value.element) && isBit(value);
  });
}

const indexArithmetic = new Set(["add", "sub", "mul", "convert"]);

/**
 * What an iteration does after its prefix, and what it keeps for that from before. Arithmetic on its index is done
 * again, as that costs less than registers do.
 */
export function afterPrefix(statements: readonly Statement[], prefix: Statement, results: readonly Atom[]) {
  const cut = statements.indexOf(prefix);
  const [before, after] = [statements.slice(0, cut), statements.slice(cut + 1)];
  const costly = new Set<Variable>();
  const cheap = before.filter((each) => {
    const isCheap = is(each, "primitive") && indexArithmetic.has(each.operation.name) && !usesAny(each, costly);
    if (!isCheap) for (const result of each.results) costly.add(result);
    return isCheap;
  });
  const needed = freeInBlock({ statements: after, results });
  return { after: [...backwardSlice(cheap, needed), ...after], kept: [...costly].filter((each) => needed.has(each)) };
}

const mostHeldBytes = 256;
/** Scattering takes registers too, and a compute unit needs several blocks to hide their waits. */
const mostHeldByVoters = 160;
const mostIterations = 48;
/** Each iteration is a copy of the body in the machine code. */
const mostStatements = 1200;

const copiesOf = ({ body }: Sweep) => mostStatements / (countStatements(body.statements) + 1);

/** A warp that `canVote` counts in one step, so that its lanes can take neighbouring elements and scatter them together. */
export function scanShape(
  definitions: Definitions,
  sweep: Sweep,
  prefix: Statement<Prefix>,
  canVote = false,
): ScanShape {
  const { statements, results } = sweep.body;
  const { neutral } = prefix.operation.operator;
  const counts = isCounting(definitions, prefix.operation);
  const partial = counts ? 4 * Math.ceil(neutral.length / countsPerWord) : registerBytes(neutral);
  const kept = afterPrefix(statements, prefix, results).kept.filter(({ element }) => element !== "bool");
  const votes = canVote && counts && writesOutside(statements).length > 0;
  const heldBytes = votes ? mostHeldByVoters : mostHeldBytes;
  const room = Math.min(mostIterations, heldBytes / (partial + registerBytes(kept)), copiesOf(sweep));
  // A round ends in shuffles, so a wide operator makes fewer, longer ones.
  const length = hasLoops(statements) || room < 4 || votes ? 1 : partial > 8 && room >= 8 ? 8 : 4;
  const isInOrder = sweep.reductions.some(({ commutative }) => !commutative);
  const rounds = Math.floor((hasLoops(statements) ? Math.min(room, 8) : room) / length);
  return { length, rounds: isInOrder ? 1 : Math.max(1, rounds) };
}

/** For a reduction: up to four vectors of each input, which the cache still serves at full speed. */
export function elementsPerThread(sweep: Sweep): number {
  const { statements } = sweep.body;
  const reads = statements.flatMap((statement) => (is(statement, "index") ? statement.results : []));
  const room = Math.min(vectorBytes, mostHeldBytes / 2 / registerBytes(reads), copiesOf(sweep));
  return hasLoops(statements) || room < 4 ? 1 : 2 ** Math.floor(Math.log2(room));
}
