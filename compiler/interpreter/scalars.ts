/** Operations on scalars. The common cases work on `number`s directly, and `evaluatePrimitive` does the rest. */
import { evaluatePrimitive } from "../core/evaluate.ts";
import { resultType, type PrimitiveName } from "../core/primitives.ts";
import { byteSize, isFloat, isInteger, isSigned, isUnsigned } from "../syntax/primitive-types.ts";
import type { PrimitiveType, PrimitiveValue } from "../syntax/primitive-types.ts";
import type { BinaryOperator } from "../types/tree.ts";
import { equal } from "./arrays.ts";
import { differentiate } from "./derivatives.ts";
import { fail, fromBigInt, Tracked, type Plain, type Scalar, type Value } from "./values.ts";

export const fromPrimitive = (value: PrimitiveValue): Plain => (typeof value === "bigint" ? fromBigInt(value) : value);

export const toPrimitive = (type: PrimitiveType, value: Plain): PrimitiveValue =>
  isInteger(type) ? BigInt(value) : value;

export type Operation = (x: Value, y?: Value, z?: Value) => Scalar;

/** Gives nothing where it cannot be sure of the result. */
type Shortcut = (x: number, y: number) => number | boolean | undefined;

/** From an exact integer, or any float, to the type. Adding 0 turns -0 into 0. */
const fitting: Partial<Record<PrimitiveType, (x: number) => number | undefined>> = {
  i8: (x) => (x << 24) >> 24,
  i16: (x) => (x << 16) >> 16,
  i32: (x) => x | 0,
  i64: (x) => (Number.isSafeInteger(x) ? x + 0 : undefined),
  u8: (x) => x & 0xff,
  u16: (x) => x & 0xffff,
  u32: (x) => x >>> 0,
  u64: (x) => (Number.isSafeInteger(x) && x >= 0 ? x + 0 : undefined),
  f32: Math.fround,
  f64: (x) => x,
};

const comparisons: Partial<Record<PrimitiveName, Shortcut>> = {
  eq: (x, y) => x === y,
  ne: (x, y) => x !== y,
  lt: (x, y) => x < y,
  le: (x, y) => x <= y,
};

function shortcutFor(name: PrimitiveName, type: PrimitiveType, result: PrimitiveType): Shortcut | undefined {
  const fit = fitting[result];
  if (!fit) return comparisons[name];
  const width = 8 * byteSize[type];
  const areNarrow = (x: number, y: number) => width <= 32 || ((x | 0) === x && (y | 0) === y);
  const onFloats: Partial<Record<PrimitiveName, Shortcut>> = {
    mul: (x, y) => fit(x * y),
    div: (x, y) => fit(x / y),
    sqrt: (x) => fit(Math.sqrt(x)),
    convert: (x) => (isFloat(result) ? fit(x) : Math.abs(x) < 2 ** 31 ? fit(Math.trunc(x)) : undefined),
  };
  const onIntegers: Partial<Record<PrimitiveName, Shortcut>> = {
    mul: (x, y) => fit(width <= 32 ? Math.imul(x, y) : x * y),
    div: (x, y) => (y === 0 ? undefined : fit(Math.floor(x / y))),
    mod: (x, y) => (y === 0 ? undefined : fit((x %= y) !== 0 && x < 0 !== y < 0 ? x + y : x)),
    quot: (x, y) => (y === 0 ? undefined : fit(Math.trunc(x / y))),
    rem: (x, y) => (y === 0 ? undefined : fit(x % y)),
    min: (x, y) => (x < y ? x : y),
    max: (x, y) => (x < y ? y : x),
    and: (x, y) => (areNarrow(x, y) ? fit(x & y) : undefined),
    or: (x, y) => (areNarrow(x, y) ? fit(x | y) : undefined),
    xor: (x, y) => (areNarrow(x, y) ? fit(x ^ y) : undefined),
    shl: (x, y) => (y >= 0 && y < 31 ? fit(x * (1 << y)) : undefined),
    shr: (x, y) => (y >= 0 && y < 31 ? fit(Math.floor(x / (1 << y))) : undefined),
    convert: fit,
  };
  if (name === "add") return (x, y) => fit(x + y);
  if (name === "sub") return (x, y) => fit(x - y);
  return name === "neg" ? (x) => fit(-x) : (isFloat(type) ? onFloats : onIntegers)[name];
}

function evaluate(name: PrimitiveName, type: PrimitiveType, result: PrimitiveType, args: readonly Scalar[]): Scalar {
  if (args.some((arg) => arg instanceof Tracked)) return differentiate(name, type, result, args);
  const primitives = args.map((arg) => toPrimitive(type, arg as Plain));
  if (primitives[1] === 0n && ["div", "mod", "quot", "rem"].includes(name)) fail("division by zero");
  if (name === "pow" && isSigned(type) && Number(primitives[1]) < 0) fail("negative exponent");
  return fromPrimitive(evaluatePrimitive(name, primitives, type, result) ?? NaN);
}

const operations = new Map<string, Operation>();

/** `type` is the first argument's. Only `convert` and `bitcast` need `result`. */
export function operation(name: PrimitiveName, type: PrimitiveType, result = resultType(name, [type])): Operation {
  const key = `${name} ${type} ${result}`;
  if (!operations.has(key)) {
    const shortcut = shortcutFor(name, type, result);
    operations.set(key, (x, y, z) => {
      const isSimple = shortcut && typeof x === "number" && (typeof y === "number" || y === undefined);
      const quick = isSimple ? shortcut(x, y!) : undefined;
      return (
        quick ??
        evaluate(name, type, result, (y === undefined ? [x] : z === undefined ? [x, y] : [x, y, z]) as Scalar[])
      );
    });
  }
  return operations.get(key)!;
}

// prettier-ignore
const operatorNames: Readonly<Record<BinaryOperator, PrimitiveName>> = {
  "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "**": "pow", "//": "quot", "%%": "rem",
  "&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr", "&&": "and", "||": "or",
  "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "lt", ">=": "le",
};

/** `type` is the operands', if it is primitive. */
export function binaryOperation(
  operator: BinaryOperator,
  type: PrimitiveType | undefined,
): (x: Value, y: Value) => Value {
  if (!type) return (x, y) => equal(x, y) === (operator === "==");
  const run = operation(operatorNames[operator], type);
  return operator === ">" || operator === ">=" ? (x, y) => run(y, x) : run;
}

const withSign = (sign: "i" | "u", type: PrimitiveType) => `${sign}${8 * byteSize[type]}` as PrimitiveType;

/** As the prelude converts: only from one signed type to another is the sign extended. */
export function conversion(from: PrimitiveType, to: PrimitiveType): Operation {
  if (!isSigned(from) || !isUnsigned(to)) return operation("convert", from, to);
  const between = withSign("u", from);
  const [first, second] = [operation("convert", from, between), operation("convert", between, to)];
  return (x) => second(first(x));
}

/** Fills with the top bit, even for an unsigned type. */
export function arithmeticShift(type: PrimitiveType): Operation {
  const signed = withSign("i", type);
  const [there, back] = [operation("convert", type, signed), operation("convert", signed, type)];
  const shift = operation("shr", signed);
  return (x, count) => back(shift(there(x), there(count!)));
}
