<script lang="ts">
  import { formatBytes, formatDuration } from "../../profiles/format.ts";
  import type { AllocationStatistics, CopyStatistics, MemoryChart, SiteDescription } from "../../profiles/run.ts";
  import { formatCount, placeName } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { chartText, tooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Split from "../widgets/split.svelte";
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

  function chartOf({ points, durationUs, peakBytes }: MemoryChart): ChartOption {
    const steps = [...points, { timeUs: durationUs, bytes: points.at(-1)?.bytes ?? 0 }];
    const time = valueAxis(formatDuration);
    return {
      grid: { left: 12, right: 20, top: 26, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
      xAxis: { ...time, max: durationUs, axisLabel: { ...time.axisLabel, showMaxLabel: false } },
      yAxis: valueAxis((bytes) => formatBytes(Math.round(bytes))),
      tooltip: tooltip((at) => `${formatBytes(steps[at].bytes)} live at ${formatDuration(steps[at].timeUs)}`),
      series: {
        type: "line",
        step: "end",
        symbol: "none",
        emphasis: { disabled: true },
        data: steps.map(({ timeUs, bytes }) => [timeUs, bytes]),
        lineStyle: { color: "var(--accent)", width: 1.5 },
        areaStyle: { color: "var(--accent)", opacity: 0.16 },
        markLine: {
          silent: true,
          symbol: "none",
          data: [{ yAxis: peakBytes }],
          lineStyle: { color: "var(--text-faint)" },
          label: { ...chartText, position: "insideEndTop", formatter: `peak ${formatBytes(peakBytes)}` },
        },
      },
    };
  }
</script>

{#if shown.memory.peakBytes === 0}
  <Empty title="This run allocated no memory">Arrays that the program keeps in memory are charted here.</Empty>
{:else}
  <Split name="memory tables" initial={0.52}>
    {#snippet first()}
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
    {/snippet}
    {#snippet second()}
      <Chart label="Live memory over time" option={chartOf(shown.memory)} />
    {/snippet}
  </Split>
{/if}

<style>
  .copies {
    margin-top: 12px;
  }
</style>
