/** What changed between two runs. */
import type { Comparison, KernelPair, KernelStatistics, Run, RunSummary } from "./run.ts";
import { quartiles } from "./statistics.ts";

/** Repetitions within one process understate how much two processes differ, so less than this is never a change. */
const leastChange = { factor: 1.05, us: 1 };

export function compareRuns(before: Run, after: Run): Comparison {
  const aspects = {
    program: "path",
    entry: "entry",
    backend: "backend",
    device: "device",
    input: "inputHash",
    result: "resultHash",
  } as const satisfies Record<Comparison["differences"][number], keyof Run>;
  const names = Object.keys(aspects) as (keyof typeof aspects)[];
  return {
    before: summaryOf(before),
    after: summaryOf(after),
    speedup: before.medianUs === after.medianUs ? 1 : before.medianUs / after.medianUs,
    verdict: isClearlyFaster(after, before) ? "faster" : isClearlyFaster(before, after) ? "slower" : "same",
    differences: names.filter((name) => before[aspects[name]] !== after[aspects[name]]),
    kernels: pairKernels(before.kernels, after.kernels),
  };
}

function summaryOf(run: Run): RunSummary {
  const { id, startedAt, path, entry, backend, device, inputLabel, inputHash, resultHash } = run;
  const { medianUs, spread, peakBytes } = run;
  return {
    id,
    startedAt,
    path,
    entry,
    backend,
    device,
    inputLabel,
    inputHash,
    resultHash,
    medianUs,
    spread,
    peakBytes,
  };
}

const isClearlyFaster = (run: Run, other: Run): boolean =>
  run.medianUs * leastChange.factor + leastChange.us < other.medianUs &&
  quartiles(run.samplesUs).upper < quartiles(other.samplesUs).lower;

type Key = (kernel: KernelStatistics) => string | undefined;

/** From the surest to the loosest. Kernels with the same key are paired in order of cost. */
const matchers: readonly (readonly [KernelPair["matchedBy"], Key])[] = [
  ["identity", ({ identity }) => identity],
  ["source", ({ kind, sources: [main] }) => main && `${kind} ${main.definition} ${main.line} ${main.column}`],
  ["source", ({ kind, sources: [main] }) => main && `${kind} ${main.definition}`],
  ["source", ({ sources: [main] }) => main && `${main.definition} ${main.line}`],
];

function pairKernels(before: readonly KernelStatistics[], after: readonly KernelStatistics[]): KernelPair[] {
  const pairs: KernelPair[] = [];
  const [removed, added] = [new Set(before), new Set(after)];
  for (const [matchedBy, keyOf] of matchers) {
    const candidates = Map.groupBy(removed, keyOf);
    candidates.delete(undefined);
    for (const kernel of added) {
      const match = candidates.get(keyOf(kernel))?.shift();
      if (!match) continue;
      pairs.push({ before: match, after: kernel, matchedBy });
      removed.delete(match);
      added.delete(kernel);
    }
  }
  for (const kernel of removed) pairs.push({ before: kernel });
  for (const kernel of added) pairs.push({ after: kernel });
  const cost = (pair: KernelPair) => Math.max(pair.before?.totalUs ?? 0, pair.after?.totalUs ?? 0);
  return pairs.sort((a, b) => cost(b) - cost(a));
}
