<!-- What the chosen range, or else the whole timeline, was spent on. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { formatCount, formatDuration, formatInstant, formatShare } from "../../profiles/format.ts";
  import type { SpanStatistics, SubjectTotal } from "../../profiles/timeline/shapes.ts";
  import { placeName } from "../labels.ts";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Table from "../widgets/table.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import SliceDetails from "./slice-details.svelte";
  import type { TimelineState } from "./timeline-state.svelte.ts";

  const { timeline, statistics }: { timeline: TimelineState; statistics: SpanStatistics } = $props();
  const { fromUs, toUs, busyUs } = $derived(statistics);
  const subjectOf = ({ subject }: SubjectTotal) => timeline.outline.subjects[subject];

  const columns: Column<SubjectTotal>[] = [
    { title: "Activity", text: (row) => subjectOf(row).name },
    noteColumn("Source", (row) => {
      const { source } = subjectOf(row);
      return source ? placeName(source) : "";
    }),
    figureColumn("Count", ({ count }) => count, formatCount),
    figureColumn(
      "Time",
      ({ totalUs }) => totalUs,
      formatDuration,
      "The host waits while the device works, so times overlap",
    ),
  ];

  const hasSources = $derived(timeline.outline.subjects.some(({ source }) => source));

  function onselect(row: SubjectTotal) {
    timeline.search = "";
    timeline.slice = undefined;
    timeline.select(subjectOf(row));
  }
</script>

<Subpane>
  {#snippet header()}
    <span data-testid="span">
      {#if timeline.range}
        {formatInstant(fromUs, (toUs - fromUs) / 100, toUs)} to {formatInstant(toUs, (toUs - fromUs) / 100)}:
      {:else}
        Whole timeline:
      {/if}
      <b>{formatDuration(toUs - fromUs)}</b>{#if busyUs !== undefined},
        <span title="While any kernel, copy or fill ran">busy <b>{formatShare(busyUs / (toUs - fromUs) || 0)}</b></span>
      {/if}
    </span>
    {#if timeline.range}
      <button class="icon" aria-label="Clear the range" onclick={() => (timeline.range = undefined)}>
        <X size={13} />
      </button>
    {/if}
  {/snippet}
  {#snippet banner()}
    {#if timeline.slice}<SliceDetails {timeline} slice={timeline.slice} />{/if}
  {/snippet}
  <div>
    <Table
      label="Activities"
      columns={hasSources ? columns : columns.toSpliced(1, 1)}
      rows={statistics.totals}
      sortedBy="Time"
      colour={(row) => timeline.colourOf(subjectOf(row))}
      hint={(row) => `${subjectOf(row).name}\nthe longest took ${formatDuration(row.longestUs)}`}
      isSelected={({ subject }) => timeline.lit.length < 100 && timeline.isLit[subject]}
      {onselect}
    />
  </div>
</Subpane>

<style>
  b {
    color: var(--text);
    font-weight: 550;
  }
  div :global(td:first-child) {
    width: 100%;
    max-width: 0;
  }
</style>
