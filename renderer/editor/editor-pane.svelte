<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Tabs from "../widgets/tabs.svelte";
  import SourceEditor from "./source-editor.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const documents = $derived(workbench.documents);
</script>

<section class="pane" aria-label="Editor">
  <header>
    <Tabs
      label="Open files"
      items={documents.all}
      selected={documents.active}
      onselect={(it) => documents.activate(it)}
    >
      {#snippet tab(document)}
        <span class={{ recorded: document.recordedIn !== undefined }} title={document.path}>{document.title}</span>
        <button
          class={["close", { unsaved: document.isUnsaved }]}
          tabindex="-1"
          aria-label={document.isUnsaved ? "Close (unsaved)" : "Close"}
          onclick={(event) => {
            event.stopPropagation();
            void documents.close(document);
          }}
        >
          <X size={12} />
        </button>
      {/snippet}
    </Tabs>
    {#if documents.active?.recordedIn !== undefined}<span class="aside">as recorded, read-only</span>{/if}
  </header>
  <div class="body">
    {#each documents.all as document (document)}
      <SourceEditor {workbench} {document} />
    {:else}
      {#if workbench.isStarted}
        <Empty title="No file is open">
          Open a Futhark program, start a new one, or pick one under File › Open Example.
          {#snippet actions()}
            <button class="button" onclick={() => workbench.obey("open-file")}>Open File…</button>
            <button class="button" onclick={() => workbench.obey("new-file")}>New File…</button>
          {/snippet}
        </Empty>
      {/if}
    {/each}
  </div>
</section>

<style>
  .recorded {
    font-style: italic;
  }
  .close {
    display: grid;
    place-items: center;
    width: 16px;
    height: 16px;
    margin-right: -4px;
    border-radius: 4px;
    color: var(--text-faint);
  }
  .close:hover {
    background: var(--hover);
    color: var(--text);
  }
  .unsaved:not(:hover) {
    color: transparent;
    background: radial-gradient(var(--text-dim) 3.5px, transparent 4.2px);
  }
</style>
