/**
 * The scalar operations of the core IR.
 *
 * All are total, so they may be moved freely: integers wrap, and integer division by zero or a negative integer
 * exponent gives some value without trapping. Lowering puts an assertion before the ones that the language rejects.
 */
import type { PrimitiveType } from "../syntax/primitive-types.ts";

/** On integers and floats. On integers, `div` and `mod` round towards negative infinity. */
const numeric = ["add", "sub", "mul", "div", "mod", "pow", "min", "max", "neg", "abs", "sgn"] as const;

/** On integers and `bool`. */
const logical = ["and", "or", "xor", "not"] as const;

/**
 * On integers. `quot` and `rem` round towards zero. `shr` is `>>` and `lshr` is `>>>`.
 * `wrap x n` is `mod x n` for `-n <= x < 2n`. `Facts` takes that range for granted, as it holds wherever the result is used.
 */
const integral = ["quot", "rem", "wrap", "shl", "shr", "lshr", "mul_hi", "popc", "clz", "ctz"] as const;

/** On every type. */
const comparisons = ["eq", "ne", "lt", "le"] as const;

/** On floats, as in the prelude's `float` module type. */
// prettier-ignore
const real = [
  "sqrt", "rsqrt", "cbrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "sinpi", "cospi", "tanpi",
  "asin", "acos", "atan", "asinpi", "acospi", "atanpi", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "atan2",
  "atan2pi", "hypot", "gamma", "lgamma", "erf", "erfc", "ceil", "floor", "trunc", "round", "mad", "fma", "isinf",
  "isnan", "nextafter", "ldexp", "copysign",
] as const;

/** `convert` changes type by value and `bitcast` by bits; `select c a b` is `a` where `c` holds. */
const other = ["convert", "bitcast", "select"] as const;

export const primitiveFamilies = { numeric, logical, integral, comparisons, real, other };

export type PrimitiveName = (typeof primitiveFamilies)[keyof typeof primitiveFamilies][number];

// prettier-ignore
const binary = new Set<PrimitiveName>([
  "add", "sub", "mul", "div", "mod", "pow", "min", "max", "and", "or", "xor", "quot", "rem", "shl", "shr", "lshr",
  "mul_hi", "wrap", "eq", "ne", "lt", "le", "atan2", "atan2pi", "hypot", "nextafter", "ldexp", "copysign",
]);

const ternary = new Set<PrimitiveName>(["mad", "fma", "select"]);

export const arityOf = (name: PrimitiveName): number => (ternary.has(name) ? 3 : binary.has(name) ? 2 : 1);

/** The result type of any operation but `convert` and `bitcast`, from the types of its arguments. */
export function resultType(name: PrimitiveName, argumentTypes: readonly PrimitiveType[]): PrimitiveType {
  switch (name) {
    case "eq":
    case "ne":
    case "lt":
    case "le":
    case "isinf":
    case "isnan":
      return "bool";
    case "popc":
    case "clz":
    case "ctz":
      return "i32";
    case "select":
      return argumentTypes[1];
    default:
      return argumentTypes[0];
  }
}

const slow = new Set<string>([...primitiveFamilies.real, "div", "mod", "quot", "rem", "pow"]);

/** Whether an operation takes many instructions. */
export const isSlow = (name: PrimitiveName): boolean => slow.has(name);
