/** The rules about how the host drives a device. */
import { isCpu } from "../../../compiler/program-map.ts";
import { formatBytes, formatCount, formatDuration, plural } from "../../format.ts";
import type { Run } from "../../run.ts";
import { total } from "../sums.ts";
import type { Budget, Finding } from "./budget.ts";
import { launchUsOf } from "./subject.ts";

type HostRule = (run: Run, budget: Budget) => Finding[];

/** So many of one operation come from a loop. */
const repeated = 16;
/** A read of this much fetches a few scalars. */
const scalarBytes = 64;

const readsInLoops = ({ copies }: Run) =>
  copies.filter(
    ({ direction, count, bytes }) => direction === "from-device" && count >= repeated && bytes <= scalarBytes * count,
  );

const launches: HostRule = (run, budget) => {
  // Where the host waits for values, the gaps between kernels are due to that.
  const { scale, idleUs } = { ...budget, ...(readsInLoops(run).length > 0 && { idleUs: 0 }) };
  const operations = total(run.kernels, (kernel) => kernel.launches) + total(run.copies, (copies) => copies.count);
  const shortUs = Math.max(2 * launchUsOf(run), idleUs / operations);
  const isShort = ({ launches, medianUs }: Run["kernels"][number]) => launches >= repeated && medianUs < shortUs;
  const short = run.kernels.filter(isShort);
  if (isCpu(run.backend) || short.length === 0) return [];
  const count = total(short, (kernel) => kernel.launches);
  const ownUs = total(short, ({ totalUs }) => totalUs);
  return [
    {
      rule: "launches",
      title: "A loop of kernels too short to be worth launching",
      evidence:
        `${formatCount(count)} launches of ${plural(short.length, "kernel")} ` +
        `take about ${formatDuration(total(short, (kernel) => kernel.medianUs * kernel.launches) / count)} ` +
        `each, and launching one that does nothing takes about ${formatDuration(launchUsOf(run) + idleUs / operations)}.`,
      remedy:
        "Move the `loop` inside the `map` where elements do not depend on " +
        "each other, use a `map` over independent iterations, or give each " +
        "step more data.",
      savingUs: scale * ownUs + (idleUs * count) / operations,
      source: short[0].sources.at(0),
      kernels: short.map((kernel) => run.kernels.indexOf(kernel)),
    },
  ];
};

const reads: HostRule = (run, { idleUs }) => {
  const waits = total(readsInLoops(run), ({ count }) => count);
  return readsInLoops(run).map(({ count, totalUs, source }) => ({
    rule: "reads",
    title: "The host reads from the device inside a loop",
    evidence:
      `It waits ${formatCount(count)} times for a value from here. Each ` +
      `wait leaves the device with nothing queued, and costs about ${formatDuration(totalUs / count + idleUs / waits)}.`,
    remedy:
      "The host needs a value that decides a size, a branch or whether " +
      "a `while` loop goes on. Use a `for` loop, test only after every " +
      "so many steps, or move the loop inside the `map`.",
    savingUs: totalUs + (idleUs * count) / waits,
    source,
    kernels: [],
  }));
};

const copies: HostRule = (run, { scale }) =>
  run.copies
    .filter(({ direction }) => direction === "on-device")
    .map(({ name, count, bytes, totalUs, source }) => ({
      rule: "copies",
      title: "An array is copied",
      evidence: `${plural(count, "copy", "copies")} of ${name} move ${formatBytes(bytes)} and compute nothing.`,
      remedy: "Update the array in place, by giving it a unique type, or compute it where it is to end up.",
      savingUs: scale * totalUs,
      source,
      kernels: [],
    }));

export const hostRules = [launches, reads, copies];
