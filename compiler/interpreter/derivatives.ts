/**
 * The derivatives of scalar operations. They are computed with the same operations, so they can be differentiated in
 * turn. As in compiled code, integer arithmetic has derivatives too, and the first operand wins a tie in `min` or `max`.
 */
import { roundTo } from "../core/evaluate.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import { isFloat, type PrimitiveType } from "../syntax/primitive-types.ts";
import { fromPrimitive, operation, type Operation } from "./scalars.ts";
import { plain, toNumber, Tracked, type Differentiation, type Scalar } from "./values.ts";

/** The operations at one type, and `of`, which makes a constant. */
type Arithmetic = Record<PrimitiveName, Operation> & { of(constant: number): Scalar };

/** The partial derivative by one argument, from the arguments and the result. Nothing stands for zero. */
type Slope = (m: Arithmetic, x: Scalar, y: Scalar, result: Scalar) => Scalar | undefined;

const one: Slope = (m) => m.of(1);
const minusOne: Slope = (m) => m.of(-1);
const over = (m: Arithmetic, top: number, bottom: Scalar) => m.div(m.of(top), bottom);
const square = (m: Arithmetic, x: Scalar) => m.mul(x, x);
const onePlusSquare = (m: Arithmetic, x: Scalar) => m.add(m.of(1), square(m, x));
const oneMinusSquare = (m: Arithmetic, x: Scalar) => m.sub(m.of(1), square(m, x));
const squaredLength = (m: Arithmetic, x: Scalar, y: Scalar) => m.add(square(m, x), square(m, y));
const turn = (m: Arithmetic, x: Scalar) => m.mul(m.of(Math.PI), x);
const bell = (m: Arithmetic, x: Scalar) => m.mul(m.of(2 / Math.sqrt(Math.PI)), m.exp(m.neg(square(m, x))));

const chosen: readonly Slope[] = [
  (m, x, _, result) => (plain(x) === plain(result) ? m.of(1) : undefined),
  (m, x, _, result) => (plain(x) === plain(result) ? undefined : m.of(1)),
];

const product: readonly Slope[] = [(_m, _x, y) => y, (_m, x) => x];

const onEveryType: Partial<Record<PrimitiveName, readonly Slope[]>> = {
  add: [one, one],
  sub: [one, minusOne],
  mul: product,
  neg: [minusOne],
  abs: [(m, x) => m.sgn(x)],
  min: chosen,
  max: chosen,
  mod: [one],
  rem: [one],
  not: [minusOne],
};

const onFloats: Partial<Record<PrimitiveName, readonly Slope[]>> = {
  ...onEveryType,
  div: [(m, _, y) => over(m, 1, y), (m, _, y, result) => m.neg(m.div(result, y))],
  mod: [one, (m, x, y) => m.neg(m.trunc(m.div(x, y)))],
  pow: [
    (m, x, y) => (plain(y) === 0 ? undefined : m.mul(y, m.pow(x, m.sub(y, m.of(1))))),
    (m, x, _, result) => (toNumber(x) <= 0 ? undefined : m.mul(result, m.log(x))),
  ],
  sqrt: [(m, _x, _y, result) => over(m, 0.5, result)],
  rsqrt: [(m, x, _, result) => m.mul(result, over(m, -0.5, x))],
  cbrt: [(m, _x, _y, result) => over(m, 1 / 3, square(m, result))],
  exp: [(_m, _x, _y, result) => result],
  log: [(m, x) => over(m, 1, x)],
  log2: [(m, x) => over(m, Math.LOG2E, x)],
  log10: [(m, x) => over(m, Math.LOG10E, x)],
  log1p: [(m, x) => over(m, 1, m.add(m.of(1), x))],
  sin: [(m, x) => m.cos(x)],
  cos: [(m, x) => m.neg(m.sin(x))],
  tan: [(m, _x, _y, result) => onePlusSquare(m, result)],
  sinpi: [(m, x) => turn(m, m.cospi(x))],
  cospi: [(m, x) => m.neg(turn(m, m.sinpi(x)))],
  tanpi: [(m, _x, _y, result) => turn(m, onePlusSquare(m, result))],
  asin: [(m, x) => m.rsqrt(oneMinusSquare(m, x))],
  acos: [(m, x) => m.neg(m.rsqrt(oneMinusSquare(m, x)))],
  atan: [(m, x) => over(m, 1, onePlusSquare(m, x))],
  asinpi: [(m, x) => over(m, 1 / Math.PI, m.sqrt(oneMinusSquare(m, x)))],
  acospi: [(m, x) => over(m, -1 / Math.PI, m.sqrt(oneMinusSquare(m, x)))],
  atanpi: [(m, x) => over(m, 1 / Math.PI, onePlusSquare(m, x))],
  sinh: [(m, x) => m.cosh(x)],
  cosh: [(m, x) => m.sinh(x)],
  tanh: [(m, _x, _y, result) => oneMinusSquare(m, result)],
  asinh: [(m, x) => m.rsqrt(onePlusSquare(m, x))],
  acosh: [(m, x) => m.rsqrt(m.neg(oneMinusSquare(m, x)))],
  atanh: [(m, x) => over(m, 1, oneMinusSquare(m, x))],
  atan2: [(m, x, y) => m.div(y, squaredLength(m, x, y)), (m, x, y) => m.div(m.neg(x), squaredLength(m, x, y))],
  atan2pi: [
    (m, x, y) => m.div(y, turn(m, squaredLength(m, x, y))),
    (m, x, y) => m.div(m.neg(x), turn(m, squaredLength(m, x, y))),
  ],
  hypot: [(m, x, _, result) => m.div(x, result), (m, _, y, result) => m.div(y, result)],
  gamma: [(m, x, _, result) => m.mul(result, digamma(m, x))],
  lgamma: [digamma],
  erf: [bell],
  erfc: [(m, x) => m.neg(bell(m, x))],
  mad: [...product, one],
  fma: [...product, one],
  nextafter: [one],
  ldexp: [(m, _, y) => m.ldexp(m.of(1), plain(y))],
  copysign: [(m, x, _, result) => m.of(Object.is(plain(x), plain(result)) ? 1 : -1)],
};

