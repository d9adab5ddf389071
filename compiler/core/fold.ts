/** The algebra of scalar operations: what the builder emits in place of an operation, where it knows better. */
import { isFloat, isInteger, isSigned, type PrimitiveType } from "../syntax/primitive-types.ts";
import type { Builder } from "./builder.ts";
import { evaluatePrimitive } from "./evaluate.ts";
import { type Atom, bool, constant, i64, isConstant, sameAtom } from "./ir.ts";
import * as P from "./polynomial.ts";
import type { PrimitiveName } from "./primitives.ts";

type Rule = (b: Builder, args: readonly Atom[], type: PrimitiveType) => Atom | undefined;

const zero = (type: PrimitiveType) => constant(type, 0n);
const isOne = (atom: Atom) => isConstant(atom, 1n) || isConstant(atom, 1);
const isAtLeast = (b: Builder, atom: Atom, least: bigint) => b.facts.provesGap(zero(atom.element), atom, least);

/** `unit` leaves the other argument as it is, and `absorbing` is the result whatever the other is. */
function identities(unit: (atom: Atom) => boolean, absorbing: (atom: Atom) => boolean): Rule {
  return (_, [x, y]) => (unit(x) || absorbing(y) ? y : unit(y) || absorbing(x) ? x : undefined);
}

const isZeroOrFalse = (atom: Atom) => isConstant(atom, 0n) || isConstant(atom, false);
const isTrue = (atom: Atom) => isConstant(atom, true);

function ordering(gap: bigint): Rule {
  return (b, [x, y]) => {
    if (!isInteger(x.element)) return undefined;
    if (b.facts.provesGap(x, y, gap)) return bool(true);
    return b.facts.provesGap(y, x, 1n - gap) ? bool(false) : undefined;
  };
}

function equality(whenEqual: boolean): Rule {
  return (b, [x, y]) => {
    if (isFloat(x.element)) return undefined;
    if (sameAtom(x, y)) return bool(whenEqual);
    if (x.element === "bool") {
      const [known, other] = x.kind === "constant" ? [x, y] : [y, x];
      if (known.kind !== "constant") return undefined;
      return known.value === whenEqual ? other : b.primitive("not", other);
    }
    if (b.facts.provesGap(x, y, 1n) || b.facts.provesGap(y, x, 1n)) return bool(!whenEqual);
    return b.facts.provesGap(x, y, 0n) && b.facts.provesGap(y, x, 0n) ? bool(whenEqual) : undefined;
  };
}

function extreme(least: boolean): Rule {
  return (b, [x, y]) => {
    if (!isInteger(x.element)) return undefined;
    if (b.facts.provesGap(x, y, 0n)) return least ? x : y;
    return b.facts.provesGap(y, x, 0n) ? (least ? y : x) : undefined;
  };
}

/** Finds `q` and `r` where `x = q * divisor + r` is written so, with `0 <= r < divisor`. */
function divideExactly(b: Builder, x: Atom, divisor: Atom): { quotient: Atom; remainder: Atom } | undefined {
  const isBelow = (atom: Atom) => isAtLeast(b, atom, 0n) && b.facts.provesGap(atom, divisor, 1n);
  if (isBelow(x)) return { quotient: zero(x.element), remainder: x };
  const [product, remainder] = b.definitions.argumentsOf(x, "add") ?? [x, zero(x.element)];
  const factors = b.definitions.argumentsOf(product, "mul") ?? [];
  const at = factors.findIndex((factor) => sameAtom(factor, divisor));
  const cannotWrap = P.asVariable(b.facts.exact(x)) !== x;
  return at >= 0 && cannotWrap && isBelow(remainder) ? { quotient: factors[1 - at], remainder } : undefined;
}

/** As `divideExactly`, rounding towards zero, which is the same unless something is left of a negative number. */
function truncateExactly(b: Builder, x: Atom, divisor: Atom): ReturnType<typeof divideExactly> {
  const exact = divideExactly(b, x, divisor);
  const agrees = exact && (isConstant(exact.remainder, 0n) || isAtLeast(b, exact.quotient, 0n) || isAtLeast(b, x, 0n));
  return agrees ? exact : undefined;
}

