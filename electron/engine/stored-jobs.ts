/** Work on stored runs as a whole, and tuning. */
import type { Format } from "../../profiles/exchange/formats.ts";
import { deleteRuns, restoreRuns } from "../../profiles/history/deletion.ts";
import { historyOf } from "../../profiles/history/history.ts";
import { relabel } from "../../profiles/history/labels.ts";
import { findRun } from "../../profiles/history/references.ts";
import type { HistoryQuery } from "../../profiles/history/shapes.ts";
import type { Labels } from "../../profiles/run.ts";
import type { Store } from "../../profiles/store.ts";
import type { Control } from "../../profiles/trial.ts";
import type { TuneRequest } from "../../profiles/tuning/shapes.ts";

export const storedJobs = (store: () => Store, control: Control) => ({
  history: (query: HistoryQuery) => historyOf(store(), query),
  relabel: (id: number, labels: Labels) => relabel(store(), id, labels),
  deleteRuns: (ids: readonly number[]) => deleteRuns(store(), ids),
  restoreRuns: (ids: readonly number[]) => restoreRuns(store(), ids),

  importFile: async (path: string) => (await import("../../profiles/exchange/import.ts")).importFile(store(), path),
  exportFile: async (id: number, path: string, format: Format, against: number | undefined) => {
    const { exportRun } = await import("../../profiles/exchange/export.ts");
    const before = against === undefined ? undefined : findRun(store(), against);
    await exportRun(store(), findRun(store(), id), path, { format, before });
  },
  tune: async (request: TuneRequest) => (await import("../../profiles/tuning/tune.ts")).tune(request, control),
});
