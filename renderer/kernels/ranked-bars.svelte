<script lang="ts">
  import { formatDuration, formatShare, plural, roughly } from "../../profiles/format.ts";
  import TimeBars from "../widgets/time-bars.svelte";
  import type { KernelView } from "./kernel-view.ts";

  const { view }: { view: KernelView } = $props();

  const barOf = (item: { name: string; totalUs: number; share: number; launches: number; isEstimate?: boolean }) => ({
    name: item.name,
    timesUs: [item.totalUs],
    hint:
      `${item.name}\n${roughly(formatDuration(item.totalUs), item.isEstimate)}, ${formatShare(item.share)}, ` +
      `in ${plural(item.launches, "launch", "launches")}`,
  });
</script>

{#if view.groups}
  <TimeBars
    label="Time per group"
    items={view.groups}
    rowOf={(group) => ({ ...barOf(group), colour: view.colourOfGroup(group), isSelected: view.isGroupSelected(group) })}
    onselect={(group) => view.selectGroup(group)}
  />
{:else}
  <TimeBars
    label="Time per kernel"
    items={view.rows}
    rowOf={(row) => ({ ...barOf(row), colour: view.shown.colourOf(row), isSelected: view.isSelected(row) })}
    onselect={(row) => view.select(row)}
  />
{/if}
