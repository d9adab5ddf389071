/** What a name is, on hover, and which argument is being typed. */
import { StateEffect, StateField, type Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, showTooltip, type Tooltip } from "@codemirror/view";
import type { SignatureHelp } from "../../compiler/service/signature-help.ts";
import { documentation, element, highlighted } from "./markup.ts";
import { extentOf } from "./places.ts";
import { askQuietly } from "./service.ts";

async function describe(view: EditorView, path: string, offset: number): Promise<Tooltip | null> {
  const found = await askQuietly("hover", path, offset);
  if (!found) return null;
  const dom = element("div", "cm-description", element("pre", "", ...highlighted(found.declaration)));
  if (found.instance) dom.append(element("pre", "", element("span", "dim", "here "), ...highlighted(found.instance)));
  if (found.documentation) dom.append(documentation(found.documentation));
  const { from, to } = extentOf(view.state.doc, found.range);
  return { pos: from, end: to, above: true, create: () => ({ dom }) };
}

/** The tooltip at the cursor, which is either kind. It goes when the cursor is moved other than by typing. */
const pin = StateEffect.define<Tooltip | null>();
const pinned = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, changes, docChanged, selection }) {
    const pinning = effects.findLast((effect) => effect.is(pin));
    if (pinning) return pinning.value;
    if (!tooltip || !docChanged) return selection ? null : tooltip;
    return { ...tooltip, pos: changes.mapPos(tooltip.pos), end: undefined };
  },
  provide: (field) => showTooltip.from(field),
});

function unpin(view: EditorView): boolean {
  if (view.state.field(pinned)) view.dispatch({ effects: pin.of(null) });
  return false;
}

async function pinWhenKnown(view: EditorView, tooltipAt: (offset: number) => Promise<Tooltip | null>): Promise<void> {
  const { doc, selection } = view.state;
  const tooltip = await tooltipAt(selection.main.head);
  if (view.state.doc === doc && view.state.selection.eq(selection)) view.dispatch({ effects: pin.of(tooltip) });
}

export const describeAtCursor = (view: EditorView, path: string): Promise<void> =>
  pinWhenKnown(view, (offset) => describe(view, path, offset));

function signatureTooltip({ start, parameters, result, active }: SignatureHelp, pos: number): Tooltip {
  const parts = parameters.flatMap((text, position) => [
    " ",
    element(position === active ? "mark" : "span", "", ...highlighted(text)),
  ]);
  const code = element("pre", "", start, ...parts, ...highlighted(` : ${result}`));
  return { pos, above: true, create: () => ({ dom: element("div", "cm-description cm-signature", code) }) };
}

export const tooltipsFor = (path: string): Extension => [
  hoverTooltip((view, offset, side) => describe(view, path, side < 0 ? offset - 1 : offset), {
    hoverTime: 250,
    hideOnChange: true,
  }),
  pinned,
  keymap.of([{ key: "Escape", run: unpin }]),
  EditorView.domEventHandlers({ blur: (_, view) => unpin(view) }),
  EditorView.updateListener.of(({ view, state, docChanged, transactions }) => {
    const { head } = state.selection.main;
    const isTyped = transactions.some((change) => change.isUserEvent("input.type"));
    if (!docChanged || !(state.field(pinned) ?? (isTyped && state.sliceDoc(head - 1, head) === " "))) return;
    if (!view.hasFocus || state.sliceDoc(state.doc.lineAt(head).from, head).trim() === "") return void unpin(view);
    void pinWhenKnown(view, async (offset) => {
      const help = await askQuietly("signatureHelp", path, offset);
      return help ? signatureTooltip(help, offset) : null;
    });
  }),
];
