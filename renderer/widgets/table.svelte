<!-- A sortable table in which one row is selected. The first column names the row. -->
<script lang="ts" generics="Row extends object">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import { ascending, type Column } from "./columns.ts";
  import { keepInSight, rove, tabStop } from "./roving-focus.ts";

  interface Props {
    label: string;
    columns: readonly Column<Row>[];
    rows: readonly Row[];
    /** The title of the column to sort by at first. */
    sortedBy: string;
    colour?: (row: Row) => string;
    hint?: (row: Row) => string;
    isSelected: (row: Row) => boolean;
    onselect: (row: Row) => void;
  }
  const { label, columns, rows, sortedBy, colour, hint, isSelected, onselect }: Props = $props();

  let chosen: string | undefined = $state();
  let isReversed = $state(false);
  const sortColumn = $derived(columns.find(({ title }) => title === (chosen ?? sortedBy)) ?? columns[0]);
  // Figures start with the greatest, and words with A.
  const isDescending = $derived(isReversed === (sortColumn.isRising ?? !sortColumn.figure));
  const sorted = $derived.by(() => {
    const order = ascending(sortColumn);
    return rows.toSorted(isDescending ? (a, b) => order(b, a) : order);
  });
  /** Laying out a thousand rows at once would stall the window. */
  const pageSize = 100;
  let limit = $state(pageSize);
  const listed = $derived(sorted.filter((row, position) => position < limit || isSelected(row)));
  /** A row keeps its element, and so the focus, when the data is read again. */
  const places = $derived(new Map(rows.map((row, position) => [row, position])));
  const stop = $derived(tabStop(listed, isSelected));

  function sortBy(column: Column<Row>) {
    isReversed = column === sortColumn && !isReversed;
    chosen = column.title;
  }
</script>

<table class="spread" role="grid" aria-label={label} data-keeps-focus>
  <thead>
    <tr>
      {#each columns as column, position (position)}
        {const direction = $derived(isDescending ? "descending" : "ascending")}
        <th
          class={{ figure: column.figure }}
          aria-sort={column === sortColumn ? direction : undefined}
          title={column.hint}
        >
          <button onclick={() => sortBy(column)}>{column.title}<ArrowDown size={11} /></button>
        </th>
      {/each}
    </tr>
  </thead>
  <!-- svelte-ignore a11y_no_noninteractive_element_interactions -->
  <tbody onkeydown={rove}>
    {#each listed as row (places.get(row))}
      {const selected = $derived(isSelected(row))}
      <tr
        aria-selected={selected}
        tabindex={row === stop ? 0 : -1}
        title={hint?.(row)}
        onclick={() => onselect(row)}
        {@attach selected && keepInSight}
      >
        {#each columns as column, position (position)}
          <td class={[column.tone?.(row), column.figure && "figure"]}>
            {#if position === 0 && colour}<i style:background={colour(row)}></i>{/if}{column.text(row)}
          </td>
        {/each}
      </tr>
    {/each}
  </tbody>
</table>
{#if listed.length < rows.length}
  <button class="link" onclick={() => (limit += pageSize)}>Show more of the {rows.length} rows</button>
{/if}

<style>
  th,
  td {
    height: 25px;
    padding: 0 7px;
    border-bottom: 1px solid var(--line-soft);
  }
  :is(th, td):first-child {
    padding-left: 12px;
  }
  :is(th, td):last-child {
    padding-right: 12px;
  }
  th {
    position: sticky;
    top: 0;
    background: var(--surface);
    border-color: var(--line);
    color: var(--text-dim);
    font-size: 11px;
    font-weight: 500;
  }
  th button {
    display: flex;
    align-items: center;
    gap: 2px;
    width: 100%;
  }
  th.figure button {
    flex-direction: row-reverse;
  }
  th:is(:hover, [aria-sort]) {
    color: var(--text);
  }
  th:not([aria-sort]) :global(svg) {
    display: none;
  }
  th[aria-sort="ascending"] :global(svg) {
    rotate: 180deg;
  }
  td {
    max-width: 280px;
    overflow: hidden;
    text-overflow: ellipsis;
  }
  .link {
    margin: 6px 12px;
  }
  td.figure {
    text-align: right;
  }
  tbody tr {
    scroll-margin-top: 26px;
  }
  tbody tr:hover {
    background: var(--hover);
  }
  tbody tr[aria-selected="true"] {
    background: var(--selected);
  }
  i {
    display: inline-block;
    width: 9px;
    height: 9px;
    margin-right: 7px;
    border-radius: 2px;
  }
</style>
