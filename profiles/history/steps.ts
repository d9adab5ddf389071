/**
 * Finds lasting changes in a series of times.
 *
 * The series is its own measure of noise: how much neighbours of the same version differ. Where the version changes, one
 * time can make a step. Elsewhere it takes several in a row, so that a busy moment is not one.
 */
import { quartiles } from "../statistics.ts";
import type { Step } from "./shapes.ts";

export interface Reading {
  readonly us: number;
  /** Equal for readings of the same program, compiler and settings. */
  readonly version: string;
}

const leastChange = { factor: 1.05, us: 1 };
/** Steps with no cause are sought at every reading, so chance gets many more tries at them. */
const deviations = { withCause: 3.5, without: 5 };

/** How many readings give the level on either side, at most, and how many a step with no cause needs on each. */
const span = { before: 15, after: 7, least: 3 };

/** The deviation of a logarithm, until enough pairs of neighbours have told better. */
const assumed = { deviation: 0.025, pairs: 4 };

const median = (values: readonly number[]) => quartiles(values).median;

function noiseOf(levels: readonly number[], readings: readonly Reading[]): number {
  const gaps: number[] = [];
  for (let at = 1; at < levels.length; at++) {
    if (readings[at].version === readings[at - 1].version) gaps.push(Math.abs(levels[at] - levels[at - 1]));
  }
  // For normal noise, the median gap between two readings is 0.954 deviations.
  const measured = gaps.length > 0 ? median(gaps) / 0.954 : 0;
  return gaps.length < assumed.pairs ? Math.max(measured, assumed.deviation) : measured;
}

export function findSteps(readings: readonly Reading[]): Step[] {
  const levels = readings.map(({ us }) => Math.log(Math.max(us, 0.001)));
  const noise = noiseOf(levels, readings);
  const least = Math.log(leastChange.factor);
  const steps: Step[] = [];
  for (let at = 1, from = 0; at < levels.length; at++) {
    const jump = levels[at] - levels[at - 1];
    if (Math.abs(jump) < Math.max(least / 2, noise)) continue;
    const { version } = readings[at];
    let to = at + 1;
    while (to < at + span.after && readings[to]?.version === version) to++;
    const [before, after] = [levels.slice(Math.max(from, at - span.before), at), levels.slice(at, to)];
    const hasCause = version !== readings[at - 1].version;
    if (!hasCause && Math.min(before.length, after.length) < span.least) continue;

    const [old, now] = [median(before), median(after)];
    // A median is 1.25 times as uncertain as a mean.
    const uncertainty = 1.25 * noise * Math.sqrt(1 / before.length + 1 / after.length);
    const isLarge = Math.abs(now - old) > Math.max(least, deviations[hasCause ? "withCause" : "without"] * uncertainty);
    const isNew = (level: number) => Math.abs(level - now) < Math.abs(level - old);
    const beginsHere = hasCause || after.slice(0, span.least).every(isNew);
    if (!isLarge || !beginsHere || Math.abs(Math.exp(now) - Math.exp(old)) <= leastChange.us) continue;
    steps.push({ at, speedup: Math.exp(old - now) });
    from = at;
  }
  return steps;
}
