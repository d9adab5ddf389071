/** The editor for Futhark source. */
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import {
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  tooltips,
  type EditorView,
} from "@codemirror/view";
import type { Diagnostic } from "../../compiler/syntax/diagnostics.ts";
import { costGutter } from "../kernels/cost-gutter.ts";
import { codeExtensions } from "./code-view.ts";
import { futhark } from "./futhark-language.ts";
import { extentOf } from "./places.ts";

export const sourceExtensions = (title: string): Extension => [
  keymap.of([...closeBracketsKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
  codeExtensions(`Source of ${title}`),
  futhark,
  costGutter,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  history(),
  bracketMatching(),
  closeBrackets(),
  tooltips({ tooltipSpace: (view) => view.dom.getBoundingClientRect() }),
  EditorState.allowMultipleSelections.of(true),
];

export function showDiagnostics(view: EditorView, diagnostics: readonly Diagnostic[]): void {
  const marks = diagnostics.map(({ severity, message, range, labels, notes }) => {
    const remarks = labels.filter((label) => label.message).map(labelText);
    return { ...extentOf(view.state.doc, range), severity, message: [message, ...remarks, ...notes].join("\n") };
  });
  view.dispatch(setDiagnostics(view.state, marks));
}

function labelText({ range, excerpt, message }: Diagnostic["labels"][number]): string {
  const expression = excerpt.slice(range.column - 1, range.endLine === range.line ? range.endColumn - 1 : undefined);
  return `${expression}: ${message}`;
}
