/** A matrix by kernel: across the columns of a row, and over the sizes of a sweep. */
import { basename } from "node:path";
import { alignKernels, type KernelRow } from "../compare/alignment.ts";
import { timedAlike } from "../compare/timed-alike.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import type { Matrix, Scaling } from "./shapes.ts";

const runOf = (store: Store, id: number | undefined) => (id === undefined ? undefined : store.get(id));

/** A column with no run has no kernels. */
export function kernelsAcross(store: Store, ids: readonly (number | undefined)[]): KernelRow[] {
  const alike = timedAlike(
    ids.flatMap((id) => runOf(store, id) ?? []),
    store,
  );
  const runs = ids.map((id) => alike.find((run) => run.id === id) ?? { kernels: [], sources: [] });
  return alignKernels(runs, store);
}

/** One for each sweep and column. A kernel is followed by its name, so a change of version shows as a new line. */
export function scalingsOf(store: Store, { rows, columns, cells }: Matrix): Scaling[] {
  const swept = [...rows.keys()].filter((row) => rows[row].sweep);
  const sweeps = Map.groupBy(swept, (row) =>
    JSON.stringify([rows[row].path, rows[row].entry, rows[row].sweep?.shapes]),
  );
  return [...sweeps.values()].flatMap((positions) =>
    columns.map((_, column) => {
      const { path, sweep } = rows[positions[0]];
      const sizes = positions.map((row) => rows[row].sweep!.size);
      const runs = positions.map((row) => runOf(store, cells[row][column].run?.id));
      const line = (name: string, timeOf: (run: Run) => number | undefined) => {
        const timesUs = runs.map((run) => (run && timeOf(run)) ?? null);
        return { name, timesUs, exponent: exponentOf(sizes, timesUs) };
      };
      const names = new Set(runs.toReversed().flatMap((run) => run?.kernels.map(({ name }) => name) ?? []));
      const kernels = [...names].map((name) =>
        line(name, (run) => run.kernels.find((it) => it.name === name)?.totalUs),
      );
      const series = [line("Total", ({ medianUs }) => medianUs), ...kernels];
      return { title: `${basename(path)} on ${sweep?.shapes}`, column, rows: positions, sizes, series };
    }),
  );
}

function exponentOf(sizes: readonly number[], timesUs: readonly (number | null)[]): number | null {
  const [from, to] = timesUs.flatMap((us, at) => (us ? { us, size: sizes[at] } : [])).slice(-2);
  return to ? Math.log(to.us / from.us) / Math.log(to.size / from.size) : null;
}
