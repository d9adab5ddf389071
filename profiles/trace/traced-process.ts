/** Runs a program with the tracers in it. */
import { mkdtempSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tracerEnvironment } from "../../native/tracers/environment.ts";
import { readTraceFile, traceFiles } from "../../native/tracers/trace-files.ts";
import { cuptiLibraries } from "../external-tools.ts";
import { locateProgram, runCommand, type CommandControl, type Ending } from "./command.ts";
import { soleLibrary, tracedLibraries, type TracedLibrary } from "./libraries.ts";
import { mergeProcesses, type MergedBatch } from "./merge.ts";
import type { TraceRequest } from "./request.ts";

export interface TracedProcess extends Ending {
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
  control: CommandControl = {},
  metrics: readonly string[] = [],
): Promise<TracedProcess> {
  const { measurement = "timeline", withoutCode = false } = request;
  const folder = mkdtempSync(join(scratch, "trace-"));
  const settings = { folder, measurement, metrics, wantsCode: !withoutCode, cupti: cuptiLibraries() };
  const env = tracerEnvironment(settings, { ...process.env, ...request.env });
  const started = process.hrtime.bigint();
  const ending = await runCommand(request, env, folder, control);
  const drivers = traceFiles(folder);
  const libraries = tracedLibraries(folder, [resolve(request.cwd ?? ""), dirname(locateProgram(request))]);
  const library = metrics.length === 0 ? soleLibrary(libraries, drivers) : undefined;
  const files = library ? [library.events] : drivers;
  const batches = library ? readTraceFile(library.events, library.events.start) : mergeProcesses(files);
  const startUpUs = Number((files.at(0)?.start ?? started) - started) / 1000;
  return { ...ending, startUpUs, isCut: files.some(({ isCut }) => isCut), libraries, library, batches };
}
