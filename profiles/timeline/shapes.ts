/** What the timeline's and the memory's views are given. Times are microseconds since the traced repetition began. */
import type { SourceExpression } from "../../compiler/program-map.ts";
import type { SiteDescription } from "../run.ts";

export interface Span {
  readonly fromUs: number;
  readonly toUs: number;
}

export type Activity = "kernel" | "copy" | "fill" | "wait" | "allocation" | "set-up" | "range" | "idle";

/** What slices of time are of: one kernel, the copies of one site, the gaps with one cause. */
export interface Subject {
  readonly activity: Activity;
  readonly name: string;
  /** Positions in the program map. */
  readonly kernel?: number;
  readonly site?: number;
  readonly source?: SourceExpression;
}

/** "calls" and "thread" tracks show again, from the host's side, the kernels of a "kernels" track. */
export type TrackKind = "ranges" | "host" | "calls" | "kernels" | "copies" | "idle" | "thread";

export interface TrackOutline {
  readonly name: string;
  readonly kind: TrackKind;
  /** Slices that overlap lie in different lanes. Lanes are numbered through all the tracks. */
  readonly lanes: readonly number[];
}

export interface Outline {
  /** The time that the stored events cover. */
  readonly span: Span;
  readonly tracks: readonly TrackOutline[];
  /** Slices refer to these by position. */
  readonly subjects: readonly Subject[];
  /** The most that is live within the span. */
  readonly peakBytes: number;
  /** Sentences on what the timeline leaves out. */
  readonly notes: readonly string[];
}

export interface ViewRequest extends Span {
  /** What is shorter than this is merged with its neighbours. */
  readonly bucketUs: number;
  /** Subjects that must show even where others crowd them. */
  readonly lit: readonly number[];
}

/** A lane's visible slices, in columns. A piece is one slice, or several that are too short to tell apart. */
export interface Pieces {
  readonly fromUs: Float64Array;
  readonly toUs: Float64Array;
  readonly count: Uint32Array;
  /** How much of the piece its slices fill, from 0 to 1. */
  readonly density: Float32Array;
  /** Of the slice that stands for the piece. */
  readonly subject: Uint32Array;
  readonly position: Uint32Array;
}

/** A step function: each level holds until the next time. */
export interface Levels {
  readonly timesUs: Float64Array;
  readonly bytes: Float64Array;
}

export interface View {
  readonly lanes: readonly Pieces[];
  readonly memory: Levels;
}

export interface SlicePlace {
  readonly lane: number;
  readonly position: number;
}

export interface Slice extends Span, SlicePlace {
  readonly subject: number;
  /** Of a copy or an allocation, or a launch's shared memory. */
  readonly bytes?: number;
  readonly blocks?: readonly number[];
  readonly threads?: readonly number[];
  /** When the host asked for it. */
  readonly queuedUs?: number;
  /** The program ended before it did, or before its time was read. */
  readonly isUnfinished?: true;
}

export interface SubjectTotal {
  readonly subject: number;
  readonly count: number;
  /** Within the span. */
  readonly totalUs: number;
  readonly longestUs: number;
}

export interface SpanStatistics extends Span {
  /** When any kernel, copy or fill ran. Absent if the gaps are not known. */
  readonly busyUs?: number;
  readonly peakBytes: number;
  /** Longest first. */
  readonly totals: readonly SubjectTotal[];
}

export interface Allocation extends SiteDescription {
  readonly bytes: number;
  readonly space: "host" | "device" | "pinned" | "managed";
  /** Who served it. Arguments were there before. */
  readonly from: "system" | "pool" | "before";
  readonly allocatedUs: number;
  /** Absent if it outlived the events. */
  readonly freedUs?: number;
}

export interface AllocationRequest {
  /** Only those live at this moment, largest first. Otherwise all, in order of time. */
  readonly liveAt?: number | "peak";
  readonly site?: number;
  readonly limit?: number;
}

export interface AllocationList {
  /** Of all that the request matches, whatever its limit. */
  readonly count: number;
  readonly bytes: number;
  readonly allocations: readonly Allocation[];
}

/** Live memory by site, as step functions of the same times. */
export interface MemoryChart extends Span {
  readonly peakBytes: number;
  readonly peakUs: number;
  readonly timesUs: readonly number[];
  /** Those that grow largest first. The last has no site if it sums all the rest. */
  readonly layers: readonly { readonly name: string; readonly site?: number; readonly bytes: readonly number[] }[];
}
