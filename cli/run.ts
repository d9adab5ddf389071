/** `kenaz run`. */
import { buffer } from "node:stream/consumers";
import { Interpreter, RunFailure, toData } from "../compiler/interpreter/interpreter.ts";
import { showValue } from "../compiler/interpreter/show.ts";
import { readValues } from "../compiler/testing/read-values.ts";
import { valueText } from "../compiler/testing/write-values.ts";
import { RunError } from "../profiles/failure.ts";
import { check, type CheckOptions } from "./check.ts";

export interface RunOptions extends CheckOptions {
  readonly entryPoint: string;
  readonly warnings: boolean;
}

export async function run(path: string, options: RunOptions): Promise<void> {
  const { entryPoints, entryDefinitions } = check(path, options.warnings ? options : { ...options, w: true });
  const at = entryPoints.findIndex(({ name }) => name === options.entryPoint);
  if (at < 0) {
    const others =
      entryPoints.length > 0 ? ` Choose one with -e: ${entryPoints.map(({ name }) => name).join(", ")}.` : "";
    throw new RunError("input", `${path} has no entry point ${options.entryPoint}.${others}`);
  }
  const entry = entryPoints[at];
  const { parameters } = entry;
  if (parameters.length > 0 && process.stdin.isTTY) {
    console.error(`Type values of ${parameters.map(({ type }) => type).join(", ")}, and then Ctrl-D.`);
  }
  const input = parameters.length > 0 ? await buffer(process.stdin) : new Uint8Array();
  try {
    const inputs = readValues(input, { elements: parameters });
    for (const result of new Interpreter({ trace: console.log }).run(entryDefinitions[at], entry, inputs)) {
      const data = toData(result);
      console.log(data ? valueText(data) : showValue(result.value, result.type, true));
    }
  } catch (error) {
    if (error instanceof SyntaxError) throw new RunError("input", `Bad input: ${error.message}.`);
    throw error instanceof RunFailure ? new RunError("run", error.message) : error;
  }
}
