/** The values of Futhark's data formats, which entry points take and give: scalars and regular arrays of them. */
import { floatFromBits, floatToBits, roundFloat, type FloatType } from "../core/floats.ts";
import { byteSize, isFloat, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";
import { dataBytes, elementCount, encodeHeader, typeText, type ValueType } from "./binary-values.ts";

export interface DataValue extends ValueType {
  /** The elements as the binary format has them. */
  readonly bytes: Uint8Array;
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

/** A function from a position in row-major order to the element there. */
export function elementReader({ element, bytes }: DataValue): (position: number) => PrimitiveValue {
  const stored = new storage[element](new Uint8Array(bytes).buffer);
  if (element === "bool") return (position) => stored[position] !== 0;
  if (element === "f16") return (position) => floatFromBits("f16", BigInt(stored[position]));
  return isFloat(element) ? (position) => stored[position] : (position) => BigInt(stored[position]);
}

export function dataValue({ element, shape }: ValueType, elements: readonly PrimitiveValue[]): DataValue {
  const bytes = new Uint8Array(dataBytes({ element, shape }));
  const stored = new storage[element](bytes.buffer);
  const isBig = byteSize[element] === 8 && element !== "f64";
  for (let at = 0; at < elements.length; at++) {
    const bits = element === "f16" ? floatToBits("f16", Number(elements[at])) : elements[at];
    stored[at] = isBig ? BigInt(bits) : Number(bits);
  }
  return { element, shape, bytes };
}

export const encodeValues = (values: readonly DataValue[]): Uint8Array =>
  Buffer.concat(values.flatMap((value) => [encodeHeader(value), value.bytes]));

/** The fewest digits that read back as the same value of the type. */
function floatText(type: FloatType, x: number): string {
  let shortest = x;
  for (let digits = 1; type !== "f64" && digits <= 9; digits++) {
    shortest = Number(x.toPrecision(digits));
    if (roundFloat(type, shortest) === x) break;
  }
  const size = Math.abs(shortest);
  const text = size === 0 || (size >= 1e-4 && size < 1e16) ? String(size) : size.toExponential();
  return (x < 0 || Object.is(x, -0) ? "-" : "") + text.replace(/^\d+(?=e|$)/, "$&.0").replace("+", "");
}

/** As a literal, with the type's suffix unless it is to be `bare`. */
export function scalarText(type: PrimitiveType, value: PrimitiveValue, bare = false): string {
  if (typeof value === "boolean") return String(value);
  if (Number.isNaN(value)) return `${type}.nan`;
  if (value === Infinity || value === -Infinity) return `${value < 0 ? "-" : ""}${type}.inf`;
  return (typeof value === "number" ? floatText(type as FloatType, value) : String(value)) + (bare ? "" : type);
}

/** In the text format, as executables print it. */
export function valueText(value: DataValue): string {
  const { element, shape } = value;
  if (elementCount(shape) === 0) return `empty(${typeText(value)})`;
  const elementAt = elementReader(value);
  let position = 0;
  const rows = (axis: number): string =>
    axis === shape.length
      ? scalarText(element, elementAt(position++))
      : `[${Array.from({ length: shape[axis] }, () => rows(axis + 1)).join(", ")}]`;
  return rows(0);
}

/** The type without its sizes, as servers and manifests name it. */
export const typeName = ({ element, shape }: ValueType): string => "[]".repeat(shape.length) + element;
