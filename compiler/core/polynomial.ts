/** Polynomials over integer variables: the one form in which indices and sizes are compared and analysed. */
import type { Atom, Variable } from "./ir.ts";

export interface Term {
  /** In order of id. */
  readonly factors: readonly Variable[];
  readonly coefficient: bigint;
}

/** Terms in a canonical order, none with a zero coefficient. */
export type Polynomial = readonly Term[];

const none: readonly never[] = [];

export const fromInteger = (value: bigint): Polynomial =>
  value === 0n ? none : [{ factors: none, coefficient: value }];

export const fromAtom = (atom: Atom): Polynomial =>
  atom.kind === "variable" ? [{ factors: [atom], coefficient: 1n }] : fromInteger(BigInt(atom.value));

function compareFactors({ factors: a }: Term, { factors: b }: Term): number {
  if (a.length !== b.length) return a.length - b.length;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return a[at].id - b[at].id;
  return 0;
}

/** `a + sign * b`, by merging their terms. */
function combine(a: Polynomial, b: Polynomial, isAdded: boolean): Polynomial {
  if (b.length === 0) return a;
  if (a.length === 0 && isAdded) return b;
  const merged: Term[] = [];
  let next = 0;
  for (const term of b) {
    let order = 1;
    while (next < a.length && (order = compareFactors(a[next], term)) < 0) merged.push(a[next++]);
    const { factors, coefficient } = term;
    if (order !== 0) merged.push(isAdded ? term : { factors, coefficient: -coefficient });
    else {
      const sum = a[next++].coefficient + (isAdded ? coefficient : -coefficient);
      if (sum !== 0n) merged.push({ factors, coefficient: sum });
    }
  }
  while (next < a.length) merged.push(a[next++]);
  return merged;
}

export const plus = (a: Polynomial, b: Polynomial): Polynomial => combine(a, b, true);

export const minus = (a: Polynomial, b: Polynomial): Polynomial => combine(a, b, false);

export const negated = (a: Polynomial): Polynomial => minus(none, a);

export const offset = (a: Polynomial, amount: bigint): Polynomial => plus(a, fromInteger(amount));

const byId = (v: Variable, w: Variable) => v.id - w.id;

/** The order of terms survives multiplying each by the same one. */
function timesTerm(a: Polynomial, { factors, coefficient }: Term): Polynomial {
  if (factors.length === 0 && coefficient === 1n) return a;
  return a.map((term) => ({
    factors:
      factors.length === 0
        ? term.factors
        : term.factors.length === 0
          ? factors
          : term.factors.concat(factors).sort(byId),
    coefficient: term.coefficient * coefficient,
  }));
}

export function times(a: Polynomial, b: Polynomial): Polynomial {
  if (a.length > b.length) return times(b, a);
  let product: Polynomial = none;
  for (const term of a) product = plus(product, timesTerm(b, term));
  return product;
}

export const areEqual = (a: Polynomial, b: Polynomial): boolean =>
  a === b ||
  (a.length === b.length &&
    a.every((term, at) => term.coefficient === b[at].coefficient && compareFactors(term, b[at]) === 0));

export function asInteger(a: Polynomial): bigint | undefined {
  if (a.length === 0) return 0n;
  return a.length === 1 && a[0].factors.length === 0 ? a[0].coefficient : undefined;
}

export const asVariable = (a: Polynomial): Variable | undefined =>
  a.length === 1 && a[0].coefficient === 1n && a[0].factors.length === 1 ? a[0].factors[0] : undefined;

export const variablesOf = (a: Polynomial): Variable[] => a.flatMap((term) => term.factors);

export interface Line {
  readonly slope: Polynomial;
  readonly rest: Polynomial;
}

/** Writes a polynomial as `slope * variable + rest`, unless the variable occurs to a higher power. */
export function linearIn(a: Polynomial, variable: Variable): Line | undefined {
  const slope: Term[] = [];
  const rest: Term[] = [];
  for (const term of a) {
    const { factors, coefficient } = term;
    const at = factors.indexOf(variable);
    if (at < 0) rest.push(term);
    else if (at + 1 < factors.length && factors[at + 1] === variable) return undefined;
    else slope.push({ factors: factors.length === 1 ? none : factors.toSpliced(at, 1), coefficient });
  }
  return { slope, rest };
}

export const polynomialKey = (a: Polynomial): string =>
  a.map((term) => `${term.coefficient}*${term.factors.map((factor) => factor.id).join("*")}`).join("+");

const mostTerms = 8;
const highestDegree = 3;

const isSmall = ({ factors, coefficient }: Term) =>
  factors.length <= highestDegree && BigInt.asIntN(64, coefficient) === coefficient;

/** The polynomial of an `i64` operation on polynomials, if it has a small one. Equal to its value modulo 2^64. */
export function polynomialOfOperation(name: string, args: readonly Polynomial[]): Polynomial | undefined {
  const [a, b] = args;
  const result = name === "add" ? plus(a, b) : name === "sub" ? minus(a, b) : name === "mul" ? times(a, b) : undefined;
  return result && result.length <= mostTerms && result.every(isSmall) ? result : undefined;
}
