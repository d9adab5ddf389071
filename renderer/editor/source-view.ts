/** The editor for source files. */
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, foldKeymap, indentOnInput, indentService } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import {
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  EditorView,
  rectangularSelection,
  tooltips,
} from "@codemirror/view";
import { isFuthark } from "../../profiles/language-text.ts";
import { findingMarks } from "../check/finding-marks.ts";
import { breakpointGutter } from "../debug/breakpoints.ts";
import { remarkMarks } from "../explain/remark-marks.ts";
import { costGutter } from "../kernels/cost-gutter.ts";
import { cLanguageOf } from "./c-languages.ts";
import { codeExtensions } from "./code-view.ts";
import { completionFor } from "./completion.ts";
import { futhark } from "./futhark-language.ts";
import { preferences } from "./preferences.ts";
import { surveyFor, type Performer } from "./survey.ts";
import { tooltipsFor } from "./tooltips.ts";
import { directTyping } from "./typing.ts";

const opensBody = /(?:\b(?:do|then|else)|[ )]=|->|[([{])\s*$/;

/** A new line keeps the indentation of the one before, and goes deeper where that one leaves something open. */
const indentation = indentService.of((context, offset) => {
  const { text, from } = context.lineAt(offset, -1);
  const before = from === offset && offset > 0 ? context.lineAt(offset - 1).text : text;
  return (
    before.search(/\S|$/) +
    (opensBody.test(before.replace(/--.*/, "")) && !/^\s*[)\]}]/.test(context.textAfterPos(offset)) ? context.unit : 0)
  );
});

export const sourceExtensions = (title: string, path: string): Extension => [
  preferences.of([]),
  keymap.of([...closeBracketsKeymap, ...historyKeymap, ...foldKeymap, indentWithTab]),
  codeExtensions(`Source of ${title}`),
  isFuthark(path) ? [futhark, indentation] : [cLanguageOf(path), indentOnInput()],
  costGutter,
  isFuthark(path) ? breakpointGutter : [],
  remarkMarks,
  findingMarks,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  history(),
  directTyping,
  rectangularSelection({ eventFilter: ({ altKey, shiftKey }) => altKey && shiftKey }),
  // A click with Ctrl goes to a definition.
  EditorView.clickAddsSelectionRange.of(({ altKey }) => altKey),
  bracketMatching(),
  closeBrackets(),
  tooltips({
    tooltipSpace: ({ dom }) => ({
      top: dom.getBoundingClientRect().top,
      left: 0,
      right: innerWidth,
      bottom: innerHeight,
    }),
  }),
  EditorState.allowMultipleSelections.of(true),
];

/** For a file, and not for a recorded text. */
export const serviceExtensions = (path: string, perform: Performer): Extension =>
  isFuthark(path) ? [surveyFor(path, perform), completionFor(path), tooltipsFor(path)] : [];
