/** The sizes of a sweep, and the inputs that they give. */
import { RunError } from "../failure.ts";

const mostSizes = 64;

const suffixes: Readonly<Record<string, number>> = { k: 1e3, M: 1e6, G: 1e9 };

function sizeOf(word: string): number {
  const [, digits, power, suffix] =
    /^(\d+(?:\.\d+)?(?:e\d+)?)(?:\^(\d+))?([kMG])?$/.exec(word.replaceAll("_", "")) ?? [];
  const size = Math.round(Number(digits) ** Number(power ?? 1) * (suffixes[suffix] ?? 1));
  if (Number.isSafeInteger(size) && size > 0) return size;
  throw new RunError("input", `"${word}" is not a size. Write sizes as 1000,5000 or as 1e3..1e6 or as 256..4096x2.`);
}

/** A list of sizes and ranges. A range grows tenfold unless `x` gives another factor, and includes both ends. */
export function parseSizes(text: string): number[] {
  const words = text
    .trim()
    .replace(/\s*(\.\.|[x×*])\s*/g, "$1")
    .split(/[\s,]+/);
  const sizes = words.flatMap((word) => {
    const [, from, to, factor = "10"] = /^(.+)\.\.(.+?)(?:[x×*](\d+(?:\.\d+)?))?$/.exec(word) ?? [];
    if (!from) return sizeOf(word);
    const [low, high] = [sizeOf(from), sizeOf(to)];
    if (low > high || +factor <= 1) throw new RunError("input", `The sizes ${word} do not grow.`);
    const steps = Math.min(Math.ceil(Math.log(high / low) / Math.log(+factor) - 1e-9), mostSizes);
    return [...Array.from({ length: steps }, (_, step) => Math.round(low * (+factor) ** step)), high];
  });
  if (sizes.length > mostSizes) throw new RunError("input", `A sweep has at most ${mostSizes} sizes.`);
  return [...new Set(sizes)].sort((a, b) => a - b);
}

const variable = /(?<=\[\s*)n(?=\s*\])|(?<=^|\s)n(?=\s|$)/g;

/** Shapes with no `n` get it in place of their largest dimension, and of each `i64` that equals it. */
export function sweptShapes(shapes: string): string {
  if (shapes.match(variable)) return shapes;
  const dimensions = shapes.match(/(?<=\[)\d+(?=\])/g) ?? shapes.match(/\b\d+(?=i64\b)/g);
  if (!dimensions)
    throw new RunError("input", `The input ${shapes} has no size to sweep. Mark one with n, as in [n]f32.`);
  const largest = Math.max(...dimensions.map(Number));
  return shapes.replace(new RegExp(`(?<=\\[)${largest}(?=\\])|(?<=^|\\s)${largest}i64\\b`, "g"), "n");
}

export const shapesAt = (shapes: string, size: number): string =>
  shapes.replace(variable, (_, at: number) => (/\[\s*$/.test(shapes.slice(0, at)) ? `${size}` : `${size}i64`));
