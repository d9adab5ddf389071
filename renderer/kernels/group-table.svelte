<script lang="ts">
  import type { Group } from "../../profiles/analysis/shapes.ts";
  import { formatCount, formatDuration, formatShare, roughly } from "../../profiles/format.ts";
  import { placeName } from "../labels.ts";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Table from "../widgets/table.svelte";
  import type { KernelView } from "./kernel-view.ts";

  const { view, groups }: { view: KernelView; groups: readonly Group[] } = $props();

  const columns: Column<Group>[] = $derived([
    { title: view.grouping, text: ({ name }) => name },
    noteColumn("Costliest line", ({ source }) => (source ? placeName(source) : "")),
    figureColumn("Kernels", ({ kernels }) => kernels.length, formatCount),
    figureColumn("Launches", ({ launches }) => launches, formatCount),
    {
      title: "Total",
      hint: "≈ marks a time that includes an estimated part of a fused kernel",
      figure: ({ totalUs }) => totalUs,
      text: ({ totalUs, isEstimate }) => roughly(formatDuration(totalUs), isEstimate),
    },
    figureColumn("Share", ({ share }) => share, formatShare, "Of all kernels' time"),
  ]);
</script>

<Table
  label="Groups of kernels"
  {columns}
  rows={groups}
  sortedBy="Total"
  colour={(group) => view.colourOfGroup(group)}
  hint={({ kernels }) =>
    kernels
      .slice(0, 12)
      .map((at) => view.rows[at].name)
      .join("\n")}
  isSelected={(group) => view.isGroupSelected(group)}
  onselect={(group) => view.selectGroup(group)}
/>
