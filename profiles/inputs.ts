/** The inputs that are offered for an entry point, so that a first run needs no typing. */
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { EntryPoint, EntryValue } from "../compiler/program-map.ts";
import { isFloat, isSigned } from "../compiler/syntax/primitive-types.ts";
import { parseTests, type TestCase, type TestInput } from "../compiler/testing/test-blocks.ts";
import type { Input, OfferedInput } from "./run.ts";

/** Best first. If a parameter's type is opaque, only test blocks can offer anything. */
export function offeredInputs(path: string, text: string, entry: EntryPoint): OfferedInput[] {
  const isTooSmall = (test: TestCase) => Number(test.tags.includes("nobench"));
  const fromTests = parseTests(text)
    .cases.filter(({ entries, expected }) => entries.includes(entry.name) && expected.kind !== "error")
    .sort((a, b) => isTooSmall(a) - isTooSmall(b))
    .flatMap((test) => offerFromTest(test, dirname(path)));
  const fromType = (entry.parameters.every(({ element }) => element) ? scales : []).map((scale): OfferedInput => {
    const input = { kind: "random", shapes: shapesFor(entry.parameters, scale) } as const;
    return { label: describeInput(input), origin: "type", input };
  });
  const same = Map.groupBy([...fromTests, ...fromType], ({ input }) => JSON.stringify(input));
  return [...same.values()].map(([first]) => first);
}

export function offerFromTest({ name, input: given, line, tags }: TestCase, folder: string): OfferedInput[] {
  const input = inputOfTest(given, folder);
  return input
    ? [
        {
          label: name ?? describeInput(input),
          origin: "test",
          line,
          input,
          ...(tags.includes("nobench") && { isNobench: true }),
        },
      ]
    : [];
}

/** Nothing if its file is missing. */
function inputOfTest(given: TestInput, folder: string): Input | undefined {
  if (given.kind === "script") {
    const source = inputOfTest(given.script, folder);
    if (source?.kind === "file") return { kind: "script", text: readFileSync(source.path, "utf8").trim() };
    return source?.kind === "values" ? { kind: "script", text: source.text.trim() } : undefined;
  }
  if (given.kind !== "file") return given;
  const path = resolve(folder, given.path);
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? { ...given, path } : undefined;
}

const labelWidth = 60;

export function describeInput(input: Input): string {
  if (input.kind === "file") return basename(input.path);
  const text = input.kind === "random" ? input.shapes : input.text;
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
