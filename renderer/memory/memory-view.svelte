<!-- Tables of a run's arrays, allocations and copies, and a stacked chart beside them. -->
<script lang="ts">
  import { formatBytes, formatCount, formatDuration, plural } from "../../profiles/format.ts";
  import type { Run, SiteDescription } from "../../profiles/run.ts";
  import { describePool } from "../../profiles/timeline-text.ts";
  import { request } from "../bridge.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Chart from "../widgets/chart.svelte";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import Table from "../widgets/table.svelte";
  import { allocationColumns, arrayColumns, copyColumns } from "./columns.ts";
  import { colourOfSite, stackedChart } from "./stacked-chart.ts";

  const { workbench, run }: { workbench: Workbench; run: Run } = $props();

  const tables = ["Arrays", "Live", "Allocations", "Copies"] as const;
  const table = new Preference<(typeof tables)[number]>("memory table", "Arrays");
  let liveAt: number | "peak" = $state("peak");
  let limit = $state(1000);

  const listsEach = $derived(table.value === "Live" || table.value === "Allocations");
  const chart = new Answer(() => request("memoryChart", run.id));
  const list = new Answer(() => {
    const wanted = { limit, liveAt: table.value === "Live" ? liveAt : undefined };
    return listsEach ? request("allocations", run.id, wanted) : undefined;
  });

  const markedUs = $derived(table.value !== "Live" ? undefined : liveAt === "peak" ? chart.value?.peakUs : liveAt);
  const colour = ({ site }: SiteDescription) => colourOfSite(chart.value, site);
  const isOfSelectedSite = ({ site }: SiteDescription) => site === workbench.selection?.site;
  const onselect = (row: SiteDescription) =>
    workbench.select({ row, site: row.site, sources: row.source ? [row.source] : [], origin: "panel" });

  function showLiveAt(timeUs: number) {
    liveAt = Math.max(timeUs, 0);
    table.value = "Live";
  }
</script>

<Split name="memory tables" initial={0.56}>
  {#snippet first()}
    <Subpane>
      {#snippet header()}
        <Segments label="Table" items={tables} selected={table.value} onselect={(it) => (table.value = it)} />
        {#if list.value && listsEach}
          {const { count, bytes, allocations } = $derived(list.value)}
          <span data-testid="listed">
            {formatBytes(bytes)} in {plural(count, "allocation")}
            {#if table.value === "Live"}at {liveAt === "peak" ? "the peak" : formatDuration(liveAt)}{/if}
          </span>
          {#if table.value === "Live" && liveAt !== "peak"}
            <button class="link" onclick={() => (liveAt = "peak")}>Go to the peak</button>
          {/if}
          {#if allocations.length < count}
            <button class="link" onclick={() => (limit *= 4)}>List more than the first {formatCount(limit)}</button>
          {/if}
        {/if}
      {/snippet}
      {#if table.value === "Arrays"}
        <Table
          label="Arrays"
          columns={arrayColumns}
          rows={run.allocations}
          sortedBy="At peak"
          {colour}
          isSelected={isOfSelectedSite}
          {onselect}
        />
      {:else if table.value === "Copies" && run.copies.length === 0}
        <Empty title="This run copied nothing">Copies to, from and on the device are listed here.</Empty>
      {:else if table.value === "Copies"}
        <Table
          label="Copies"
          columns={copyColumns}
          rows={run.copies}
          sortedBy="Time"
          isSelected={isOfSelectedSite}
          {onselect}
        />
      {:else if list.value}
        {#key table.value}
          <Table
            label={table.value}
            columns={allocationColumns}
            rows={list.value.allocations}
            sortedBy={table.value === "Live" ? "Size" : "Allocated"}
            {colour}
            isSelected={(row) => row === workbench.selection?.row}
            {onselect}
          />
        {/key}
      {/if}
    </Subpane>
  {/snippet}
  {#snippet second()}
    <Subpane>
      {#snippet header()}<span data-testid="pool">{describePool(run)}</span>{/snippet}
      {#if chart.value}
        <Chart
          label="Live memory over time"
          option={stackedChart(chart.value, workbench.selection?.site, markedUs)}
          onvalue={showLiveAt}
        />
      {/if}
    </Subpane>
  {/snippet}
</Split>