/** Whether `wrap x period` is certain to be `mod x period`. */
export function isWithinOnePeriod(b: Builder, x: Atom, period: Atom): boolean {
  const [value, length] = [b.facts.exact(x), b.facts.exact(period)];
  return b.facts.proves(P.plus(value, length)) && b.facts.proves(P.offset(P.minus(P.plus(length, length), value), -1n));
}

function powerOfTwo(atom: Atom): bigint | undefined {
  if (atom.kind !== "constant" || typeof atom.value !== "bigint" || atom.value <= 0n) return undefined;
  return (atom.value & (atom.value - 1n)) === 0n ? BigInt(atom.value.toString(2).length - 1) : undefined;
}

const bothNatural = (b: Builder, x: Atom, y: Atom) => isSigned(x.element) && isAtLeast(b, x, 0n) && isAtLeast(b, y, 0n);

const rules: Partial<Record<PrimitiveName, Rule>> = {
  add: identities(isZeroOrFalse, () => false),
  sub: (_, [x, y]) => (isConstant(y, 0n) || isConstant(y, 0) ? x : undefined),
  mul: identities(isOne, isZeroOrFalse),
  and: (b, args, type) => (sameAtom(args[0], args[1]) ? args[0] : identities(isTrue, isZeroOrFalse)(b, args, type)),
  or: (b, args, type) => (sameAtom(args[0], args[1]) ? args[0] : identities(isZeroOrFalse, isTrue)(b, args, type)),
  xor: identities(isZeroOrFalse, () => false),
  not: (b, [x]) => b.definitions.argumentsOf(x, "not")?.[0],
  neg: (b, [x], type) => (type === "i64" ? b.primitive("sub", i64(0), x) : undefined),
  abs: (b, [x], type) => (isInteger(type) && isAtLeast(b, x, 0n) ? x : undefined),
  lt: ordering(1n),
  le: ordering(0n),
  eq: equality(true),
  ne: equality(false),
  min: extreme(true),
  max: extreme(false),
  pow: (b, [x, y]) => (isOne(y) ? x : isConstant(y, 2n) || isConstant(y, 2) ? b.primitive("mul", x, x) : undefined),
  quot: (b, [x, y]) => (isOne(y) ? x : truncateExactly(b, x, y)?.quotient),
  rem: (b, [x, y], type) => (isOne(y) ? zero(type) : truncateExactly(b, x, y)?.remainder),
  div(b, [x, y], type) {
    if (isOne(y)) return x;
    if (isFloat(type)) return undefined;
    if (bothNatural(b, x, y)) return b.primitive("quot", x, y);
    const shift = powerOfTwo(y);
    return shift === undefined ? undefined : b.primitive("shr", x, constant(type, shift));
  },
  mod(b, [x, y], type) {
    if (isFloat(type)) return undefined;
    const exact = divideExactly(b, x, y);
    if (exact) return exact.remainder;
    const shift = powerOfTwo(y);
    if (shift !== undefined) return b.primitive("and", x, constant(type, (1n << shift) - 1n));
    if (isSigned(type) && isWithinOnePeriod(b, x, y)) return b.primitive("wrap", x, y);
    return bothNatural(b, x, y) ? b.primitive("rem", x, y) : undefined;
  },
  wrap: (b, [x, period]) => (isAtLeast(b, x, 0n) && b.facts.provesGap(x, period, 1n) ? x : undefined),
  convert(b, [x], type) {
    if (x.element === type) return x;
    const [before] = b.definitions.argumentsOf(x, "convert") ?? [];
    return before?.element === type && isInteger(type) && x.element === "i64" ? before : undefined;
  },
  select(b, [condition, x, y], type) {
    if (condition.kind === "constant") return condition.value ? x : y;
    if (sameAtom(x, y)) return x;
    if (type !== "bool") return undefined;
    if (x.kind === "constant") {
      return x.value ? b.primitive("or", condition, y) : b.primitive("and", b.primitive("not", condition), y);
    }
    if (y.kind !== "constant") return undefined;
    return y.value ? b.primitive("or", b.primitive("not", condition), x) : b.primitive("and", condition, x);
  },
};

export function fold(b: Builder, name: PrimitiveName, args: readonly Atom[], type: PrimitiveType): Atom | undefined {
  if (args.every((arg) => arg.kind === "constant")) {
    const values = args.map((arg) => arg.value);
    const value = evaluatePrimitive(name, values, args[0].element, type);
    if (value !== undefined) return constant(type, value);
  }
  return rules[name]?.(b, args, type);
}
