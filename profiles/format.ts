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
