/** `kenaz benchcmp`. */
import { type BenchResult, keyOf, type Measurements, parseResults } from "../../profiles/bench/results.ts";
import { estimate } from "../../profiles/bench/sampling.ts";
import { parseJson, readForeign } from "../../profiles/exchange/files.ts";
import { coloured } from "../report.ts";
import { printable } from "../table.ts";

export interface BenchcmpOptions {
  readonly sortBy?: keyof typeof badness;
  readonly order: "worst-first" | "best-first";
}

interface Change {
  readonly key: string;
  readonly dataset: string;
  readonly speedup: number;
  readonly isSignificant: boolean;
  readonly memory: string;
}

const slower = 0.99;

const geometricMean = (changes: readonly Change[]) =>
  Math.exp(changes.reduce((sum, { speedup }) => sum + Math.log(speedup), 0) / Math.max(changes.length, 1));

/** The worst group has the most. */
const badness = {
  significant: (group: readonly Change[]) =>
    group.filter(({ isSignificant, speedup }) => isSignificant && speedup < slower).length,
  "geomean-significant": (group: readonly Change[]) =>
    -geometricMean(group.filter(({ isSignificant }) => isSignificant)),
  "geomean-all": (group: readonly Change[]) => -geometricMean(group),
};

/** Runs of under a microsecond may all count as none. */
const leastMeanUs = 0.01;

function changeOf(result: BenchResult, before: Measurements, after: Measurements): Change {
  const [old, fresh] = [estimate(before.runtimes), estimate(after.runtimes)];
  const memory = Object.entries(after.bytes ?? {}).flatMap(([space, bytes]) => {
    const ratio = (bytes / (before.bytes?.[space] ?? NaN)).toFixed(2);
    return /^\d/.test(ratio) && ratio !== "1.00" ? ` (mem: ${ratio}x@${space})` : [];
  });
  return {
    key: keyOf(result),
    dataset: result.dataset,
    speedup: Math.max(old.mean, leastMeanUs) / Math.max(fresh.mean, leastMeanUs),
    isSignificant: Math.abs(old.mean - fresh.mean) > (old.deviation + fresh.deviation) / 2,
    memory: memory.join(""),
  };
}

const byName = (a: string, b: string) => (a < b ? -1 : Number(a > b));
const labelOf = (result: BenchResult) => printable(`${keyOf(result)}, ${result.dataset}`);

/** The results that have times, by name. */
function timesIn(path: string) {
  const results = readForeign("compare", path, (bytes) => parseResults(parseJson(bytes)));
  return new Map(
    results.map((result) => {
      const { outcome } = result;
      const times = typeof outcome !== "string" && outcome.runtimes.length > 0 ? outcome : undefined;
      if (!times) console.error(`Failed in ${path}: ${labelOf(result)}`);
      return [labelOf(result), { result, times }];
    }),
  );
}

export function benchcmp(baseline: string, changed: string, { sortBy, order }: BenchcmpOptions): void {
  const [before, after] = [timesIn(baseline), timesIn(changed)];
  for (const label of before.keys()) if (!after.has(label)) console.error(`Only in ${baseline}: ${label}`);
  for (const label of after.keys()) if (!before.has(label)) console.error(`Only in ${changed}: ${label}`);
  const changes = [...after].flatMap(([label, { result, times }]) => {
    const old = before.get(label)?.times;
    return old && times ? changeOf(result, old, times) : [];
  });
  changes.sort((a, b) => byName(a.key, b.key) || byName(a.dataset, b.dataset));
  const groups = [...Map.groupBy(changes, ({ key }) => key).values()];
  if (sortBy) groups.sort((a, b) => (badness[sortBy](b) - badness[sortBy](a)) * (order === "best-first" ? -1 : 1));

  const width = changes.reduce((most, { dataset }) => Math.max(most, dataset.length + 1), 40);
  const line = ({ dataset, speedup, isSignificant, memory }: Change) => {
    const figure = `${speedup.toFixed(2)}x`.padStart(10);
    const isMarked = isSignificant && (speedup < slower || speedup > 1 / slower);
    return `  ${printable(`${dataset}:`.padEnd(width))}${isMarked ? coloured(speedup > 1 ? "green" : "red", figure) : figure}${printable(memory)}`;
  };
  for (const group of groups)
    console.log(["", coloured("bold", printable(group[0].key)), ...group.map(line)].join("\n"));
}
