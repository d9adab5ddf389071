/** `kenaz report`, and how every command prints a run. */
import { analyse } from "../profiles/analysis/analyse.ts";
import { compareRuns } from "../profiles/compare/comparison.ts";
import { findRun } from "../profiles/history/references.ts";
import type { Run } from "../profiles/run.ts";
import type { Store } from "../profiles/store.ts";
import { describeViews } from "./analysis-text.ts";
import type { View } from "./commands/views.ts";
import { describeRun } from "./run-text.ts";
import { withStore } from "./stored/with-store.ts";

export interface ShowOptions {
  readonly json?: true;
  readonly show?: readonly View[];
}

export function runText(store: Store, run: Run, { json, show }: ShowOptions): string {
  const analysis = analyse(run);
  if (json) return JSON.stringify({ ...run, analysis }, undefined, 2);
  const previous = run.failure ? undefined : store.previous(run.id);
  const before = previous && store.get(previous.id);
  const usual: View[] = ["kernels", ...(run.counters && "kernels" in run.counters ? (["details"] as const) : [])];
  const views = show ?? (analysis.advice.length > 0 ? [...usual, "advice"] : usual);
  return `${describeRun(run, before && compareRuns(before, run, store), analysis.cautions)}\n\n${describeViews(run, analysis, views)}`;
}

export const showRun = (...given: Parameters<typeof runText>): void => console.log(runText(...given));

export const report = (reference: string, options: ShowOptions): Promise<void> =>
  withStore((store) => showRun(store, findRun(store, reference), options));
