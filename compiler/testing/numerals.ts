/** The scalars of Futhark's text format. */
import { roundExactly, roundFloat, type FloatType } from "../core/floats.ts";
import { byteSize, isFloat, isSigned, type PrimitiveType, type PrimitiveValue } from "../syntax/primitive-types.ts";

/** Those that a double holds exactly. */
export const powersOfTen = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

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

export function typeOf(word: string, likely: PrimitiveType | undefined): PrimitiveType {
  const numeral = scanNumeral(word);
  if (numeral) return numeral.suffix ?? likely ?? (numeral.isWhole ? "i32" : "f64");
  return (specialFloat.exec(word)?.[2] as FloatType | undefined) ?? "bool";
}

/** A string says what is wrong with the word. */
export function parseScalar(word: string, type: PrimitiveType, wraps: boolean): PrimitiveValue | string {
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
  const rounded = roundAgain(type, double);
  if (!Number.isNaN(rounded)) return rounded;
  // The digits decide, with a last bit that marks a remainder.
  const exponent = power - fraction.length;
  const top = (significandOf(numeral) * 10n ** BigInt(Math.max(exponent, 0))) << 200n;
  const bottom = 10n ** BigInt(Math.max(-exponent, 0));
  return roundExactly(type, (top / bottom) | BigInt(top % bottom > 0n), -200);
}

/** Rounding twice goes wrong next to a tie, and there this gives NaN. */
function roundAgain(type: FloatType, double: number): number {
  if (type === "f64") return double;
  const rounded = roundFloat(type, double * (1 - Number.EPSILON));
  return rounded === roundFloat(type, double * (1 + Number.EPSILON)) ? rounded : NaN;
}

const [zero, nine, minus, point, letterE] = Buffer.from("09-.e");

/** Reads the plain decimal numerals that make up nearly all data, many times as fast as `parseScalar`. */
export class QuickNumerals {
  readonly type: PrimitiveType;
  readonly #isFloat: boolean;
  readonly #least: number;
  readonly #most: number;

  constructor(type: PrimitiveType) {
    this.type = type;
    this.#isFloat = isFloat(type);
    const count = type === "bool" ? 0 : 256 ** byteSize[type];
    this.#least = isSigned(type) ? -count / 2 : 0;
    this.#most = this.#least + count - 1;
  }

  /** Nothing if the word needs `parseScalar`. An integer may be a number. */
  parse(bytes: Buffer, start: number, wordEnd: number): number | bigint | undefined {
    const { type } = this;
    let end = wordEnd - type.length;
    for (let at = 0; at < type.length && end < wordEnd; at++)
      if (bytes[end + at] !== type.charCodeAt(at)) end = wordEnd;
    const first = bytes[start] === minus ? start + 1 : start;
    let [at, digits, pointAt] = [first, 0, -1];
    for (; at < end; at++) {
      const code = bytes[at];
      if (code >= zero && code <= nine) digits = digits * 10 + (code - zero);
      else if (code === point && pointAt < 0 && at > first) pointAt = at;
      else break;
    }
    if (at === first) return undefined;
    if (!this.#isFloat) {
      const value = first > start ? -digits : digits;
      if (at < end || pointAt >= 0 || value < this.#least || value > this.#most) return undefined;
      if (Number.isSafeInteger(value)) return value;
      // So near the limits, a double cannot tell whether the value fits.
      return digits > this.#most * 0.999 ? undefined : BigInt(bytes.toString("latin1", start, end));
    }
    if (at < end && bytes[at] !== letterE) return undefined;
    const decimals = pointAt < 0 ? 0 : end - pointAt - 1;
    const isExact = at === end && Number.isSafeInteger(digits) && decimals < powersOfTen.length;
    const double = isExact ? digits / powersOfTen[decimals] : Number(bytes.toString("latin1", first, end));
    const size = roundAgain(type as FloatType, double);
    return size < Infinity ? (first > start ? -size : size) : undefined;
  }
}
