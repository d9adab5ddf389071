/** Puts typed text straight into the state. The browser would edit the page first, and lay it out three times for that. */
import { EditorView } from "@codemirror/view";

export const directTyping = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const { inputType, isComposing, data } = event;
    const { state } = view;
    const { from, to } = state.selection.main;
    const selection = getSelection();
    const target = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (inputType !== "insertText" || isComposing || !data || !target || state.readOnly) return false;
    // Some input methods first select the letter before the cursor, to replace it.
    const { startContainer, startOffset, endContainer, endOffset } = target;
    if (view.posAtDOM(startContainer, startOffset) !== from || view.posAtDOM(endContainer, endOffset) !== to)
      return false;

    const insertion = () =>
      state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    const isHandled = state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insertion));
    if (!isHandled) view.dispatch(insertion());
    return true;
  },
});
