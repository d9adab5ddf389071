/** The inputs that are offered for an entry point, so that a first run needs no typing. */
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { EntryPoint, EntryValue } from "../compiler/program-map.ts";
import { isFloat, isSigned } from "../compiler/syntax/primitive-types.ts";
import { parseTests, type TestCase } from "../compiler/testing/test-blocks.ts";
import type { Input, OfferedInput } from "./run.ts";

/** Best first. Empty if a parameter's type is opaque, since no input can describe it. */
export function offeredInputs(path: string, text: string, entry: EntryPoint): OfferedInput[] {
  if (entry.parameters.some(({ element }) => !element)) return [];
  const isTooSmall = (test: TestCase) => Number(test.tags.includes("nobench"));
  const fromTests = parseTests(text)
    .cases.filter(({ entries, expected }) => entries.includes(entry.name) && expected.kind !== "error")
    .sort((a, b) => isTooSmall(a) - isTooSmall(b))
    .flatMap((test) => offerFromTest(test, dirname(path)));
  const fromType = scales.map((scale): OfferedInput => {
    const input = { kind: "random", shapes: shapesFor(entry.parameters, scale) } as const;
    return { label: describeInput(input), origin: "type", input };
  });
  const same = Map.groupBy([...fromTests, ...fromType], ({ input }) => JSON.stringify(input));
  return [...same.values()].map(([first]) => first);
}

export function offerFromTest({ name, input: given, line }: TestCase, folder: string): OfferedInput[] {
  if (given.kind === "script") return [];
  const input = given.kind === "file" ? { ...given, path: resolve(folder, given.path) } : given;
  if (input.kind === "file" && !existsSync(input.path)) return [];
  return [{ label: name ?? describeInput(input), origin: "test", line, input }];
}

const labelWidth = 60;

export function describeInput(input: Input): string {
  if (input.kind === "file") return basename(input.path);
  const text = input.kind === "values" ? input.text : input.shapes;
  const line = text
    .trimStart()
    .slice(0, 20 * labelWidth)
    .replace(/\s+/g, " ")
    .trimEnd();
  return line.length > labelWidth ? `${line.slice(0, labelWidth - 1)}…` : line || "no arguments";
}

interface Scale {
  /** The size of every free dimension, by the most free dimensions that any parameter has. */
  readonly sizes: readonly number[];
  /** An `i64` where there are no arrays, which is then likely to be the size of the problem. */
  readonly loneSize: number;
}

/** The first is small enough for quadratic work on a CPU. */
const scales: readonly Scale[] = [
  { sizes: [10_000, 256, 32, 12, 4], loneSize: 10 },
  { sizes: [1_000_000, 1024, 128, 32, 8], loneSize: 1000 },
];

/** Every free dimension gets the same size, so sizes agree even where the type does not say that they must. */
function shapesFor(parameters: readonly EntryValue[], { sizes, loneSize }: Scale): string {
  const freeDimensions = ({ shape }: EntryValue) => shape.filter((size) => typeof size !== "number").length;
  const rank = Math.max(0, ...parameters.map(freeDimensions));
  const size = sizes[rank - 1] ?? 2;
  const sizeNames = new Set(parameters.flatMap(({ shape }) => shape));

  function describe({ name, element = "bool", shape }: EntryValue): string {
    if (shape.length > 0) {
      const dimensions = shape.map((given) => `[${typeof given === "number" ? given : size}]`).join("");
      // Signed integers are often indices, counts or divisors, and these values serve as all three.
      return dimensions + element + (isSigned(element) ? `:1..${Math.min(99, size - 1)}` : "");
    }
    if (element === "bool") return "true";
    if (isFloat(element)) return `0.5${element}`;
    if (sizeNames.has(name)) return `${size}${element}`;
    return `${rank === 0 && element === "i64" ? loneSize : 10}${element}`;
  }
  return parameters.map(describe).join(" ");
}
