/** The values of Futhark's data formats, which entry points take and give: scalars and regular arrays of them. */
import { floatToBits } from "../core/floats.ts";
import { byteSize, isFloat, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";
import { dataBytes, decodeHalf, encodeHeader, type ValueType } from "./binary-values.ts";

export interface DataValue extends ValueType {
  /** The elements as the binary format has them. */
  readonly bytes: Uint8Array;
}

/** A value that need not fit in memory. */
export interface StreamedValue extends ValueType {
  /** The next bytes of its elements, for at most `pieceElements` of them. They are valid until the next read. */
  read(count: number): Uint8Array;
}

export const pieceElements = 2 ** 16;

export function streamed({ element, shape, bytes }: DataValue): StreamedValue {
  let at = 0;
  return { element, shape, read: (count) => bytes.subarray(at, (at += count)) };
}

export function* piecesOf(value: StreamedValue): Generator<Uint8Array> {
  const most = pieceElements * byteSize[value.element];
  for (let left = dataBytes(value); left > 0; left -= most) yield value.read(Math.min(left, most));
}

export function* binaryPieces(value: StreamedValue): Generator<Uint8Array> {
  yield encodeHeader(value);
  yield* piecesOf(value);
}

const storage = {
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  u8: Uint8Array,
  u16: Uint16Array,
  u32: Uint32Array,
  u64: BigUint64Array,
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
  bool: Uint8Array,
};

/** The elements, with booleans as 0 and 1. It may share the memory of `bytes`. */
export function elementsOf(element: PrimitiveType, bytes: Uint8Array) {
  const { buffer, byteOffset, length } = bytes.byteOffset % byteSize[element] === 0 ? bytes : new Uint8Array(bytes);
  const stored = new storage[element](buffer as ArrayBuffer, byteOffset, length / byteSize[element]);
  return element === "f16" ? new Float32Array(stored as Uint16Array).map(decodeHalf) : stored;
}

export const primitiveOf = (element: PrimitiveType, stored: number | bigint): PrimitiveValue =>
  element === "bool" ? stored !== 0 : isFloat(element) ? stored : BigInt(stored);

/** A function from a position in row-major order to the element there. */
export function elementReader({ element, bytes }: DataValue): (position: number) => PrimitiveValue {
  const stored = elementsOf(element, bytes);
  return (position) => primitiveOf(element, stored[position]);
}

/** Encodes elements, and passes them on whenever it is full. */
export class ElementBuffer {
  readonly #stored: InstanceType<(typeof storage)[PrimitiveType]>;
  readonly #isBig: boolean;
  readonly #isHalf: boolean;
  readonly #passOn: (bytes: Uint8Array) => void;
  #count = 0;

  constructor(element: PrimitiveType, room: number, passOn: (bytes: Uint8Array) => void) {
    this.#stored = new storage[element](room);
    this.#isBig = byteSize[element] === 8 && element !== "f64";
    this.#isHalf = element === "f16";
    this.#passOn = passOn;
  }

  add(value: PrimitiveValue): void {
    if (this.#count === this.#stored.length) this.flush();
    const bits = this.#isHalf ? floatToBits("f16", Number(value)) : value;
    this.#stored[this.#count++] = this.#isBig ? BigInt(bits) : Number(bits);
  }

  flush(): void {
    this.#passOn(new Uint8Array(this.#stored.buffer, 0, this.#count * this.#stored.BYTES_PER_ELEMENT));
    this.#count = 0;
  }
}

export function dataValue({ element, shape }: ValueType, elements: readonly PrimitiveValue[]): DataValue {
  const value: ValueType & { bytes: Uint8Array } = { element, shape, bytes: new Uint8Array() };
  const buffer = new ElementBuffer(element, elements.length, (bytes) => (value.bytes = bytes));
  for (const each of elements) buffer.add(each);
  buffer.flush();
  return value;
}

export const encodeValues = (values: readonly DataValue[]): Uint8Array =>
  Buffer.concat(values.flatMap((value) => [encodeHeader(value), value.bytes]));

/** The type without its sizes, as servers and manifests name it. */
export const typeName = ({ element, shape }: ValueType): string => "[]".repeat(shape.length) + element;
