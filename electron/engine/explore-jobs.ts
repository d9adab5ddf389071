/** The engine's side of seeing the compiler and seeing values. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { flowOf } from "../../compiler/core/graph.ts";
import { debug, type DebugQuestion } from "../../compiler/driver/debugger.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { checkFile, type Overlay } from "../../compiler/driver/sources.ts";
import { changesBetween, linesOf, tracePasses } from "../../compiler/explain/passes.ts";
import { explain } from "../../compiler/explain/remarks.ts";
import type { PassChoice } from "../../compiler/pass-choice.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { requireNoErrors } from "../../compiler/syntax/diagnostics.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { RunError } from "../../profiles/failure.ts";
import { formatBytes } from "../../profiles/format.ts";
import { reduceProgram } from "../../profiles/reduce/reduce.ts";
import type { RunRequest } from "../../profiles/run.ts";
import type { Store } from "../../profiles/store.ts";
import { checkSubject, prepareInput } from "../../profiles/subject.ts";
import type { Control } from "../../profiles/trial.ts";
import { captureValues, describeArray } from "../../profiles/values/capturing.ts";
import { findOddElement, statisticsOf, windowNumbers, windowTexts } from "../../profiles/values/viewing.ts";

export interface Compilation {
  readonly path: string;
  readonly backend: Backend;
  readonly passes?: PassChoice;
}

const mostDebuggedBytes = 2 ** 24;

function checked(path: string, unsaved: Overlay) {
  const program = checkFile(path, unsaved);
  requireNoErrors(program.diagnostics);
  return program;
}

let latest: { readonly key: string; readonly trace: ReturnType<typeof tracePasses> } | undefined;

/** Going from pass to pass compiles nothing, and so keeps their times. */
function traceOf(compilation: Compilation, unsaved: Overlay) {
  const program = checked(compilation.path, unsaved);
  const key = JSON.stringify([compilation, program.sources]);
  if (latest?.key !== key) latest = { key, trace: tracePasses(program, compilation.backend, compilation.passes) };
  return latest.trace;
}

export const exploreJobs = (store: () => Store, control: Control) => ({
  remarks: ({ path, backend, passes }: Compilation, unsaved: Overlay) =>
    explain(checked(path, unsaved), backend, { passes }),
  passes: (compilation: Compilation, unsaved: Overlay) => traceOf(compilation, unsaved).steps,
  irAfter: (compilation: Compilation, unsaved: Overlay, step: number, asChanges: boolean, within?: SourceRange) => {
    const { programs } = traceOf(compilation, unsaved);
    const lines = linesOf(programs[Math.min(step, programs.length - 1)], within);
    return asChanges && step > 0 && step < programs.length
      ? changesBetween(linesOf(programs[step - 1], within), lines)
      : lines;
  },
  fusion: (compilation: Compilation, unsaved: Overlay) => {
    const { steps, programs } = traceOf(compilation, unsaved);
    const names = steps.map(({ name }) => name);
    return {
      before: flowOf(programs[Math.max(0, names.indexOf("fuse") - 1)]),
      after: flowOf(programs[Math.max(0, names.lastIndexOf("fuse"))]),
    };
  },

  capture: (request: RunRequest, names: readonly string[], folder: string) =>
    captureValues(request, names, folder, control),
  ...{ describeArray, windowTexts, windowNumbers, arrayStatistics: statisticsOf, findOddElement },

  debug: (request: RunRequest, question: DebugQuestion) =>
    withScratchFolder(async (scratch) => {
      const subject = checkSubject(request);
      const { file, facts } = await prepareInput(subject, request.input, join(scratch, "input"), control.signal);
      if (facts.inputBytes > mostDebuggedBytes)
        throw new RunError(
          "input",
          `The debugger takes at most ${formatBytes(mostDebuggedBytes)} of input. Choose a smaller one.`,
        );
      const inputs = readValues(readFileSync(file), { elements: subject.entry.parameters });
      return debug({ path: subject.path, unsaved: request.unsaved, entry: subject.entry.name, inputs }, question);
    }),
  reduce: (request: RunRequest, between: readonly string[]) => reduceProgram(request, between, store, control),
});
