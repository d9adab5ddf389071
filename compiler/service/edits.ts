/** Changes to source files. */
import { offsetAt, sourceFile, type SourceRange } from "../syntax/source.ts";

export interface Edit {
  readonly range: SourceRange;
  readonly text: string;
}

export const inTextOrder = (a: SourceRange, b: SourceRange): number =>
  a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column;

/** The edits must be of this text, and must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  const source = sourceFile("", text);
  let edited = "";
  let from = 0;
  for (const { range, text: replacement } of edits.toSorted((a, b) => inTextOrder(a.range, b.range))) {
    edited += text.slice(from, offsetAt(source, range.line, range.column)) + replacement;
    from = offsetAt(source, range.endLine, range.endColumn);
  }
  return edited + text.slice(from);
}
