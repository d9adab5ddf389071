/** What a run is. Everything here is plain data that survives JSON and structured cloning. */
import type { PassChoice } from "../compiler/pass-choice.ts";
import type { Backend, KernelKind, Remark, SourceExpression } from "../compiler/program-map.ts";
import type { PrimitiveType } from "../compiler/syntax/primitive-types.ts";
import type { DeviceDescription, KernelResources } from "../native/events.ts";
import type { Ceilings, Conditions, KernelFindings } from "./analysis/shapes.ts";
import type { WrittenLanguage } from "./language-text.ts";
import type { Counters } from "./trace/counters.ts";
import type { Search, Settings } from "./tuning/shapes.ts";

/** The arguments of an entry point. A test block's input is one of these too. */
export type Input =
  /** Values in Futhark's text format: `[1, 2, 3] 2.5f32`. */
  | { readonly kind: "values"; readonly text: string }
  /** A file of text or binary values, gzipped if its name ends in `.gz`. */
  | { readonly kind: "file"; readonly path: string }
  /** Types with sizes, and constants: `[1000][3]f32 16i64`. The same shapes and seed give the same values. */
  | { readonly kind: "random"; readonly shapes: string; readonly seed?: number }
  /** FutharkScript whose value is the arguments: `(grid 1000, 0.5)`. It can make opaque ones. */
  | { readonly kind: "script"; readonly text: string };

export interface OfferedInput {
  readonly label: string;
  readonly origin: "test" | "type";
  /** Whether its test block says that it is not worth timing. */
  readonly isNobench?: boolean;
  /** Of a test's case. */
  readonly line?: number;
  readonly input: Input;
}

export interface RunRequest {
  readonly path: string;
  /** Texts to use in place of files on disk, by absolute path. */
  readonly unsaved?: Readonly<Record<string, string>>;
  /** By default `main`, or else the first entry point. */
  readonly entry?: string;
  /** A registered target's name. By default this machine. */
  readonly target?: string;
  /** By default that of the best device present. */
  readonly backend?: Backend;
  /** A device's `id`, or part of its name. By default the back end's best. */
  readonly device?: string;
  /** By default the first that is offered for the entry point. */
  readonly input?: Input;
  /** By default this Kenaz. */
  readonly toolchain?: string;
  /** Untraced repetitions in all. By default they go on until the time is known well or time is up. */
  readonly repetitions?: number;
  readonly filter?: TraceFilter;
  /** Runs one more process, to read hardware counters. */
  readonly counters?: boolean;
  /** Ignores the program's tuning file. */
  readonly isUntuned?: boolean;
  /** Kernel source or PTX, to run in place of the generated kernels. */
  readonly kernels?: string;
  /** Changes to this Kenaz's pipeline. */
  readonly passes?: PassChoice;
  /** Changes to the launch form of a program that is not Futhark. */
  readonly settings?: Readonly<Record<string, string>>;
}

/** Which events the timeline keeps. Totals count them all. */
export interface TraceFilter {
  /** Since the traced repetition began. */
  readonly fromUs?: number;
  readonly toUs?: number;
  /** Only the launches of kernels whose names contain this. */
  readonly kernel?: string;
}

export type Stage = "compiling" | "preparing" | "tracing" | "timing" | "storing";

export interface Progress {
  readonly stage: Stage;
  /** A short phrase for a status line. */
  readonly message: string;
  /** How much is done, from 0 to 1, of work that is more than one run. */
  readonly share?: number;
  /** Once the first call has ended. The other measurements are still to come. */
  readonly results?: readonly ResultPreview[];
  /** What the tuner has tried so far. */
  readonly search?: Search;
}

export type FailureKind =
  | "program"
  | "input"
  | "launch"
  | "run"
  | "memory"
  | "device"
  | "tool"
  | "crash"
  | "store"
  | "cancelled"
  | "disconnected";

export interface Failure {
  readonly kind: FailureKind;
  /** Ready to show. It may span lines, as an excerpt or a backtrace does. */
  readonly message: string;
  /** Where in the source, if the failure has a place. */
  readonly place?: { readonly file: string; readonly line: number; readonly column: number };
}

/** A program that began and did not finish leaves a run as well as a failure. */
export type RunOutcome =
  { readonly ok: true; readonly run: Run } | { readonly ok: false; readonly failure: Failure; readonly run?: Run };

/** "crashed" is any end but exit status 0, a failed check included. A "disconnected" run lost its remote target. */
export type RunStatus = "finished" | "crashed" | "cancelled" | "disconnected";

/** Compiled from Futhark source by any toolchain, traced as an executable, or read from another tool's file. */
export type RunOrigin = "compiled" | "traced" | "imported";

export type TracedMeasurement = "synchronous" | "timeline";

/** What the user has said of a run. */
export interface Labels {
  readonly name?: string;
  readonly tags?: readonly string[];
  /** A pinned run is the baseline of the others of its entry point. */
  readonly isPinned?: boolean;
}

/** Text that has no meaning for a run, such as a traced executable's entry point, is empty. */
export interface RunSummary extends Labels {
  readonly id: number;
  readonly status: RunStatus;
  readonly origin: RunOrigin;
  /** The name of the compiler that built it. */
  readonly toolchain: string;
  readonly compilerVersion: string;
  /** The hash of the program's git commit, followed by `+` if the sources were not as committed. */
  readonly commit?: string;
  /** ISO 8601, in UTC. */
  readonly startedAt: string;
  /** The absolute path of the source, the traced executable or the imported file. */
  readonly path: string;
  readonly entry: string;
  readonly backend: Backend;
  /** The device's name, followed by ` @ ` and its target's if that is remote. */
  readonly device: string;
  /** The input in a few words. */
  readonly inputLabel: string;
  readonly inputHash: string;
  readonly resultHash: string;
  /** The headline: the median of the untraced repetitions, 0 if none ended, or a traced device's working time. */
  readonly medianUs: number;
  /** Half the interquartile range of the repetitions over their median: 0.01 is ±1%. */
  readonly spread: number;
  /** The most memory that was live at once, arguments included. */
  readonly peakBytes: number;
}

