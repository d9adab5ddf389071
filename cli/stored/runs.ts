/** `kenaz runs`. */
import { resolve } from "node:path";
import { formatBytes, formatDuration } from "../../profiles/format.ts";
import type { RunSummary } from "../../profiles/run.ts";
import { printJson } from "../report.ts";
import { formatTable, shortPath, type Column } from "../table.ts";
import { withStore } from "./with-store.ts";

export interface RunsOptions {
  readonly limit?: number;
  readonly search?: string;
  readonly deleted?: true;
  readonly json?: true;
}

export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

const labelsText = ({ name, tags = [], isPinned }: RunSummary): string =>
  [name, isPinned && "(baseline)", ...tags.map((tag) => `[${tag}]`)].filter(Boolean).join(" ");

const columns: readonly Column<RunSummary>[] = [
  { title: "Run", isFigure: true, cell: ({ id }) => `#${id}` },
  { title: "When", cell: ({ startedAt }) => localTime(startedAt) },
  { title: "Program", cell: ({ path, entry }) => shortPath(path) + (entry && entry !== "main" ? `:${entry}` : "") },
  {
    title: "Median",
    isFigure: true,
    cell: (run) => (run.status === "finished" ? formatDuration(run.medianUs) : run.status),
  },
  { title: "Peak", isFigure: true, cell: ({ peakBytes }) => formatBytes(peakBytes) },
  { title: "Input", cell: ({ inputLabel }) => inputLabel },
  { title: "Compiler", cell: ({ toolchain }) => (toolchain === "kenaz" ? "" : toolchain) },
  { title: "Back end", cell: ({ origin, backend }) => (origin === "imported" ? origin : backend) },
  { title: "Device", cell: ({ device }) => device },
  { title: "Labels", cell: labelsText },
];

export function printRuns(summaries: readonly RunSummary[]): void {
  const used = columns.filter(({ cell }) => summaries.some((run) => cell(run) !== ""));
  console.log(formatTable(used, summaries));
}

export async function runs(path: string | undefined, { limit, search, deleted, json }: RunsOptions): Promise<void> {
  const summaries = await withStore((store) =>
    store.list({ path: path && resolve(path), limit, search, isDeleted: deleted }),
  );
  if (json) printJson(summaries);
  else if (summaries.length > 0) printRuns(summaries);
  else if (search || deleted) console.error("No run matches.");
  else console.error(`No runs yet. Record one with: kenaz profile ${path ?? "program.fut"}`);
}
