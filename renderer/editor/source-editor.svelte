<!-- One open document, with the problems, costs and selection that belong to it. -->
<script lang="ts">
  import { Decoration } from "@codemirror/view";
  import { untrack } from "svelte";
  import type { SourceRange } from "../../compiler/syntax/source.ts";
  import { kernelsAt, showCosts } from "../kernels/cost-gutter.ts";
  import type { Document } from "../state/documents.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { litLayer } from "./code-view.ts";
  import { asEditorText, locator } from "./places.ts";
  import { showDiagnostics } from "./source-view.ts";

  const { workbench, document }: { workbench: Workbench; document: Document } = $props();

  const view = $derived(document.view);
  const isActive = $derived(workbench.documents.active === document);
  const shown = $derived(workbench.runs.shown);
  const recorded = $derived(shown?.texts[document.path]);
  const recordedText = $derived(recorded === undefined ? undefined : asEditorText(recorded));
  const isEdited = $derived(recordedText?.eq(document.text) === false);
  const lit = Decoration.mark({ class: "cm-lit" });

  /** Marks follow later edits by themselves, so this reads the text without depending on it. */
  function locatorOfRun() {
    const locate = recorded === undefined ? undefined : locator(recorded, view.state.doc);
    return (range: SourceRange) => (range.file === document.path ? locate?.(range) : undefined);
  }

  $effect(() => showCosts(view, shown, locatorOfRun()));

  $effect(() => {
    const extents = workbench.selection?.sources.map(locatorOfRun()).filter((extent) => extent !== undefined) ?? [];
    const marks = extents.filter(({ from, to }) => from < to).map(({ from, to }) => lit.range(from, to));
    litLayer.set(view, Decoration.set(marks, true));
  });

  $effect(() => {
    const { program } = workbench;
    if (document.recordedIn !== undefined || program?.isCurrent === false) return;
    showDiagnostics(view, program?.checked.diagnostics.filter(({ range }) => range.file === document.path) ?? []);
  });

  $effect(() => {
    // Someone who is stepping through a table or a list keeps their place.
    if (isActive && !window.document.activeElement?.closest("[data-keeps-focus]")) untrack(() => view.focus());
  });

  /** A click on a line selects its kernel. Further clicks in the gutter go through the line's other kernels. */
  function selectKernel({ target, clientY }: MouseEvent) {
    if (!(target instanceof Element) || !target.closest(".cm-line, .cm-gutterElement")) return;
    const kernels = kernelsAt(view, view.lineBlockAtHeight(clientY - view.documentTop).from);
    const selected = kernels.findIndex((kernel) => kernel === workbench.selection?.kernel);
    const step = selected < 0 || target.closest(".cm-gutters") ? 1 : 0;
    if (kernels.length > 0) workbench.selectKernel(kernels[(selected + step) % kernels.length], "source");
    else workbench.selection = undefined;
  }

  function attachView(parent: HTMLElement) {
    parent.append(view.dom);
    view.dom.addEventListener("click", selectKernel);
    return () => view.destroy();
  }
</script>

<div class={["code-host", { hidden: !isActive, edited: isEdited }]} {@attach attachView}></div>

<style>
  /* Unlike `display: none`, this keeps the scroll position. */
  .hidden {
    visibility: hidden;
  }
  .edited :global(.cm-cost-gutter) {
    opacity: 0.55;
  }
</style>
