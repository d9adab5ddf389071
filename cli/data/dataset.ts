/** `kenaz dataset`. */
import { isatty } from "node:tty";
import { readerOf } from "../../compiler/driver/data-files.ts";
import { type PrimitiveType, primitiveTypes } from "../../compiler/syntax/primitive-types.ts";
import { elementCount, typeText } from "../../compiler/testing/binary-values.ts";
import type { RandomValue } from "../../compiler/testing/random-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { binaryPieces, elementReader, streamed, type StreamedValue } from "../../compiler/testing/values.ts";
import { textPieces } from "../../compiler/testing/write-values.ts";
import { RunError } from "../../profiles/failure.ts";
import { writePieces } from "../output.ts";
import { reading } from "../reading.ts";
import { showingProgress } from "./progress.ts";
import { valuesIn } from "./files.ts";

export type Format = "text" | "binary" | "type";

/** An option. Each holds for those that follow it. */
export type Step =
  | { readonly kind: "format"; readonly format: Format }
  | { readonly kind: "bounds"; readonly element: PrimitiveType; readonly text: string }
  | { readonly kind: "generate"; readonly text: string };

type Job = readonly [value: StreamedValue, format: Format];

function parseBounds(element: PrimitiveType, text: string): RandomValue["bounds"] {
  const refuse = (reason: string) => new RunError("input", `--${element}-bounds=${text}: ${reason}.`);
  const ends = text.split(":").map((end) => {
    const values = reading(`--${element}-bounds`, () => readValues(Buffer.from(end), { elements: [{ element }] }));
    return values.length === 1 && typeText(values[0]) === element ? elementReader(values[0])(0) : NaN;
  });
  if (ends.length !== 2 || !ends.every((end) => Number.isFinite(Number(end)))) {
    throw refuse(`write two finite values of type ${element}, as in 0:9`);
  }
  if (ends[0] > ends[1]) throw refuse("the lower bound is above the upper one");
  return [String(ends[0]), String(ends[1])];
}

const typePattern = new RegExp(String.raw`^\s*(\[[^[\],]*\]\s*)*(${primitiveTypes.join("|")})(:\S*)?\s*$`);

/** All options are checked before anything is written. */
async function generated(steps: readonly Step[], seed: bigint): Promise<Job[]> {
  const { parseShapes, randomValue } = await import("../../compiler/testing/random-values.ts");
  const bounds = new Map<PrimitiveType, RandomValue["bounds"]>();
  const jobs: Job[] = [];
  let format: Format = "text";
  for (const step of steps) {
    if (step.kind === "format") format = step.format;
    else if (step.kind === "bounds") bounds.set(step.element, parseBounds(step.element, step.text));
    else if (typePattern.test(step.text)) {
      const type = reading("--generate", () => parseShapes(step.text)[0] as RandomValue);
      if (!Number.isSafeInteger(elementCount(type.shape))) throw new RunError("input", `${step.text} is too large.`);
      jobs.push([randomValue({ bounds: bounds.get(type.element), ...type }, seed, jobs.length), format]);
    } else {
      const name = `"${step.text}" is neither a type with its sizes, such as [10][3]f32, nor a value`;
      const values = reading(name, () => readValues(Buffer.from(step.text)));
      if (values.length === 0) throw new RunError("input", `${name}.`);
      for (const value of values) jobs.push([streamed(value), format]);
    }
  }
  const late = steps.slice(steps.findLastIndex(({ kind }) => kind === "generate") + 1);
  if (late.length > 0) console.error("warning: options after the last --generate have no effect; put them before it.");
  return jobs;
}

function* converted(steps: readonly Step[]): Generator<Job> {
  if (isatty(0)) console.error("Type values, and then Ctrl-D. To generate them instead, use -g.");
  const format = steps.findLast((step) => step.kind === "format")?.format ?? "text";
  for (const value of valuesIn("Standard input", readerOf(0))) yield [value, format];
}

function* output(jobs: Iterable<Job>): Generator<string | Uint8Array> {
  for (const [value, format] of jobs) {
    if (format === "binary") yield* binaryPieces(showingProgress(value));
    else if (format === "type") yield `${typeText(value)}\n`;
    else {
      yield* textPieces(showingProgress(value));
      yield "\n";
    }
  }
}

export async function dataset(steps: readonly Step[], seed: bigint): Promise<void> {
  const generates = steps.some(({ kind }) => kind === "generate");
  await writePieces(output(generates ? await generated(steps, seed) : converted(steps)));
}
