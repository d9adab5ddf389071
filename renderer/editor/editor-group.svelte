<!-- A row of tabs, and the editor of the chosen one. -->
<script lang="ts">
  import Columns from "@lucide/svelte/icons/columns-2";
  import X from "@lucide/svelte/icons/x";
  import type { Group, Tab } from "../state/groups.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Tabs from "../widgets/tabs.svelte";
  import DiskNotice from "./disk-notice.svelte";
  import PackageNotice from "./package-notice.svelte";
  import SourceEditor from "./source-editor.svelte";

  const { workbench, group }: { workbench: Workbench; group: Group } = $props();
  const documents = $derived(workbench.documents);
  const groups = $derived(documents.groups);
  const isSecond = $derived(groups.all[0] !== group);
  const shown = $derived(group.active?.document);

  /** Files of one name are told apart by their folders. */
  const folderOf = ({ document }: Tab) =>
    documents.all.some((other) => other !== document && other.title === document.title)
      ? document.path.split("/").at(-2)
      : undefined;

  function close(event: Event, tab: Tab) {
    event.stopPropagation();
    void documents.closeTab(tab);
  }
</script>

<section
  class={["pane", { idle: groups.focused !== group }]}
  aria-label={isSecond ? "Second editor" : "Editor"}
  onfocusin={() => group.active && groups.focused !== group && documents.select(group.active)}
>
  <header>
    <Tabs
      label={isSecond ? "Open files on the right" : "Open files"}
      items={group.tabs}
      selected={group.active}
      onselect={(tab) => documents.select(tab)}
      onclose={(tab) => documents.closeTab(tab)}
      onmove={(tab, position) => group.move(tab, position)}
    >
      {#snippet tab(it)}
        {const { document } = $derived(it)}
        <span class={{ fixed: !document.isFile }} title={document.path}>{document.title}</span>
        {#if folderOf(it)}<small>{folderOf(it)}</small>{/if}
        {#if document.isUnsaved}<span class="unseen">unsaved</span>{/if}
        <!-- From the keyboard, Delete closes the tab. -->
        <span
          class={["close", { unsaved: document.isUnsaved }]}
          aria-hidden="true"
          title="Close"
          onclick={(event) => close(event, it)}
        >
          <X size={12} />
        </span>
      {/snippet}
    </Tabs>
    <span class="aside">{!shown || shown.isFile ? "" : shown.recordedIn ? "as recorded, read-only" : "read-only"}</span>
    {#if shown && groups.all.length === 1}
      <button
        class="icon-button"
        aria-label="Split the editor"
        title="Split (Ctrl+\)"
        onclick={() => workbench.obey("split")}
      >
        <Columns size={14} />
      </button>
    {/if}
  </header>
  <div class="content">
    {#if shown?.onDisk}<DiskNotice document={shown} onsave={() => documents.save(shown)} />{/if}
    {#if workbench.program && workbench.program.path === shown?.path}
      {#key workbench.program}<PackageNotice {workbench} program={workbench.program} />{/key}
    {/if}
    <div class="text">
      {#each group.active ? [group.active] : [] as tab (tab)}
        <SourceEditor {workbench} {tab} />
      {:else}
        {#if workbench.isStarted}
          <Empty title="No file is open">
            Open a program, start a new one, or pick an example.
            {#snippet actions()}
              <button class="button" onclick={() => workbench.obey("open-file")}>Open File…</button>
              <button class="button" onclick={() => workbench.obey("new-file")}>New File…</button>
              <button class="button" onclick={() => workbench.obey("welcome")}>Examples</button>
            {/snippet}
          </Empty>
        {/if}
      {/each}
    </div>
  </div>
</section>

<style>
  .idle header {
    --accent: var(--text-faint);
  }
  header {
    padding-right: 4px;
  }
  .content {
    display: flex;
    flex-direction: column;
  }
  .text {
    position: relative;
    flex: 1;
  }
  .fixed {
    font-style: italic;
  }
  small {
    color: var(--text-dim);
    font-size: 10.5px;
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
