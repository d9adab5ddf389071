/** Computes the scalar operations of the core IR, as `runtime/scalar.h` does at run time. */
import { byteSize, isFloat, isSigned, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";
import {
  copySign,
  floatFromBits,
  floatToBits,
  fusedMultiplyAdd,
  nextAfter,
  roundExactly,
  roundFloat,
  roundHalfEven,
  scale,
  type FloatType,
} from "./floats.ts";
import type { PrimitiveName } from "./primitives.ts";
import { cosPi, erf, erfc, gamma, logGamma, sinPi } from "./special-functions.ts";

const isFloatType = (type: PrimitiveType): type is FloatType => isFloat(type);

/** A value converted to a type: wrapped into an integer type, or rounded to a float type. */
export function roundTo(type: PrimitiveType, value: PrimitiveValue): PrimitiveValue {
  if (type === "bool") return Number(value) !== 0;
  if (isFloatType(type)) {
    return typeof value === "bigint" ? roundExactly(type, value, 0) : roundFloat(type, Number(value));
  }
  const integer = typeof value === "number" ? truncate(value, type) : BigInt(value);
  return isSigned(type) ? BigInt.asIntN(8 * byteSize[type], integer) : BigInt.asUintN(8 * byteSize[type], integer);
}

/** NaN and the infinities give 0. The rest saturates: as i32 for types under 32 bits, and as i64 for u32. */
function truncate(x: number, type: PrimitiveType): bigint {
  if (!Number.isFinite(x)) return 0n;
  const whole = BigInt(Math.trunc(x));
  const least = byteSize[type] === 8 || type === "u32" ? -(2n ** 63n) : -(2n ** 31n);
  const greatest = type === "u64" ? 2n ** 64n - 1n : ~least;
  return whole < least ? least : whole > greatest ? greatest : whole;
}

/**
 * `argumentType` is the first argument's. The result is `undefined` if the operation does not exist at that type, or
 * would be a NaN with particular bits, which a `number` cannot hold.
 */
export function evaluatePrimitive(
  name: PrimitiveName,
  args: readonly PrimitiveValue[],
  argumentType: PrimitiveType,
  resultType: PrimitiveType,
): PrimitiveValue | undefined {
  const [x, y, z] = args;
  switch (name) {
    case "eq":
      return x === y;
    case "ne":
      return x !== y;
    case "lt":
      return x < y;
    case "le":
      return x <= y;
    case "select":
      return x ? y : z;
    case "convert":
      return roundTo(resultType, x);
    case "bitcast":
      return bitcast(x, argumentType, resultType);
    default: {
      const result = isFloatType(argumentType)
        ? onFloats[name]?.(Number(x), Number(y), Number(z), argumentType)
        : onIntegers[name]?.(BigInt(x), BigInt(y ?? 0), argumentType === "bool" ? 1 : 8 * byteSize[argumentType]);
      if (result === undefined) return undefined;
      return roundTo(resultType, argumentType === "bool" ? BigInt(result) & 1n : result);
    }
  }
}

function bitcast(x: PrimitiveValue, from: PrimitiveType, to: PrimitiveType): PrimitiveValue | undefined {
  const bits = isFloatType(from) ? floatToBits(from, Number(x)) : BigInt.asUintN(8 * byteSize[from], BigInt(x));
  if (!isFloatType(to)) return roundTo(to, bits);
  const value = floatFromBits(to, bits);
  return floatToBits(to, value) === bits ? value : undefined;
}

const divisor = (y: bigint): bigint => (y === 0n ? 1n : y);
const floorModulo = (x: bigint, y: bigint): bigint => ((x % y) + y) % y;
const shiftCount = (y: bigint, width: number): bigint => y & BigInt(Math.max(width, 32) - 1);
const digits = (x: bigint, width: number): string => BigInt.asUintN(width, x).toString(2).padStart(width, "0");

function integerPower(x: bigint, y: bigint, width: number): bigint {
  let result = 1n;
  for (const digit of digits(y, width)) result = BigInt.asUintN(width, result * result * (digit === "1" ? x : 1n));
  return result;
}

/** These need not wrap their results. `bool` counts as an integer of one bit. */
const onIntegers: Partial<Record<PrimitiveName, (x: bigint, y: bigint, width: number) => bigint>> = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => (x - floorModulo(x, divisor(y))) / divisor(y),
  mod: (x, y) => floorModulo(x, divisor(y)),
  quot: (x, y) => x / divisor(y),
  rem: (x, y) => x % divisor(y),
  wrap: (x, n) => (x < 0n ? x + n : x >= n ? x - n : x),
  pow: integerPower,
  min: (x, y) => (x < y ? x : y),
  max: (x, y) => (x < y ? y : x),
  neg: (x) => -x,
  abs: (x) => (x < 0n ? -x : x),
  sgn: (x) => BigInt(Math.sign(Number(x))),
  and: (x, y) => x & y,
  or: (x, y) => x | y,
  xor: (x, y) => x ^ y,
  not: (x) => ~x,
  shl: (x, y, width) => x << shiftCount(y, width),
  shr: (x, y, width) => x >> shiftCount(y, width),
  lshr: (x, y, width) => BigInt.asUintN(width, x) >> shiftCount(y, width),
  mul_hi: (x, y, width) => (x * y) >> BigInt(width),
  popc: (x, _, width) => BigInt(digits(x, width).replaceAll("0", "").length),
  clz: (x, _, width) => BigInt(`${digits(x, width)}1`.indexOf("1")),
  ctz: (x, _, width) => BigInt(width - 1 - digits(x, width).lastIndexOf("1")),
};

type FloatOperation = (x: number, y: number, z: number, type: FloatType) => number | boolean;

/** These need not round their results. */
const onFloats: Partial<Record<PrimitiveName, FloatOperation>> = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => x / y,
  mod: (x, y) => x % y,
  // IEEE 754 gives 1 in these cases, and JavaScript gives NaN.
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
  min: (x, y) => (Number.isNaN(y) || x < y ? x : y),
  max: (x, y) => (Number.isNaN(y) || x > y ? x : y),
  neg: (x) => -x,
  abs: Math.abs,
  sgn: (x) => (x === 0 ? 0 : Math.sign(x)),
  sqrt: Math.sqrt,
  rsqrt: (x) => 1 / Math.sqrt(x),
  cbrt: Math.cbrt,
  exp: Math.exp,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  log1p: Math.log1p,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  sinpi: sinPi,
  cospi: cosPi,
  tanpi: (x) => sinPi(x) / cosPi(x),
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  asinpi: (x) => Math.asin(x) / Math.PI,
  acospi: (x) => Math.acos(x) / Math.PI,
  atanpi: (x) => Math.atan(x) / Math.PI,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  asinh: Math.asinh,
  acosh: Math.acosh,
  atanh: Math.atanh,
  atan2: Math.atan2,
  atan2pi: (x, y) => Math.atan2(x, y) / Math.PI,
  hypot: (x, y) => Math.hypot(x, y),
  gamma,
  lgamma: logGamma,
  erf,
  erfc,
  ceil: Math.ceil,
  floor: Math.floor,
  trunc: Math.trunc,
  round: roundHalfEven,
  mad: (x, y, z, type) => fusedMultiplyAdd(type, x, y, z),
  fma: (x, y, z, type) => fusedMultiplyAdd(type, x, y, z),
  isinf: (x) => Math.abs(x) === Infinity,
  isnan: Number.isNaN,
  nextafter: (x, y, _, type) => nextAfter(type, x, y),
  ldexp: (x, y, _, type) => scale(type, x, y),
  copysign: copySign,
};
