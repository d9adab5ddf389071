<!-- A bar chart of the costliest items, with those that do not fit summed in its last row. -->
<script lang="ts" generics="Item">
  import { plural } from "../labels.ts";
  import { barChart, type BarRow } from "./chart-options.ts";
  import Chart from "./chart.svelte";

  interface Props {
    label: string;
    /** Costliest first. */
    items: readonly Item[];
    rowOf: (item: Item) => BarRow;
    onselect: (item: Item) => void;
  }
  const { label, items, rowOf, onselect }: Props = $props();

  /** In pixels. */
  const axisHeight = 36;
  const barPitch = { least: 18, most: 28 };

  let height = $state(0);
  const rows = $derived(items.map(rowOf));
  const barsPerRow = $derived(rows[0].timesUs.length);
  const room = $derived(Math.max(1, Math.floor((height - axisHeight) / (barPitch.least * barsPerRow))));
  const named = $derived(rows.length <= room ? rows.length : room - 1);

  function sumOf(rest: readonly BarRow[]): BarRow {
    const name = plural(rest.length, "other");
    return {
      name,
      colour: "var(--kernel-none)",
      timesUs: rest[0].timesUs.map((_, bar) => rest.reduce((sum, { timesUs }) => sum + (timesUs[bar] ?? 0), 0)),
      isSelected: rest.some(({ isSelected }) => isSelected),
      hint: `${name}, which the table lists`,
    };
  }
</script>

<div bind:clientHeight={height}>
  <div style:max-height="{axisHeight + barPitch.most * barsPerRow * rows.length}px">
    <Chart
      {label}
      option={barChart(named === rows.length ? rows : [...rows.slice(0, named), sumOf(rows.slice(named))])}
      onselect={(row) => row >= 0 && row < named && onselect(items[row])}
    />
  </div>
</div>

<style>
  div {
    height: 100%;
  }
</style>
