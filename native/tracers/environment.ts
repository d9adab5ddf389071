/** The variables that load the tracers into a process and its descendants. */
import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";

export interface TracerSettings {
  /** Receives the events. */
  readonly folder: string;
  readonly measurement: "timeline" | "synchronous";
  readonly wantsCode: boolean;
  /** The copies of CUPTI to try, in order. */
  readonly cupti: readonly string[];
  /** If there are any, CUDA's tracer reads these hardware counters and times nothing. */
  readonly metrics: readonly string[];
}

export const tracerFiles = (): string[] =>
  ["opencl-tracer.so", "cupti-tracer.so"].map((name) => join(import.meta.dirname, "../build", name));

export function tracerEnvironment(settings: TracerSettings, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  for (const file of tracerFiles()) symlinkSync(file, join(settings.folder, basename(file)));
  return { ...inherited, ...tracerVariables(settings, inherited) };
}

/** The folder must have links to the tracers: LD_PRELOAD has no way to quote the spaces and colons that their paths may have. */
export function tracerVariables(settings: TracerSettings, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { folder, measurement, wantsCode, cupti, metrics } = settings;
  const [opencl, cuda] = tracerFiles().map((file) => join(folder, basename(file)));
  return {
    LD_PRELOAD: [opencl, inherited.LD_PRELOAD ?? []].flat().join(":"),
    // AddressSanitizer refuses to start behind a preloaded library.
    ASAN_OPTIONS: ["verify_asan_link_order=0", inherited.ASAN_OPTIONS ?? []].flat().join(":"),
    CUDA_INJECTION64_PATH: cuda,
    NVTX_INJECTION64_PATH: cuda,
    ...(measurement === "synchronous" && { CUDA_LAUNCH_BLOCKING: "1" }),
    KENAZ_TRACE_FOLDER: folder,
    KENAZ_TRACE_MEASUREMENT: measurement,
    KENAZ_TRACE_CODE: wantsCode ? "yes" : "no",
    KENAZ_TRACE_CUPTI: cupti.join("\n"),
    KENAZ_TRACE_METRICS: metrics.join("\n"),
  };
}
