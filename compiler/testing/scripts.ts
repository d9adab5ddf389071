/** Turns a test block's `script input` into an entry point, so that it runs wherever the program does. */
import type { EntryPoint } from "../program-map.ts";
import { readValues } from "./read-values.ts";
import type { DataValue } from "./values.ts";

export interface ScriptEntry {
  readonly name: string;
  /** To be put after the program's own text. */
  readonly source: string;
  /** What the script loads from files. */
  readonly arguments: readonly DataValue[];
  /** Opaque values cannot pass between runs, so for those it gives the tested entry's results, and not its arguments. */
  readonly callsEntry: boolean;
}

export function scriptEntry(name: string, script: string, tested: EntryPoint, load: (path: string) => Uint8Array) {
  const loaded: DataValue[] = [];
  const expression = script.replace(/\$load(data|bytes)\s*"([^"]*)"/g, (_, form, path: string) => {
    const bytes = load(path);
    const values = form === "data" ? readValues(bytes) : [{ element: "u8" as const, shape: [bytes.length], bytes }];
    return `(${values.map((value) => `${name}_file${loaded.push(value)}`).join(", ")})`;
  });
  const parameters = loaded.map(({ element, shape }, position) => {
    return `(${name}_file${position + 1}: ${shape.map((size) => `[${size}]`).join("")}${element})`;
  });
  const callsEntry = tested.parameters.some(({ element }) => !element);
  const parts = tested.parameters.map((_, position) => `${name}_part${position}`);
  const call = `${tested.name} ${parts.map((part) => `(intrinsics.copy ${part})`).join(" ")}`;
  const body = callsEntry ? `let (${parts.join(", ")}) = (${expression}\n) in ${call}` : expression;
  const source = `\nentry ${name} ${parameters.join(" ")} = ${body}\n`;
  return { name, source, arguments: loaded, callsEntry } satisfies ScriptEntry;
}
