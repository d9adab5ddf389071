/** Order statistics of repeated measurements. */

export interface Quartiles {
  readonly lower: number;
  readonly median: number;
  readonly upper: number;
}

/** Interpolates between neighbours. There must be at least one sample. */
export function quartiles(samples: readonly number[]): Quartiles {
  const sorted = Float64Array.from(samples).sort();
  const at = (fraction: number) => {
    const position = fraction * (sorted.length - 1);
    const below = sorted[Math.floor(position)];
    return below + (sorted[Math.ceil(position)] - below) * (position % 1);
  };
  return { lower: at(0.25), median: at(0.5), upper: at(0.75) };
}

/** The spread is half the interquartile range over the median. A coarse clock can make the median 0, and it is then 0 too. */
export function medianAndSpread(samplesUs: readonly number[]): { medianUs: number; spread: number } {
  const { lower, median, upper } = quartiles(samplesUs.length > 0 ? samplesUs : [0]);
  return { medianUs: median, spread: median > 0 ? (upper - lower) / 2 / median : 0 };
}
