/** A program's times over its stored runs. Plain data. */

export const groupings = ["run", "commit", "compiler"] as const;
export type Grouping = (typeof groupings)[number];

export interface HistoryQuery {
  /** The history is of the runs that do the same work as this one, on the same device. */
  readonly run: number;
  readonly by: Grouping;
  /** Only so many of the latest runs, commits or compilers. */
  readonly last?: number;
}

/** One run, or several: those of a commit or a compiler, or neighbours in a history too long to draw. */
export interface HistoryPoint {
  readonly label: string;
  /** The one with the median time, which stands for them all. */
  readonly run: number;
  readonly runCount: number;
  readonly startedAt: string;
  readonly name?: string;
  readonly medianUs: number;
  /** The quartiles of one run's repetitions, or the extremes of several runs. */
  readonly lowUs: number;
  readonly highUs: number;
}

export type Cause = "source" | "compiler" | "tuning";

/** A lasting change of time. */
export interface Step {
  /** The position of the first point after it. */
  readonly at: number;
  /** The time before over the time after, so above 1 is faster. */
  readonly speedup: number;
}

export interface ProgramStep extends Step {
  /** The runs on either side. */
  readonly before: number;
  readonly after: number;
  /** What is not the same in those two. */
  readonly causes: readonly Cause[];
  /** The one whose time changed most in that direction. */
  readonly kernel?: string;
}

export interface KernelHistory {
  /** As in the latest run that has it. */
  readonly name: string;
  readonly identity: string;
  /** For each point; null where it did not run. */
  readonly timesUs: readonly (number | null)[];
  readonly steps: readonly Step[];
}

export interface History {
  readonly runCount: number;
  /** Oldest first. */
  readonly points: readonly HistoryPoint[];
  readonly steps: readonly ProgramStep[];
  /** Costliest first. */
  readonly kernels: readonly KernelHistory[];
  readonly baseline?: { readonly run: number; readonly medianUs: number };
}
