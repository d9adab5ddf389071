<!-- A run's tracks with their controls, and statistics beside them. -->
<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronUp from "@lucide/svelte/icons/chevron-up";
  import MoveHorizontal from "@lucide/svelte/icons/move-horizontal";
  import Search from "@lucide/svelte/icons/search";
  import ZoomIn from "@lucide/svelte/icons/zoom-in";
  import ZoomOut from "@lucide/svelte/icons/zoom-out";
  import { plural } from "../../profiles/format.ts";
  import type { TraceFilter } from "../../profiles/run.ts";
  import { request } from "../bridge.ts";
  import Cautions from "../kernels/cautions.svelte";
  import { Answer } from "../state/answer.svelte.ts";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import RecordPart from "./record-part.svelte";
  import Statistics from "./statistics.svelte";
  import type { TimelineState } from "./timeline-state.svelte.ts";
  import Tracks from "./tracks.svelte";

  const { timeline, onrun }: { timeline: TimelineState; onrun?: (filter: TraceFilter) => void } = $props();
  const { viewport, outline, lit } = $derived(timeline);

  const whole = new Answer(() => request("timelineStatistics", timeline.id, outline.span));
  const ofRange = new Answer(() => timeline.range && request("timelineStatistics", timeline.id, timeline.range));
  const statistics = $derived((timeline.range && ofRange.value) ?? whole.value);
  const matches = $derived(
    whole.value?.totals.reduce((sum, it) => sum + (timeline.isLit[it.subject] ? it.count : 0), 0),
  );

  let isChoosingPart = $state(false);

  function searchBy({ key, shiftKey }: KeyboardEvent) {
    if (key === "Enter") void timeline.find(shiftKey ? -1 : 1);
    if (key === "Escape") timeline.search = "";
  }
</script>

{#snippet icon(Icon: typeof ZoomIn, label: string, keys: string, onclick: () => unknown, disabled = false)}
  <button class="icon" aria-label={label} title="{label} ({keys})" {onclick} {disabled}><Icon size={14} /></button>
{/snippet}

<Split name="timeline" initial={0.68}>
  {#snippet first()}
    <Subpane>
      {#snippet header()}
        <label>
          <Search size={12} />
          <input
            aria-label="Search the timeline"
            placeholder="Kernel, array or file:line"
            spellcheck="false"
            bind:value={timeline.search}
            onkeydown={searchBy}
          />
        </label>
        {@render icon(ChevronUp, "Previous match", "Shift+Enter", () => timeline.find(-1), lit.length === 0)}
        {@render icon(ChevronDown, "Next match", "Enter", () => timeline.find(1), lit.length === 0)}
        <span class="matches" data-testid="matches">
          {#if matches !== undefined && (lit.length > 0 || timeline.search)}{plural(matches, "match", "matches")}{/if}
        </span>
        {#if onrun}
          <button class="link" aria-expanded={isChoosingPart} onclick={() => (isChoosingPart = !isChoosingPart)}>
            Record part…
          </button>
        {/if}
        {@render icon(ZoomOut, "Zoom out", "S, or the wheel", () => viewport.zoom(0.5), viewport.isWhole)}
        {@render icon(ZoomIn, "Zoom in", "W, or the wheel", () => viewport.zoom(2))}
        {@render icon(MoveHorizontal, "Show all", "0", () => viewport.fit(), viewport.isWhole)}
      {/snippet}
      {#snippet banner()}
        {#if isChoosingPart && onrun}<RecordPart range={timeline.range} {onrun} />{/if}
        <Cautions cautions={outline.notes} />
      {/snippet}
      <div class="fill"><Tracks {timeline} /></div>
    </Subpane>
  {/snippet}
  {#snippet second()}
    {#if statistics}<Statistics {timeline} {statistics} />{/if}
  {/snippet}
</Split>

<style>
  label {
    display: flex;
    align-items: center;
    gap: 5px;
    height: 22px;
    padding-left: 7px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--raised);
  }
  label:focus-within {
    border-color: var(--accent);
  }
  input {
    width: 170px;
    padding: 0;
    border: 0;
    outline: none;
    background: none;
    color: var(--text);
    font: inherit;
  }
  .matches {
    margin-right: auto;
  }
  .link {
    margin-right: 8px;
  }
  .fill {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
</style>
