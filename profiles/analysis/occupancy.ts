/** How many of a device's threads a launch can keep resident, by the rules of NVIDIA's occupancy calculator. */
import type { DeviceDescription } from "../../native/events.ts";
import type { KernelStatistics } from "../run.ts";
import type { Occupancy } from "./shapes.ts";

const warp = 32;
/** A multiprocessor has this many schedulers, each with an equal part of its registers. */
const schedulers = 4;
const registerGrain = 256;
const sharedGrain = 128;

const roundUp = (value: number, grain: number) => Math.ceil(value / grain) * grain;

export function occupancyOf(
  kernel: KernelStatistics,
  { unit, computeUnits }: DeviceDescription,
): Occupancy | undefined {
  const { blocks, threads, resources: { registers = 0, staticSharedBytes = 0 } = {} } = kernel;
  if (!unit || registers === 0 || threads === 0) return undefined;
  const sharedBytes = staticSharedBytes + kernel.sharedBytes;
  const warps = Math.ceil(threads / warp);
  const warpsByRegisters =
    schedulers * Math.floor(unit.registers / schedulers / roundUp(registers * warp, registerGrain));
  const limits: [Occupancy["limiter"], number][] = [
    ["block size", Math.min(unit.blocks, Math.floor(unit.threads / warp / warps))],
    ["registers", Math.floor(warpsByRegisters / warps)],
    ["shared memory", Math.floor(unit.sharedBytes / roundUp(sharedBytes + unit.reservedSharedBytes, sharedGrain))],
    ["grid", blocks / computeUnits],
  ];
  const [limiter, resident] = limits.reduce((least, limit) => (limit[1] < least[1] ? limit : least));
  const share = (resident * warps * warp) / unit.threads;
  return share < 1 ? { share, limiter } : { share };
}
