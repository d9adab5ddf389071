/** What a run holds to explain its kernels, and what is worked out from that. All plain data. */
import type { SourceExpression } from "../../compiler/program-map.ts";

/** Each is absent where the producer of the run, or the driver, does not tell. */
export interface KernelFindings {
  readonly occupancy?: Occupancy;
  /** The strategies of the expression's other versions, which did not run. */
  readonly otherVersions?: readonly string[];
  /** The tunable thresholds on the way to this version, and the size that each was compared with. */
  readonly thresholds?: readonly { readonly name: string; readonly value: number; readonly size: number }[];
  readonly work?: Work;
}

export interface Occupancy {
  /** The share of the device's threads that the longest launch can keep resident. */
  readonly share: number;
  readonly limiter?: "registers" | "shared memory" | "block size" | "grid";
}

/** From the compiler's formulas, for all of a kernel's launches together. */
export interface Work {
  /** Each element counts once in a launch, however often it is touched: the least that memory must move. */
  readonly readBytes: number;
  readonly writtenBytes: number;
  readonly areBytesEstimated: boolean;
  /** Absent if a loop's length depends on data. */
  readonly operations?: {
    readonly f32: number;
    readonly f64: number;
    readonly integer: number;
    readonly areEstimated: boolean;
  };
  /** Roughly the instructions that it needs at least: on `f64` values, and others. */
  readonly wideEffort: number;
  readonly effort: number;
  /** An estimate of how the kernel's time divides, greatest first. The shares add up to 1. */
  readonly lines: readonly LineShare[];
  /** The access that wastes most, by using only part of each piece of memory that it fetches. */
  readonly scattered?: ArrayUse & {
    readonly isWrite: boolean;
    /** Between neighbouring threads, or on a processor between iterations. Absent if it depends on data. */
    readonly strideBytes?: number;
    readonly usedShare: number;
    readonly wastedBytes: number;
  };
  /** The array that threads combine into most often. */
  readonly atomics?: ArrayUse & { readonly updates: number; readonly elements: number };
  /** The parallel operation with the most iterations that ran as a loop. */
  readonly serial?: { readonly source: SourceExpression; readonly width: number; readonly isWhole: boolean };
  /** Why the compiler needs the array that the kernel fills, if the source does not ask for it. */
  readonly inserted?: string;
}

export interface LineShare {
  readonly source: SourceExpression;
  readonly share: number;
  /** On numbers of any type. Absent if a loop's length depends on data. */
  readonly operations?: number;
}

interface ArrayUse {
  /** Empty if it has no name. */
  readonly array: string;
  readonly source: SourceExpression;
}

/** The best that the device reached on kernels made for the purpose. */
export interface Ceilings {
  readonly bytesPerSecond: number;
  readonly f32PerSecond: number;
  /** Absent if the device has no `f64`. */
  readonly f64PerSecond?: number;
  /** What the device's clock gives a kernel that does next to nothing. */
  readonly launchUs: number;
}

/** What NVML said of the device while the program ran. */
export interface Conditions {
  readonly leastClockMHz: number;
  readonly clockMHz: number;
  readonly topClockMHz: number;
  readonly memoryClockMHz: number;
  readonly celsius: number;
  /** What held the clocks down. */
  readonly throttledBy: readonly string[];
  readonly otherProcesses: number;
}

export interface Analysis {
  /** For each of the run's kernels, in their order. */
  readonly rates: readonly Rates[];
  /** For each kernel, the lines of the expressions in it and their estimated shares of its time, greatest first. */
  readonly kernelLines: readonly (readonly LineShare[])[];
  readonly groups: Readonly<Record<"function" | "kind", readonly Group[]>>;
  /** Costliest first. */
  readonly lines: readonly LineCost[];
  readonly flame: Frame;
  /** The greatest saving first. */
  readonly advice: readonly Advice[];
  /** Sentences on what disturbed the measurement. */
  readonly cautions: readonly string[];
}

export interface Rates {
  readonly bytesPerSecond?: number;
  readonly flopsPerSecond?: number;
  /** Its point on the roofline. A kernel with no floating-point operations is placed by its integer ones. */
  readonly point?: { readonly perByte: number; readonly perSecond: number; readonly isInteger: boolean };
  /** The ceiling that it is nearest to, and how near. Caches can take the share of memory above 1. */
  readonly roof?: { readonly bound: "memory" | "arithmetic" | "launch"; readonly share: number };
}

/** In what follows, a kernel is its position among the run's. */
export interface Group {
  readonly name: string;
  readonly kernels: readonly number[];
  readonly launches: number;
  readonly totalUs: number;
  readonly share: number;
  /** Whether a kernel's time was divided between this and other groups. */
  readonly isEstimate: boolean;
  readonly source?: SourceExpression;
}

export interface LineCost {
  readonly source: SourceExpression;
  /** Of the line's own work, and with that of the functions that it calls. */
  readonly selfUs: number;
  readonly totalUs: number;
  /** The line's own, if all of them are known. */
  readonly operations?: number;
  readonly isEstimate: boolean;
  /** Costliest first, with their time in `totalUs`. A kernel that the line was fused into may have none. */
  readonly kernels: readonly { readonly kernel: number; readonly us: number }[];
}

/** A function, or under it a kernel's share of that function. */
export interface Frame {
  readonly name: string;
  readonly us: number;
  readonly isEstimate: boolean;
  readonly kernel?: number;
  /** A function's call, or a kernel's costliest expression in the function. */
  readonly source?: SourceExpression;
  /** Costliest first. */
  readonly children: readonly Frame[];
}

export type Rule =
  "parallelism" | "coalescing" | "spills" | "occupancy" | "launches" | "reads" | "copies" | "atomics" | "f64";

export interface Advice {
  readonly rule: Rule;
  readonly title: string;
  readonly evidence: string;
  readonly remedy: string;
  /** The most that it could take off the run's time, and that as a share of it. */
  readonly savingUs: number;
  readonly share: number;
  readonly source?: SourceExpression;
  readonly kernels: readonly number[];
}
