/** All that an editor can ask about a file. The app and `kenaz lsp` both ask here. Offsets count UTF-16 code units. */
import { checkProgram, type CheckedProgram } from "../check.ts";
import { format } from "../format/format.ts";
import { ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { lineAt, offsetAt } from "../syntax/source.ts";
import type { Analysis } from "./analysis.ts";
import { complete } from "./completion.ts";
import { annotation, hints, type Action } from "./hints.ts";
import { hover } from "./hover.ts";
import { folds, outline } from "./outline.ts";
import type { Project } from "./project.ts";
import { definition, highlights, isPun, references } from "./references.ts";
import { prepareRename, rename, type Refusal } from "./rename.ts";
import { signatureHelp } from "./signature-help.ts";

/** A fix cannot replace a word that plays two parts: the field and the name in `{x}`, or both names in `loop x`. */
function withSafeFixes(analysis: Analysis, found: Diagnostic): Diagnostic {
  const { source } = analysis.parsed;
  if (found.range.file !== source.path || found.fixes.length === 0) return found;
  const fixes = found.fixes.filter(({ range }) => {
    const start = offsetAt(source, range.line, range.column);
    const { binders, uses } = analysis.indexAt(start);
    return !(binders.has(start) && uses.has(start)) && !isPun(analysis, start);
  });
  return { ...found, fixes };
}

/** The file as a program, with all that it imports. */
export function check(project: Project, path: string): CheckedProgram {
  const program = checkProgram(path, project.host.read, project.analyser);
  const analysis = project.analyse(path);
  return { ...program, diagnostics: program.diagnostics.map((found) => withSafeFixes(analysis, found)) };
}

/** The fixes for the problems on the line of an offset, and the annotation of the name there. */
function actions(project: Project, path: string, offset: number): Action[] {
  const here = lineAt(project.parse(path).source, offset);
  const isHere = ({ range: { file, line, endLine } }: Diagnostic) => file === path && line <= here && here <= endLine;
  const fixes = check(project, path)
    .diagnostics.filter(isHere)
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
};

export type Question = keyof typeof questions;

/** What follows the project and the path. */
export type ArgumentsOf<Name extends Question> =
  Parameters<(typeof questions)[Name]> extends [Project, string, ...infer Rest] ? Rest : never;

export type AnswerTo<Name extends Question> = ReturnType<(typeof questions)[Name]>;
