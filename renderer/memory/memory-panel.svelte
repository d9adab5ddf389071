<!-- Where a run's memory went. -->
<script lang="ts">
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import MemoryView from "./memory-view.svelte";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();
</script>

{#if shown.run.peakBytes === 0 && shown.run.copies.length === 0}
  <Empty title="This run allocated no memory">Arrays that the program keeps in memory are charted here.</Empty>
{:else}
  {#key shown}<MemoryView {workbench} run={shown.run} />{/key}
{/if}
