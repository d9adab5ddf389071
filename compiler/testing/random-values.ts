/** Seeded random arguments, described as in a test block's `random input`: `[1000][3]f32 16i64`. */
import { createCipheriv, createHash } from "node:crypto";
import { byteSize, isFloat, isSigned, primitiveTypes, type PrimitiveType } from "../syntax/primitive-types.ts";
import { encodeHalf, mostDimensions, type ValueType } from "./binary-values.ts";
import { binaryPieces, pieceElements, type StreamedValue } from "./values.ts";

/** Integers take any value of their type, and floats lie in [0, 1), unless there are bounds: `[100]i32:1..6`. */
export interface RandomValue extends ValueType {
  readonly bounds?: readonly [low: string, high: string];
}

/** A string is a constant in the text format. */
export type Shape = RandomValue | string;

const number = String.raw`-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`;
const types = primitiveTypes.join("|");
const randomPattern = new RegExp(String.raw`^((?:\[\d+\])*)(${types})(?::(${number})\.\.(${number}))?$`);
const constantPattern = new RegExp(`^(?:${number}(?:${types})?|true|false)$`);

/** Throws a `SyntaxError` that says what is wrong. */
export function parseShapes(text: string): Shape[] {
  const words = text.replace(/(?<=\d)_(?=\d)|(?<=[[\]])\s+|(?<!\s)\s+(?=\])/g, "").match(/\S+/g) ?? [];
  return words.map((word) => (constantPattern.test(word) ? word : parseRandomValue(word)));
}

function parseRandomValue(word: string): RandomValue {
  const [, sizes, name, low, high] = randomPattern.exec(word) ?? [];
  const element = primitiveTypes.find((type) => type === name);
  if (!element) {
    throw new SyntaxError(
      `"${word}" is neither a type with its sizes, such as [100][3]f32, nor a constant, such as 16i64.`,
    );
  }
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  if (shape.length > mostDimensions) throw new SyntaxError(`A value has at most ${mostDimensions} dimensions.`);
  if (!shape.every(Number.isSafeInteger)) throw new SyntaxError(`A size in "${word}" is too large.`);
  if (!low) return { element, shape };
  if (!fits(element, low) || !fits(element, high)) {
    throw new SyntaxError(`The bounds in "${word}" are not values of type ${element}.`);
  }
  if (isFloat(element) ? Number(low) > Number(high) : BigInt(low) > BigInt(high)) {
    throw new SyntaxError(`The lower bound in "${word}" is above the upper one.`);
  }
  return { element, shape, bounds: [low, high] };
}

const largestFloat: Partial<Record<PrimitiveType, number>> = { f16: 65504, f32: 3.4028235e38, f64: Number.MAX_VALUE };

function fits(type: PrimitiveType, text: string): boolean {
  const largest = largestFloat[type];
  if (largest) return Math.abs(Number(text)) <= largest;
  if (type === "bool" || /[.eE]/.test(text)) return false;
  const [bits, value] = [8 * byteSize[type], BigInt(text)];
  return (isSigned(type) ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value)) === value;
}

const zeros = new Uint8Array(8 * pieceElements);

/** Input for an executable, in pieces. Each value depends only on the seed, its position and its own description. */
export function* randomValues(shapes: readonly Shape[], seed: number): Generator<Uint8Array> {
  for (const [position, shape] of shapes.entries()) {
    if (typeof shape === "string") yield Buffer.from(` ${shape}\n`);
    else yield* binaryPieces(randomValue(shape, seed, position));
  }
}

export function randomValue(value: RandomValue, seed: number | bigint, position: number): StreamedValue {
  // A cipher's key stream is the fastest seeded generator that Node.js has.
  const key = createHash("sha256").update(`${seed} ${position}`).digest();
  const stream = createCipheriv("aes-256-ctr", key, zeros.subarray(0, 16));
  const draw = (bytes: number) => new Uint8Array(stream.update(zeros.subarray(0, bytes))).buffer;
  const { element, shape } = value;
  return { element, shape, read: (count) => new Uint8Array(randomElements(value, count / byteSize[element], draw)) };
}

type Draw = (bytes: number) => ArrayBuffer;

function randomElements({ element, bounds }: RandomValue, count: number, draw: Draw): ArrayBuffer {
  if (isFloat(element)) return randomFloats(element, (bounds ?? [0, 1]).map(Number), count, draw);
  if (element === "bool") return randomIntegers(1, [0n, 1n], count, draw);
  return bounds ? randomIntegers(byteSize[element], bounds.map(BigInt), count, draw) : draw(count * byteSize[element]);
}

function randomIntegers(size: number, [low, high]: readonly bigint[], count: number, draw: Draw): ArrayBuffer {
  const span = high - low + 1n;
  const isNarrow = size < 8 || (low >= -(2 ** 31) && high < 2 ** 31);
  if (!isNarrow) return new BigUint64Array(draw(8 * count)).map((word) => low + (word % span)).buffer;
  const words = new Uint32Array(draw(4 * count));
  const [first, scale] = [Number(low), Number(span) / 2 ** 32];
  for (let at = 0; at < count; at++) words[at] = first + Math.floor(words[at] * scale);
  if (size === 4) return words.buffer;
  if (size < 4) return (size === 2 ? new Uint16Array(words) : new Uint8Array(words)).buffer;
  const halves = new Uint32Array(2 * count);
  for (let at = 0; at < count; at++) {
    halves[2 * at] = words[at];
    halves[2 * at + 1] = words[at] >> 31;
  }
  return halves.buffer;
}

function randomFloats(element: PrimitiveType, [low, high]: readonly number[], count: number, draw: Draw): ArrayBuffer {
  const between = (fraction: number) => low * (1 - fraction) + high * fraction;
  if (element === "f64") {
    const words = new Uint32Array(draw(8 * count));
    const values = new Float64Array(words.buffer);
    for (let at = 0; at < count; at++)
      values[at] = between((words[2 * at] + (words[2 * at + 1] >>> 11) / 2 ** 21) / 2 ** 32);
    return values.buffer;
  }
  const words = new Uint32Array(draw(4 * count));
  const values = new Float32Array(words.buffer);
  for (let at = 0; at < count; at++) values[at] = between((words[at] >>> 8) / 2 ** 24);
  if (element === "f32") return values.buffer;
  const halves = new Uint16Array(count);
  for (let at = 0; at < count; at++) halves[at] = encodeHalf(values[at]);
  return halves.buffer;
}
