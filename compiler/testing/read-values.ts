/** Reads values in Futhark's text and binary formats, which may be mixed. */
import { byteSize, primitiveTypes, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";
import { dataBytes, decodeHeader, headerBytes, mostDimensions, type ValueType } from "./binary-values.ts";
import { parseScalar, QuickNumerals, typeOf } from "./numerals.ts";
import { MemorySpool, type Spool } from "./spool.ts";
import { type DataValue, ElementBuffer, pieceElements, type StreamedValue } from "./values.ts";

export interface ReadOptions {
  /** For each value, the type of its numbers if the first has no suffix. Otherwise they are `i32` or `f64`. */
  readonly elements?: readonly { readonly element?: PrimitiveType }[];
  /** Lets a number with a suffix wrap or overflow, as in `255i8`. Test blocks written for Futhark rely on that. */
  readonly wraps?: boolean;
}

/** Throws a `SyntaxError` that says what is wrong. */
export function readValues(input: Uint8Array, { elements = [], wraps = false }: ReadOptions = {}): DataValue[] {
  const reader = new ValueReader(input, { wraps });
  const values: DataValue[] = [];
  for (let value; (value = reader.next(() => elements.at(values.length)?.element));) {
    values.push({ element: value.element, shape: value.shape, bytes: value.read(dataBytes(value)) });
  }
  return values;
}

/** Fills the start of `into`, and gives the count of bytes, which is 0 only at the end. */
type Source = (into: Uint8Array) => number;

const spaces = ["\xef\xbb\xbf", "\xc2\xa0"];
const longestWord = 2000;
const windowBytes = 2 * 8 * pieceElements;
const isInWord = Uint8Array.from({ length: 256 }, (_, code) => Number(/[\w.+-]/.test(String.fromCharCode(code))));
const [newline, carriageReturn, minus, comma, quote, opening, closing] = Buffer.from('\n\r-,"[]');
const ended = -1;

/** Its methods, and those of its values, throw a `SyntaxError` that says what is wrong. */
export class ValueReader {
  /** All the input, or a window on it. */
  readonly #bytes: Buffer;
  readonly #wraps: boolean;
  readonly #spool: Spool;
  #source: Source | undefined;
  #at = 0;
  #end: number;
  #line = 1;
  /** The bytes of the latest binary value that nobody has asked for. */
  #unread = 0;
  #numerals: QuickNumerals | undefined;
  #elements: ElementBuffer | undefined;

  constructor(
    input: Uint8Array | Source,
    { wraps = false, spool = new MemorySpool() }: { wraps?: boolean; spool?: Spool } = {},
  ) {
    const isWhole = input instanceof Uint8Array;
    this.#bytes = isWhole ? Buffer.from(input.buffer, input.byteOffset, input.length) : Buffer.alloc(windowBytes);
    this.#source = isWhole ? undefined : input;
    this.#end = isWhole ? input.length : 0;
    this.#wraps = wraps;
    this.#spool = spool;
  }

  /** The value before it can no longer be read. `likely` gives the type of numbers that have no suffix. */
  next(likely?: () => PrimitiveType | undefined): StreamedValue | undefined {
    while (this.#unread > 0) this.#binaryBytes(Math.min(this.#unread, windowBytes));
    if (this.#peek() === ended) return undefined;
    if (this.#startsWith("b") && this.#has(2) && this.#bytes[this.#at + 1] < 9) return this.#binary();
    this.#spool.clear();
    const type = this.#take(quote)
      ? this.#string()
      : this.#startsWith("empty")
        ? this.#empty()
        : this.#text(likely?.());
    return { ...type, read: (count) => this.#spool.read(count) };
  }

  /** Whether so many more bytes are there. They are then in the window. */
  #has(count: number): boolean {
    if (this.#end - this.#at >= count) return true;
    if (!this.#source) return false;
    this.#bytes.copyWithin(0, this.#at, this.#end);
    this.#end -= this.#at;
    this.#at = 0;
    while (this.#source && this.#end < count) {
      const read = this.#source(this.#bytes.subarray(this.#end));
      if (read === 0) this.#source = undefined;
      this.#end += read;
    }
    return this.#end >= count;
  }

  /** Skips spaces and comments, and gives the byte after them. */
  #peek(): number {
    while (this.#has(1)) {
      const code = this.#bytes[this.#at];
      if (code === 32 || (code >= 9 && code <= 13)) {
        if (code === newline) this.#line++;
        this.#at++;
      } else if (code === minus && this.#has(2) && this.#bytes[this.#at + 1] === minus) {
        while (this.#has(1) && ![newline, carriageReturn].includes(this.#bytes[this.#at])) this.#at++;
      } else {
        const space = code > 127 && spaces.find(this.#startsWith);
        if (!space) return code;
        this.#at += space.length;
      }
    }
    return ended;
  }

  #binary(): StreamedValue {
    this.#has(headerBytes(mostDimensions));
    const header = this.#bytes.subarray(this.#at, this.#end);
    const type = decodeHeader(header) ?? this.#fail("a binary value's header is damaged");
    if (!type.shape.every(Number.isSafeInteger)) this.#fail("a size is too large");
    this.#at += headerBytes(type.shape.length);
    this.#unread = dataBytes(type);
    const read = (count: number) => {
      const bytes = this.#binaryBytes(count);
      if (type.element === "bool" && !areBooleans(bytes)) this.#fail("a bool is neither 0 nor 1");
      return bytes;
    };
    return { ...type, read };
  }

  #binaryBytes(count: number): Uint8Array {
    if (!this.#has(count)) this.#fail("the input ends in the middle of a binary value");
    this.#unread -= count;
    return this.#bytes.subarray(this.#at, (this.#at += count));
  }

  #string(): ValueType {
    for (let length = 0; this.#has(1);) {
      const rest = this.#bytes.subarray(this.#at, this.#end);
      const end = rest.indexOf(quote);
      const part = end < 0 ? rest : rest.subarray(0, end);
      if (part.includes("\\")) this.#fail("a string among values cannot hold escapes; write an array of u8");
      this.#spool.write(part);
      this.#at += part.length;
      length += part.length;
      if (end >= 0 && this.#take(quote)) return { element: "u8", shape: [length] };
    }
    this.#fail("a string is never closed");
  }

  #empty(): ValueType {
    this.#at += "empty".length;
    this.#expect("(");
    const shape: number[] = [];
    for (; this.#take(opening); this.#expect("]")) {
      if (shape.length === mostDimensions) this.#fail(`a value has at most ${mostDimensions} dimensions`);
      shape.push(Number(this.#scalar(this.#wordFrom(this.#skipWord("a size")), "i64")));
    }
    const name = this.#wordFrom(this.#skipWord("a type"));
    const element = primitiveTypes.find((type) => type === name) ?? this.#fail(`"${name}" is not a primitive type`);
    this.#expect(")");
    if (shape.some((size) => size < 0)) this.#fail("a size is negative");
    if (!shape.every(Number.isSafeInteger)) this.#fail("a size is too large");
    if (!shape.includes(0)) this.#fail("an empty array needs a size that is 0");
    return { element, shape };
  }

  #text(likely: PrimitiveType | undefined): ValueType {
    const shape: number[] = [];
    this.#rows(shape, 0, likely);
    const element = this.#numerals?.type ?? likely ?? this.#fail("an empty array needs its type, as in empty([0]i32)");
    this.#elements?.flush();
    this.#numerals = this.#elements = undefined;
    return { element, shape };
  }

  /** The first row at each depth puts its length in `shape`, and the others must agree. Gives the rank. */
  #rows(shape: number[], depth: number, likely: PrimitiveType | undefined): number {
    if (!this.#take(opening)) return (this.#element(likely), 0);
    if (depth === mostDimensions) this.#fail(`a value has at most ${mostDimensions} dimensions`);
    const irregular = "the array is irregular: this row's shape is not that of the first";
    let [count, rank] = [0, 0];
    for (; !this.#take(closing); count++) {
      const rowRank = this.#rows(shape, depth + 1, likely);
      if (count > 0 && rowRank !== rank) this.#fail(irregular);
      rank = rowRank;
      if (!this.#take(comma) && this.#peek() !== closing) this.#unexpected('"," or "]"');
    }
    if ((shape[depth] ??= count) !== count) this.#fail(irregular);
    return rank + 1;
  }

  #element(likely: PrimitiveType | undefined): void {
    const start = this.#skipWord("a value");
    const numerals = (this.#numerals ??= new QuickNumerals(typeOf(this.#wordFrom(start), likely)));
    this.#elements ??= new ElementBuffer(numerals.type, 2 ** 15 / byteSize[numerals.type], (bytes) =>
      this.#spool.write(bytes),
    );
    this.#elements.add(
      numerals.parse(this.#bytes, start, this.#at) ?? this.#scalar(this.#wordFrom(start), numerals.type),
    );
  }

  #scalar(word: string, type: PrimitiveType): PrimitiveValue {
    const value = parseScalar(word, type, this.#wraps);
    return typeof value === "string" ? this.#fail(`${word.slice(0, 40)} ${value}`) : value;
  }

  /** Gives where it starts. */
  #skipWord(expected: string): number {
    this.#peek();
    this.#has(longestWord + 2);
    const [bytes, start, end] = [this.#bytes, this.#at, this.#end];
    let at = start;
    while (at < end && isInWord[bytes[at]] && !(bytes[at] === minus && at + 1 < end && bytes[at + 1] === minus)) at++;
    if (at - start > longestWord) this.#fail(`a number is longer than ${longestWord} characters`);
    if (at === start) this.#unexpected(expected);
    this.#at = at;
    return start;
  }

  #wordFrom = (start: number) => this.#bytes.toString("latin1", start, this.#at);

  #startsWith = (text: string) =>
    this.#has(text.length) && this.#bytes.toString("latin1", this.#at, this.#at + text.length) === text;

  #take(code: number): boolean {
    const isNext = this.#peek() === code;
    if (isNext) this.#at++;
    return isNext;
  }

  #expect(character: string): void {
    if (!this.#take(character.charCodeAt(0))) this.#unexpected(`"${character}"`);
  }

  #unexpected(expected: string): never {
    if (this.#peek() === ended) this.#fail(`expected ${expected}, but the input ended`);
    if (["\xff\xfe", "\xfe\xff", "\0"].some(this.#startsWith)) this.#fail("this is not UTF-8 text; save it as that");
    if (this.#startsWith("\x1f\x8b")) this.#fail("this is compressed with gzip; unpack it first");
    this.#has(4);
    const [character] = this.#bytes.toString("utf8", this.#at, Math.min(this.#at + 4, this.#end));
    this.#fail(`expected ${expected}, but found ${JSON.stringify(character)}`);
  }

  #fail(message: string): never {
    throw new SyntaxError(this.#line > 1 ? `${message} (line ${this.#line} of the values)` : message);
  }
}

function areBooleans(bytes: Uint8Array): boolean {
  let all = 0;
  for (let at = 0; at < bytes.length; at++) all |= bytes[at];
  return all <= 1;
}
