<!-- The one slice that is chosen. -->
<script lang="ts">
  import { describeSlice } from "../../profiles/timeline-text.ts";
  import type { Slice } from "../../profiles/timeline/shapes.ts";
  import { placeName } from "../labels.ts";
  import type { TimelineState } from "./timeline-state.svelte.ts";

  const { timeline, slice }: { timeline: TimelineState; slice: Slice } = $props();
  const subject = $derived(timeline.outline.subjects[slice.subject]);
</script>

<section aria-label="Chosen slice" style:border-left-color={timeline.colourOf(subject)}>
  <div>
    <b title={subject.name}>{subject.name}</b>
    {#if subject.source}
      <button class="link" onclick={() => timeline.select(subject)}>{placeName(subject.source)}</button>
    {/if}
  </div>
  <span class="dim">{describeSlice(slice).join(" · ")}</span>
</section>

<style>
  section {
    padding: 5px 12px 6px 9px;
    border-bottom: 1px solid var(--line);
    border-left: 3px solid;
    background: var(--sunken);
    user-select: text;
  }
  div {
    display: flex;
    justify-content: space-between;
    gap: 12px;
    white-space: nowrap;
  }
  b {
    overflow: hidden;
    font-weight: 550;
    text-overflow: ellipsis;
  }
  span {
    font-size: 11px;
  }
</style>
