/**
 * Proves inequalities between integers from what holds at a point of the program.
 *
 * To show `p >= 0`, the innermost variable of `p` is replaced by one of its bounds, until a constant is left.
 * Bounds come from loop ranges, enclosing conditions, earlier assertions, and operations such as `min` and `mod`.
 */
import { byteSize, isInteger, isUnsigned } from "../syntax/primitive-types.ts";
import type { Definitions } from "./definitions.ts";
import type { Atom, Variable } from "./ir.ts";
import * as P from "./polynomial.ts";

/** Replacements tried for one inequality. */
const effort = 60;

/** Only the latest bounds of a variable are tried, or a long run of checks on one array would take quadratic time. */
const mostBounds = 24;

/** Sizes and indices stay far below 2^63 / 2^20, and a product of two is the size of an array that can be visited. */
const safeCoefficients = [1n << 60n, 1n << 20n, 8n];

export class Facts {
  private readonly lower = new Map<Variable, P.Polynomial[]>();
  private readonly upper = new Map<Variable, P.Polynomial[]>();
  private readonly truths = new Map<Variable, boolean>();
  private readonly sizes = new Set<Variable>();
  private readonly undo: (() => void)[] = [];
  private fuel = 0;
  private readonly definitions: Definitions;
  private readonly depthOf: (variable: Variable) => number;

  constructor(definitions: Definitions, depthOf: (variable: Variable) => number) {
    this.definitions = definitions;
    this.depthOf = depthOf;
  }

  /** Gives a function that forgets everything learnt after this call. */
  checkpoint(): () => void {
    const length = this.undo.length;
    return () => {
      while (this.undo.length > length) this.undo.pop()?.();
    };
  }

  assume(condition: Atom, holds: boolean): void {
    if (condition.kind === "constant" || this.truths.has(condition)) return;
    this.truths.set(condition, holds);
    this.undo.push(() => this.truths.delete(condition));
    const operation = this.definitions.operation(condition);
    if (operation?.kind !== "primitive") return;
    const { name, args } = operation;
    const [a, b] = args;
    if (name === "not") this.assume(a, !holds);
    else if (name === (holds ? "and" : "or")) for (const part of args) this.assume(part, holds);
    else if (!isInteger(a.element)) return;
    else if (name === "lt" || name === "le") {
      const gap = (name === "lt") === holds ? 1n : 0n;
      if (holds) this.assumeGap(a, b, gap);
      else this.assumeGap(b, a, gap);
    } else if (name === "eq" || name === "ne") {
      if ((name === "eq") === holds) {
        this.assumeGap(a, b, 0n);
        this.assumeGap(b, a, 0n);
      } else if (this.provesGap(a, b, 0n)) this.assumeGap(a, b, 1n);
      else if (this.provesGap(b, a, 0n)) this.assumeGap(b, a, 1n);
    }
  }

  /** The atom is the length of an array that exists. */
  assumeSize(size: Atom): void {
    if (size.kind === "constant" || this.sizes.has(size)) return;
    this.sizes.add(size);
    this.undo.push(() => this.sizes.delete(size));
    this.assumeNonNegative(this.exact(size));
  }

  assumeIndex(index: Variable, count: Atom): void {
    this.assumeSize(index);
    this.assumeGap(index, count, 1n);
    this.assumeNonNegative(P.offset(this.exact(count), -1n));
  }

  truthOf(condition: Atom): boolean | undefined {
    return condition.kind === "constant" ? condition.value === true : this.truths.get(condition);
  }

  /** Whether `low + gap <= high` for certain. */
  provesGap(low: Atom, high: Atom, gap: bigint): boolean {
    return this.proves(P.offset(P.minus(this.exact(high), this.exact(low)), -gap));
  }

  /** Whether a polynomial, made from those that `exact` gives, is never negative. */
  proves(goal: P.Polynomial): boolean {
    this.fuel = effort;
    return this.nonNegative(goal);
  }

  /** A polynomial that equals the atom as a mathematical integer: arithmetic that might wrap is not written out. */
  exact(atom: Atom): P.Polynomial {
    if (atom.kind === "constant") return P.fromAtom(atom);
    const narrow = this.definitions.argumentsOf(atom, "convert")?.[0];
    if (narrow && keepsValue(narrow, atom)) return this.exact(narrow);
    const expanded = this.definitions.polynomial(atom);
    return P.asVariable(expanded) || this.cannotWrap(expanded, 3) ? expanded : P.fromAtom(atom);
  }

  private cannotWrap(polynomial: P.Polynomial, depth: number): boolean {
    for (const { factors, coefficient } of polynomial) {
      const limit = factors.length < safeCoefficients.length ? safeCoefficients[factors.length] : 0n;
      if (coefficient > limit || (coefficient < 0n && -coefficient > limit)) return false;
      for (const factor of factors) if (!this.isSmall(factor, depth)) return false;
    }
    return true;
  }

