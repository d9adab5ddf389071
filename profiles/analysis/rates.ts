/** What a kernel achieved, beside what the device can do. */
import type { KernelStatistics } from "../run.ts";
import type { Ceilings, Rates, Work } from "./shapes.ts";

const bytesOf = ({ readBytes, writtenBytes }: Work) => readBytes + writtenBytes;

/** The time that a kernel would take if it ran at each ceiling. A ceiling's instruction is two operations. */
export function floorsOf({ work, launches }: KernelStatistics, ceilings: Ceilings) {
  const { bytesPerSecond, f32PerSecond, f64PerSecond = f32PerSecond, launchUs } = ceilings;
  const narrowUs = (2e6 * (work?.effort ?? 0)) / f32PerSecond;
  const wideUs = (2e6 * (work?.wideEffort ?? 0)) / f64PerSecond;
  return {
    memoryUs: work ? (1e6 * bytesOf(work)) / bytesPerSecond : 0,
    narrowUs,
    wideUs,
    launchUs: launches * launchUs,
  };
}

export function ratesOf(kernel: KernelStatistics, ceilings: Ceilings | undefined): Rates {
  const { work, totalUs } = kernel;
  if (!work || totalUs === 0) return {};
  const perSecond = (count: number) => (1e6 * count) / totalUs;
  const { f32 = 0, f64 = 0, integer = 0 } = work.operations ?? {};
  const [bytes, operations] = [bytesOf(work), f32 + f64 || integer];
  return {
    bytesPerSecond: perSecond(bytes),
    flopsPerSecond: f32 + f64 > 0 ? perSecond(f32 + f64) : undefined,
    point:
      bytes > 0 && operations > 0
        ? { perByte: operations / bytes, perSecond: perSecond(operations), isInteger: f32 + f64 === 0 }
        : undefined,
    roof: ceilings && work.operations && roofOf(kernel, ceilings, operations - f64, f64),
  };
}

function roofOf(kernel: KernelStatistics, ceilings: Ceilings, narrow: number, wide: number): Rates["roof"] {
  const { memoryUs, launchUs } = floorsOf(kernel, ceilings);
  const arithmeticUs = 1e6 * (narrow / ceilings.f32PerSecond + wide / (ceilings.f64PerSecond ?? Infinity));
  const floorUs = Math.max(memoryUs, arithmeticUs);
  if (launchUs > Math.max(floorUs, kernel.totalUs / 3))
    return { bound: "launch", share: Math.min(1, launchUs / kernel.totalUs) };
  return { bound: floorUs === memoryUs ? "memory" : "arithmetic", share: floorUs / kernel.totalUs };
}
