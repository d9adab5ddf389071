/** What the source editor and the views of generated code have in common. */
import { defaultKeymap } from "@codemirror/commands";
import { syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { StateEffect, StateField, type Extension, type RangeSet, type RangeValue } from "@codemirror/state";
import { Decoration, drawSelection, EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

/** Marks that are set from outside, and that move with the text until they are set again. */
export function markLayer<Mark extends RangeValue>(
  empty: RangeSet<Mark>,
  provide?: (field: StateField<RangeSet<Mark>>) => Extension,
) {
  const replace = StateEffect.define<RangeSet<Mark>>();
  const field = StateField.define<RangeSet<Mark>>({
    create: () => empty,
    update: (marks, { effects, changes }) => effects.find((effect) => effect.is(replace))?.value ?? marks.map(changes),
    provide,
  });
  const effect = (marks: RangeSet<Mark>) => replace.of(marks);
  return { field, effect, set: (view: EditorView, marks: RangeSet<Mark>) => view.dispatch({ effects: effect(marks) }) };
}

/** What belongs to the selection. */
export const litLayer = markLayer(Decoration.none, (field) => EditorView.decorations.from(field));

export const codeExtensions = (label: string): Extension => [
  EditorView.cspNonce.of(nonce),
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  highlightSpecialChars(),
  drawSelection(),
  syntaxHighlighting(classHighlighter),
  search({ top: true }),
  highlightSelectionMatches({ minSelectionLength: 2 }),
  litLayer.field,
  // Those keys belong to the menus.
  keymap.of([...searchKeymap, ...defaultKeymap.filter(({ key = "" }) => !["Mod-Enter", "Mod-/"].includes(key))]),
];

export function moveCursor(view: EditorView, offset: number): void {
  const yMargin = view.scrollDOM.clientHeight / 3;
  view.dispatch({ selection: { anchor: offset }, effects: EditorView.scrollIntoView(offset, { yMargin }) });
}
