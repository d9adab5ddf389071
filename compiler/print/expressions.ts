/** ImpCode expressions as C. */
import type { PrimitiveName } from "../core/primitives.ts";
import type { Argument, Element, Expression, Memory } from "../imp/code.ts";
import {
  byteSize,
  isFloat,
  isInteger,
  isUnsigned,
  type PrimitiveType,
  type PrimitiveValue,
} from "../syntax/primitive-types.ts";
import type { Dialect } from "./dialects.ts";

export const storageType = (type: PrimitiveType): PrimitiveType =>
  type === "bool" ? "u8" : type === "f16" ? "u16" : type;

export const bufferName = (memory: Memory): string => `${memory.name}_buffer`;

/** Any text as a C string. Octal escapes end after three digits, so nothing that follows can extend them. */
export function quoted(text: string): string {
  const escape = (byte: number) => {
    const letter = String.fromCharCode(byte);
    return letter === "\n"
      ? "\\n"
      : /[ -~]/.test(letter) && !/["\\?]/.test(letter)
        ? letter
        : `\\${byte.toString(8).padStart(3, "0")}`;
  };
  return `"${Array.from(new TextEncoder().encode(text), escape).join("")}"`;
}

const comparisons: Partial<Record<PrimitiveName, string>> = { eq: "==", ne: "!=", lt: "<", le: "<=" };
const onBooleans: Partial<Record<PrimitiveName, string>> = { and: "&", or: "|", xor: "!=" };
const onIntegers: Partial<Record<PrimitiveName, string>> = { and: "&", or: "|", xor: "^" };
const onFloats: Partial<Record<PrimitiveName, string>> = { add: "+", sub: "-", mul: "*", div: "/" };

export class ExpressionPrinter {
  readonly dialect: Dialect;
  /** The types that the text so far mentions, for `scalar.h` to define operations on. */
  readonly types = new Set<PrimitiveType>();

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  type(type: PrimitiveType): string {
    this.types.add(type);
    return type;
  }

  pointerTo(memory: Memory, qualifier = "", element = storageType(memory.element)): string {
    return `${this.dialect.spaces[memory.space]}${qualifier}${this.type(element)} *`;
  }

  element({ memory, index }: Element, isVolatile = false): string {
    const base = isVolatile ? `((${this.pointerTo(memory, "volatile ")})${memory.name})` : memory.name;
    return `${base}[${this.print(index)}]`;
  }

  /** A value as an array holds it. */
  stored(value: Expression): string {
    return value.type === "f16" ? `f16_to_bits(${this.print(value)})` : this.print(value);
  }

  list(args: readonly Argument[]): string {
    return args.map((arg) => this.print(arg)).join(", ");
  }

  print(e: Argument): string {
    if ("type" in e) this.type(e.type);
    switch (e.kind) {
      case "scalar":
        return e.name;
      case "constant":
        return this.constant(e.type, e.value);
      case "primitive":
        return this.primitive(e.name, e.args, e.type);
      case "infix": {
        const isChain = (arg: Expression) =>
          arg.kind === "infix" && (e.operator === "+" || e.operator === "-") && ["+", "-", "*"].includes(arg.operator);
        const [left, right] = e.args;
        const isProduct = right.kind === "infix" && right.operator === "*" && isChain(right);
        return `${isChain(left) ? this.print(left) : this.operand(left)} ${e.operator} ${isProduct ? this.print(right) : this.operand(right)}`;
      }
      case "load":
        return e.type === "f16" ? `f16_from_bits(${this.element(e, e.isVolatile)})` : this.element(e, e.isVolatile);
      case "call":
        return `${e.name}(${this.list(e.args)})`;
      case "address":
        return `${e.as ? `(${this.pointerTo(e.memory, "volatile ", e.as)})` : ""}&${this.element(e)}`;
      case "memory":
        return bufferName(e);
      case "reference":
        return `&${this.print(e.to)}`;
      case "word":
        return e.text;
    }
  }

  /** In brackets, unless it is a name, a call or a plain number. */
  private operand(e: Expression): string {
    const text = this.print(e);
    const isTight = e.kind === "scalar" || e.kind === "call" || e.kind === "load" || /^[\w.]+$/.test(text);
    const isCall =
      e.kind === "primitive" && (e.name === "convert" || e.name === "bitcast" || this.isNamed(e.name, e.args[0].type));
    return isTight || (isCall && !text.includes(" != ")) ? text : `(${text})`;
  }

  private constant(type: PrimitiveType, value: PrimitiveValue): string {
    if (typeof value === "boolean") return `${value}`;
    if (typeof value === "number") {
      const cast = type === "f64" ? "(f64)" : "";
      if (Number.isNaN(value)) return `${cast}KZ_NAN`;
      if (!Number.isFinite(value)) return `${value < 0 ? "-" : ""}${cast}KZ_INFINITY`;
      const digits = Object.is(value, -0) ? "-0" : `${type === "f64" ? value : Number(value.toPrecision(9))}`;
      return `${/[.e]/.test(digits) ? digits : `${digits}.0`}${type === "f64" ? "" : "f"}`;
    }
    const suffix =
      byteSize[type] < 4 ? "" : (isUnsigned(type) ? "U" : "") + (byteSize[type] === 8 ? this.dialect.longSuffix : "");
    const isLowest = byteSize[type] >= 4 && value === -(1n << BigInt(8 * byteSize[type] - 1));
    return isLowest ? `${value + 1n}${suffix} - 1` : `${value}${suffix}`;
  }

  private operatorFor(name: PrimitiveName, type: PrimitiveType): string | undefined {
    return (
      comparisons[name] ??
      (type === "bool" ? onBooleans : isInteger(type) ? onIntegers : type === "f16" ? {} : onFloats)[name]
    );
  }

  private isNamed(name: PrimitiveName, type: PrimitiveType): boolean {
    return !this.operatorFor(name, type) && name !== "select" && name !== "not" && !(name === "neg" && isFloat(type));
  }

  private primitive(name: PrimitiveName, args: readonly Expression[], type: PrimitiveType): string {
    const from = args[0].type;
    if (name === "convert" && (isFloat(from) || type === "f16")) return `${from}_to_${type}(${this.list(args)})`;
    if (name === "bitcast") return `${isFloat(from) ? `${from}_to` : `${type}_from`}_bits(${this.list(args)})`;
    if (name !== "convert" && this.isNamed(name, from)) return `${name}_${from}(${this.list(args)})`;
    const [a, b, c] = args.map((arg) => this.operand(arg));
    if (name === "convert") return type === "bool" ? `${a} != 0` : `(${type})${a}`;
    if (name === "select") return `${a} ? ${b} : ${c}`;
    if (name === "not") return type === "bool" ? `!${a}` : `(${type})~${a}`;
    return name === "neg" ? `-${a}` : `${a} ${this.operatorFor(name, from)} ${b}`;
  }
}
