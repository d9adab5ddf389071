/** `kenaz report`, and how every command prints a run. */
import { analyse } from "../profiles/analysis/analyse.ts";
import { compareRuns } from "../profiles/comparison.ts";
import { findRun } from "../profiles/history/references.ts";
import type { Run } from "../profiles/run.ts";
import { openStore, type Store } from "../profiles/store.ts";
import { describeViews } from "./analysis-text.ts";
import type { View } from "./commands/views.ts";
import { printJson } from "./report.ts";
import { describeRun } from "./run-text.ts";

export interface ShowOptions {
  readonly json?: true;
  readonly show?: readonly View[];
}

export function showRun(store: Store, run: Run, { json, show }: ShowOptions): void {
  const analysis = analyse(run);
  if (json) return printJson({ ...run, analysis });
  const previous = store.previous(run.id);
  const before = previous && store.get(previous.id);
  const views = show ?? (analysis.advice.length > 0 ? ["kernels", "advice"] : ["kernels"]);
  console.log(describeRun(run, before && compareRuns(before, run), analysis.cautions));
  console.log(`\n${describeViews(run, analysis, views)}`);
}

export function report(reference: string, options: ShowOptions): void {
  const store = openStore();
  try {
    showRun(store, findRun(store, reference), options);
  } finally {
    store.close();
  }
}
