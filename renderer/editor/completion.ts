/** Completion, and the list of quick fixes, which uses the same popup. */
import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  completionKeymap,
  selectedCompletion,
  startCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { Prec, type Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import type { Action } from "../../compiler/service/hints.ts";
import { documentation } from "./markup.ts";
import { changesOf } from "./places.ts";
import { askQuietly } from "./service.ts";

const word = /#?[\p{L}\p{N}_']*$/u;
const offered = new WeakMap<EditorView, readonly Completion[]>();

export function offerActions(view: EditorView, actions: readonly Action[]): void {
  const { doc } = view.state;
  const options = actions.map(({ title, edits }): Completion => {
    const apply = () =>
      closeCompletion(view) && view.state.doc === doc && view.dispatch({ changes: changesOf(doc, edits) });
    return { label: title.replaceAll("`", ""), type: "fix", apply };
  });
  offered.set(view, options);
  startCompletion(view);
}

async function complete(path: string, context: CompletionContext): Promise<CompletionResult | null> {
  const { view, pos, explicit } = context;
  const actions = view && offered.get(view);
  if (actions) return offered.delete(view) ? { from: pos, options: actions, filter: false } : null;
  if (!explicit && !context.matchBefore(/[\p{L}_#][\p{L}\p{N}_']*$|[\p{L}\p{N}_')\]]\.$|import\s*"[^"]*$/u))
    return null;
  const found = await askQuietly("complete", path, pos);
  if (!found) return null;
  const options = found.candidates.map(({ name, kind, detail, documentation: text }, position) => ({
    label: name,
    type: kind,
    detail,
    info: text === undefined ? undefined : () => documentation(text),
    sortText: String(position).padStart(6, "0"),
  }));
  return { from: found.from, options, validFor: /^#?[\p{L}\p{N}_']*$/u };
}

/** After a word that is already whole, Enter starts a line. */
function acceptUnlessTyped(view: EditorView): boolean {
  const { state } = view;
  const { head } = state.selection.main;
  const typed = word.exec(state.sliceDoc(state.doc.lineAt(head).from, head))?.[0];
  return selectedCompletion(state)?.label !== typed && acceptCompletion(view);
}

export const completionFor = (path: string): Extension => [
  autocompletion({
    override: [(context) => complete(path, context)],
    activateOnTypingDelay: 0,
    maxRenderedOptions: 30,
    defaultKeymap: false,
  }),
  Prec.highest(
    keymap.of([
      ...completionKeymap.filter(({ key }) => key !== "Enter"),
      { key: "Enter", run: acceptUnlessTyped },
      { key: "Tab", run: acceptCompletion },
    ]),
  ),
];
