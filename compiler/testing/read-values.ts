/** Reads values in Futhark's text and binary formats, which may be mixed. */
import { roundExactly, roundFloat, type FloatType } from "../core/floats.ts";
import { byteSize, isFloat, isSigned, primitiveTypes } from "../syntax/primitive-types.ts";
import type { PrimitiveType, PrimitiveValue } from "../syntax/primitive-types.ts";
import { dataBytes, decodeHeader, headerBytes, mostDimensions } from "./binary-values.ts";
import { dataValue, type DataValue } from "./values.ts";

export interface ReadOptions {
  /** For each value, the type of its numbers if the first has no suffix. Otherwise they are `i32` or `f64`. */
  readonly elements?: readonly { readonly element?: PrimitiveType }[];
  /** Lets a number with a suffix wrap or overflow, as in `255i8`. Test blocks written for Futhark rely on that. */
  readonly wraps?: boolean;
}

/** Throws a `SyntaxError` that says what is wrong. */
export function readValues(input: Uint8Array, { elements = [], wraps = false }: ReadOptions = {}): DataValue[] {
  const reader = new ValueReader(Buffer.from(input.buffer, input.byteOffset, input.length), wraps);
  const values: DataValue[] = [];
  while (reader.peek() !== "") values.push(reader.value(elements.at(values.length)?.element));
  return values;
}

const spaces = ["\xef\xbb\xbf", "\xc2\xa0"];
const longestWord = 2000;
const isInWord = Array.from({ length: 256 }, (_, code) => /[\w.+-]/.test(String.fromCharCode(code)));
const [newline, carriageReturn, minus] = Buffer.from("\n\r-");

class ValueReader {
  readonly #bytes: Buffer;
  readonly #wraps: boolean;
  #at = 0;
  #element: PrimitiveType | undefined;
  #elements: PrimitiveValue[] = [];

  constructor(bytes: Buffer, wraps: boolean) {
    this.#wraps = wraps;
    this.#bytes = bytes;
  }

