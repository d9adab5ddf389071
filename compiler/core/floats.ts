/** Exact work on the three float types, with JavaScript's doubles holding their values. */
import type { floatTypes } from "../syntax/primitive-types.ts";

export type FloatType = (typeof floatTypes)[number];

const formats = {
  f16: { fractionBits: 10, exponentBits: 5 },
  f32: { fractionBits: 23, exponentBits: 8 },
  f64: { fractionBits: 52, exponentBits: 11 },
} as const;

const bitLength = (size: bigint): number => size.toString(2).length;
const isNegative = (x: number): boolean => x < 0 || Object.is(x, -0);
export const copySign = (x: number, sign: number): number => (isNegative(sign) ? -Math.abs(x) : Math.abs(x));

export function roundHalfEven(x: number): number {
  const nearest = Math.round(x);
  return copySign(nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest, x);
}

const scratch = new DataView(new ArrayBuffer(8));

/** A finite value as `significand * 2 ** exponent`. */
function split(x: number): [significand: bigint, exponent: number] {
  scratch.setFloat64(0, x);
  const field = (scratch.getUint16(0) >> 4) & 0x7ff;
  const size = BigInt.asUintN(52, scratch.getBigUint64(0)) | (field > 0 ? 1n << 52n : 0n);
  return [x < 0 ? -size : size, Math.max(field, 1) - 1075];
}

/** The value of the type that is nearest to `significand * 2 ** exponent`, or the even one of two. */
export function roundExactly(type: FloatType, significand: bigint, exponent: number): number {
  if (significand < 0n) return -roundExactly(type, -significand, exponent);
  const { fractionBits, exponentBits } = formats[type];
  const bias = 2 ** (exponentBits - 1) - 1;
  const top = exponent + bitLength(significand) - 1;
  const unit = Math.max(top, 1 - bias) - fractionBits;
  if (significand === 0n || top < unit - 1) return 0;
  const dropped = BigInt(unit - exponent);
  const bump = dropped > 0n ? (1n << (dropped - 1n)) - 1n + ((significand >> dropped) & 1n) : 0n;
  const rounded = Number((significand + bump) >> dropped) * 2 ** unit;
  return rounded >= 2 ** (bias + 1) ? Infinity : rounded;
}

/** `x * 2 ** exponent`, rounded to the type. */
export function scale(type: FloatType, x: number, exponent: number): number {
  if (x === 0 || !Number.isFinite(x)) return x;
  const [significand, own] = split(x);
  return roundExactly(type, significand, own + exponent);
}

export const roundFloat = (type: FloatType, x: number): number =>
  type === "f64" ? x : type === "f32" ? Math.fround(x) : scale(type, x, 0);

export function fusedMultiplyAdd(type: FloatType, x: number, y: number, z: number): number {
  if (!Number.isFinite(x) || !Number.isFinite(y) || x === 0 || y === 0) return x * y + z;
  if (!Number.isFinite(z)) return z;
  const [[a, aExponent], [b, bExponent], [c, cExponent]] = [split(x), split(y), split(z)];
  const exponent = Math.min(aExponent + bExponent, cExponent);
  const sum = ((a * b) << BigInt(aExponent + bExponent - exponent)) + (c << BigInt(cExponent - exponent));
  return roundExactly(type, sum, exponent);
}

/** The unsigned integer with the bits of a value of the type. */
export function floatToBits(type: FloatType, x: number): bigint {
  if (type === "f16") {
    const size = Math.abs(x);
    const exponent = Math.max(split(size)[1] + 52, -14);
    const finite = (exponent + 14) * 1024 + size * 2 ** (10 - exponent);
    return BigInt(Number.isNaN(x) ? 0x7e00 : (isNegative(x) ? 0x8000 : 0) + (size === Infinity ? 0x7c00 : finite));
  }
  if (Number.isNaN(x)) return type === "f32" ? 0x7fc00000n : 0x7ff8n << 48n;
  if (type === "f32") scratch.setFloat32(0, x);
  else scratch.setFloat64(0, x);
  return type === "f32" ? BigInt(scratch.getUint32(0)) : scratch.getBigUint64(0);
}

export function floatFromBits(type: FloatType, bits: bigint): number {
  const { fractionBits, exponentBits } = formats[type];
  const fraction = Number(BigInt.asUintN(fractionBits, bits));
  const field = Number(BigInt.asUintN(exponentBits, bits >> BigInt(fractionBits)));
  const sign = (bits >> BigInt(fractionBits + exponentBits)) & 1n ? -1 : 1;
  if (field === 2 ** exponentBits - 1) return fraction === 0 ? sign * Infinity : NaN;
  const unit = Math.max(field, 1) - (2 ** (exponentBits - 1) - 1) - fractionBits;
  return sign * scale(type, fraction + (field > 0 ? 2 ** fractionBits : 0), unit);
}

export function nextAfter(type: FloatType, x: number, towards: number): number {
  if (Number.isNaN(x) || Number.isNaN(towards)) return NaN;
  if (x === towards) return towards;
  if (x === 0) return copySign(floatFromBits(type, 1n), towards);
  return floatFromBits(type, floatToBits(type, x) + (x < towards === x > 0 ? 1n : -1n));
}
