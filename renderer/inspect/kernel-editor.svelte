<!-- Kernel source or PTX that the user changes, and runs in place of a run's own. -->
<script lang="ts">
  import { history, historyKeymap } from "@codemirror/commands";
  import { EditorView, keymap, lineNumbers } from "@codemirror/view";
  import Play from "@lucide/svelte/icons/play";
  import { untrack } from "svelte";
  import { codeExtensions, moveCursor } from "../editor/code-view.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import type { Draft } from "./inspection.svelte.ts";
  import { languages } from "./languages.ts";

  const { workbench, draft }: { workbench: Workbench; draft: Draft } = $props();
  const { inspection, runs } = $derived(workbench);

  let isAsking = $state(false);

  function attachView(parent: HTMLElement) {
    const view = new EditorView({
      parent,
      doc: draft.text,
      extensions: [
        ...[codeExtensions(`Edited ${draft.title}`), languages[draft.pane === "ptx" ? "ptx" : "c"]],
        ...[lineNumbers(), history(), keymap.of(historyKeymap)],
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) [draft.text, isAsking] = [state.doc.toString(), false];
        }),
      ],
    });
    const kernel = untrack(() => workbench.selection?.kernel ?? runs.shown?.run.kernels.at(0));
    moveCursor(view, Math.max(0, draft.text.indexOf(`${kernel?.name}(`)));
    view.focus();
    return () => view.destroy();
  }

  function close() {
    if (draft.text !== draft.stored && !isAsking) isAsking = true;
    else inspection.draft = undefined;
  }
</script>

<section class="pane" aria-label="Kernel editor">
  <header>
    <h2>{draft.title} of #{draft.run}, edited</h2>
    <button class="button primary" disabled={runs.progress !== undefined} onclick={() => inspection.runDraft(draft)}>
      <Play size={10} fill="currentColor" />Run edited
    </button>
    <button class="button" onclick={close}>
      {isAsking ? "Discard changes" : "Close"}
    </button>
  </header>
  <div class="body"><div class="code-host generated" data-keeps-focus {@attach attachView}></div></div>
</section>

<style>
  header {
    gap: 6px;
    padding-right: 6px;
    white-space: nowrap;
  }
  h2 {
    flex: 1;
  }
  .button {
    height: 22px;
  }
</style>
