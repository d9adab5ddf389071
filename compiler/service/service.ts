/** All that an editor can ask about a file. The app and `kenaz lsp` both ask here. Offsets count UTF-16 code units. */
import { setImmediate } from "node:timers/promises";
import { checkProgram, type CheckedProgram } from "../check.ts";
import { format } from "../format/format.ts";
import { ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { lineAt } from "../syntax/source.ts";
import { complete } from "./completion.ts";
import { annotation, hints, type Action } from "./hints.ts";
import { hover } from "./hover.ts";
import { folds, outline } from "./outline.ts";
import type { Project } from "./project.ts";
import { definition, highlights, references } from "./references.ts";
import { prepareRename, rename, type Refusal } from "./rename.ts";
import { signatureHelp } from "./signature-help.ts";
import { problems, survey, withSafeFixes } from "./survey.ts";

/** The file as a program, with all that it imports. */
export function check(project: Project, path: string): CheckedProgram {
  const program = checkProgram(path, project.host.read, project.analyser);
  const analysis = project.analyse(path);
  return { ...program, diagnostics: program.diagnostics.map((found) => withSafeFixes(analysis, found)) };
}

const sliceMs = 12;

/** The same in slices of time, between which other questions are answered. It gives up once the texts have changed. */
export async function checkInBackground(
  project: Project,
  path: string,
  isStale: () => boolean,
): Promise<CheckedProgram | undefined> {
  while (!isStale()) {
    const program = project.analyser.within(sliceMs, () => check(project, path));
    if (program) return program;
    await setImmediate();
  }
  return undefined;
}

/** The fixes for the problems on the line of an offset, and the annotation of the name there. */
function actions(project: Project, path: string, offset: number): Action[] {
  const here = lineAt(project.parse(path).source, offset);
  const isHere = ({ range: { line, endLine } }: Diagnostic) => line <= here && here <= endLine;
  const fixes = problems(project, path, offset)
    .filter(isHere)
    .flatMap((found) => found.fixes.map(({ title, ...edit }) => ({ title, edits: [edit] })));
  const annotating = annotation(project, path, offset);
  return annotating ? [...fixes, annotating] : fixes;
}

function formatted(project: Project, path: string): Refusal | { text: string } {
  try {
    return { text: format(path, project.text(path)) };
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    const [{ range, message }] = error.diagnostics;
    return { refusal: `The file cannot be formatted while line ${range.line} has an error: ${message}.` };
  }
}

export const questions = {
  actions,
  complete,
  definition,
  folds,
  formatted,
  highlights,
  hints,
  hover,
  outline,
  prepareRename,
  references,
  rename,
  signatureHelp,
  survey,
};

export type Question = keyof typeof questions;

/** What follows the project and the path. */
export type ArgumentsOf<Name extends Question> =
  Parameters<(typeof questions)[Name]> extends [Project, string, ...infer Rest] ? Rest : never;

export type AnswerTo<Name extends Question> = ReturnType<(typeof questions)[Name]>;
