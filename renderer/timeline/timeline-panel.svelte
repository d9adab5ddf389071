<!-- What the host and the device did, and when. -->
<script lang="ts">
  import { plural } from "../../profiles/format.ts";
  import type { TraceFilter } from "../../profiles/run.ts";
  import { messageOf } from "../bridge.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import { timelineOf } from "./timeline-state.svelte.ts";
  import TimelineView from "./timeline-view.svelte";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const isTraced = $derived(shown.run.origin === "traced" && !shown.run.language);
  const canRunAgain = $derived(isTraced || shown.run.path === workbench.program?.path);

  /** A stored command is never run unasked, as the run may have come from anywhere. */
  function onrun(filter: TraceFilter) {
    if (isTraced) Object.assign(workbench.inspection, { partToTrace: filter, isAskingWhatToTrace: true });
    else void workbench.run({ filter });
  }
</script>

{#key shown}
  {#await timelineOf(workbench, shown)}
    <Empty title="Opening the timeline…">{plural(shown.run.trace.eventCount, "event")}</Empty>
  {:then timeline}
    {#if timeline.outline.tracks.length > 0 || shown.run.trace.filter}
      <TimelineView {timeline} onrun={canRunAgain ? onrun : undefined} />
    {:else}
      <Empty title="This run has no timeline">
        It recorded no kernel, copy or wait. Run a program that works on arrays to see them here.
      </Empty>
    {/if}
  {:catch error}
    <Empty title="The timeline cannot be read">{messageOf(error)}</Empty>
  {/await}
{/key}
