/** The inputs of test cases, as values and as the variables of a server. */
import { closeSync, openSync, readSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { BuildError } from "../build-error.ts";
import { namesUsedBy, parseScript } from "../script/parse.ts";
import { decodeHeader, headerBytes, mostDimensions } from "../testing/binary-values.ts";
import { parseShapes, randomValues } from "../testing/random-values.ts";
import { type ReadOptions, readValues } from "../testing/read-values.ts";
import type { TestCase, TestInput, TestValues } from "../testing/test-blocks.ts";
import { type DataValue, typeName } from "../testing/values.ts";
import { builtinsIn, readDataFile } from "./scripting/builtins.ts";
import { elementOf, Evaluator } from "./scripting/evaluator.ts";
import type { Server } from "./server.ts";

/** `folder` is the program's. */
export const bytesOf = (values: TestValues, folder: string): Uint8Array =>
  values.kind === "values" ? Buffer.from(values.text) : readDataFile(resolve(folder, values.path));

export const textOf = (values: TestValues, folder: string): string => new TextDecoder().decode(bytesOf(values, folder));

export type DataInput = Exclude<TestInput, { kind: "script" }>;

export function inputValues(input: DataInput, folder: string, elements: ReadOptions["elements"]): DataValue[] {
  const bytes =
    input.kind === "random" ? Buffer.concat([...randomValues(parseShapes(input.shapes), 1)]) : bytesOf(input, folder);
  return readValues(bytes, { elements, wraps: true });
}

function startsWithBinaryValue(path: string): boolean {
  const [file, start] = [openSync(path, "r"), Buffer.alloc(headerBytes(mostDimensions))];
  try {
    return decodeHeader(start.subarray(0, readSync(file, start))) !== undefined;
  } finally {
    closeSync(file);
  }
}

/** Values for the entry point's parameters. An opaque one takes as many as it has leaves. */
export async function loadValues(server: Server, entry: string, values: readonly DataValue[]): Promise<string[]> {
  const [types, given] = [(await server.inputs(entry)).map(({ type }) => type), values.map(typeName)];
  if (types.every(elementOf) && types.join() !== given.join())
    throw new BuildError(
      `${entry} takes ${types.join(" ") || "nothing"}, but the input is ${given.join(" ") || "empty"}`,
    );
  return server.put(values, types);
}

/** A variable for each of the entry point's parameters, for the caller to free. */
export async function loadInput(server: Server, entry: string, input: TestInput, folder: string): Promise<string[]> {
  const types = (await server.inputs(entry)).map(({ type }) => type);
  if (input.kind === "script") return loadScript(server, entry, textOf(input.script, folder), folder);
  const path = input.kind === "file" ? resolve(folder, input.path) : undefined;
  if (path && startsWithBinaryValue(path)) return server.restore(path, types);
  const elements = types.every(elementOf) ? types.map((type) => ({ element: elementOf(type) })) : [];
  return loadValues(server, entry, inputValues(input, folder, elements));
}

/** The same variable may stand for several parameters that are not consumed. */
async function loadScript(server: Server, entry: string, text: string, folder: string): Promise<string[]> {
  const evaluator = new Evaluator(server, builtinsIn(folder).forReading);
  let variables: string[] = [];
  try {
    return (variables = await evaluator.argumentsFor(entry, [await evaluator.evaluate(parseScript(text))]));
  } finally {
    await evaluator.freeAllBut(...variables);
  }
}

/** What the script that makes a case's input may call. A script that cannot be read fails when its case runs. */
export function namesInScript({ input }: TestCase, path: string): string[] {
  try {
    return input.kind === "script" ? namesUsedBy(parseScript(textOf(input.script, dirname(path)))) : [];
  } catch {
    return [];
  }
}
