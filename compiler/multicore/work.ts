/** Estimates of how much work a sweep does, as far as that can be told before it starts. */
import type { Atom, Block, Statement, Sweep } from "../core/ir.ts";
import { knownBefore, nestedIn } from "../core/traverse.ts";
import type { Bindings } from "../imp/bindings.ts";
import type { Expression } from "../imp/code.ts";
import { convert, numberOf, primitive } from "../imp/writer.ts";

/** As the runtime's `CHUNK_WORK`: the least that is worth a thread. A call is taken to be worth one. */
const chunkWork = 16384;
// Guessing too high costs a needless dispatch, and too low costs every thread but one.
const unknownTrips = 1024;
const slowWork = 16;
const slow = /^(div|mod|quot|rem|pow|sqrt|cbrt|exp|log|a?sin|a?cos|a?tan|erf|l?gamma|hypot)/;

export interface Work {
  /** Operations, as an `f64` so that it cannot overflow. */
  readonly amount: Expression;
  /** Whether iterations may differ widely in length. */
  readonly isUneven: boolean;
}

const real = (value: number): Expression => ({ kind: "constant", type: "f64", value });

export const asReal = (value: Expression): Expression =>
  value.kind === "constant" ? real(Number(value.value)) : convert("f64", value);

export function times(a: Expression, b: Expression): Expression {
  const known = (numberOf(a) ?? NaN) * (numberOf(b) ?? NaN);
  return Number.isNaN(known) ? primitive("mul", a, b) : real(known);
}

export function total(terms: readonly Expression[]): Expression {
  const known = terms.reduce((sum, term) => sum + (numberOf(term) ?? 0), 0);
  const unknown = terms.filter(({ kind }) => kind !== "constant");
  const parts = known === 0 && unknown.length > 0 ? unknown : [real(known), ...unknown];
  return parts.reduce((sum, term) => primitive("add", sum, term));
}

/** `known` gives the number of iterations of a loop or sweep, where that can be told. */
function estimate(sweep: Statement<Sweep>, known: (count: Atom) => Expression | undefined): Work {
  let isUneven = false;
  const guess = (amount: number) => {
    isUneven = true;
    return real(amount);
  };
  const trips = (count: Atom | undefined) => (count && known(count)) ?? guess(unknownTrips);
  const ofBlock = ({ statements }: Block) => total(statements.map(ofStatement));
  const ofStatement = ({ operation }: Statement): Expression => {
    const once = total([real(1), ...nestedIn(operation).map(({ block }) => ofBlock(block))]);
    switch (operation.kind) {
      case "sweep":
        return times(trips(operation.width), once);
      case "loop":
        return times(trips(operation.counter?.count), once);
      case "call":
        return guess(chunkWork);
      case "branch":
        isUneven ||= once.kind !== "constant";
        return once;
      case "primitive":
        return slow.test(operation.name) ? real(slowWork) : once;
      default:
        return once;
    }
  };
  const amount = ofStatement(sweep);
  return { amount, isUneven };
}

/** `place` is the statement before which the estimate is made: the sweep, or one around it. */
export function workOf(sweep: Statement<Sweep>, bindings: Bindings, place: Statement = sweep): Work {
  const isKnown = knownBefore(place);
  return estimate(sweep, (count) => (isKnown(count) ? asReal(bindings.value(count)) : undefined));
}

/** The most work in one run of any of some sweeps inside `place`. One whose width is unknown may have any amount. */
export function mostWork(sweeps: readonly Statement<Sweep>[], bindings: Bindings, place: Statement): Expression {
  const isKnown = knownBefore(place);
  if (!sweeps.every(({ operation }) => isKnown(operation.width))) return real(Infinity);
  return sweeps.map((sweep) => workOf(sweep, bindings, place).amount).reduce((a, b) => primitive("max", a, b));
}

/** Whether a sweep is sure to be over before another thread could have joined in. */
export function isSlight(sweep: Statement<Sweep>): boolean {
  const { amount, isUneven } = estimate(sweep, (count) =>
    count.kind === "constant" ? real(Number(count.value)) : undefined,
  );
  return !isUneven && Number(numberOf(amount)) < chunkWork;
}
