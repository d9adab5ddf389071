/** How many runs a benchmark gets, and how well their mean is then known. */
import { jStat } from "../compare/significance.ts";

export interface SamplingOptions {
  readonly runs: number;
  /** 0 leaves out the convergence phase. */
  readonly convergenceSeconds: number;
}

export interface Estimate {
  readonly mean: number;
  readonly deviation: number;
  /** Half the width of the mean's 95% confidence interval. */
  readonly margin: number;
}

const leastMs = 500;

/** A server counts whole microseconds. */
const grainUs = 0.5;

/** The margin that will do at first. It grows by as much again in each `patienceMs` of the convergence phase. */
const wantedMargin = 0.01;
const patienceMs = 2000;

/** Runs that resemble the one before them say less than independent ones, so they count for fewer. */
export function estimate(samples: readonly number[]): Estimate {
  const count = samples.length;
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / count;
  let [squares, products] = [0, 0];
  samples.forEach((sample, at) => {
    squares += (sample - mean) ** 2;
    if (at > 0) products += (sample - mean) * (samples[at - 1] - mean);
  });
  if (squares === 0) return { mean, deviation: 0, margin: 0 };
  const deviation = Math.sqrt(squares / (count - 1));
  const correlation = Math.max(products / squares, 0);
  const independent = Math.max((count * (1 - correlation)) / (1 + correlation), 2);
  return { mean, deviation, margin: (jStat.studentt.inv(0.975, independent - 1) * deviation) / Math.sqrt(independent) };
}

function isPrecise(samples: readonly number[], spentMs: number): boolean {
  const { mean, margin } = estimate(samples);
  return samples.length > 1 && margin <= Math.max(grainUs, mean * wantedMargin * (1 + spentMs / patienceMs));
}

/** `run` gives one time in microseconds. */
export async function sample(
  run: () => Promise<number>,
  { runs, convergenceSeconds }: SamplingOptions,
  now = () => performance.now(),
): Promise<number[]> {
  async function extend(samples: number[], count: number, deadline = Infinity): Promise<void> {
    const until = now() + leastMs;
    while ((samples.length < count || now() < until) && now() < deadline) samples.push(await run());
  }
  await run();
  const initial: number[] = [];
  await extend(initial, runs);
  if (convergenceSeconds === 0 || isPrecise(initial, 0)) return initial;

  const [later, start] = [new Array<number>(), now()];
  const deadline = start + 1000 * convergenceSeconds;
  do await extend(later, Math.max(runs, later.length + 1), deadline);
  while (now() < deadline && !isPrecise(later, now() - start));
  return later.length < runs ? initial : later;
}
