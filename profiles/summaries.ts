/** A run's summary as a row of `runs`. */
import type { Labels, RunSummary } from "./run.ts";

export const summaryColumns = {
  status: "status",
  origin: "origin",
  startedAt: "started_at",
  path: "path",
  entry: "entry",
  toolchain: "toolchain",
  compilerVersion: "compiler_version",
  commit: "git_commit",
  backend: "backend",
  device: "device",
  inputLabel: "input_label",
  inputHash: "input_hash",
  resultHash: "result_hash",
  medianUs: "median_us",
  spread: "spread",
  peakBytes: "peak_bytes",
} as const satisfies Record<Exclude<keyof RunSummary, "id" | keyof Labels>, string>;

const fields = Object.entries(summaryColumns).map(([field, column]) => `run.${column} AS "${field}"`);

/** For a query that calls the table `run`. */
export const selectSummary = `SELECT run.id, ${fields.join()}, run.name, nullif(run.is_pinned, 0) AS isPinned,
  nullif((SELECT json_group_array(tag ORDER BY tag) FROM tags WHERE tags.run = run.id), '[]') AS tags`;

export type SummaryRow = Readonly<Record<string, string | number | null>>;

export function summaryOfRow({ tags, isPinned, ...columns }: SummaryRow): RunSummary {
  const present = Object.fromEntries(Object.entries(columns).filter(([, value]) => value !== null));
  const labels: Labels = {
    ...(typeof tags === "string" && { tags: JSON.parse(tags) as string[] }),
    ...(isPinned !== null && { isPinned: true }),
  };
  return { ...present, ...labels } as RunSummary;
}

export const labelsOf = ({ name, tags, isPinned }: Labels): Labels => ({
  ...(name && { name }),
  ...(tags && { tags }),
  ...(isPinned && { isPinned }),
});

export function summaryOf(run: RunSummary): RunSummary {
  const kept = Object.entries(run).filter(([field]) => field === "id" || field in summaryColumns);
  return { ...Object.fromEntries(kept), ...labelsOf(run) } as RunSummary;
}
