/** Figures as people read them: three significant digits and a unit. */

function scaled(value: number, units: readonly string[]): string {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${value >= 99.95 || value === 0 ? Math.round(value) : value.toPrecision(3)} ${units[unit]}`;
}

export const formatDuration = (us: number): string =>
  us > 0 && us < 0.9995 ? `${Math.round(us * 1000)} ns` : scaled(us, ["µs", "ms", "s"]);

const timeUnits: Readonly<Record<string, number>> = { ns: 1e-3, us: 1, µs: 1, μs: 1, ms: 1e3, s: 1e6, min: 6e7 };

/** `1.5ms` or `20 µs` as microseconds, or NaN. Only 0 needs no unit. */
export function parseDuration(text: string): number {
  const [, digits, unit = ""] =
    /^(\d*\.?\d+(?:e[-+]?\d+)?)\s*(ns|[uµμm]?s|min)?$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(digits) === 0 ? 0 : Number(digits) * timeUnits[unit];
}

/** A moment, with the digits that tell it from one `stepUs` away, in the unit that suits `scaleUs`. */
export function formatInstant(us: number, stepUs: number, scaleUs = us): string {
  const unit = scaleUs >= 1e6 ? "s" : scaleUs >= 1e3 ? "ms" : "µs";
  const digits = Math.ceil(-Math.log10(Math.max(stepUs, 1e-3) / timeUnits[unit]) - 1e-9);
  return us === 0 ? "0" : `${(us / timeUnits[unit]).toFixed(Math.max(digits, 0))} ${unit}`;
}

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

/** `toLocaleString` would load the locale's data, which takes longer than most commands' work. */
export const formatCount = (count: number): string => `${Math.round(count)}`.replace(/\B(?=(\d{3})+$)/g, ",");

export const formatShare = (share: number): string => (share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** Marks a figure that is an estimate. */
export const roughly = (figure: string, isEstimate: boolean | undefined): string =>
  isEstimate ? `≈${figure}` : figure;
