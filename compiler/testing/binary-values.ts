/** Futhark's binary data format: a header, then the elements in row-major order, little-endian. */
import { byteSize, primitiveTypes, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";

export interface ValueType {
  readonly element: PrimitiveType;
  readonly shape: readonly number[];
}

const marker = "b".charCodeAt(0);
const version = 2;

export const headerBytes = (rank: number): number => 7 + 8 * rank;

export const mostDimensions = 255;

export const elementCount = (shape: readonly number[]): number =>
  shape.includes(0) ? 0 : shape.reduce((count, size) => count * size, 1);

export const dataBytes = ({ element, shape }: ValueType): number => elementCount(shape) * byteSize[element];

export const typeText = ({ element, shape }: ValueType): string => shape.map((size) => `[${size}]`).join("") + element;

export function encodeHeader({ element, shape }: ValueType): Uint8Array {
  const header = Buffer.alloc(headerBytes(shape.length));
  header.set([marker, version, shape.length]);
  header.write(element.padStart(4), 3, "latin1");
  shape.forEach((size, axis) => header.writeBigUInt64LE(BigInt(size), headerBytes(axis)));
  return header;
}

/** The type in the header that `bytes` starts with, if it starts with a whole one. */
export function decodeHeader(bytes: Buffer): ValueType | undefined {
  if (bytes[0] !== marker || bytes[1] !== version || bytes.length < headerBytes(bytes[2])) return undefined;
  const element = primitiveTypes.find((type) => type.padStart(4) === bytes.toString("latin1", 3, 7));
  const shape = Array.from({ length: bytes[2] }, (_, axis) => Number(bytes.readBigUInt64LE(headerBytes(axis))));
  return element && { element, shape };
}

/** The element that `bytes` starts with. */
export function decodeElement(type: PrimitiveType, bytes: Buffer): PrimitiveValue {
  switch (type) {
    case "i8":
    case "i16":
    case "i32":
      return BigInt(bytes.readIntLE(0, byteSize[type]));
    case "u8":
    case "u16":
    case "u32":
      return BigInt(bytes.readUIntLE(0, byteSize[type]));
    case "i64":
      return bytes.readBigInt64LE();
    case "u64":
      return bytes.readBigUInt64LE();
    case "f16":
      return decodeHalf(bytes.readUInt16LE());
    case "f32":
      return bytes.readFloatLE();
    case "f64":
      return bytes.readDoubleLE();
    case "bool":
      return bytes[0] !== 0;
  }
}

export function decodeHalf(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (1024 + fraction) * 2 ** (exponent - 25);
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The bits of an f32 within f16's range, rounded towards zero. */
export function encodeHalf(value: number): number {
  const size = (single[0] = Math.abs(value));
  const bits = size < 2 ** -14 ? Math.floor(size * 2 ** 24) : (singleBits[0] >> 13) - ((127 - 15) << 10);
  return value < 0 ? bits | 0x8000 : bits;
}
