/** `kenaz compare`. */
import { compareRuns } from "../../profiles/compare/comparison.ts";
import { diffRuns } from "../../profiles/compare/diffs.ts";
import type { Comparison, DiffSubject, KernelMatch, TextPair } from "../../profiles/compare/shapes.ts";
import { RunError } from "../../profiles/failure.ts";
import { findRun } from "../../profiles/history/references.ts";
import type { Run } from "../../profiles/run.ts";
import type { Store } from "../../profiles/store.ts";
import { printJson } from "../report.ts";
import { withStore } from "../stored/with-store.ts";
import { comparisonText } from "./comparison-text.ts";
import { pageFor } from "./page.ts";
import { sideBySide } from "./side-by-side.ts";

export interface CompareOptions {
  readonly diff?: DiffSubject;
  readonly kernel?: string;
  /** A share: 0.05 is 5%. */
  readonly failAbove?: number;
  readonly markdown?: true;
  readonly json?: true;
}

/** A run file is imported, but only once `latest` and its like have been looked up. */
async function runsNamed(store: Store, words: readonly string[]): Promise<Run[]> {
  const named = words.map((word) => (word.endsWith(".kenaz") ? word : findRun(store, word)));
  const runs = [];
  for (const it of named) {
    if (typeof it !== "string") runs.push(it);
    else runs.push(findRun(store, (await import("../../profiles/exchange/import.ts")).importFile(store, it)[0].id));
  }
  return runs;
}

function matchesNamed({ kernels }: Comparison, part: string | undefined): readonly KernelMatch[] {
  if (part === undefined) return kernels;
  const named = kernels.filter(({ before, after }) => [...before, ...after].some((name) => name.includes(part)));
  if (named.length === 0) throw new RunError("input", `Neither run has a kernel whose name contains "${part}".`);
  return named;
}

function diffText(pair: TextPair, { markdown }: CompareOptions): string {
  const text = sideBySide(pair, process.stdout.columns || 160);
  return markdown ? text.replace(/^/gm, "    ") : text;
}

export async function compare(first: string, second: string, options: CompareOptions): Promise<void> {
  const { comparison, diff } = await withStore(async (store) => {
    const [before, after] = await runsNamed(store, [first, second]);
    const comparison = compareRuns(before, after, store);
    const diff =
      options.diff &&
      diffRuns(before, after, store, { subject: options.diff, kernels: matchesNamed(comparison, options.kernel) });
    return { comparison, diff };
  });
  if (diff && "absence" in diff) throw new RunError("input", diff.absence);

  if (options.json) printJson({ ...comparison, diffs: diff?.pairs });
  else
    console.log(
      [
        comparisonText(comparison, pageFor(options)),
        ...(diff?.pairs ?? []).map((pair) => diffText(pair, options)),
      ].join("\n\n"),
    );

  const { verdict, speedup } = comparison;
  if (options.failAbove === undefined || verdict !== "slower" || 1 / speedup - 1 <= options.failAbove) return;
  const allowed = `${Number((100 * options.failAbove).toPrecision(12))}%`;
  console.error(`Regression: it takes ${(100 / speedup - 100).toFixed(1)}% longer, and ${allowed} is allowed.`);
  process.exitCode = 1;
}
