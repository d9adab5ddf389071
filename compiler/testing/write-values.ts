/** Values in Futhark's text format, as executables print them. */
import { roundFloat, type FloatType } from "../core/floats.ts";
import { isFloat, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";
import { elementCount, typeText } from "./binary-values.ts";
import { powersOfTen } from "./numerals.ts";
import { type DataValue, elementsOf, piecesOf, streamed, type StreamedValue } from "./values.ts";

const [zero, minus, point] = Buffer.from("0-.");
const longestScalar = 32;

/** Collects text as bytes. Making a string of each number would take several times as long. */
class Text {
  readonly #bytes: Buffer;
  length = 0;

  constructor(room: number) {
    this.#bytes = Buffer.allocUnsafe(room);
  }

  /** What has been written. It is valid until more is. */
  take(): Buffer {
    const written = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return written;
  }

  word(word: string): void {
    for (let at = 0; at < word.length; at++) this.#bytes[this.length + at] = word.charCodeAt(at);
    this.length += word.length;
  }

  scalar(type: PrimitiveType, value: number | bigint, suffix: string): void {
    if (type === "bool") return this.word(value ? "true" : "false");
    if (typeof value === "bigint") this.word(String(value));
    else if (Number.isNaN(value)) return this.word(`${type}.nan`);
    else {
      if (value < 0 || (value === 0 && 1 / value < 0)) this.#bytes[this.length++] = minus;
      const size = Math.abs(value);
      if (size === Infinity) return this.word(`${type}.inf`);
      if (isFloat(type)) this.#float(type as FloatType, size);
      else this.#digits(size, 0);
    }
    this.word(suffix);
  }

  /** Of a whole number below 2³², with a point before the last `decimals` of them. */
  #digits(whole: number, decimals: number): void {
    let count = decimals + 1;
    while (whole >= powersOfTen[count]) count++;
    let at = (this.length += count + Number(decimals > 0));
    for (let place = 0, rest = whole >>> 0; place < count; place++) {
      if (place === decimals && place > 0) this.#bytes[--at] = point;
      const above = (rest / 10) >>> 0;
      this.#bytes[--at] = zero + rest - 10 * above;
      rest = above;
    }
  }

  /** With the fewest digits that read back as the same value of the type. */
  #float(type: FloatType, size: number): void {
    if (type === "f64" || size === 0) return this.#double(size);
    const leading = Math.floor(Math.log10(size));
    let count = type === "f16" ? 5 : 9;
    while (count > 1 && roundFloat(type, nearest(size, count - 1, leading)) === size) count--;
    // One digit may round up to a power of ten, which would get a needless zero here.
    const decimals = count - 1 - leading;
    if (count > 1 && decimals > 0 && leading >= -4) this.#digits(Math.round(size * powersOfTen[decimals]), decimals);
    else this.#double(nearest(size, count, leading));
  }

  #double(size: number): void {
    if (size === 0 || (size >= 1e-4 && size < 1e16)) this.word(Number.isInteger(size) ? `${size}.0` : `${size}`);
    else
      this.word(
        size
          .toExponential()
          .replace(/^\d+(?=e)/, "$&.0")
          .replace("+", ""),
      );
  }
}

/** The nearest number with `count` significant digits. The first of those of `size` stands for 10 to the `leading`. */
function nearest(size: number, count: number, leading: number): number {
  const decimals = count - 1 - leading;
  if (Math.abs(decimals) >= powersOfTen.length) return Number(size.toPrecision(count));
  const power = powersOfTen[Math.abs(decimals)];
  return decimals < 0 ? Math.round(size / power) * power : Math.round(size * power) / power;
}

/** As a literal, with the type's suffix unless it is to be `bare`. */
export function scalarText(type: PrimitiveType, value: PrimitiveValue, bare = false): string {
  const text = new Text(longestScalar);
  text.scalar(type, typeof value === "boolean" ? Number(value) : value, bare ? "" : type);
  return text.take().toString();
}

export const valueText = (value: DataValue): string => Array.from(textPieces(streamed(value)), String).join("");

const pieceBytes = 2 ** 16;

/** Each is valid until the next is asked for. */
export function* textPieces(value: StreamedValue): Generator<Buffer> {
  const { element, shape } = value;
  const total = elementCount(shape);
  if (total === 0) {
    yield Buffer.from(`empty(${typeText(value)})`);
    return;
  }
  const spans = shape.map((_, axis) => elementCount(shape.slice(axis)));
  const breaks = spans.map((_, axis) => `${"]".repeat(spans.length - axis)}, ${"[".repeat(spans.length - axis)}`);
  const longestStep = longestScalar + 2 * shape.length + 2;
  const text = new Text(Math.min(pieceBytes, total * longestStep) + longestStep);
  const rowLength = shape.at(-1) ?? 1;
  let [done, rowEnd] = [0, rowLength];

  /** Gives where it stopped. Engines optimise a loop better outside a generator. */
  function fill(elements: ArrayLike<number | bigint>, from: number): number {
    let at = from;
    while (at < elements.length && text.length < pieceBytes) {
      text.scalar(element, elements[at++], element);
      if (++done < rowEnd) text.word(", ");
      else {
        text.word(done === total ? "]".repeat(shape.length) : breaks[spans.findIndex((span) => done % span === 0)]);
        rowEnd += rowLength;
      }
    }
    return at;
  }

  text.word("[".repeat(shape.length));
  for (const piece of piecesOf(value)) {
    const elements = elementsOf(element, piece);
    for (let at = 0; at < elements.length;) {
      at = fill(elements, at);
      yield text.take();
    }
  }
}
