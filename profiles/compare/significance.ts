/**
 * Whether two times differ by more than noise.
 *
 * Repetitions within a process share its memory layout, clocks and neighbours, so they agree better than processes do.
 * Each process therefore counts as one sample. Other work can only add time, and it comes and goes between two runs
 * without showing in either, so the sample is the process's fastest repetition. Welch's test compares their logarithms.
 */
// @ts-expect-error The package has no types.
import untyped from "jstat";
import type { Run } from "../run.ts";
import { quartiles } from "../statistics.ts";
import type { Judgement } from "./shapes.ts";

export const jStat = untyped as {
  readonly variance: (values: readonly number[], isSample: true) => number;
  readonly studentt: { readonly inv: (probability: number, freedom: number) => number };
};

export type Timing = Pick<Run, "medianUs" | "spread" | "processes">;

export const confidence = 0.99;

/** What may change between two runs without showing within either, as a share of the time, and the clock's grain. */
const drift = { share: 0.02, us: 1 };

/** How much processes are taken to vary where fewer than three were measured, and how many samples that belief is worth. */
const assumed = { deviation: 0.02, freedom: 4 };

/** A shorter call sometimes has a processor to itself from start to end, however many tasks wait. */
const timeSliceUs = 3000;

/** An executable that counts whole microseconds may report none. */
const logarithm = (us: number) => Math.log(Math.max(us, 0.001));

/** The logarithm of a run's undisturbed time, with its variance and degrees of freedom. */
function estimateOf({ processes = [], medianUs, spread }: Timing) {
  const samples = processes.map(({ fastestUs }) => logarithm(fastestUs));
  const count = samples.length;
  const level = count > 0 ? quartiles(samples).median : logarithm(medianUs);
  const seen = count > 1 ? jStat.variance(samples, true) : spread ** 2;
  if (count < 3) return { level, variance: assumed.deviation ** 2 + seen, freedom: assumed.freedom };
  return { level, variance: seen / count, freedom: count - 1 };
}

/** Half the width of the confidence interval, in logarithms, of a sum or difference of these runs' times. */
export function marginOf(...timings: readonly Timing[]): number {
  const parts = timings.map(estimateOf);
  const variance = parts.reduce((sum, part) => sum + part.variance, 0);
  if (variance === 0) return 0;
  const freedom = variance ** 2 / parts.reduce((sum, part) => sum + part.variance ** 2 / part.freedom, 0);
  return jStat.studentt.inv((1 + confidence) / 2, freedom) * Math.sqrt(variance);
}

/** The factor by which waiting for a processor may have stretched even a run's fastest calls. */
export function stretchOf({ processes = [] }: Timing): number {
  const stretches = processes.map(({ fastestUs, crowding }) => (fastestUs > timeSliceUs ? crowding : 1));
  return quartiles(stretches.length > 0 ? stretches : [1]).median;
}

/** The interval is widened to hold the speedup of the medians, and what an unequal load could explain. */
export function judge(before: Timing, after: Timing): Judgement {
  const ofMedians = logarithm(before.medianUs) - logarithm(after.medianUs);
  const ofFastest = estimateOf(before).level - estimateOf(after).level;
  const load = Math.log(stretchOf(before) / stretchOf(after));
  const unloaded = load === 0 ? ofFastest : ofMedians - load;
  const grain = Math.log1p(drift.us / Math.max(Math.min(before.medianUs, after.medianUs), 0.001));
  const margin = Math.hypot(marginOf(before, after), drift.share, grain);
  const low = Math.min(ofMedians, Math.min(ofFastest, unloaded) - margin);
  const high = Math.max(ofMedians, Math.max(ofFastest, unloaded) + margin);
  return {
    speedup: Math.exp(ofMedians),
    interval: [Math.exp(low), Math.exp(high)],
    verdict: low > 0 ? "faster" : high < 0 ? "slower" : "same",
  };
}
