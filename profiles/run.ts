/** What a run is. Everything here is plain data that survives JSON and structured cloning. */
import type { Backend, KernelKind, Remark, SourceExpression } from "../compiler/program-map.ts";
import type { PrimitiveType } from "../compiler/syntax/primitive-types.ts";

/** The arguments of an entry point. A test block's input is one of these too. */
export type Input =
  /** Values in Futhark's text format: `[1, 2, 3] 2.5f32`. */
  | { readonly kind: "values"; readonly text: string }
  /** A file of text or binary values, gzipped if its name ends in `.gz`. */
  | { readonly kind: "file"; readonly path: string }
  /** Types with sizes, and constants: `[1000][3]f32 16i64`. The same shapes and seed give the same values. */
  | { readonly kind: "random"; readonly shapes: string; readonly seed?: number };

export interface OfferedInput {
  readonly label: string;
  readonly origin: "test" | "type";
  readonly input: Input;
}

export interface RunRequest {
  readonly path: string;
  /** Texts to use in place of files on disk, by absolute path. */
  readonly unsaved?: Readonly<Record<string, string>>;
  /** By default `main`, or else the first entry point. */
  readonly entry?: string;
  /** By default that of the best device present. */
  readonly backend?: Backend;
  /** A device's `id`, or part of its name. By default the back end's best. */
  readonly device?: string;
  /** By default the first that is offered for the entry point. */
  readonly input?: Input;
  /** Untraced repetitions, after one warm-up. */
  readonly repetitions?: number;
}

export type Stage = "compiling" | "preparing" | "tracing" | "timing" | "storing";

export interface Progress {
  readonly stage: Stage;
  /** A short phrase for a status line. */
  readonly message: string;
}

export type FailureKind = "program" | "input" | "run" | "memory" | "device" | "tool" | "crash" | "store" | "cancelled";

export interface Failure {
  readonly kind: FailureKind;
  /** Ready to show. It may span lines, as an excerpt or a backtrace does. */
  readonly message: string;
  /** Where in the source, if the failure has a place. */
  readonly place?: { readonly file: string; readonly line: number; readonly column: number };
}

export type RunOutcome = { readonly ok: true; readonly run: Run } | { readonly ok: false; readonly failure: Failure };

export interface RunSummary {
  readonly id: number;
  /** ISO 8601, in UTC. */
  readonly startedAt: string;
  /** The program's absolute path. */
  readonly path: string;
  readonly entry: string;
  readonly backend: Backend;
  /** The device's name. */
  readonly device: string;
  /** The input in a few words. */
  readonly inputLabel: string;
  readonly inputHash: string;
  readonly resultHash: string;
  /** The headline: the median of the untraced repetitions. */
  readonly medianUs: number;
  /** Half the interquartile range of the repetitions over their median: 0.01 is ±1%. */
  readonly spread: number;
  /** The most memory that was live at once, arguments included. */
  readonly peakBytes: number;
}

export interface Run extends RunSummary {
  readonly compilerVersion: string;
  readonly input: Input;
  readonly inputBytes: number;
  readonly samplesUs: readonly number[];
  readonly overheads: Overheads;
  /** From the synchronous run, costliest first. Kernels that were never launched are left out. */
  readonly kernels: readonly KernelStatistics[];
  readonly copies: readonly CopyStatistics[];
  readonly allocations: readonly AllocationStatistics[];
  readonly results: readonly ResultPreview[];
  readonly remarks: readonly Remark[];
  /** The program's files as they were compiled; `Store.text` gives each. */
  readonly sources: readonly { readonly path: string; readonly hash: string }[];
  readonly code: readonly CodeDump[];
}

/** Time that is never charged to a kernel or to the headline. */
export interface Overheads {
  /** Source text to executable. */
  readonly compileUs: number;
  /** Loading the driver and creating its context. */
  readonly startUpUs: number;
  /** The driver's compilation of device code, or loading it from the cache. */
  readonly deviceCompileUs: number;
  /** Reading the arguments and sending them to the device. */
  readonly inputUs: number;
}

export interface KernelStatistics {
  readonly name: string;
  readonly identity: string;
  readonly kind: KernelKind;
  readonly strategy: string;
  readonly launches: number;
  readonly totalUs: number;
  readonly meanUs: number;
  readonly medianUs: number;
  readonly minUs: number;
  readonly maxUs: number;
  /** Of all kernels' time, from 0 to 1. */
  readonly share: number;
  /** The shape of the longest launch. All 0 on the C back end. */
  readonly blocks: number;
  readonly threads: number;
  readonly sharedBytes: number;
  /** The main expression first. Files are absolute paths. */
  readonly sources: readonly SourceExpression[];
}

/** What the compiler says of the place that allocates or copies. */
export interface SiteDescription {
  /** The source array, or else why the compiler needs the memory. Never empty. */
  readonly name: string;
  readonly source?: SourceExpression;
}

export interface CopyStatistics extends SiteDescription {
  readonly direction: "to-device" | "from-device" | "on-device";
  readonly count: number;
  readonly bytes: number;
  readonly totalUs: number;
}

export interface AllocationStatistics extends SiteDescription {
  readonly count: number;
  readonly totalBytes: number;
  readonly largestBytes: number;
  /** How much of it was live when the run's memory peaked. */
  readonly bytesAtPeak: number;
}

/** Live memory during the synchronous run, as a step function. */
export interface MemoryChart {
  readonly durationUs: number;
  readonly peakBytes: number;
  /** In order of time. Each holds until the next; where steps were merged, their highest is kept. */
  readonly points: readonly { readonly timeUs: number; readonly bytes: number }[];
}

export interface ResultPreview {
  readonly element: PrimitiveType;
  readonly shape: readonly number[];
  /** With sizes, in Futhark's notation: `[1000][3]f32`. */
  readonly type: string;
  /** The value in Futhark's text format, with `...` where long dimensions are cut. */
  readonly text: string;
  readonly truncated: boolean;
}

export type CodeKind = "host" | "device" | "ptx" | "binary";

/** Generated code; `Store.code` gives its text. */
export interface CodeDump {
  readonly kind: CodeKind;
  /** For a tab: "Host C", "CUDA", "OpenCL C", "PTX" or "OpenCL binary". */
  readonly title: string;
  /** How `Store.code`'s text should be highlighted. A binary is shown as a hex dump. */
  readonly language: "c" | "ptx" | "hex";
  readonly bytes: number;
  readonly hash: string;
}

export interface Comparison {
  readonly before: RunSummary;
  readonly after: RunSummary;
  /** The time before over the time after, so above 1 is faster. */
  readonly speedup: number;
  /** "same" when the difference is within the repetitions' noise. */
  readonly verdict: "faster" | "slower" | "same";
  /** What, other than the program's text, is not the same in both runs. */
  readonly differences: readonly ("program" | "entry" | "backend" | "device" | "input" | "result")[];
  /** Costliest first. */
  readonly kernels: readonly KernelPair[];
}

/** A kernel in both runs, or in only one. */
export interface KernelPair {
  readonly before?: KernelStatistics;
  readonly after?: KernelStatistics;
  /** A match by source is a guess. Absent for a kernel that was added or removed. */
  readonly matchedBy?: "identity" | "source";
}
