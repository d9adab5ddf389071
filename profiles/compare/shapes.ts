/** What a comparison is. Everything here is plain data that survives JSON and structured cloning. */
import type { RunSummary } from "../run.ts";

export interface Judgement {
  /** The time before over the time after, so above 1 is faster. */
  readonly speedup: number;
  /** The confidence interval of the speedup. */
  readonly interval: readonly [low: number, high: number];
  /** "same" unless the whole interval lies on one side of 1. */
  readonly verdict: "faster" | "slower" | "same";
}

export type Difference = "program" | "entry" | "compiler" | "backend" | "device" | "input" | "result";

export interface Comparison extends Judgement {
  readonly before: RunSummary;
  readonly after: RunSummary;
  /** What, other than the program's text, is not the same in both runs. */
  readonly differences: readonly Difference[];
  /** Sentences on why the times may not be comparable, to show first. */
  readonly cautions: readonly string[];
  /** The total time first. */
  readonly figures: readonly Figure[];
  /** Costliest first. */
  readonly kernels: readonly KernelMatch[];
  /** From the time before to the time after: the greatest savings first, and the greatest losses last. */
  readonly waterfall: readonly WaterfallStep[];
}

export interface Figure {
  readonly name: string;
  readonly unit: "us" | "bytes" | "count";
  readonly before: number;
  readonly after: number;
}

export type KernelChange = "kept" | "fused" | "split" | "regrouped" | "added" | "removed";

/** Kernels that do the same work in both runs, or one that only one run has. */
export interface KernelMatch {
  /** That of the costliest kernel after, or else before. */
  readonly name: string;
  /** Names of kernels, costliest first. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly change: KernelChange;
  readonly isGuess: boolean;
  readonly beforeUs: number;
  readonly afterUs: number;
  readonly launches: readonly [before: number, after: number];
  /** Changes in the registers, shared memory and launch shape of each side's costliest kernel. */
  readonly notes: readonly string[];
}

export interface WaterfallStep {
  readonly name: string;
  readonly changeUs: number;
  /** A position in the comparison's `kernels`, if the step is one of them. */
  readonly match?: number;
}

export const diffSubjects = ["source", "ir", "kernel", "ptx"] as const;
export type DiffSubject = (typeof diffSubjects)[number];

/** Two texts to show side by side. */
export interface TextPair {
  readonly title: string;
  readonly before: string;
  readonly after: string;
}

export type DiffOutcome = { readonly pairs: readonly TextPair[] } | { readonly absence: string };