  /** Skips spaces and comments, and gives the character after them: none at the end. */
  peek(): string {
    const bytes = this.#bytes;
    while (this.#at < bytes.length) {
      const code = bytes[this.#at];
      const space = code > 127 && spaces.find((text) => this.#startsWith(text));
      if (code === 32 || (code >= 9 && code <= 13)) this.#at++;
      else if (space) this.#at += space.length;
      else if (!this.#atComment()) return String.fromCharCode(code);
      else while (this.#at < bytes.length && ![newline, carriageReturn].includes(bytes[this.#at])) this.#at++;
    }
    return "";
  }

  value(likely: PrimitiveType | undefined): DataValue {
    if (this.peek() === "b" && this.#bytes[this.#at + 1] < 9) return this.#binary();
    if (this.#take('"')) return this.#string();
    if (this.#startsWith("empty")) return this.#empty();
    this.#element = undefined;
    this.#elements = [];
    const shape = this.#rows(likely, 0);
    const element = this.#element ?? likely ?? this.#fail("an empty array needs its type, as in empty([0]i32)");
    return dataValue({ element, shape }, this.#elements);
  }

  #binary(): DataValue {
    const type = decodeHeader(this.#bytes.subarray(this.#at)) ?? this.#fail("a binary value's header is damaged");
    if (!type.shape.every(Number.isSafeInteger)) this.#fail("a size is too large");
    const start = this.#at + headerBytes(type.shape.length);
    const end = start + (type.shape.includes(0) ? 0 : dataBytes(type));
    if (end > this.#bytes.length) this.#fail("the input ends in the middle of a binary value");
    const bytes = this.#bytes.subarray(start, end);
    if (type.element === "bool" && bytes.some((byte) => byte > 1)) this.#fail("a bool is neither 0 nor 1");
    this.#at = end;
    return { ...type, bytes };
  }

  #string(): DataValue {
    const end = this.#bytes.indexOf('"', this.#at);
    if (end < 0) this.#fail("a string is never closed");
    const bytes = this.#bytes.subarray(this.#at, end);
    if (bytes.includes("\\")) this.#fail("a string among values cannot hold escapes; write an array of u8");
    this.#at = end + 1;
    return { element: "u8", shape: [bytes.length], bytes };
  }

  #empty(): DataValue {
    this.#at += "empty".length;
    this.#expect("(");
    const shape: number[] = [];
    for (; this.#take("["); this.#expect("]")) shape.push(Number(this.#scalar(this.#word("a size"), "i64")));
    const name = this.#word("a type");
    const element = primitiveTypes.find((type) => type === name) ?? this.#fail(`"${name}" is not a primitive type`);
    this.#expect(")");
    if (shape.length > mostDimensions) this.#fail(`a value has at most ${mostDimensions} dimensions`);
    if (shape.some((size) => size < 0)) this.#fail("a size is negative");
    if (!shape.every(Number.isSafeInteger)) this.#fail("a size is too large");
    if (!shape.includes(0)) this.#fail("an empty array needs a size that is 0");
    return { element, shape, bytes: new Uint8Array() };
  }

  /** Gives the shape. */
  #rows(likely: PrimitiveType | undefined, depth: number): number[] {
    if (!this.#take("[")) {
      const word = this.#word("a value");
      this.#elements.push(this.#scalar(word, (this.#element ??= typeOf(word, likely))));
      return [];
    }
    if (depth === mostDimensions) this.#fail(`a value has at most ${mostDimensions} dimensions`);
    let count = 0;
    let first: number[] = [];
    for (; !this.#take("]"); count++) {
      const row = this.#rows(likely, depth + 1);
      if (count === 0) first = row;
      if (row.length !== first.length || row.some((size, axis) => size !== first[axis])) {
        this.#fail("the array is irregular: this row's shape is not that of the first");
      }
      if (!this.#take(",") && this.peek() !== "]") this.#unexpected('"," or "]"');
    }
    return [count, ...first];
  }

  #scalar(word: string, type: PrimitiveType): PrimitiveValue {
    const value = parseScalar(word, type, this.#wraps);
    return typeof value === "string" ? this.#fail(`${word.slice(0, 40)} ${value}`) : value;
  }

  #word(expected: string): string {
    this.peek();
    const start = this.#at;
    while (isInWord[this.#bytes[this.#at]] && !this.#atComment()) this.#at++;
    if (this.#at - start > longestWord) this.#fail(`a number is longer than ${longestWord} characters`);
    return this.#at > start ? this.#bytes.toString("latin1", start, this.#at) : this.#unexpected(expected);
  }

  #atComment = () => this.#bytes[this.#at] === minus && this.#bytes[this.#at + 1] === minus;
  #startsWith = (text: string) => this.#bytes.toString("latin1", this.#at, this.#at + text.length) === text;

  #take(character: string): boolean {
    const isNext = this.peek() === character;
    if (isNext) this.#at++;
    return isNext;
  }

  #expect(character: string): void {
    if (!this.#take(character)) this.#unexpected(`"${character}"`);
  }

  #unexpected(expected: string): never {
    const next = this.peek();
    if (["\xff\xfe", "\xfe\xff", "\0"].some(this.#startsWith)) this.#fail("this is not UTF-8 text; save it as that");
    if (this.#startsWith("\x1f\x8b")) this.#fail("this is compressed with gzip; unpack it first");
    const [character] = this.#bytes.toString("utf8", this.#at, this.#at + 4);
    this.#fail(`expected ${expected}, but ${next ? `found ${JSON.stringify(character)}` : "the input ended"}`);
  }

  #fail(message: string): never {
    const line = this.#bytes.subarray(0, this.#at).reduce((count, code) => count + Number(code === newline), 1);
    throw new SyntaxError(line > 1 ? `${message} (line ${line} of the values)` : message);
  }
}

const digitsOf = (digit: string) => `(?:${digit}(?:${digit}|_)*)`;
const [decimal, hex, binary] = [String.raw`\d`, String.raw`[\da-fA-F]`, "[01]"].map(digitsOf);
const suffixPattern = `(?<suffix>[iu](?:8|16|32|64)|f(?:16|32|64))?`;
const numeralPatterns = [
  [10, `(?<whole>${decimal})?(?<point>\\.(?<fraction>${decimal})?)?(?:[eE](?<power>[-+]?${decimal}))?`],
  [16, `0[xX](?<whole>${hex})?(?<point>\\.(?<fraction>${hex})?)?(?:[pP](?<power>[-+]?${decimal}))?`],
  [2, `0[bB](?<whole>${binary})`],
].map(([base, body]) => [Number(base), new RegExp(`^(?<sign>[-+])?${body}${suffixPattern}$`)] as const);

function scanNumeral(word: string) {
  for (const [base, pattern] of numeralPatterns) {
    const found: Partial<Record<string, string>> | undefined = pattern.exec(word)?.groups;
    if (!found || !(found.whole ?? found.fraction)) continue;
    const [whole, fraction, power] = [found.whole, found.fraction, found.power].map((part = "") =>
      part.replaceAll("_", ""),
    );
    const isWhole = !found.point && !power;
    const suffix = found.suffix as PrimitiveType | undefined;
    return { base, isNegative: found.sign === "-", whole, fraction, power: Number(power), isWhole, suffix };
  }
  return undefined;
}

type Numeral = NonNullable<ReturnType<typeof scanNumeral>>;

const specialFloat = /^(-?)(f16|f32|f64)\.(inf|nan)$/;

function typeOf(word: string, likely: PrimitiveType | undefined): PrimitiveType {
  const numeral = scanNumeral(word);
  if (numeral) return numeral.suffix ?? likely ?? (numeral.isWhole ? "i32" : "f64");
  return (specialFloat.exec(word)?.[2] as FloatType | undefined) ?? "bool";
}

/** A string says what is wrong with the word. */
function parseScalar(word: string, type: PrimitiveType, wraps: boolean): PrimitiveValue | string {
  const otherType = `does not have type ${type}`;
  const numeral = scanNumeral(word);
  if (!numeral) {
    if (word === "true" || word === "false") return type === "bool" ? word === "true" : otherType;
    const [, sign, name, special] = specialFloat.exec(word) ?? [];
    if (!name) return "is not a value";
    return name !== type ? otherType : special === "nan" ? NaN : sign ? -Infinity : Infinity;
  }
  if (type === "bool" || (numeral.suffix ?? type) !== type || !(isFloat(type) || numeral.isWhole)) return otherType;
  const mustFit = !wraps || !numeral.suffix;
  if (isFloat(type)) {
    const size = floatSize(numeral, type as FloatType);
    return size === Infinity && mustFit ? `does not fit in ${type}` : numeral.isNegative ? -size : size;
  }
  const value = numeral.isNegative ? -significandOf(numeral) : significandOf(numeral);
  const wrapped = isSigned(type) ? BigInt.asIntN(8 * byteSize[type], value) : BigInt.asUintN(8 * byteSize[type], value);
  return wrapped === value || !mustFit ? wrapped : `does not fit in ${type}`;
}

const significandOf = ({ base, whole, fraction }: Numeral): bigint =>
  BigInt((base === 16 ? "0x" : base === 2 ? "0b" : "") + whole + fraction);

function floatSize(numeral: Numeral, type: FloatType): number {
  const { base, whole, fraction } = numeral;
  const power = Math.max(-99999, Math.min(numeral.power, 99999));
  if (base !== 10) return roundExactly(type, significandOf(numeral), power - 4 * fraction.length);
  const double = Number(`${whole}.${fraction}e${power}`);
  const rounded = roundFloat(type, double * (1 - Number.EPSILON));
  if (type === "f64") return double;
  if (rounded === roundFloat(type, double * (1 + Number.EPSILON))) return rounded;
  // Rounding twice goes wrong next to a tie. There the digits decide, with a last bit that marks a remainder.
  const exponent = power - fraction.length;
  const top = (significandOf(numeral) * 10n ** BigInt(Math.max(exponent, 0))) << 200n;
  const bottom = 10n ** BigInt(Math.max(-exponent, 0));
  return roundExactly(type, (top / bottom) | BigInt(top % bottom > 0n), -200);
}
