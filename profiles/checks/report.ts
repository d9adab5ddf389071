/** What checking a program finds. Plain data. */
import type { SourceRange } from "../../compiler/syntax/source.ts";
import type { Failure } from "../run.ts";

export interface Place {
  /** In the kernels' source, or 0 if the tool does not know. */
  readonly line: number;
  /** The file of kernel source, where the tool names one that the user wrote. */
  readonly file?: string;
  /** The text of that line. */
  readonly code?: string;
  /** The Futhark expression. */
  readonly source?: SourceRange;
}

export interface Finding {
  readonly kind: "invalid access" | "race" | "other";
  /** Without addresses, so that it stands for all of its occurrences. */
  readonly message: string;
  readonly kernel: string;
  /** The first thread that was caught, and what the tool says of it. */
  readonly example: string;
  readonly count: number;
  /** A race has two. */
  readonly places: readonly Place[];
}

/** How the threads of a warp reach one buffer at one line of a kernel. */
export interface AccessPattern {
  readonly kernel: string;
  readonly buffer: string;
  readonly kind: "read" | "write" | "atomic";
  readonly place: Place;
  /** By all threads of one launch, and the size of each. */
  readonly count: number;
  readonly bytes: number;
  readonly bufferBytes: number;
  readonly shape: "one thread" | "same address" | "consecutive" | "strided" | "scattered";
  /** Between neighbouring threads, if they are strided. */
  readonly strideBytes?: number;
  /** The share of the 32-byte sectors that a warp touches at once which it uses, from 0 to 1. */
  readonly efficiency: number;
  /** For each thread of the warp, the offsets in bytes of its first few accesses. */
  readonly offsets: readonly (readonly number[])[];
}

export interface CheckReport {
  readonly tool: "Oclgrind" | "compute-sanitizer";
  readonly path: string;
  readonly inputLabel: string;
  readonly findings: readonly Finding[];
  readonly patterns: readonly AccessPattern[];
  /** Why the program did not finish, in which case the rest of it went unchecked. */
  readonly stop?: string;
  /** Sentences on what was not checked. */
  readonly notes: readonly string[];
  /** The program's files as they were compiled, by path. */
  readonly texts: Readonly<Record<string, string>>;
}

export type CheckOutcome =
  { readonly ok: true; readonly report: CheckReport } | { readonly ok: false; readonly failure: Failure };

/** What a tool finds, before it is put in the terms of the source. */
export type Observations = Pick<CheckReport, "tool" | "findings" | "patterns" | "stop" | "notes">;

/** Makes one finding of those that differ only in their threads. */
export function mergeFindings(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ message, kernel, places }: Finding) =>
    [message, kernel, ...places.map(({ line }) => line).sort()].join();
  return [...Map.groupBy(findings, keyOf).values()].map((same) => ({
    ...same[0],
    count: same.reduce((sum, { count }) => sum + count, 0),
  }));
}
