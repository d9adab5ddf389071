/** Asks a server that the reference compiler built for the profiling report of one call. */
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { EntryPoint } from "../../compiler/program-map.ts";
import { kernelKey } from "./futhark-report.ts";

export interface Report {
  /** By `kernelKey`. */
  readonly kernels: ReadonlyMap<string, Printed["events"][number]>;
  /** On the device, if there is one. */
  readonly peakBytes: number;
  /** Whether the call gave the device nothing to do. */
  readonly isIdle: boolean;
}

/** For a server that runs in `folder`. The input is linked there, since the protocol cannot quote every path. */
export function reportScript({ name, parameters, results }: EntryPoint, inputFile: string, folder: string): string {
  rmSync(join(folder, "arguments"), { force: true });
  symlinkSync(inputFile, join(folder, "arguments"));
  const inputs = parameters.map((_, at) => `in${at}`);
  const typed = parameters.map(({ element, shape }, at) => `${inputs[at]} ${"[]".repeat(shape.length)}${element}`);
  // Since 0.26.1 several results are one tuple. The call that does not suit the server is refused, and does nothing.
  const calls = [results.map((_, at) => `out${at}`), ["out0"]].map((outputs) => ["call", name, ...outputs, ...inputs]);
  return [["restore", "arguments", ...typed], ...calls, ["report"]].map((words) => `${words.join(" ")}\n`).join("");
}

interface Printed {
  readonly memory: Readonly<Record<string, number>>;
  readonly events: readonly { readonly name: string; readonly provenance?: string }[];
}

/** Nothing if the server gave no report in JSON, as before Futhark 0.25. */
export function readReport(output: string): Report | undefined {
  const json = output.split("\n").find((line) => line.startsWith('{"memory"'));
  if (!json) return undefined;
  const { memory, events } = JSON.parse(json) as Printed;
  return {
    kernels: new Map(events.map((event) => [kernelKey(event.name), event])),
    peakBytes: memory["space 'device'"] ?? Math.max(0, ...Object.values(memory)),
    isIdle: events.length === 0,
  };
}
