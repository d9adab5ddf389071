<!-- One array, or its difference from another: a slice of it in one of several forms, and figures for the whole. -->
<script lang="ts">
  import type { StoredArray, Viewed } from "../../profiles/values/shapes.ts";
  import { request } from "../bridge.ts";
  import { formatCount } from "../labels.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import ArrayImage from "./array-image.svelte";
  import ArrayPlot from "./array-plot.svelte";
  import ArrayTable from "./array-table.svelte";
  import { brief } from "./figures.ts";
  import { axesOf, firstSlice, parseSlice } from "./slicing.ts";

  const { array, others }: { array: StoredArray; others: readonly { label: string; path: string }[] } = $props();

  const forms = ["Table", "Line", "Histogram", "Heat map", "Image"] as const;
  let form: (typeof forms)[number] = $state("Table");
  let typed = $derived(firstSlice(array.shape));
  let minus = $state("");
  let found: readonly number[] | undefined = $state.raw();

  const viewed: Viewed = $derived({ path: array.path, minus: minus || undefined });
  const slice = $derived(parseSlice(typed, array.shape));
  const statistics = new Answer(() => request("arrayStatistics", viewed), { showsFailure: true });
  const figures = $derived(statistics.value);
  const oddCount = $derived(figures ? (minus ? figures.nonzero : figures.nans + figures.infinities) : 0);

  async function findNext() {
    const index = (found = await request("findOddElement", viewed, found));
    const axes: (number | undefined)[] = typeof slice === "string" ? [] : axesOf(slice);
    if (index) typed = index.map((at, axis) => (axes.includes(axis) ? ":" : at)).join(", ");
    form = "Table";
  }
</script>

<Subpane>
  {#snippet header()}
    <Segments label="Form" items={forms} selected={form} onselect={(it) => (form = it)} />
    {#if array.shape.length > 0}
      <label class="field"><span>Slice</span><input bind:value={typed} size="12" spellcheck="false" /></label>
    {/if}
    {#if others.length > 0}
      <label class="field">
        <span>Minus</span>
        <select bind:value={minus} onchange={() => (found = undefined)}>
          <option value="">nothing</option>
          {#each others as { label, path } (label)}<option value={path}>{label}</option>{/each}
        </select>
      </label>
    {/if}
  {/snippet}
  {#snippet banner()}
    <p data-testid="statistics">
      {#if figures}
        {#if figures.least <= figures.greatest}
          <span>From <b>{brief(figures.least)}</b> to <b>{brief(figures.greatest)}</b></span>
          <span>mean <b>{brief(figures.mean)}</b></span>
          <span>deviation <b>{brief(figures.deviation)}</b></span>
        {/if}
        <span><b>{formatCount(figures.nonzero)}</b> {minus ? "differ" : "not zero"}</span>
        {#if array.element[0] === "f"}
          <span><b>{formatCount(figures.nans)}</b> NaN</span>
          <span><b>{formatCount(figures.infinities)}</b> infinite</span>
        {/if}
        {#if oddCount > 0}
          <button class="link" onclick={findNext}>Next {minus ? "difference" : "NaN or infinity"}</button>
          {#if found}<span>at [{found.join(", ")}]</span>{/if}
        {/if}
      {:else}
        {statistics.failure ?? "Reading every element…"}
      {/if}
    </p>
  {/snippet}
  {#if typeof slice === "string"}
    <Empty title="That is no slice">{slice}</Empty>
  {:else if slice.some(({ count }) => count === 0)}
    <Empty title="No elements">This slice is empty.</Empty>
  {:else if form === "Table"}
    <ArrayTable {viewed} {slice} {found} />
  {:else if form === "Line" || form === "Histogram"}
    <ArrayPlot
      {viewed}
      {slice}
      histogram={form === "Histogram" ? figures : undefined}
      isHistogram={form === "Histogram"}
    />
  {:else}
    <ArrayImage {viewed} {slice} {array} isPicture={form === "Image"} />
  {/if}
</Subpane>

<style>
  .field {
    max-width: 240px;
    height: 22px;
    color: var(--text);
  }
  p {
    display: flex;
    flex: none;
    gap: 14px;
    height: 25px;
    margin: 0;
    padding: 4px 12px;
    overflow: hidden;
    border-bottom: 1px solid var(--line-soft);
    color: var(--text-dim);
    font-size: 11px;
    white-space: nowrap;
  }
  b {
    color: var(--text);
    font-weight: 550;
    user-select: text;
  }
</style>