export interface Run extends RunSummary {
  /** Why it did not finish. */
  readonly failure?: Failure;
  /** The remote target, and the host or the node of it that ran the program. */
  readonly target?: { readonly name: string; readonly host: string };
  /** Of its source, unless that is Futhark or unknown. */
  readonly language?: WrittenLanguage;
  /** The end of what such a program printed, if it was not traced. */
  readonly printed?: string;
  /** A traced executable and its arguments. */
  readonly command?: readonly string[];
  readonly traced?: TracedDetails;
  readonly counters?: Counters;
  /** What ran in place of the generated kernels. */
  readonly editedKernels?: "source" | "ptx";
  /** See `ProgramMap`. */
  readonly captures?: readonly string[];
  readonly deviceDescription?: DeviceDescription;
  readonly ceilings?: Ceilings;
  readonly conditions?: Conditions;
  /** The parameters that a tuning file set. */
  readonly tuning?: Settings;
  readonly input: Input;
  readonly inputBytes: number;
  readonly samplesUs: readonly number[];
  /** Those that took the samples, in order. Absent if that is not known. */
  readonly processes?: readonly TimedProcess[];
  readonly overheads: Overheads;
  /** The measurement that `kernels` and `copies` come from: the synchronous one, if there was one. */
  readonly timedBy: TracedMeasurement;
  /** Costliest first. Kernels that were never launched are left out. */
  readonly kernels: readonly KernelStatistics[];
  readonly copies: readonly CopyStatistics[];
  /** The stored events. `waits` and `allocations` come from the same repetition. */
  readonly trace: Trace;
  readonly waits: readonly WaitStatistics[];
  readonly allocations: readonly AllocationStatistics[];
  readonly results: readonly ResultPreview[];
  readonly remarks: readonly Remark[];
  /** The program's files as they were compiled; `Store.text` gives each. */
  readonly sources: readonly { readonly path: string; readonly hash: string }[];
  readonly code: readonly CodeDump[];
}

export interface TracedDetails {
  readonly cwd: string;
  readonly inputFile?: string;
  /** The end of what it printed, unless that went to a terminal. */
  readonly output: string;
  /** Sentences on what the trace lacks. */
  readonly problems: readonly string[];
}

export interface TimedProcess {
  readonly repetitions: number;
  readonly fastestUs: number;
  /** The factor by which waiting for a processor stretched its running time. 1 if it never waited. */
  readonly crowding: number;
}

export interface Trace {
  /** The timeline measurement, if there was one. */
  readonly measurement: TracedMeasurement;
  readonly durationUs: number;
  /** Stored or not. */
  readonly eventCount: number;
  readonly filter?: TraceFilter;
  /** If there were too many events to store, when the first that was left out began. */
  readonly cutUs?: number;
  /** Those that the producer named. */
  readonly queues: readonly { readonly queue: number; readonly name: string; readonly isThread: boolean }[];
}

/** Time that is never charged to a kernel or to the headline. */
export interface Overheads {
  /** Source text to executable, or to finding it in the cache. */
  readonly compileUs: number;
  /** Source text to executable, when that was last really done. */
  readonly buildUs?: number;
  /** Loading the driver and creating its context. */
  readonly startUpUs: number;
  /** The driver's compilation of device code, or loading it from the cache. */
  readonly deviceCompileUs: number;
  /** Reading the arguments and sending them to the device. */
  readonly inputUs: number;
}

export interface KernelStatistics extends KernelFindings {
  readonly name: string;
  /** In the program map's `kernels`. */
  readonly position: number;
  readonly identity: string;
  readonly kind: KernelKind;
  readonly strategy: string;
  readonly launches: number;
  readonly totalUs: number;
  readonly meanUs: number;
  readonly medianUs: number;
  readonly minUs: number;
  readonly maxUs: number;
  /** Half the interquartile range of its launches over their median. */
  readonly spread: number;
  /** Of all launches or an even sample of them, in order. */
  readonly timesUs: readonly number[];
  /** Of all kernels' time, from 0 to 1. */
  readonly share: number;
  /** The shape of the longest launch. All 0 on the C back end. */
  readonly blocks: number;
  readonly threads: number;
  readonly sharedBytes: number;
  /** What the driver says it needs. */
  readonly resources?: Omit<KernelResources, "kernel">;
  /** Its launches by their run-time sizes. Past a limit, those with new sizes are left out. */
  readonly workloads: readonly Workload[];
  /** The main expression first. Files are absolute paths. */
  readonly sources: readonly SourceExpression[];
}

export interface Workload {
  readonly sizes: readonly number[];
  readonly launches: number;
  readonly totalUs: number;
}

/** What the compiler says of the place that allocates, copies or waits. */
export interface SiteDescription {
  /** A position in the program map's `sites`, or negative. */
  readonly site: number;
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

export interface WaitStatistics extends SiteDescription {
  readonly count: number;
  readonly totalUs: number;
}

export interface AllocationStatistics extends SiteDescription {
  readonly count: number;
  readonly totalBytes: number;
  readonly largestBytes: number;
  /** How much of it was live when the run's memory peaked. */
  readonly bytesAtPeak: number;
  /** Those that the driver or the system had to serve in the first call. The pool served the rest. */
  readonly fresh: { readonly count: number; readonly bytes: number; readonly totalUs: number };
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
