<script lang="ts">
  import { formatBytes, formatDuration } from "../../profiles/format.ts";
  import type { KernelStatistics as Kernel } from "../../profiles/run.ts";
  import { formatCount, formatShare, placeName, plural } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Split from "../widgets/split.svelte";
  import Table from "../widgets/table.svelte";
  import TimeBars from "../widgets/time-bars.svelte";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const timeColumns: Column<Kernel>[] = [
    { title: "Kernel", text: ({ name }) => name },
    noteColumn("Source", ({ sources: [main] }) => (main ? placeName(main) : "")),
    figureColumn("Launches", ({ launches }) => launches, formatCount),
    figureColumn("Total", ({ totalUs }) => totalUs, formatDuration, "By the device's clock, waiting after each launch"),
    figureColumn("Share", ({ share }) => share, formatShare, "Of all kernels' time"),
    figureColumn("Mean", ({ meanUs }) => meanUs, formatDuration),
    figureColumn("Max", ({ maxUs }) => maxUs, formatDuration),
  ];
  const shapeColumn: Column<Kernel> = {
    title: "Grid",
    hint: "Blocks × threads in a block, of the longest launch",
    figure: ({ blocks, threads }) => blocks * threads,
    text: ({ blocks, threads }) => `${formatCount(blocks)} × ${threads}`,
    tone: () => "dim",
  };

  const kernels = $derived(shown.run.kernels);
  const columns = $derived(kernels.some(({ threads }) => threads > 0) ? [...timeColumns, shapeColumn] : timeColumns);
  const isSelected = (kernel: Kernel) => kernel === workbench.selection?.kernel;
  const onselect = (kernel: Kernel) => workbench.selectKernel(kernel);

  const describe = ({ name, kind, strategy, launches, minUs, medianUs, maxUs, sharedBytes, sources }: Kernel) =>
    [
      `${name}: ${kind}, ${strategy}`,
      `${plural(launches, "launch", "launches")}, median ${formatDuration(medianUs)}`,
      launches > 1 && `from ${formatDuration(minUs)} to ${formatDuration(maxUs)}`,
      sharedBytes > 0 && `${formatBytes(sharedBytes)} of shared memory`,
      [...new Set(sources.map(placeName))].join(", "),
    ]
      .filter(Boolean)
      .join("\n");
</script>

{#if kernels.length === 0}
  <Empty title="This run launched no kernels">
    Kernels come from parallel operations on arrays, such as <code>map</code>, <code>reduce</code> and
    <code>scan</code>. The result is under Output.
  </Empty>
{:else}
  <Split name="kernel table" initial={0.64}>
    {#snippet first()}
      <Table
        label="Kernels"
        {columns}
        rows={kernels}
        sortedBy="Total"
        colour={shown.colourOf}
        hint={describe}
        {isSelected}
        {onselect}
      />
    {/snippet}
    {#snippet second()}
      <TimeBars
        label="Time per kernel"
        items={kernels}
        rowOf={(kernel) => ({
          name: kernel.name,
          colour: shown.colourOf(kernel),
          timesUs: [kernel.totalUs],
          isSelected: isSelected(kernel),
          hint: describe(kernel),
        })}
        {onselect}
      />
    {/snippet}
  </Split>
{/if}
