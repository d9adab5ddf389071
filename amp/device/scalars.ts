/**
 * LLVM's scalar operations as C. An integer of any width is held in an `int` or a `long`, extended by its sign, and a
 * truth value is 0 or 1.
 */
import type { Instruction, Type } from "./ir.ts";

/** C text. It is bracketed where it is used, unless it is a word, a call, or bracketed already. */
export type Code = string;

export function grouped(code: Code): Code {
  let outline = code;
  while (/\([^()]*\)/.test(outline)) outline = outline.replace(/\([^()]*\)/g, "#");
  return /^[\w.]*#?$/.test(outline) ? code : `(${code})`;
}

const bitsOf = (type: Type) => ("bits" in type ? type.bits : 0);
const containerOf = (bits: number) => (bits > 32 ? "long" : "int");

export const scalarType = (type: Type): string =>
  type.kind === "float" ? (type.bits === 32 ? "float" : "double") : containerOf(bitsOf(type));

/** As it lies in memory or among a kernel's parameters. */
export function storedType(type: Type): string | undefined {
  if (type.kind === "int") return { 1: "char", 8: "char", 16: "short", 32: "int", 64: "long" }[type.bits];
  return type.kind === "pointer" ? "ulong" : scalarType(type);
}

export function integerLiteral(value: bigint, bits: number): Code {
  const held = bits === 1 ? value & 1n : BigInt.asIntN(bits, value);
  const suffix = bits > 32 ? "L" : "";
  return held === -(2n ** 31n) || held === -(2n ** 63n) ? `${held + 1n}${suffix} - 1` : `${held}${suffix}`;
}

export function floatLiteral(bytes: Buffer): Code {
  const isSingle = bytes.length === 4;
  const value = isSingle ? bytes.readFloatLE() : bytes.readDoubleLE();
  const pattern = `0x${Buffer.from(bytes).reverse().toString("hex")}`;
  if (!Number.isFinite(value)) return isSingle ? `as_float(${pattern}u)` : `as_double(${pattern}ul)`;
  const roundings = isSingle ? [7, 8, 9].map((digits) => +value.toPrecision(digits)) : [];
  const text = Object.is(value, -0) ? "-0" : String(roundings.find((each) => Math.fround(each) === value) ?? value);
  return `${text}${/[.e]/.test(text) ? "" : ".0"}${isSingle ? "f" : ""}`;
}

const signed = (code: Code, bits: number): Code => (bits === 1 ? `(-${grouped(code)})` : grouped(code));

export function unsigned(code: Code, bits: number): Code {
  const whole = `(u${containerOf(bits)})${grouped(code)}`;
  return [1, 32, 64].includes(bits) ? whole : `(${whole} & ${2n ** BigInt(bits) - 1n}u${bits > 32 ? "l" : ""})`;
}

/** Keeps the low bits. */
export function wrapped(code: Code, bits: number): Code {
  if (bits === 1) return `(int)${grouped(code)} & 1`;
  const [exact, container] = [storedType({ kind: "int", bits }), containerOf(bits)];
  const spare = (bits > 32 ? 64 : 32) - bits;
  return exact
    ? `(${exact})${grouped(code)}`
    : `(${container})((u${container})${grouped(code)} << ${spare}) >> ${spare}`;
}

const operators: Readonly<Record<string, string>> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  rem: "%",
  and: "&",
  or: "|",
  xor: "^",
  shl: "<<",
  shr: ">>",
  eq: "==",
  ne: "!=",
  lt: "<",
  le: "<=",
  gt: ">",
  ge: ">=",
};

export function compareIntegers(predicate: string, [a, b]: readonly Code[], bits: number): Code {
  const seen = predicate.length === 2 ? grouped : predicate[0] === "u" ? unsigned : signed;
  return `${seen(a, bits)} ${operators[predicate.slice(-2)]} ${seen(b, bits)}`;
}

function compareFloats(predicate: string, a: Code, b: Code): Code {
  const opposite = { ugt: "ole", uge: "olt", ult: "oge", ule: "ogt", ueq: "one", uno: "ord", true: "false" }[predicate];
  if (opposite) return `!(${compareFloats(opposite, a, b)})`;
  const special = { one: `${a} < ${b} || ${a} > ${b}`, ord: `${a} == ${a} && ${b} == ${b}`, false: "0" }[predicate];
  return special ?? `${a} ${operators[predicate.slice(1)]} ${b}`;
}

/** Nothing if the instruction is of some other kind. */
export function scalarOperation({ op, type, flags, operands }: Instruction, codes: readonly Code[]): Code | undefined {
  const [a, b] = codes.map(grouped);
  const [bits, from] = [bitsOf(type), operands.length > 0 ? bitsOf(operands[0].type) : 0];
  const [operator, target] = [operators[op.slice(-3)] ?? operators[op], scalarType(type)];
  switch (op) {
    case "add":
    case "sub":
    case "mul":
      if (flags.includes("nsw") && bits >= 32) return `${a} ${operator} ${b}`;
      return wrapped(`(u${target})${a} ${operator} (u${target})${b}`, bits);
    case "shl":
      return wrapped(`(u${target})${a} << ${b}`, bits);
    case "udiv":
    case "urem":
    case "lshr":
      return wrapped(`${unsigned(a, bits)} ${operator} ${op === "lshr" ? b : unsigned(b, bits)}`, bits);
    case "or":
      return `${a} ${flags.includes("disjoint") ? "+" : "|"} ${b}`;
    case "sdiv":
    case "srem":
    case "ashr":
    case "and":
    case "xor":
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
      return `${a} ${operator} ${b}`;
    case "fneg":
      return `-${a}`;
    case "icmp":
      return compareIntegers(flags.at(-1)!, codes, from);
    case "fcmp":
      return compareFloats(flags.at(-1)!, a, b);
    case "trunc":
      return wrapped(a, bits);
    case "zext":
    case "uitofp":
      return `(${target})${unsigned(a, from)}`;
    case "sext":
    case "sitofp":
      return `(${target})${signed(a, from)}`;
    case "fptosi":
    case "fptoui":
      return wrapped(`(${op === "fptoui" ? "u" : ""}${target})${a}`, bits);
    case "fpext":
    case "fptrunc":
      return `(${target})${a}`;
    case "bitcast":
      return `as_${target}(${codes[0]})`;
    default:
      return undefined;
  }
}
