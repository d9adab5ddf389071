<!-- A bar chart of the costliest items, with those that do not fit summed in its last row. -->
<script lang="ts" generics="Item">
  import { plural } from "../labels.ts";
  import { barChart, rowsThatFit, type BarRow } from "./chart-options.ts";
  import Chart from "./chart.svelte";

  interface Props {
    label: string;
    /** Costliest first. */
    items: readonly Item[];
    rowOf: (item: Item) => BarRow;
    onselect: (item: Item) => void;
  }
  const { label, items, rowOf, onselect }: Props = $props();

  let height = $state(0);
  const rows = $derived(items.map(rowOf));
  const room = $derived(rowsThatFit(height, rows[0].timesUs.length));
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

<Chart
  {label}
  option={barChart(named === rows.length ? rows : [...rows.slice(0, named), sumOf(rows.slice(named))])}
  onselect={(row) => row >= 0 && row < named && onselect(items[row])}
  bind:height
/>
