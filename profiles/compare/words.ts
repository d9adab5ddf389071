/** A comparison in words, for the terminal and the window alike. */
import { formatBytes, formatCount, formatDuration } from "../format.ts";
import { isWritten } from "../language-text.ts";
import type { RunSummary } from "../run.ts";
import type { Figure, Judgement, KernelMatch } from "./shapes.ts";

/** How many times greater one figure is than the other, given their ratio either way round. */
export function formatFactor(ratio: number): string {
  const factor = Math.max(ratio, 1 / ratio);
  return `${factor >= 100 ? formatCount(factor) : factor.toPrecision(3)}×`;
}

export const formatVerdict = ({ verdict, speedup }: Judgement): string =>
  verdict === "same" ? "same within noise" : `${formatFactor(speedup)} ${verdict}`;

/** From the best case to the worst. */
export function formatInterval({ verdict, interval: [low, high] }: Judgement): string {
  if (verdict === "same") return `${formatFactor(high)} faster to ${formatFactor(low)} slower`;
  return (verdict === "faster" ? [low, high] : [high, low]).map(formatFactor).join(" to ");
}

export const formatSigned = (change: number, format = formatDuration): string =>
  change === 0 ? "0" : `${change < 0 ? "−" : "+"}${format(Math.abs(change))}`;

export const figureFormats: Readonly<Record<Figure["unit"], (figure: number) => string>> = {
  us: formatDuration,
  bytes: formatBytes,
  count: formatCount,
};

/** `−12%`, or `3.20× more` where a percentage would be hard to read. */
export function formatChange({ before, after }: Pick<Figure, "before" | "after">): string {
  if (before === after || before === 0) return "";
  const isFar = after >= 2 * before || (after > 0 && after <= before / 10);
  if (isFar) return `${formatFactor(after / before)} ${after > before ? "more" : "less"}`;
  return formatSigned(after / before - 1, (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`);
}

/** `fused 3 → 1, a guess`. Empty for a kernel that is surely the same one. */
export function describeMatch({ change, before, after, isGuess }: KernelMatch): string {
  const counts = before.length > 0 && after.length > 0 ? ` ${before.length} → ${after.length}` : "";
  return [change !== "kept" && change + counts, isGuess && "a guess"].filter(Boolean).join(", ");
}

/** The costliest, and how many more there are. */
export const listKernels = ([first = "–", ...rest]: readonly string[]): string =>
  rest.length > 0 ? `${first} +${rest.length}` : first;

export const formatLaunches = ({ launches }: KernelMatch): string =>
  [...new Set(launches.filter((count) => count > 0))].map(formatCount).join(" → ");

/** The compiler's name and version, without saying anything twice. */
export function describeCompiler({ path, toolchain, compilerVersion }: RunSummary): string {
  // Another language's compiler is not the toolchain's namesake.
  if (isWritten(path)) return toolchain === "kenaz" ? compilerVersion : `${toolchain} (${compilerVersion})`;
  const release = compilerVersion.replace(/^\D+/, "");
  return toolchain.includes(release) ? toolchain : `${toolchain} ${release}`.trim();
}
