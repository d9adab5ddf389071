/** The names by which `dataget` and benchmark results know the cases of test blocks. They are Futhark's. */
import { readValues } from "./read-values.ts";
import type { TestCase, TestValues } from "./test-blocks.ts";
import { valueText } from "./write-values.ts";

const longestDescription = 50;

const shortened = (text: string) =>
  text.length > longestDescription ? `${text.slice(0, longestDescription)}...` : text;

const oneLine = (text: string) => text.replace(/\s+/g, " ");

function normalised(text: string): string {
  try {
    return readValues(Buffer.from(text), { wraps: true }).map(valueText).join(" ");
  } catch (error) {
    // Only the entry point's types make sense of it, or nothing does. Whoever reads the values reports that.
    if (error instanceof SyntaxError) return oneLine(text);
    throw error;
  }
}

const scriptName = (script: TestValues) => (script.kind === "file" ? script.path : oneLine(script.text));

/** A case without a name has its file's, its types, or its number in the block and its first values. */
export function datasetName(test: TestCase, all: readonly TestCase[]): string {
  const { name, input, entries } = test;
  if (name !== undefined) return name;
  if (input.kind === "file") return input.path;
  if (input.kind === "random") return input.shapes;
  if (input.kind === "script") return scriptName(input.script);
  // The cases under one heading share their list of entry points.
  const number = all.filter((other) => other.entries === entries).indexOf(test);
  return `#${number} (${JSON.stringify(shortened(normalised(input.text)))})`;
}
