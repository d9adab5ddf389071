/** Each kernel's time over the points of a history. */
import { alignKernels } from "../compare/alignment.ts";
import type { Store } from "../store.ts";
import type { KernelHistory } from "./shapes.ts";
import { findSteps } from "./steps.ts";

interface Point {
  readonly id: number;
  readonly version: string;
}

interface Line {
  readonly name: string;
  readonly identity: string;
  readonly timesUs: (number | null)[];
}

/** Matching by what kernels compute reads whole runs, so it is kept for the latest versions. */
const mostAlignedVersions = 12;
const mostKernels = 50;

/** For the kernels of the latest versions, by version and name, a key that is equal for those that do the same work. */
function alignedKeys(store: Store, newestFirst: readonly Point[]): Map<string, number> {
  const versions = [...Map.groupBy(newestFirst, ({ version }) => version)].slice(0, mostAlignedVersions);
  const runs = versions.length > 1 ? versions.flatMap(([, [{ id }]]) => store.get(id) ?? []) : [];
  const keys = alignKernels(runs, store).flatMap(({ cells }, row) =>
    cells.flatMap(({ kernels }, at) => kernels.map((name) => [`${versions[at][0]} ${name}`, row] as const)),
  );
  return new Map(keys);
}

export function kernelHistories(store: Store, points: readonly Point[]): KernelHistory[] {
  const newestFirst = points.toReversed();
  const aligned = alignedKeys(store, newestFirst);
  const lines = new Set<Line>();
  const byKey = new Map<string | number, Line>();
  for (const [age, { id, version }] of newestFirst.entries()) {
    const query = "SELECT name, identity, total_us AS us FROM kernels WHERE run = ? AND rank <= ? ORDER BY rank";
    for (const { name, identity, us } of store.query<{ name: string; identity: string; us: number }>(
      query,
      id,
      mostKernels,
    )) {
      const key = aligned.get(`${version} ${name}`) ?? identity;
      const line = byKey.get(key) ?? { name, identity, timesUs: points.map(() => null) };
      lines.add(line);
      byKey.set(key, line).set(identity, line);
      const at = points.length - 1 - age;
      line.timesUs[at] = (line.timesUs[at] ?? 0) + us;
    }
  }
  const cost = ({ timesUs }: Line) => timesUs.reduce((sum: number, us) => sum + (us ?? 0), 0);
  const costliest = [...lines].sort((a, b) => cost(b) - cost(a)).slice(0, mostKernels);
  return costliest.map((line) => {
    const readings = line.timesUs.flatMap((us, at) => (us === null ? [] : { us, version: points[at].version, at }));
    return { ...line, steps: findSteps(readings).map(({ at, speedup }) => ({ at: readings[at].at, speedup })) };
  });
}
