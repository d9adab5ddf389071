/** Joins a run's kernels with what the compiler and the driver say of them. */
import { evaluate } from "../../compiler/costs/formula.ts";
import type { KernelDescription, ProgramMap } from "../../compiler/program-map.ts";
import type { DeviceDescription } from "../../native/events.ts";
import type { KernelStatistics } from "../run.ts";
import { occupancyOf } from "./occupancy.ts";
import type { KernelFindings } from "./shapes.ts";
import { typicalSizes, workOf } from "./work.ts";

export function explainKernels(
  kernels: readonly KernelStatistics[],
  map: ProgramMap,
  device: DeviceDescription | undefined,
): KernelStatistics[] {
  const ran = new Set(kernels.map(({ position }) => position));
  const idle = Map.groupBy(
    map.kernels.filter(({ sources }, position) => sources.length > 0 && !ran.has(position)),
    expressionOf,
  );
  return kernels.map((kernel) => {
    const others = new Set(idle.get(expressionOf(kernel))?.map(({ strategy }) => strategy));
    others.delete(kernel.strategy);
    const occupancy = device && occupancyOf(kernel, device);
    return {
      ...kernel,
      // A driver for processors gives every kernel the same figures.
      ...(device?.kind === "cpu" && { resources: undefined }),
      ...(others.size > 0 && { otherVersions: [...others] }),
      ...(occupancy && { occupancy }),
      ...fromFormulas(kernel, map.kernels[kernel.position], device?.kind === "cpu"),
    };
  });
}

const expressionOf = ({ sources }: Pick<KernelDescription, "sources">): string => JSON.stringify(sources.slice(0, 1));

function fromFormulas(kernel: KernelStatistics, { costs }: KernelDescription, isProcessor: boolean): KernelFindings {
  if (!costs || kernel.workloads.length === 0) return {};
  const typical = typicalSizes(kernel);
  return {
    thresholds: costs.thresholds.map(({ name, value, size }) => ({
      name,
      value: evaluate(value, typical),
      size: evaluate(size, typical),
    })),
    work: workOf(costs, kernel, isProcessor),
  };
}
