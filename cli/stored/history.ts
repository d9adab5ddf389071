/** `kenaz history`. */
import { resolve } from "node:path";
import { RunError } from "../../profiles/failure.ts";
import { formatDuration, plural } from "../../profiles/format.ts";
import { historyOf } from "../../profiles/history/history.ts";
import { findRun } from "../../profiles/history/references.ts";
import { isProgram } from "../../profiles/language-text.ts";
import type { Grouping, History, HistoryPoint, Step } from "../../profiles/history/shapes.ts";
import { describeStep } from "../../profiles/history-text.ts";
import type { Run } from "../../profiles/run.ts";
import type { Store } from "../../profiles/store.ts";
import { printJson } from "../report.ts";
import { formatTable, printable, shortPath, type Column } from "../table.ts";
import { localTime } from "./runs.ts";
import { withStore } from "./with-store.ts";

export interface HistoryOptions {
  readonly by: Grouping;
  readonly last?: number;
  readonly kernel?: string;
  readonly json?: true;
}

const barWidth = 24;

function runOf(store: Store, word: string): Run {
  if (!isProgram(word)) return findRun(store, word);
  const latest = store.list({ path: resolve(word), limit: 1 }).at(0);
  if (!latest) throw new RunError("input", `${word} has no runs yet. Record one with: kenaz profile ${word}`);
  return findRun(store, latest.id);
}

function seriesOf({ points, steps, kernels }: History, wanted: string | undefined) {
  if (wanted === undefined) return { timesUs: points.map(({ medianUs }) => medianUs), steps };
  const kernel = kernels.find(({ name }) => name === wanted) ?? kernels.find(({ name }) => name.includes(wanted));
  if (kernel) return kernel;
  throw new RunError(
    "input",
    `No kernel is named "${wanted}". There are: ${kernels.map(({ name }) => name).join(", ") || "none"}.`,
  );
}

function chart(history: History, timesUs: readonly (number | null)[], steps: readonly Step[], by: Grouping): string {
  const longest = Math.max(...timesUs.map((us) => us ?? 0));
  const rows = history.points.map((point, at) => ({
    ...point,
    us: timesUs[at],
    step: steps.find((step) => step.at === at),
  }));
  const pinned = ({ run }: HistoryPoint) => run === history.baseline?.run && "(baseline)";
  const columns: Column<(typeof rows)[number]>[] = [
    { title: by[0].toUpperCase() + by.slice(1), cell: ({ label }) => label },
    { title: "When", cell: ({ startedAt }) => localTime(startedAt) },
    { title: "Median", isFigure: true, cell: ({ us }) => (us === null ? "" : formatDuration(us)) },
    { title: "", cell: ({ us }) => "▇".repeat(Math.ceil((barWidth * (us ?? 0)) / longest) || 0) },
    {
      title: "",
      cell: (row) => [row.name, pinned(row), row.step && describeStep(row.step)].filter(Boolean).join("  "),
    },
  ];
  return formatTable(columns, rows);
}

export const history = (word: string, { by, last, kernel, json }: HistoryOptions): Promise<void> =>
  withStore((store) => {
    const run = runOf(store, word);
    const found = historyOf(store, { run: run.id, by, last });
    if (json) return printJson(found);
    if (found.points.length === 0) throw new RunError("input", `No run like #${run.id} has finished.`);
    const series = seriesOf(found, kernel);
    const subject = `${"name" in series ? `${series.name} of ` : ""}${run.entry && `${run.entry} in `}${shortPath(run.path)}`;
    console.log(
      printable([subject, run.inputLabel, run.device, plural(found.runCount, "run")].filter(Boolean).join(" · ")),
    );
    console.log(`\n${chart(found, series.timesUs, series.steps, by)}`);
  });