/** By reflection and recurrence, up to where the asymptotic series is exact enough. */
function digamma(m: Arithmetic, x: Scalar): Scalar {
  if (toNumber(x) < 0) return m.sub(digamma(m, m.sub(m.of(1), x)), over(m, Math.PI, m.tanpi(x)));
  if (toNumber(x) < 20) return m.sub(digamma(m, m.add(x, m.of(1))), over(m, 1, x));
  const inverse = over(m, 1, square(m, x));
  const terms = [1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132];
  const tail = terms.reduceRight((sum, term) => m.mul(inverse, m.add(m.of(term), sum)), m.of(0));
  return m.sub(m.sub(m.log(x), over(m, 0.5, x)), tail);
}

const arithmetics = new Map<PrimitiveType, Arithmetic>();

/** Each operation is made when it is first used. */
function arithmeticAt(type: PrimitiveType): Arithmetic {
  const made = { of: (constant: number) => fromPrimitive(roundTo(type, constant)) } as Arithmetic;
  const get = (_: Arithmetic, name: PrimitiveName) => (made[name] ??= operation(name, type));
  if (!arithmetics.has(type)) arithmetics.set(type, new Proxy(made, { get }));
  return arithmetics.get(type)!;
}

export function accumulate(tracked: Tracked, type: PrimitiveType, more: Scalar): void {
  const { derivative } = tracked;
  tracked.derivative =
    derivative === undefined ? more : arithmeticAt(type)[type === "bool" ? "or" : "add"](derivative, more);
}

export const trackedBy = (by: Differentiation, scalar: Scalar): scalar is Tracked =>
  scalar instanceof Tracked && scalar.by === by;

export const untracked = (by: Differentiation, scalar: Scalar): Scalar =>
  trackedBy(by, scalar) ? scalar.primal : scalar;

/** Applies an operation to arguments of which some are tracked. */
export function differentiate(
  name: PrimitiveName,
  type: PrimitiveType,
  to: PrimitiveType,
  args: readonly Scalar[],
): Scalar {
  const { by } = args.filter((arg) => arg instanceof Tracked).reduce((a, b) => (b.by.level > a.by.level ? b : a));
  const [x, y, z] = args.map((arg) => untracked(by, arg));
  const m = arithmeticAt(type);
  const isCast = name === "convert" || name === "bitcast";
  const primal = (isCast ? operation(name, type, to) : m[name])(x, y, z);
  const slopes = (isFloat(type) ? onFloats : onEveryType)[name];
  if (isCast ? to === "bool" : !slopes) return primal;

  /** Takes a derivative across the operation, in either direction. A cast does to it what it does to the value. */
  function carry(position: number, derivative: Scalar | undefined): Scalar | undefined {
    if (derivative === undefined) return undefined;
    if (isCast) return (by.tape ? operation(name, to, type) : operation(name, type, to))(derivative);
    const slope = slopes![position]?.(m, x, y, primal);
    return slope === undefined ? undefined : type === "bool" ? derivative : m.mul(derivative, slope);
  }
  const result = new Tracked(by, primal);
  const propagate = () =>
    args.forEach((arg, position) => {
      if (!trackedBy(by, arg)) return;
      const carried = carry(position, (by.tape ? result : arg).derivative);
      if (carried !== undefined) accumulate(by.tape ? arg : result, by.tape ? type : to, carried);
    });
  if (by.tape) by.tape.push(propagate);
  else propagate();
  return result;
}
