/** From the compiler's lines and columns to offsets in a text that may have been edited since. */
import { diff } from "@codemirror/merge";
import { ChangeSet, Text, type Line } from "@codemirror/state";
import type { Edit } from "../../compiler/service/edits.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";

export interface Extent {
  readonly from: number;
  readonly to: number;
}

/** An answer may be about another text than the editor's, as while a file is saved under a new name. */
export const nearestLine = (text: Text, line: number): Line => text.line(Math.min(Math.max(line, 1), text.lines));

export function offsetOf(text: Text, line: number, column: number): number {
  if (line > text.lines) return text.length;
  const { from, to } = nearestLine(text, line);
  return Math.min(from + Math.max(column, 1) - 1, to);
}

export const extentOf = (text: Text, { line, column, endLine, endColumn }: SourceRange): Extent => ({
  from: offsetOf(text, line, column),
  to: offsetOf(text, endLine, endColumn),
});

export const changesOf = (text: Text, edits: readonly Edit[]) =>
  edits.map((edit) => ({ ...extentOf(text, edit.range), insert: edit.text }));

/** Past the time limit the difference gets coarser, but stays right. */
export function changesBetween(before: string, after: string): ChangeSet {
  const changes = diff(before, after, { timeout: 30 });
  const edits = changes.map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
  return ChangeSet.of(edits, before.length);
}

/** A recorded file as the editor would hold it. */
export const asEditorText = (recorded: string): Text => Text.of(recorded.replace(/^\uFEFF/, "").split(/\r\n?|\n/));

/** Finds ranges of a recorded text in the present one. An expression that is mostly gone is not found. */
export function locator(recorded: string, present: Text): (range: SourceRange) => Extent | undefined {
  const original = asEditorText(recorded);
  const changes = changesBetween(original.toString(), present.toString());
  return (range) => {
    const { from, to } = extentOf(original, range);
    let kept = 0;
    changes.iterGaps((start, _, length) => (kept += Math.max(0, Math.min(to, start + length) - Math.max(from, start))));
    return 2 * kept > to - from ? { from: changes.mapPos(from, 1), to: changes.mapPos(to, -1) } : undefined;
  };
}
