/** The gutter in which breakpoints are set. They move with the text. */
import { RangeSet } from "@codemirror/state";
import { EditorView, gutter, GutterMarker } from "@codemirror/view";
import { markLayer } from "../editor/code-view.ts";

const dot = new (class extends GutterMarker {
  override elementClass = "cm-breakpoint";
})();

const layer = markLayer(RangeSet.of<GutterMarker>([]));

export function breakpointLines({ state }: EditorView): number[] {
  const lines = new Set<number>();
  state
    .field(layer.field, false)
    ?.between(0, state.doc.length, (from) => void lines.add(state.doc.lineAt(from).number));
  return [...lines];
}

export function toggleBreakpoint(view: EditorView, offset: number): boolean {
  const { doc } = view.state;
  const [lines, { number }] = [breakpointLines(view), doc.lineAt(offset)];
  const kept = lines.includes(number) ? lines.filter((line) => line !== number) : [...lines, number];
  layer.set(
    view,
    RangeSet.of(
      kept.map((line) => dot.range(doc.line(line).from)),
      true,
    ),
  );
  return true;
}

export const breakpointGutter = [
  layer.field,
  gutter({
    class: "cm-breakpoint-gutter",
    markers: (view) => view.state.field(layer.field),
    renderEmptyElements: true,
    domEventHandlers: { mousedown: (view, line) => toggleBreakpoint(view, line.from) },
  }),
  EditorView.baseTheme({
    ".cm-breakpoint-gutter .cm-gutterElement": { width: "12px", cursor: "pointer" },
    ".cm-breakpoint-gutter .cm-gutterElement:hover, .cm-breakpoint-gutter .cm-breakpoint": {
      background: "radial-gradient(circle, var(--error) 3.5px, transparent 4.5px)",
    },
    ".cm-breakpoint-gutter .cm-gutterElement:not(.cm-breakpoint)": { opacity: "0.4" },
  }),
];
