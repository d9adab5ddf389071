<script lang="ts">
  import { formatDuration } from "../../profiles/format.ts";
  import { backendNames, fileName, formatMoment } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const runs = $derived(workbench.runs);
</script>

<section class="pane sunken" aria-label="Runs">
  <header><h2>Runs</h2></header>
  <div class="body">
    {#if runs.storeFailure}
      <Empty title="The runs cannot be read">{runs.storeFailure}</Empty>
    {:else if runs.list.length === 0}
      <Empty title="No runs yet">Each run is kept here, to compare with later ones.</Empty>
    {:else}
      <List
        label="Runs"
        items={runs.list}
        key={({ id }) => id}
        isSelected={({ id }) => id === runs.shown?.run.id}
        onselect={({ id }) => workbench.openRun(id)}
      >
        {#snippet option(run)}
          <div class="run" title="{run.path}: {run.entry}&#10;{run.inputLabel}&#10;{run.device}">
            <span class="name"><span class="dim">#{run.id}</span> {fileName(run.path).replace(/\.fut$/, "")}</span>
            <b class={{ slower: run.status === "crashed", dim: run.status === "cancelled" }}>
              {run.status === "finished" ? formatDuration(run.medianUs) : run.status}
            </b>
            <small class="name">{backendNames[run.backend]} · {run.entry}</small>
            <small>{formatMoment(run.startedAt)}</small>
          </div>
        {/snippet}
      </List>
      {#if runs.hasOlder}<button class="link" onclick={() => runs.listOlder()}>Show older runs</button>{/if}
    {/if}
  </div>
</section>

<style>
  .run {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    column-gap: 8px;
    padding: 1px 0;
    text-align: right;
    white-space: nowrap;
  }
  .name {
    overflow: hidden;
    text-align: left;
    text-overflow: ellipsis;
  }
  b {
    font-weight: 550;
  }
  small {
    color: var(--text-dim);
    font-size: 11px;
  }
  .link {
    margin: 0 12px 10px;
  }
</style>
