/** Lights expressions in a source editor. */
import { Decoration, EditorView } from "@codemirror/view";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import { litLayer } from "./code-view.ts";
import { extentOf, type Extent } from "./places.ts";

const lit = Decoration.mark({ class: "cm-lit" });

export const litMarks = (extents: readonly Extent[]) =>
  Decoration.set(
    extents.filter(({ from, to }) => from < to).map(({ from, to }) => lit.range(from, to)),
    true,
  );

/** Lights ranges of the text as it stands and scrolls to the first, but leaves the cursor alone. */
export function light(view: EditorView, ranges: readonly SourceRange[]): void {
  const extents = ranges.map((range) => extentOf(view.state.doc, range));
  const scrolling = extents.slice(0, 1).map(({ from }) => EditorView.scrollIntoView(from, { yMargin: 40 }));
  view.dispatch({ effects: [litLayer.effect(litMarks(extents)), ...scrolling] });
}
