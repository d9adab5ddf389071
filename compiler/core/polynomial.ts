/** Polynomials over integer variables: the one form in which indices and sizes are compared and analysed. */
import type { Atom, Variable } from "./ir.ts";

export interface Term {
  /** In order of id. */
  readonly factors: readonly Variable[];
  readonly coefficient: bigint;
}

/** Terms in a canonical order, none with a zero coefficient. */
export type Polynomial = readonly Term[];

export const fromInteger = (value: bigint): Polynomial => (value === 0n ? [] : [{ factors: [], coefficient: value }]);

export const fromAtom = (atom: Atom): Polynomial =>
  atom.kind === "variable" ? [{ factors: [atom], coefficient: 1n }] : fromInteger(BigInt(atom.value));

function compareFactors({ factors: a }: Term, { factors: b }: Term): number {
  if (a.length !== b.length) return a.length - b.length;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return a[at].id - b[at].id;
  return 0;
}

function normalise(terms: Term[]): Polynomial {
  const merged: Term[] = [];
  for (const term of terms.sort(compareFactors)) {
    const last = merged.at(-1);
    if (last && compareFactors(last, term) === 0) {
      merged[merged.length - 1] = { factors: term.factors, coefficient: last.coefficient + term.coefficient };
    } else merged.push(term);
  }
  return merged.filter((term) => term.coefficient !== 0n);
}

export const plus = (a: Polynomial, b: Polynomial): Polynomial => normalise(a.concat(b));

export const negated = (a: Polynomial): Polynomial =>
  a.map(({ factors, coefficient }) => ({ factors, coefficient: -coefficient }));

export const minus = (a: Polynomial, b: Polynomial): Polynomial => plus(a, negated(b));

export const offset = (a: Polynomial, amount: bigint): Polynomial => plus(a, fromInteger(amount));

export const times = (a: Polynomial, b: Polynomial): Polynomial =>
  normalise(
    a.flatMap((x) =>
      b.map((y) => ({
        factors: x.factors.concat(y.factors).sort((v, w) => v.id - w.id),
        coefficient: x.coefficient * y.coefficient,
      })),
    ),
  );

export function asInteger(a: Polynomial): bigint | undefined {
  if (a.length === 0) return 0n;
  return a.length === 1 && a[0].factors.length === 0 ? a[0].coefficient : undefined;
}

export const asVariable = (a: Polynomial): Variable | undefined =>
  a.length === 1 && a[0].coefficient === 1n && a[0].factors.length === 1 ? a[0].factors[0] : undefined;

export const variablesOf = (a: Polynomial): Variable[] => a.flatMap((term) => term.factors);

/** Writes a polynomial as `slope * variable + rest`, unless the variable occurs to a higher power. */
export function linearIn(a: Polynomial, variable: Variable): { slope: Polynomial; rest: Polynomial } | undefined {
  const slope: Term[] = [];
  const rest: Term[] = [];
  for (const term of a) {
    const factors = term.factors.filter((factor) => factor !== variable);
    if (factors.length < term.factors.length - 1) return undefined;
    if (factors.length === term.factors.length) rest.push(term);
    else slope.push({ factors, coefficient: term.coefficient });
  }
  return { slope: normalise(slope), rest };
}

export const polynomialKey = (a: Polynomial): string =>
  a.map((term) => `${term.coefficient}*${term.factors.map((factor) => factor.id).join("*")}`).join("+");

const mostTerms = 8;
const highestDegree = 3;

/** The polynomial of an `i64` operation on polynomials, if it has a small one. Equal to its value modulo 2^64. */
export function polynomialOfOperation(name: string, args: readonly Polynomial[]): Polynomial | undefined {
  const [a, b] = args;
  const result = name === "add" ? plus(a, b) : name === "sub" ? minus(a, b) : name === "mul" ? times(a, b) : undefined;
  const isSmall = (term: Term) =>
    term.factors.length <= highestDegree && BigInt.asIntN(64, term.coefficient) === term.coefficient;
  return result && result.length <= mostTerms && result.every(isSmall) ? result : undefined;
}
