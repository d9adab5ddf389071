/** Errors and warnings in the text, with their fixes. */
import { forEachDiagnostic, setDiagnostics, type Diagnostic as Mark } from "@codemirror/lint";
import type { EditorState, Text, TransactionSpec } from "@codemirror/state";
import type { Diagnostic, Label } from "../../compiler/syntax/diagnostics.ts";
import { element } from "./markup.ts";
import { changesOf, extentOf } from "./places.ts";

function labelText({ range, excerpt, message }: Label): string {
  const expression = excerpt.slice(range.column - 1, range.endLine === range.line ? range.endColumn - 1 : undefined);
  return `\`${expression.replaceAll("`", "")}\` ${message}`;
}

/** Messages quote code between backticks. */
const withCode = (text: string) => text.split("`").map((part, at) => (at % 2 === 1 ? element("code", "", part) : part));

function markOf(text: Text, { severity, message, range, labels, notes, fixes }: Diagnostic): Mark {
  const details = [...labels.filter((label) => label.message).map(labelText), ...notes];
  return {
    ...extentOf(text, range),
    severity,
    message,
    renderMessage: () =>
      element("div", "", ...withCode(message), ...details.map((line) => element("div", "dim", ...withCode(line)))),
    actions: fixes.map((fix) => ({
      name: fix.title.replaceAll("`", ""),
      apply: (view) => view.state.doc === text && view.dispatch({ changes: changesOf(text, [fix]) }),
    })),
  };
}

/** Replaces the marks up to an offset, and keeps those after it. */
export function markingDiagnostics(state: EditorState, found: readonly Diagnostic[], upTo = Infinity): TransactionSpec {
  const marks = found.map((diagnostic) => markOf(state.doc, diagnostic)).filter(({ from }) => from <= upTo);
  forEachDiagnostic(state, (mark, from, to) => from > upTo && marks.push({ ...mark, from, to }));
  return setDiagnostics(state, marks);
}
