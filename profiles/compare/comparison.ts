/** What changed between two runs. */
import { total } from "../analysis/sums.ts";
import { RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import type { KernelStatistics, Run } from "../run.ts";
import type { Store } from "../store.ts";
import { summaryOf } from "../summaries.ts";
import { cautionsOf, differencesOf } from "./differences.ts";
import { matchKernels, type KernelGroup, type Side } from "./matching.ts";
import type { Comparison, Figure, KernelChange, KernelMatch, WaterfallStep } from "./shapes.ts";
import { judge } from "./significance.ts";
import { timedAlike } from "./timed-alike.ts";

export type Texts = Pick<Store, "text">;

export const sideOf = ({ kernels, sources }: Pick<Run, "kernels" | "sources">, texts: Texts): Side => ({
  kernels,
  files: sources.map(({ path, hash }) => ({ path, text: texts.text(hash) })),
});

export const timeOf = (parts: readonly { readonly totalUs: number }[]): number =>
  total(parts, ({ totalUs }) => totalUs);

const launchesOf = (kernels: readonly KernelStatistics[]) => total(kernels, ({ launches }) => launches);

export function compareRuns(first: Run, second: Run, texts: Pick<Store, "text" | "events">): Comparison {
  const [before, after] = timedAlike([first, second], texts);
  const unfinished = [before, after].find(({ status }) => status !== "finished");
  if (unfinished) throw new RunError("input", `Run #${unfinished.id} did not finish, so it has no time to compare.`);
  const cost = ({ beforeUs, afterUs }: KernelMatch) => Math.max(beforeUs, afterUs);
  const kernels = matchKernels(sideOf(before, texts), sideOf(after, texts))
    .map(describeGroup)
    .sort((a, b) => cost(b) - cost(a));
  const isRetimed = before !== first || after !== second;
  return {
    before: summaryOf(before),
    after: summaryOf(after),
    ...judge(before, after),
    differences: differencesOf(before, after),
    cautions: cautionsOf(before, after),
    figures: measures.map(([name, unit, of]) => ({
      name: name === "Kernels" && isRetimed ? "Kernels, by timeline" : name,
      unit,
      before: of(before),
      after: of(after),
    })),
    kernels,
    waterfall: waterfallOf(before, after, kernels),
  };
}

const measures: readonly (readonly [string, Figure["unit"], (run: Run) => number])[] = [
  ["Total time", "us", ({ medianUs }) => medianUs],
  ["Kernels", "us", ({ kernels }) => timeOf(kernels)],
  ["Launches", "count", ({ kernels }) => launchesOf(kernels)],
  ["Copies", "us", ({ copies }) => timeOf(copies)],
  ["Copied", "bytes", ({ copies }) => total(copies, ({ bytes }) => bytes)],
  ["Peak memory", "bytes", ({ peakBytes }) => peakBytes],
  ["Compile time", "us", ({ overheads }) => overheads.buildUs ?? overheads.compileUs],
];

function describeGroup({ before, after, isGuess }: KernelGroup): KernelMatch {
  return {
    name: (after.at(0) ?? before[0]).name,
    before: before.map(({ name }) => name),
    after: after.map(({ name }) => name),
    change: changeOf(before.length, after.length),
    isGuess,
    beforeUs: timeOf(before),
    afterUs: timeOf(after),
    launches: [launchesOf(before), launchesOf(after)],
    notes: before.length > 0 && after.length > 0 ? notesOn(before[0], after[0]) : [],
  };
}

function changeOf(before: number, after: number): KernelChange {
  if (before === 0 || after === 0) return before === 0 ? "added" : "removed";
  if (before === after) return before === 1 ? "kept" : "regrouped";
  return before > after ? "fused" : "split";
}

/** Each gives nothing where the run does not know. */
const traits: Readonly<Record<string, (kernel: KernelStatistics) => string | false>> = {
  registers: ({ resources }) => !!resources?.registers && `${resources.registers}`,
  "shared memory": ({ threads, sharedBytes, resources }) =>
    threads > 0 && formatBytes(sharedBytes + (resources?.staticSharedBytes ?? 0)),
  shape: ({ blocks, threads }) => threads > 0 && `${blocks} × ${threads}`,
};

const notesOn = (before: KernelStatistics, after: KernelStatistics): string[] =>
  Object.entries(traits).flatMap(([name, of]) => {
    const [was, is] = [of(before), of(after)];
    return was && is && was !== is ? `${name} ${was} → ${is}` : [];
  });

/** Kernels and copies are timed in a repetition of their own, so what they leave unexplained is a step too. */
function waterfallOf(before: Run, after: Run, kernels: readonly KernelMatch[]): WaterfallStep[] {
  const explained = [
    ...kernels.map(({ name, beforeUs, afterUs }, match) => ({ name, changeUs: afterUs - beforeUs, match })),
    { name: "Copies", changeUs: timeOf(after.copies) - timeOf(before.copies) },
  ];
  const restUs = explained.reduce((rest, { changeUs }) => rest - changeUs, after.medianUs - before.medianUs);
  return [...explained, { name: "Host and gaps", changeUs: restUs }]
    .filter(({ changeUs }) => changeUs !== 0)
    .sort((a, b) => a.changeUs - b.changeUs);
}
