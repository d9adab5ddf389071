<!-- Lines of IR, with those that a pass added or removed marked. The cursor's line points at its source. -->
<script lang="ts">
  import { EditorState } from "@codemirror/state";
  import { Decoration, EditorView } from "@codemirror/view";
  import type { IrLine } from "../../compiler/explain/passes.ts";
  import type { SourceRange } from "../../compiler/syntax/source.ts";
  import { codeExtensions } from "../editor/code-view.ts";
  import { languages } from "../inspect/languages.ts";

  const { lines, onpoint }: { lines: readonly IrLine[]; onpoint: (source: SourceRange) => unknown } = $props();

  const signs = { added: "+ ", removed: "- " };

  function attachView(parent: HTMLElement) {
    const isMarked = lines.some(({ change }) => change);
    const { doc } = EditorState.create({
      doc: lines.map(({ text, change }) => (change ? signs[change] : isMarked ? "  " : "") + text).join("\n"),
    });
    const marks = lines.flatMap(({ change }, at) =>
      change ? Decoration.line({ class: change }).range(doc.line(at + 1).from) : [],
    );
    const view = new EditorView({
      ...{ parent, doc, scrollTo: EditorView.scrollIntoView(marks.at(0)?.from ?? 0, { y: "start", yMargin: 40 }) },
      extensions: [
        codeExtensions("IR after the pass"),
        languages.ir,
        EditorState.readOnly.of(true),
        EditorView.decorations.of(Decoration.set(marks)),
        EditorView.updateListener.of(({ selectionSet, state }) => {
          const source = selectionSet && lines.at(doc.lineAt(state.selection.main.head).number - 1)?.source;
          if (source) onpoint(source);
        }),
      ],
    });
    return () => view.destroy();
  }
</script>

<div class="code-host generated" data-keeps-focus {@attach attachView}></div>

<style>
  div :global(.cm-line.added) {
    background: color-mix(in srgb, var(--good) 8%, transparent);
  }
  div :global(.cm-line.removed) {
    background: color-mix(in srgb, var(--error) 8%, transparent);
  }
</style>
