<!-- The toolbar's buttons for Check and Trace. -->
<script lang="ts">
  import Radar from "@lucide/svelte/icons/radar";
  import ShieldCheck from "@lucide/svelte/icons/shield-check";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import TraceDialog from "./trace-dialog.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { inspection, program, runs } = $derived(workbench);
</script>

<button
  class="button"
  aria-label="Check"
  title="Check for invalid accesses and races"
  disabled={!program || runs.progress !== undefined}
  onclick={() => workbench.obey("check")}
>
  <ShieldCheck size={14} />
</button>
<button
  class="button"
  aria-label="Trace a program"
  title="Trace any OpenCL or CUDA program"
  disabled={runs.progress !== undefined}
  onclick={() => workbench.obey("trace")}
>
  <Radar size={14} />
</button>
{#if inspection.isAskingWhatToTrace}<TraceDialog {workbench} />{/if}

<style>
  .button {
    flex: 0 0 28px;
    padding: 0;
  }
</style>
