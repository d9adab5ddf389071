/** The compiler's remarks, at the ends of their lines. */
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { Remark } from "../../compiler/program-map.ts";
import { markLayer } from "../editor/code-view.ts";
import { nearestLine } from "../editor/places.ts";

class Label extends WidgetType {
  readonly #remarks: readonly Remark[];

  constructor(remarks: readonly Remark[]) {
    super();
    this.#remarks = remarks;
  }

  override ignoreEvent = () => false;

  /** The text is in an attribute, so that it is neither copied nor found with the source. */
  toDOM(): HTMLElement {
    const remarks = this.#remarks;
    const first = remarks.find(({ applied }) => !applied) ?? remarks[0];
    const label = Object.assign(document.createElement("span"), {
      className: first.applied ? "cm-remark" : "cm-remark cost",
    });
    label.title = remarks.map(({ message }) => message).join("\n");
    label.dataset.text =
      first.message.replaceAll("`", "") + (remarks.length > 1 ? ` · ${remarks.length - 1} more` : "");
    return label;
  }
}

const layer = markLayer(Decoration.none, (field) => EditorView.decorations.from(field));

export const remarkMarks = [
  layer.field,
  EditorView.baseTheme({
    // Out of the flow, so that a long remark makes no line wider.
    ".cm-remark": {
      position: "absolute",
      marginLeft: "20px",
      font: "11px Inter, sans-serif",
      lineHeight: "inherit",
      color: "var(--text-dim)",
    },
    ".cm-remark::after": { content: "attr(data-text)", whiteSpace: "pre", lineHeight: "1.85" },
    ".cm-remark.cost": { color: "var(--warning)" },
    ".cm-line:has(.cm-remark)": { position: "relative", overflow: "clip" },
  }),
];

export function showRemarks(view: EditorView, remarks: readonly Remark[]): void {
  const { doc } = view.state;
  const byLine = Map.groupBy(remarks, ({ source }) => nearestLine(doc, source.line).to);
  const marks = [...byLine].map(([lineEnd, group]) =>
    Decoration.widget({ widget: new Label(group), side: 2 }).range(lineEnd),
  );
  layer.set(view, Decoration.set(marks, true));
}
