/**
 * The adjoints of a reduction's operands. A sum passes its own on to all of them, and a minimum or maximum to the first
 * that equals it. Any other operator is differentiated in `(before ⊕ x) ⊕ after`, where two scans give what comes before
 * and after each `x`. That includes a product, which is then exact without dividing by anything.
 */
import { type Atom, bool, i64, type Operator, type Sweep, type Variable } from "../core/ir.ts";
import { operationOf, plainOperator, segmentedOperator } from "../core/operators.ts";
import { owned } from "./adjoints.ts";
import { masked } from "./linear.ts";
import type { Keep } from "./reverse-sweep.ts";
import type { Reverse } from "./reverse.ts";

export interface Reduction {
  /** Adds to the adjoints of one iteration's operands. */
  seed(index: Atom): void;
  /** The only iteration to which that adds anything. It is out of bounds if there is none. */
  readonly winner?: Atom;
}

/** Gives what makes the rule from the adjoints of the results, unless they have none. */
export function reductionRule(
  r: Reverse,
  sweep: Sweep,
  operator: Operator,
  operands: readonly Atom[],
  results: readonly Variable[],
  keep: Keep,
): (adjointOf: (result: Variable) => Atom | undefined) => Reduction | undefined {
  const { b, primal, adjoints } = r;
  const name = operationOf(operator);
  const tapes = keep(name === "add" ? [] : operands);
  return (adjointOf) => {
    const seeds = results.map(adjointOf);
    const [seed] = seeds;
    if (!seeds.some(Boolean)) return undefined;
    const [width, neutral, totals] = [primal.atom(sweep.width), primal.atoms(operator.neutral), primal.atoms(results)];
    if (operator.neutral.some((atom) => r.active.has(atom))) {
      addEach(r, operator.neutral, r.pullLeft(operator, neutral, totals, seeds));
    }
    const element = (index: Atom) => tapes().map((tape) => b.index(tape, [index]));
    if (seed && name === "add") return { seed: () => adjoints.add(operands[0], owned(seed)) };
    if (seed && (name === "min" || name === "max")) {
      const [first] = b.sweep({ width, reductions: [earliest(r)], sequential: sweep.sequential }, (index) => [
        b.primitive("select", b.primitive("eq", element(index)[0], totals[0]), index, nowhere),
      ]);
      const winner = b.primitive("select", b.primitive("eq", neutral[0], totals[0]), nowhere, first);
      return {
        winner,
        seed: (index) => adjoints.add(operands[0], owned(masked(b, b.primitive("eq", index, winner), seed))),
      };
    }
    const { before, after } = surroundings(r, operator, width, element);
    return { seed: (index) => pullBetween(r, operator, before(index), operands, after(index), seeds) };
  };
}

/** A position past every array's end. */
export const nowhere = i64(2n ** 63n - 1n);

export const earliest = ({ b }: Reverse): Operator => plainOperator(b, "min", nowhere);

export function addEach({ adjoints }: Reverse, variables: readonly Atom[], values: readonly (Atom | undefined)[]) {
  values.forEach((value, at) => adjoints.add(variables[at], value && owned(value)));
}

/** Adds to the adjoints of `operands` their share of that of `(before ⊕ operands) ⊕ after`. */
export function pullBetween(
  r: Reverse,
  operator: Operator,
  before: readonly Atom[],
  operands: readonly Atom[],
  after: readonly Atom[],
  seeds: readonly (Atom | undefined)[],
): void {
  const values = r.primal.atoms(operands);
  const sofar = r.pullLeft(operator, r.primal.apply(operator, before, values), after, seeds);
  addEach(r, operands, r.pullThrough(operator, before, values, sofar).right);
}

/** For each position, the elements before it combined, and those after it. With `keyOf`, only in its run of one key. */
export function surroundings(
  { b, primal }: Reverse,
  operator: Operator,
  width: Atom,
  element: (index: Atom) => readonly Atom[],
  keyOf?: (index: Atom) => Atom,
): Record<"before" | "after", (index: Atom) => Atom[]> {
  const neutral = primal.atoms(operator.neutral);
  const scan = (isBackwards: boolean) => {
    const place = (step: Atom) => (isBackwards ? b.subtract(b.subtract(width, i64(1)), step) : step);
    const combine = (earlier: readonly Atom[], later: readonly Atom[]) =>
      isBackwards ? primal.apply(operator, later, earlier) : primal.apply(operator, earlier, later);
    const scanned = keyOf ? segmentedOperator(b, neutral, combine) : b.operator(neutral, false, combine);
    const arrays = b.sweep({ width }, (step) => {
      const previous = place(b.subtract(step, i64(1)));
      const [starts] = b.branch(
        b.primitive("lt", i64(0), step),
        () => [keyOf ? b.primitive("ne", keyOf(previous), keyOf(place(step))) : bool(false)],
        () => [bool(true)],
      );
      const values = b.branch(
        starts,
        () => neutral,
        () => element(previous),
      );
      return b.prefix(scanned, keyOf ? [starts, ...values] : values).slice(-neutral.length);
    });
    return (index: Atom) => arrays.map((array) => b.index(array, [place(index)]));
  };
  return { before: scan(false), after: scan(true) };
}
