/** All that an editor draws among the lines that it shows. Nothing after those lines is checked for it. */
import { ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { offsetAt } from "../syntax/source.ts";
import { parseTests } from "../testing/test-blocks.ts";
import { describeEntry } from "../types/entry-points.ts";
import type { Analysis } from "./analysis.ts";
import { hints, type Hint } from "./hints.ts";
import { folds, outline, type Fold } from "./outline.ts";
import type { Project } from "./project.ts";
import { isPun } from "./references.ts";

/** An entry point, or a test block. */
export interface Runnable {
  readonly line: number;
  readonly entry: string;
  /** For a test block, the lines of its cases. */
  readonly cases?: readonly number[];
  readonly hasTests: boolean;
}

export interface Survey {
  /** Complete as far as the lines go. */
  readonly diagnostics: readonly Diagnostic[];
  readonly hints: readonly Hint[];
  readonly folds: readonly Fold[];
  /** Those of the whole file. */
  readonly runnables: readonly Runnable[];
}

/** A fix cannot replace a word that plays two parts: the field and the name in `{x}`, or both names in `loop x`. */
export function withSafeFixes(analysis: Analysis, found: Diagnostic): Diagnostic {
  const { source } = analysis.parsed;
  if (found.range.file !== source.path || found.fixes.length === 0) return found;
  const fixes = found.fixes.filter(({ range }) => {
    const start = offsetAt(source, range.line, range.column);
    const { binders, uses } = analysis.indexAt(start);
    return !(binders.has(start) && uses.has(start)) && !isPun(analysis, start);
  });
  return { ...found, fixes };
}

/** The file's own, in the declarations that start no later than an offset. */
export function problems(project: Project, path: string, upTo: number): Diagnostic[] {
  const analysis = project.analyse(path, upTo);
  const found = [...analysis.diagnostics];
  for (const entry of analysis.checked.entries) {
    try {
      describeEntry(entry);
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      found.push(...error.diagnostics);
    }
  }
  return found.filter(({ range }) => range.file === path).map((problem) => withSafeFixes(analysis, problem));
}

function runnables(project: Project, path: string): Runnable[] {
  const { cases, properties } = parseTests(project.text(path));
  const tested = new Set([...properties, ...cases.flatMap(({ entries }) => entries)]);
  const entries = outline(project, path)
    .filter(({ kind }) => kind === "entry")
    .map(({ name, range }) => ({ line: range.line, entry: name, hasTests: tested.has(name) }));
  const blocks = [...Map.groupBy(cases, ({ block }) => block)].map(([line, own]) => ({
    line,
    entry: own[0].entries[0],
    cases: own.map((test) => test.line),
    hasTests: true,
  }));
  return [...entries, ...blocks];
}

export const survey = (project: Project, path: string, start: number, end: number): Survey => ({
  diagnostics: problems(project, path, end),
  hints: hints(project, path, start, end),
  folds: folds(project, path, start, end),
  runnables: runnables(project, path),
});
