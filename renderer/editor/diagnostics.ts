/** Errors and warnings in the text, with their fixes. */
import { forEachDiagnostic, setDiagnostics, type Diagnostic as LintMark } from "@codemirror/lint";
import type { EditorState, Text, TransactionSpec } from "@codemirror/state";
import type { Diagnostic, Label } from "../../compiler/syntax/diagnostics.ts";
import { element } from "./markup.ts";
import { changesOf, extentOf } from "./places.ts";

interface Mark extends LintMark {
  /** The text that it is about, and to which alone its fixes apply. */
  readonly text?: Text;
  /** Its diagnostic, as JSON. */
  readonly origin?: string;
}

function labelText({ range, excerpt, message }: Label): string {
  const expression = excerpt.slice(range.column - 1, range.endLine === range.line ? range.endColumn - 1 : undefined);
  return `\`${expression.replaceAll("`", "")}\` ${message}`;
}

/** Messages quote code between backticks. */
const withCode = (text: string) => text.split("`").map((part, at) => (at % 2 === 1 ? element("code", "", part) : part));

function markOf(text: Text, diagnostic: Diagnostic): Mark {
  const { severity, message, range, labels, notes, fixes } = diagnostic;
  const details = [...labels.filter((label) => label.message).map(labelText), ...notes];
  return {
    ...extentOf(text, range),
    text,
    origin: JSON.stringify(diagnostic),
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

const summaryOf = (marks: readonly Mark[]) =>
  marks
    .map(({ origin }) => origin)
    .sort()
    .join();

/** Replaces the marks up to an offset, and keeps those after it. If they would be the same it does nothing, and so closes no tooltip. */
export function markingDiagnostics(state: EditorState, found: readonly Diagnostic[], upTo = Infinity): TransactionSpec {
  const marks = found.map((diagnostic) => markOf(state.doc, diagnostic)).filter(({ from }) => from <= upTo);
  const [replaced, kept]: Mark[][] = [[], []];
  forEachDiagnostic(state, (mark, from, to) => (from > upTo ? kept : replaced).push({ ...mark, from, to }));
  const isSame = replaced.every(({ text }) => text === state.doc) && summaryOf(replaced) === summaryOf(marks);
  return isSame ? {} : setDiagnostics(state, [...marks, ...kept]);
}
