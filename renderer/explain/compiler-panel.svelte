<!-- What the compiler does with the program as it stands, for the device in the toolbar. -->
<script lang="ts">
  import { isError } from "../../compiler/syntax/diagnostics.ts";
  import { backendNames, placeName } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";
  import Segments from "../widgets/segments.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import FusionView from "./fusion-view.svelte";
  import PassesView from "./passes-view.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { explorer, program, device } = $derived(workbench);
  const remarks = $derived(explorer.said?.remarks ?? []);
  let chosen: unknown = $state.raw();
</script>

<Subpane>
  {#snippet header()}
    <Segments
      label="What to see"
      items={["Remarks", "Passes", "Fusion"]}
      selected={explorer.view}
      onselect={(it) => (explorer.view = it)}
    />
    {#if device}For {backendNames[device.backend]}{/if}
    {#if program?.checked.diagnostics.some(isError)}· as it was before the errors{/if}
    {#if explorer.view === "Passes" && explorer.plan}
      <button class="link" onclick={() => explorer.runAndCompare()} disabled={!!workbench.runs.progress}>
        Run both and compare
      </button>
      <button class="link" onclick={() => (explorer.plan = undefined)}>Reset the pipeline</button>
    {/if}
  {/snippet}
  {#if !program?.entry}
    <Empty title="Nothing to compile">Open a program with an entry point.</Empty>
  {:else if explorer.view === "Passes"}
    <PassesView {workbench} />
  {:else if explorer.view === "Fusion"}
    <FusionView {explorer} />
  {:else if remarks.length > 0}
    <List
      label="Remarks"
      items={remarks}
      isSelected={(it) => it === chosen}
      onselect={(it) => {
        chosen = it;
        void explorer.point([it.source]);
      }}
    >
      {#snippet option({ source, message, applied, pass })}
        <div class="remark">
          <span class="dim">{placeName(source)}</span>
          <span class={{ cost: !applied }}>
            {#each message.split("`") as part, at (at)}{#if at % 2}<code>{part}</code>{:else}{part}{/if}{/each}
          </span>
          <span class="dim">{pass}</span>
        </div>
      {/snippet}
    </List>
  {:else if explorer.said}
    <Empty title="No remarks">Nothing here is fused, made parallel, copied or checked.</Empty>
  {/if}
</Subpane>

<style>
  .remark {
    display: grid;
    grid-template-columns: 130px 1fr auto;
    gap: 12px;
  }
  .cost {
    color: var(--warning);
  }
  code {
    font-size: 11px;
  }
  .link {
    margin-left: 8px;
  }
</style>
