/** Runs a program with the tracers in it. */
import { mkdtempSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readTraceFile, traceFiles } from "../../native/tracers/trace-files.ts";
import { thisMachine, type Machine, type TracedEnding } from "../targets/machine.ts";
import type { CommandControl } from "./command.ts";
import { soleLibrary, tracedLibraries, type TracedLibrary } from "./libraries.ts";
import { mergeProcesses, type MergedBatch } from "./merge.ts";
import type { TraceRequest } from "./request.ts";

export interface Placed {
  readonly machine?: Machine;
}

export interface TracedProcess extends TracedEnding {
  /** From starting the program to its first event, which is time 0 in the batches. */
  readonly startUpUs: number;
  readonly isCut: boolean;
  readonly libraries: readonly TracedLibrary[];
  /** The library whose own events the batches are, if any. */
  readonly library?: TracedLibrary;
  /** Read from `scratch` as they are needed, and only once. */
  readonly batches: Iterable<MergedBatch>;
}

/** With `metrics`, it reads those hardware counters in place of tracing CUDA. */
export async function traceProcess(
  request: TraceRequest,
  scratch: string,
  { machine = thisMachine, ...control }: CommandControl & Placed = {},
  metrics: readonly string[] = [],
): Promise<TracedProcess> {
  const { measurement = "timeline", withoutCode = false } = request;
  const folder = mkdtempSync(join(scratch, "trace-"));
  const settings = { folder, measurement, metrics, wantsCode: !withoutCode };
  const ending = await machine.runTraced(request, settings, control);
  const drivers = traceFiles(folder);
  const libraries = tracedLibraries(folder, [resolve(request.cwd ?? ""), dirname(ending.path)]);
  const library = metrics.length === 0 ? soleLibrary(libraries, drivers) : undefined;
  const files = library ? [library.events] : drivers;
  const batches = library ? readTraceFile(library.events, library.events.start) : mergeProcesses(files);
  const startUpUs = ending.startedAt && files.length > 0 ? Number(files[0].start - ending.startedAt) / 1000 : 0;
  return { ...ending, startUpUs, isCut: files.some(({ isCut }) => isCut), libraries, library, batches };
}
