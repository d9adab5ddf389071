<script lang="ts">
  import { formatBytes, formatDuration } from "../../profiles/format.ts";
  import type { AllocationStatistics, CopyStatistics, SiteDescription } from "../../profiles/run.ts";
  import { formatCount, placeName } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Table from "../widgets/table.svelte";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const siteColumns = (title: string): Column<SiteDescription>[] => [
    { title, text: ({ name }) => name },
    noteColumn("Source", ({ source }) => (source ? placeName(source) : "")),
  ];
  const allocationColumns: Column<AllocationStatistics>[] = [
    ...siteColumns("Allocation"),
    figureColumn("Count", ({ count }) => count, formatCount),
    figureColumn("Largest", ({ largestBytes }) => largestBytes, formatBytes),
    figureColumn("Total", ({ totalBytes }) => totalBytes, formatBytes),
    figureColumn("At peak", ({ bytesAtPeak }) => bytesAtPeak, formatBytes, "How much was live when memory peaked"),
  ];
  const copyColumns: Column<CopyStatistics>[] = [
    ...siteColumns("Copy"),
    noteColumn("Direction", ({ direction }) => direction.replace("-", " ")),
    figureColumn("Count", ({ count }) => count, formatCount),
    figureColumn("Size", ({ bytes }) => bytes, formatBytes, "Of all the copies together"),
    figureColumn("Time", ({ totalUs }) => totalUs, formatDuration),
  ];

  const isSelected = (row: SiteDescription) => row === workbench.selection?.row;
  const onselect = (row: SiteDescription) =>
    workbench.select({ row, sources: row.source ? [row.source] : [], origin: "panel" });
</script>

{#if shown.run.peakBytes === 0}
  <Empty title="This run allocated no memory">Arrays that the program keeps in memory are charted here.</Empty>
{:else}
  {const { allocations, copies } = $derived(shown.run)}
  <Table
    label="Allocations"
    columns={allocationColumns}
    rows={allocations}
    sortedBy="At peak"
    {isSelected}
    {onselect}
  />
  {#if copies.length > 0}
    <div class="copies">
      <Table label="Copies" columns={copyColumns} rows={copies} sortedBy="Time" {isSelected} {onselect} />
    </div>
  {/if}
{/if}

<style>
  .copies {
    margin-top: 12px;
  }
</style>
