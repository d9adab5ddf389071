/** Counts in terms of sizes that are known only when a kernel is launched. Plain JSON. */
import { sumOfSeries } from "./series.ts";

/** As the core IR's integer operations of the same names, with truth as 1 and 0. */
const operators = {
  add: (a: number, b: number) => a + b,
  sub: (a: number, b: number) => a - b,
  mul: (a: number, b: number) => a * b,
  div: (a: number, b: number) => Math.floor(a / (b || 1)),
  mod: (a: number, b: number) => a - b * Math.floor(a / (b || 1)),
  wrap: (a: number, b: number) => (a < 0 ? a + b : a >= b ? a - b : a),
  quot: (a: number, b: number) => Math.trunc(a / (b || 1)),
  rem: (a: number, b: number) => a % (b || 1),
  shl: (a: number, b: number) => a * 2 ** (b & 63),
  shr: (a: number, b: number) => Math.floor(a / 2 ** (b & 63)),
  min: (a: number, b: number) => Math.min(a, b),
  max: (a: number, b: number) => Math.max(a, b),
  lt: (a: number, b: number) => Number(a < b),
  le: (a: number, b: number) => Number(a <= b),
  eq: (a: number, b: number) => Number(a === b),
  ne: (a: number, b: number) => Number(a !== b),
  select: (condition: number, a: number, b: number) => (condition ? a : b),
};

export type Operator = keyof typeof operators;

export const isOperator = (name: string): name is Operator => name in operators;

export type Formula =
  | number
  /** A position among the kernel's sizes. */
  | readonly ["size", number]
  /** The index of the loop at this depth. */
  | readonly ["index", number]
  /** Adds up `body` for each index below `width`. */
  | readonly ["sum", depth: number, width: Formula, body: Formula]
  | readonly [Operator, ...Formula[]];

export function apply(operator: Operator, ...args: Formula[]): Formula {
  const [a, b, c] = args;
  if (args.every((arg) => typeof arg === "number")) return operators[operator](Number(a), Number(b), Number(c));
  if (operator === "mul" && (a === 0 || b === 0)) return 0;
  const unit = operator === "mul" ? 1 : operator === "add" ? 0 : undefined;
  return unit !== undefined && (a === unit || b === unit) ? (a === unit ? b : a) : [operator, ...args];
}

export const productOf = (factors: readonly Formula[]): Formula =>
  factors.reduce((all, factor) => apply("mul", all, factor), 1);

function mentions(formula: Formula, depth: number): boolean {
  if (typeof formula === "number" || formula[0] === "size") return false;
  if (formula[0] === "index") return formula[1] === depth;
  return formula.some((part) => typeof part === "object" && mentions(part, depth));
}

export const sumOver = (depth: number, width: Formula, body: Formula): Formula =>
  mentions(body, depth) ? ["sum", depth, width, body] : apply("mul", width, body);

/** How often a sum may be refined, by the number of sums around it. That keeps a deep nest from being exponentially slow. */
const refinements = [32, 6, 1];

/** Two values of `cut`, between 0 and 1, sample long sums differently. Where they agree, the value is exact. */
export function evaluate(formula: Formula, sizes: ArrayLike<number>, indices: number[] = [], cut = 0.382): number {
  const value = (part: Formula, sums: number): number => {
    if (typeof part === "number") return part;
    if (part[0] === "size") return sizes[part[1]];
    if (part[0] === "index") return indices[part[1]] ?? 0;
    if (part[0] !== "sum")
      return operators[part[0]](value(part[1], sums), value(part[2], sums), value(part[3] ?? 0, sums));
    const [, depth, width, body] = part;
    const term = (index: number) => {
      indices[depth] = index;
      return value(body, sums + 1);
    };
    return sumOfSeries(value(width, sums), term, cut, refinements[sums] ?? 0);
  };
  return value(formula, 0);
}
