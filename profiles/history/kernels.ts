/** Each kernel's time over the points of a history. */
import { alignKernels } from "../compare/alignment.ts";
import type { Store } from "../store.ts";
import type { KernelHistory } from "./shapes.ts";
import { findSteps } from "./steps.ts";

interface Point {
  readonly id: number;
  readonly version: string;
}

interface Kernel {
  readonly name: string;
  readonly identity: string;
  readonly us: number;
}

/** A point with its kernels. Points of one `lineUp` have the same ones. */
interface Entry extends Point {
  readonly kernels: readonly Kernel[];
  readonly lineUp: string;
}

interface Line extends Omit<Kernel, "us"> {
  readonly timesUs: (number | null)[];
}

/** Matching by what kernels compute reads whole runs, so it is kept for the latest line-ups. */
const mostAligned = 8;
const mostKernels = 50;

function entryOf(store: Store, point: Point): Entry {
  const query = "SELECT name, identity, total_us AS us FROM kernels WHERE run = ? AND rank <= ? ORDER BY rank";
  const kernels = store.query<Kernel>(query, point.id, mostKernels);
  return {
    ...point,
    kernels,
    lineUp: kernels
      .map(({ identity }) => identity)
      .sort()
      .join(),
  };
}

/** By line-up and identity, a number that is equal for kernels that do the same work. */
function alignedRows(store: Store, newestFirst: readonly Entry[]): Map<string, Map<string, number>> {
  const latest = [...Map.groupBy(newestFirst, ({ lineUp }) => lineUp).values()]
    .slice(0, mostAligned)
    .map(([entry]) => entry);
  const runs = latest.length > 1 ? latest.flatMap(({ id }) => store.get(id) ?? []) : [];
  // Another process may have deleted one.
  const rows = runs.length === latest.length ? alignKernels(runs, store) : [];
  const rowsOf = ({ kernels }: Entry, at: number) =>
    kernels.map(
      ({ name, identity }) => [identity, rows.findIndex(({ cells }) => cells[at].kernels.includes(name))] as const,
    );
  return new Map(latest.map((entry, at) => [entry.lineUp, new Map(rowsOf(entry, at).filter(([, row]) => row >= 0))]));
}

export function kernelHistories(store: Store, points: readonly Point[]): KernelHistory[] {
  const newestFirst = points.map((point) => entryOf(store, point)).reverse();
  const aligned = alignedRows(store, newestFirst);
  const lines = new Set<Line>();
  const byKey = new Map<string | number, Line>();
  for (const [age, { kernels, lineUp }] of newestFirst.entries()) {
    const [rows, at] = [aligned.get(lineUp), points.length - 1 - age];
    for (const { name, identity, us } of kernels) {
      const key = rows?.get(identity) ?? identity;
      const line = byKey.get(key) ?? { name, identity, timesUs: points.map(() => null) };
      lines.add(line);
      byKey.set(key, line).set(identity, line);
      line.timesUs[at] = (line.timesUs[at] ?? 0) + us;
    }
  }
  const costs = new Map([...lines].map((line) => [line, line.timesUs.reduce((sum: number, us) => sum + (us ?? 0), 0)]));
  const costliest = [...costs].sort(([, a], [, b]) => b - a).slice(0, mostKernels);
  return costliest.map(([line]) => {
    const ran = [...points.keys()].filter((at) => line.timesUs[at] !== null);
    const steps = findSteps(ran.map((at) => ({ us: line.timesUs[at] ?? 0, version: points[at].version })));
    return { ...line, steps: steps.map(({ at, speedup }) => ({ at: ran[at], speedup })) };
  });
}
