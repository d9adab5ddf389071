<!-- The Futhark files beside the program. -->
<script lang="ts">
  import FileCode from "@lucide/svelte/icons/file-code";
  import { request } from "../bridge.ts";
  import { fileName } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";

  const { workbench }: { workbench: Workbench } = $props();

  const program = $derived(workbench.program?.path);
  let paths: readonly string[] = $state.raw([]);

  async function refresh() {
    const asked = program;
    const found = asked === undefined ? [] : await request("neighbours", asked);
    if (asked === program) paths = found.toSorted();
  }
  $effect(() => void refresh());
</script>

<svelte:window onfocus={refresh} />

<section class="pane sunken" aria-label="Files">
  <header>
    <h2>Files</h2>
    <span class="aside">{program?.split("/").at(-2)}</span>
  </header>
  <div class="body">
    {#if program === undefined}
      <Empty title="No folder">Open a file to list those beside it.</Empty>
    {:else}
      <List
        label="Files"
        items={paths}
        isSelected={(path) => path === workbench.documents.active?.path}
        onselect={(path) => workbench.documents.open(path)}
      >
        {#snippet option(path)}
          <div class="file"><FileCode size={13} color="var(--text-faint)" /><span>{fileName(path)}</span></div>
        {/snippet}
      </List>
    {/if}
  </div>
</section>

<style>
  .file {
    display: grid;
    grid-template-columns: 13px minmax(0, 1fr);
    align-items: center;
    gap: 6px;
  }
  .file span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
