/** Lines up the kernels of any number of runs of a program. */
import type { KernelStatistics, Run } from "../run.ts";
import { sideOf, timeOf, type Texts } from "./comparison.ts";
import { isForeign, matchKernels, type Side } from "./matching.ts";
import { listKernels } from "./words.ts";

export interface KernelRow {
  /** The kernels of the first run that has any. */
  readonly name: string;
  readonly isGuess: boolean;
  /** For each run, the kernels that do this row's work. */
  readonly cells: readonly { readonly kernels: readonly string[]; readonly totalUs: number }[];
}

const hasPlaces = ({ kernels }: Side) => kernels.some(({ sources }) => sources.length > 0);

/**
 * Costliest first. Each run is matched with the first that has source places, and what that leaves over with the run
 * before it. A run without places is matched with another release of its compiler, if one has them.
 */
export function alignKernels(runs: readonly Pick<Run, "kernels" | "sources">[], texts: Texts): KernelRow[] {
  interface Row {
    readonly kernels: Set<KernelStatistics>;
    isGuess: boolean;
  }
  const rowOf = new Map<KernelStatistics, Row>(
    runs.flatMap(({ kernels }) => kernels.map((kernel) => [kernel, { kernels: new Set([kernel]), isGuess: false }])),
  );
  const sides = runs.map((run) => sideOf(run, texts));
  const placed = sides.filter(hasPlaces);
  const [first, ...others] = [...placed, ...sides.filter((side) => !hasPlaces(side))];
  const release = placed.find(({ kernels }) => kernels.every(isForeign)) ?? first;
  const isUnmatched = (kernel: KernelStatistics) => !first.kernels.some((it) => rowOf.get(it) === rowOf.get(kernel));
  const leftOver = (side: Side) => ({ ...side, kernels: side.kernels.filter(isUnmatched) });
  function unite(groups: ReturnType<typeof matchKernels>): void {
    for (const { before, after, isGuess } of groups) {
      const rows = [...before, ...after].map((kernel) => rowOf.get(kernel)!);
      const kernels = new Set(rows.flatMap((row) => [...row.kernels]));
      const united = { kernels, isGuess: isGuess || rows.some((row) => row.isGuess) };
      for (const kernel of kernels) rowOf.set(kernel, united);
    }
  }
  for (const [at, side] of others.entries()) {
    unite(matchKernels(hasPlaces(side) ? first : release, side));
    if (at > 0) unite(matchKernels(leftOver(others[at - 1]), leftOver(side)));
  }

  const cost = ({ cells }: KernelRow) => Math.max(...cells.map(({ totalUs }) => totalUs));
  return [...new Set(rowOf.values())]
    .map(({ kernels, isGuess }) => {
      const cells = runs
        .map((run) => run.kernels.filter((kernel) => kernels.has(kernel)))
        .map((own) => ({ kernels: own.map(({ name }) => name), totalUs: timeOf(own) }));
      return { name: listKernels(cells.find((cell) => cell.kernels.length > 0)!.kernels), isGuess, cells };
    })
    .sort((a, b) => cost(b) - cost(a));
}
