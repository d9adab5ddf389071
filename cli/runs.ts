/** `kenaz runs`. */
import { resolve } from "node:path";
import { formatBytes, formatDuration } from "../profiles/format.ts";
import type { RunSummary } from "../profiles/run.ts";
import { openStore } from "../profiles/store.ts";
import { printJson } from "./report.ts";
import { formatTable, shortPath, type Column } from "./table.ts";

export interface RunsOptions {
  readonly limit?: number;
  readonly json?: true;
}

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

const columns: readonly Column<RunSummary>[] = [
  { title: "Run", isFigure: true, cell: ({ id }) => `#${id}` },
  { title: "When", cell: ({ startedAt }) => localTime(startedAt) },
  { title: "Program", cell: ({ path, entry }) => shortPath(path) + (entry === "main" ? "" : `:${entry}`) },
  { title: "Median", isFigure: true, cell: ({ medianUs }) => formatDuration(medianUs) },
  { title: "Peak", isFigure: true, cell: ({ peakBytes }) => formatBytes(peakBytes) },
  { title: "Input", cell: ({ inputLabel }) => inputLabel },
  { title: "Back end", cell: ({ backend }) => backend },
  { title: "Device", cell: ({ device }) => device },
];

export function runs(path: string | undefined, { limit, json }: RunsOptions): void {
  const store = openStore();
  const summaries = store.list({ path: path && resolve(path), limit });
  store.close();
  if (json) printJson(summaries);
  else if (summaries.length > 0) console.log(formatTable(columns, summaries));
  else console.error(`No runs yet. Record one with: kenaz profile ${path ?? "program.fut"}`);
}
