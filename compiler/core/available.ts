/** The operations whose results can be shared, by what they compute. */
import { type Atom, sameAtoms, type Variable } from "./ir.ts";
import { areEqual, type Polynomial } from "./polynomial.ts";

/** Stands for all operations that compute the same. */
export interface Computation {
  readonly label: string;
  readonly operands: readonly Atom[];
  readonly polynomial: Polynomial;
  /** Its value, while that is in scope. */
  result: Variable | undefined;
  readonly next: Computation | undefined;
}

const none: readonly never[] = [];
const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** Stays a small integer, which V8 does not allocate. */
const mix = (hash: number, part: number): number => Math.imul(hash ^ part, 0x9e3779b1) >> 2;

function mixNumber(hash: number, value: number): number {
  if (Number.isNaN(value)) return hash;
  double[0] = value;
  return mix(hash, halves[0] ^ (halves[1] >>> 12) ^ halves[1]);
}

export class Available {
  private readonly chains = new Map<number, Computation>();

  /** `label` says all of the operation that its operands do not. */
  operation(label: string, operands: readonly Atom[]): Computation {
    let hash = 0;
    for (let at = 0; at < label.length; at++) hash = mix(hash, label.charCodeAt(at));
    for (const atom of operands)
      hash = atom.kind === "variable" ? mix(hash, atom.id) : mixNumber(hash, Number(atom.value));
    return this.find(hash, label, operands, none);
  }

  sum(polynomial: Polynomial): Computation {
    let hash = 0;
    for (const { factors, coefficient } of polynomial) {
      hash = mixNumber(hash, Number(coefficient));
      for (const { id } of factors) hash = mix(hash, id);
    }
    return this.find(hash, "", none, polynomial);
  }

  private find(hash: number, label: string, operands: readonly Atom[], polynomial: Polynomial): Computation {
    const first = this.chains.get(hash);
    for (let known = first; known; known = known.next) {
      if (known.label === label && sameAtoms(known.operands, operands) && areEqual(known.polynomial, polynomial))
        return known;
    }
    const added = { label, operands, polynomial, result: undefined, next: first };
    this.chains.set(hash, added);
    return added;
  }
}
