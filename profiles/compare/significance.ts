/**
 * Whether two times differ by more than noise.
 *
 * Repetitions within a process share its memory layout, clocks and neighbours, so they agree better than processes do.
 * Each process therefore counts as one sample, and the samples are compared by Welch's test on their logarithms.
 */
// @ts-expect-error The package has no types.
import untyped from "jstat";
import type { Judgement } from "./shapes.ts";

export const jStat = untyped as {
  readonly variance: (values: readonly number[], isSample: true) => number;
  readonly studentt: { readonly inv: (probability: number, freedom: number) => number };
};

export interface Timing {
  readonly medianUs: number;
  /** The median of each process. By default there was one. */
  readonly processesUs?: readonly number[];
  /** Of the repetitions: half their interquartile range over their median. */
  readonly spread: number;
}

export const confidence = 0.99;

/** What may change between two runs without showing within either, as a share of the time, and the clock's grain. */
const drift = { share: 0.02, us: 1 };

/** How much processes are taken to vary where only one was measured, and how many samples that belief is worth. */
const assumed = { deviation: 0.02, freedom: 4 };

/** The variance of the logarithm of the run's time, and its degrees of freedom. */
function uncertaintyOf({ processesUs = [], spread }: Timing) {
  const count = processesUs.length;
  if (count < 2) return { variance: assumed.deviation ** 2 + spread ** 2, freedom: assumed.freedom };
  return { variance: jStat.variance(processesUs.map(logarithm), true) / count, freedom: count - 1 };
}

/** An executable that counts whole microseconds may report none. */
const logarithm = (us: number) => Math.log(Math.max(us, 0.001));

/** Half the width of the confidence interval, in logarithms, of a sum or difference of these runs' times. */
export function marginOf(...timings: readonly Timing[]): number {
  const parts = timings.map(uncertaintyOf);
  const variance = parts.reduce((sum, part) => sum + part.variance, 0);
  if (variance === 0) return 0;
  const freedom = variance ** 2 / parts.reduce((sum, part) => sum + part.variance ** 2 / part.freedom, 0);
  return jStat.studentt.inv((1 + confidence) / 2, freedom) * Math.sqrt(variance);
}

export function judge(before: Timing, after: Timing): Judgement {
  const speedup = Math.exp(logarithm(before.medianUs) - logarithm(after.medianUs));
  const grain = Math.log1p(drift.us / Math.max(Math.min(before.medianUs, after.medianUs), 0.001));
  const factor = Math.exp(Math.hypot(marginOf(before, after), drift.share, grain));
  const interval = [speedup / factor, speedup * factor] as const;
  return { speedup, interval, verdict: interval[0] > 1 ? "faster" : interval[1] < 1 ? "slower" : "same" };
}
