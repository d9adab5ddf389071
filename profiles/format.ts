/** Figures as people read them: three significant digits and a unit. */

function scaled(value: number, units: readonly string[]): string {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${value >= 99.95 || value === 0 ? Math.round(value) : value.toPrecision(3)} ${units[unit]}`;
}

export const formatDuration = (us: number): string =>
  us > 0 && us < 0.9995 ? `${Math.round(us * 1000)} ns` : scaled(us, ["µs", "ms", "s"]);

export const formatBytes = (bytes: number): string =>
  bytes < 1000 ? `${bytes} B` : scaled(bytes, ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);

const prefixes = ["", "k", "M", "G", "T", "P", "E"];

/** `2.50 GFLOP` */
export const formatAmount = (amount: number, unit: string): string =>
  scaled(
    amount,
    prefixes.map((prefix) => prefix + unit),
  );

export const formatRate = (perSecond: number, unit: string): string => formatAmount(perSecond, `${unit}/s`);

export const formatCount = (count: number): string => Math.round(count).toLocaleString("en");

export const formatShare = (share: number): string => (share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** Marks a figure that is an estimate. */
export const roughly = (figure: string, isEstimate: boolean | undefined): string =>
  isEstimate ? `≈${figure}` : figure;
