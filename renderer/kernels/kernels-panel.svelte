<!-- Where a run's time went: a table of its kernels or of groups of them, and a chart beside it. -->
<script lang="ts">
  import { describeConditions, fieldSets, type FieldSet } from "../../profiles/kernel-text.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import Cautions from "./cautions.svelte";
  import FlameGraph from "./flame-graph.svelte";
  import GroupTable from "./group-table.svelte";
  import KernelDetails from "./kernel-details.svelte";
  import KernelTable from "./kernel-table.svelte";
  import LaunchTimes from "./launch-times.svelte";
  import RankedBars from "./ranked-bars.svelte";
  import Roofline from "./roofline.svelte";
  import { groupings, KernelView, type Grouping } from "./kernel-view.ts";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const charts = { Ranked: RankedBars, Details: KernelDetails, Launches: LaunchTimes, Roofline, Flame: FlameGraph };
  const grouping = new Preference<Grouping>("kernel grouping", "Kernel");
  const fieldSet = new Preference<FieldSet>("kernel columns", "Time");
  const chart = new Preference<keyof typeof charts>("kernel chart", "Ranked");
  const namesOf = <Name extends string>(table: Record<Name, unknown>) => Object.keys(table) as Name[];

  const view = $derived(new KernelView(workbench, shown, grouping.value));
  const Chart = $derived(charts[chart.value]);
  const { conditions } = $derived(shown.run);
</script>

{#if shown.run.kernels.length === 0}
  <Empty title="This run launched no kernels">
    Kernels come from parallel operations on arrays, such as <code>map</code>, <code>reduce</code> and
    <code>scan</code>. The result is under Output.
  </Empty>
{:else}
  <Split name="kernel table" initial={0.62}>
    {#snippet first()}
      <Subpane>
        {#snippet header()}
          <span>Group by</span>
          <Segments
            label="Group by"
            items={groupings}
            selected={grouping.value}
            onselect={(it) => (grouping.value = it)}
          />
          {#if !view.groups}
            <span>Columns</span>
            <Segments
              label="Columns"
              items={namesOf(fieldSets)}
              selected={fieldSet.value}
              onselect={(it) => (fieldSet.value = it)}
            />
          {/if}
          {#if conditions}<span class="clock" title={describeConditions(conditions)}>
              {conditions.clockMHz} MHz
            </span>{/if}
        {/snippet}
        {#snippet banner()}<Cautions cautions={shown.analysis.cautions} />{/snippet}
        {#if view.groups}
          <GroupTable {view} groups={view.groups} />
        {:else}
          <KernelTable {view} fieldSet={fieldSet.value} />
        {/if}
      </Subpane>
    {/snippet}
    {#snippet second()}
      <Subpane>
        {#snippet header()}
          <Segments
            label="Chart"
            items={namesOf(charts)}
            selected={chart.value}
            onselect={(it) => (chart.value = it)}
          />
        {/snippet}
        <Chart {view} />
      </Subpane>
    {/snippet}
  </Split>
{/if}

<style>
  span:not(:first-child) {
    margin-left: 10px;
  }
  span.clock {
    margin-left: auto;
  }
</style>
