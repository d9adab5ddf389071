/** Counts in terms of sizes that are known only when a kernel is launched. Plain JSON. */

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

export const sumOf = (terms: readonly Formula[]): Formula => terms.reduce((all, term) => apply("add", all, term), 0);

export const productOf = (factors: readonly Formula[]): Formula =>
  factors.reduce((all, factor) => apply("mul", all, factor), 1);

function mentions(formula: Formula, depth: number): boolean {
  if (typeof formula === "number" || formula[0] === "size") return false;
  if (formula[0] === "index") return formula[1] === depth;
  return formula.some((part) => typeof part === "object" && mentions(part, depth));
}

export const sumOver = (depth: number, width: Formula, body: Formula): Formula =>
  mentions(body, depth) ? ["sum", depth, width, body] : apply("mul", width, body);

/** Sums within this many others take one pair of samples, so that a deep nest is not exponentially slow. */
const finelySampledDepth = 3;

/**
 * A long sum is taken from its two ends and so many pairs of mirrored samples between them. That is exact for a body
 * that is linear in the index but for its ends, as triangular loops, chunks and the edges of stencils are.
 */
export function evaluate(formula: Formula, sizes: ArrayLike<number>, indices: number[] = [], pairs = 3): number {
  const value = (part: Formula, sums: number): number => {
    if (typeof part === "number") return part;
    if (part[0] === "size") return sizes[part[1]];
    if (part[0] === "index") return indices[part[1]] ?? 0;
    if (part[0] !== "sum")
      return operators[part[0]](value(part[1], sums), value(part[2], sums), value(part[3] ?? 0, sums));
    const [, depth, , body] = part;
    const width = value(part[2], sums);
    const at = (index: number) => {
      indices[depth] = index;
      return value(body, sums + 1);
    };
    const samples = sums < finelySampledDepth ? 2 * pairs : 2;
    let total = 0;
    if (width <= samples + 2) {
      for (let index = 0; index < width; index++) total += at(index);
      return total;
    }
    for (let pair = 0; pair < samples / 2; pair++) {
      const index = 1 + Math.floor(((pair + 0.5) / samples) * (width - 2));
      total += at(index) + at(width - 1 - index);
    }
    return at(0) + at(width - 1) + (total / samples) * (width - 2);
  };
  return value(formula, 0);
}
