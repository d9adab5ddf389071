/** Puts a check's findings on the lines of the source. */
import type { Range } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { CheckReport } from "../../profiles/checks/report.ts";
import { markLayer } from "../editor/code-view.ts";
import { locator } from "../editor/places.ts";

class Label extends WidgetType {
  readonly #text: string;

  constructor(text: string) {
    super();
    this.#text = text;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: "cm-finding-label", textContent: this.#text });
  }
}

const layer = markLayer(Decoration.none, (field) => EditorView.decorations.from(field));

const theme = EditorView.baseTheme({
  ".cm-finding": { textDecoration: "underline wavy var(--error) 1px", textUnderlineOffset: "3px" },
  ".cm-finding-label": {
    ...{ marginLeft: "16px", padding: "1px 7px", borderRadius: "4px", font: "11px Inter, sans-serif" },
    ...{ background: "color-mix(in srgb, var(--error) 11%, transparent)", color: "var(--error)" },
  },
});

export const findingMarks = [layer.field, theme];

/** The marks follow later edits by themselves. */
export function showFindings(view: EditorView, path: string, report: CheckReport | undefined): void {
  const marks: Range<Decoration>[] = [];
  const labels = new Map<number, Set<string>>();
  const checked = report?.texts[path];
  const locate = checked === undefined ? undefined : locator(checked, view.state.doc);
  for (const { kind, message, places } of report?.findings ?? []) {
    for (const { source } of places) {
      const found = source?.file === path ? locate?.(source) : undefined;
      if (!found || found.from >= found.to) continue;
      const { to: lineEnd } = view.state.doc.lineAt(found.from);
      marks.push(Decoration.mark({ class: "cm-finding", attributes: { title: message } }).range(found.from, found.to));
      labels.set(lineEnd, (labels.get(lineEnd) ?? new Set<string>()).add(kind === "other" ? message : kind));
    }
  }
  for (const [lineEnd, kinds] of labels) {
    marks.push(Decoration.widget({ widget: new Label([...kinds].join(" · ")), side: 1 }).range(lineEnd));
  }

  layer.set(view, Decoration.set(marks, true));
}
