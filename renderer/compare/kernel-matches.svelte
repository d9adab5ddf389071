<!-- Each kernel's time in two runs, as a table and a chart. -->
<script lang="ts">
  import type { Comparison, KernelMatch } from "../../profiles/compare/shapes.ts";
  import { describeMatch, formatLaunches, formatSigned, listKernels } from "../../profiles/compare/words.ts";
  import { formatDuration } from "../../profiles/format.ts";
  import Chart from "../widgets/chart.svelte";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Split from "../widgets/split.svelte";
  import Table from "../widgets/table.svelte";
  import TimeBars from "../widgets/time-bars.svelte";
  import type { Link } from "./linking.ts";
  import { toneOf } from "./tone.ts";
  import { waterfallBars, waterfallChart } from "./waterfall.ts";

  const { comparison, link, chart }: { comparison: Comparison; link: Link; chart: "Waterfall" | "Times" } = $props();

  const timeOf = (match: KernelMatch, side: "before" | "after") =>
    match[side].length > 0 ? match[`${side}Us`] : undefined;

  const timeColumn = (title: string, side: "before" | "after"): Column<KernelMatch> => ({
    title,
    figure: (match) => match[`${side}Us`],
    text: (match) => (match[side].length > 0 ? formatDuration(match[`${side}Us`]) : "–"),
  });

  const columns: Column<KernelMatch>[] = [
    { title: "Kernel", text: ({ before, after }) => listKernels(after.length > 0 ? after : before) },
    { title: "Launches", text: formatLaunches, figure: ({ launches }) => launches[1] || launches[0] },
    timeColumn("Before", "before"),
    timeColumn("After", "after"),
    {
      ...figureColumn("Change", ({ beforeUs, afterUs }: KernelMatch) => afterUs - beforeUs, formatSigned),
      tone: ({ beforeUs, afterUs }) => toneOf(beforeUs, afterUs),
    },
    noteColumn("What changed", (match) => [describeMatch(match) || [], match.notes].flat().join(" · ")),
  ];

  const describe = (match: KernelMatch) =>
    [
      ...(["before", "after"] as const).map((side) =>
        match[side].length > 0
          ? `#${comparison[side].id}: ${formatDuration(match[`${side}Us`])} in ${match[side].join(", ")}`
          : "",
      ),
      describeMatch(match),
      ...match.notes,
    ]
      .filter(Boolean)
      .join("\n");

  const colour = (match: KernelMatch) => link.colour(match) ?? "var(--kernel-none)";

  /** In pixels. */
  const barPitch = { least: 19, most: 28, axis: 36 };
  let height = $state(0);
  const bars = $derived(waterfallBars(comparison, Math.floor((height - barPitch.axis) / barPitch.least)));
</script>

{#snippet table()}
  <Table
    label="Kernels compared"
    {columns}
    rows={comparison.kernels}
    sortedBy="After"
    {colour}
    hint={describe}
    isSelected={link.isSelected}
    onselect={link.select}
  />
{/snippet}

{#snippet drawing()}
  {#if chart === "Waterfall"}
    <div bind:clientHeight={height}>
      <div style:max-height="{barPitch.axis + barPitch.most * bars.length}px">
        <Chart
          label="Where the difference came from"
          option={waterfallChart(bars, { colour, describe, isSelected: link.isSelected })}
          onselect={(row) => bars[row]?.match && link.select(bars[row].match)}
        />
      </div>
    </div>
  {:else}
    <TimeBars
      label="Time per kernel in both runs"
      items={comparison.kernels}
      rowOf={(match) => ({
        name: match.name,
        colour: colour(match),
        timesUs: [timeOf(match, "before"), timeOf(match, "after")],
        isSelected: link.isSelected(match),
        hint: describe(match),
      })}
      onselect={link.select}
    />
  {/if}
{/snippet}

{#if comparison.kernels.length === 0}
  <Empty title="Neither run has kernels">Only the figures above can be compared.</Empty>
{:else}
  <Split name="comparison table" initial={0.6} first={table} second={drawing} />
{/if}

<style>
  div {
    height: 100%;
  }
</style>
