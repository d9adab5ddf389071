/** Everything that is worked out from a stored run: rates, costs by line and function, and advice. */
import type { Run } from "../run.ts";
import { adviceOn } from "./advice/advise.ts";
import { Attribution } from "./attribution.ts";
import { ratesOf } from "./rates.ts";
import type { Analysis, Conditions } from "./shapes.ts";

export function analyse(run: Run): Analysis {
  const attribution = new Attribution(run.kernels);
  return {
    rates: run.kernels.map((kernel) => ratesOf(kernel, run.ceilings)),
    kernelLines: attribution.kernelLines,
    groups: attribution.groups,
    lines: attribution.lines,
    flame: attribution.flame(run.entry),
    advice: adviceOn(run),
    cautions: [
      ...(run.captures ? [`This run is unfit for timing: it was built to capture ${run.captures.join(", ")}.`] : []),
      ...(run.conditions ? cautionsOf(run.conditions) : []),
    ],
  };
}

function cautionsOf({ throttledBy, leastClockMHz, topClockMHz, otherProcesses }: Conditions): string[] {
  const causes = new Intl.ListFormat("en").format(throttledBy);
  const others = otherProcesses === 1 ? "another process" : `${otherProcesses} other processes`;
  return [
    ...(causes
      ? [`The GPU was throttled by ${causes}: its clock fell to ${leastClockMHz} of ${topClockMHz} MHz.`]
      : []),
    ...(otherProcesses > 0 ? [`The GPU was shared with ${others}, so times may be too long.`] : []),
  ];
}
