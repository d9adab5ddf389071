/**
 * What the rules about one kernel look at. Each needs a cause, from the compiler or the driver, and a measured time well
 * above what the kernel's work would take at the device's ceilings. The difference bounds the saving.
 */
import { formatDuration } from "../../format.ts";
import type { KernelStatistics, Run } from "../../run.ts";
import { floorsOf } from "../rates.ts";
import type { Ceilings } from "../shapes.ts";
import type { Finding } from "./budget.ts";

export interface Subject {
  readonly kernel: KernelStatistics;
  readonly run: Run;
  readonly ceilings: Ceilings | undefined;
  /** The least that the kernel could take, and how much more it took. Nothing is spare if it is near that. */
  readonly floorUs: number;
  readonly spareUs: number;
}

export type KernelRule = (subject: Subject) => Omit<Finding, "kernels"> | undefined;

/** Well-written kernels take up to about this many times their floor. */
export const nearFloor = 2;
/** Where the ceilings were not measured: what a launch takes on most GPUs. */
const typicalLaunchUs = 4;

export const launchUsOf = ({ ceilings }: Run): number => ceilings?.launchUs ?? typicalLaunchUs;

export function subjectOf(kernel: KernelStatistics, run: Run): Subject {
  const { ceilings } = run;
  const { memoryUs = 0, narrowUs = 0, wideUs = 0 } = ceilings ? floorsOf(kernel, ceilings) : {};
  const floorUs = kernel.launches * launchUsOf(run) + Math.max(memoryUs, narrowUs + wideUs);
  return {
    kernel,
    run,
    ceilings,
    floorUs,
    spareUs: kernel.totalUs > nearFloor * floorUs ? kernel.totalUs - floorUs : 0,
  };
}

export const isProcessor = ({ deviceDescription }: Run) => deviceDescription?.kind === "cpu";

export const gap = ({ kernel, ceilings, floorUs }: Subject) =>
  ceilings && kernel.work?.operations
    ? ` The kernel takes ${formatDuration(kernel.totalUs)}, and its work would take ${formatDuration(floorUs)} at the device's ceilings.`
    : "";