  private isSmall(variable: Variable, depth: number): boolean {
    if (this.sizes.has(variable)) return true;
    const operation = this.definitions.operation(variable);
    if (operation?.kind !== "primitive" || depth === 0) return false;
    const small = (atom: Atom) => this.cannotWrap(this.definitions.polynomial(atom), depth - 1);
    const [a, b] = operation.args;
    switch (operation.name) {
      case "convert":
        return keepsValue(a, variable) && byteSize[a.element] <= 2;
      case "min":
      case "max":
        return small(a) && small(b);
      case "div":
      case "quot":
        return small(a);
      case "mod":
      case "rem":
      case "wrap":
        return small(b);
      default:
        return false;
    }
  }

  private assumeGap(low: Atom, high: Atom, gap: bigint): void {
    this.assumeNonNegative(P.offset(P.minus(this.exact(high), this.exact(low)), -gap));
  }

  private assumeNonNegative(fact: P.Polynomial): void {
    const variable = this.innermost(fact);
    const line = variable && P.linearIn(fact, variable);
    const slope = line && P.asInteger(line.slope);
    if (!variable || !line || (slope !== 1n && slope !== -1n)) return;
    const table = slope === 1n ? this.lower : this.upper;
    const bounds = table.get(variable) ?? [];
    table.set(variable, bounds);
    bounds.push(slope === 1n ? P.negated(line.rest) : line.rest);
    this.undo.push(() => bounds.pop());
  }

  private innermost(polynomial: P.Polynomial): Variable | undefined {
    let best: Variable | undefined;
    for (const { factors } of polynomial) {
      for (const variable of factors)
        if (!best || (this.depthOf(variable) - this.depthOf(best) || variable.id - best.id) > 0) best = variable;
    }
    return best;
  }

  private nonNegative(goal: P.Polynomial): boolean {
    const variable = this.innermost(goal);
    if (!variable) return (P.asInteger(goal) ?? -1n) >= 0n;
    const line = P.linearIn(goal, variable);
    if (!line || this.fuel-- <= 0) return false;
    if (this.nonNegative(line.slope)) return this.holdsAtBound(variable, true, line);
    return this.nonNegative(P.negated(line.slope)) && this.holdsAtBound(variable, false, line);
  }

  private holdsAt({ slope, rest }: P.Line, value: P.Polynomial): boolean {
    return this.nonNegative(P.plus(P.times(slope, value), rest));
  }

  private holdsAtBound(variable: Variable, isLower: boolean, line: P.Line): boolean {
    const bounds = (isLower ? this.lower : this.upper).get(variable);
    if (bounds) {
      for (let at = bounds.length - 1; at >= Math.max(0, bounds.length - mostBounds); at--)
        if (this.holdsAt(line, bounds[at])) return true;
    }
    if (isLower && isUnsigned(variable.element) && this.nonNegative(line.rest)) return true;
    const operation = this.definitions.operation(variable);
    if (operation?.kind !== "primitive") return false;
    const { name, args } = operation;
    const at = (atom: Atom) => this.holdsAt(line, this.exact(atom));
    const atLeast = (atom: Atom, least: bigint) => this.nonNegative(P.offset(this.exact(atom), -least));
    const fromZeroTo = (most: P.Polynomial) => this.holdsAt(line, isLower ? [] : most);
    switch (name) {
      case "min":
      case "max":
        return isLower === (name === "min") ? args.every(at) : args.some(at);
      case "select":
        return at(args[1]) && at(args[2]);
      case "mod":
      case "wrap":
        return atLeast(args[1], 1n) && fromZeroTo(P.offset(this.exact(args[1]), -1n));
      case "rem":
        return atLeast(args[0], 0n) && atLeast(args[1], 1n) && fromZeroTo(P.offset(this.exact(args[1]), -1n));
      case "div":
      case "quot":
        return atLeast(args[0], 0n) && atLeast(args[1], 1n) && fromZeroTo(this.exact(args[0]));
      case "and":
        return args.some((mask) => atLeast(mask, 0n) && fromZeroTo(this.exact(mask)));
      case "convert":
        return args[0].element === "bool"
          ? fromZeroTo(P.fromInteger(1n))
          : keepsValue(args[0], variable) && at(args[0]);
      default:
        return false;
    }
  }
}

function keepsValue({ element: from }: Atom, { element: to }: Atom): boolean {
  return isInteger(from) && isInteger(to) && byteSize[from] < byteSize[to] && (isUnsigned(from) || !isUnsigned(to));
}
