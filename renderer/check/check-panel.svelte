<script lang="ts">
  import FailureView from "../output/failure-view.svelte";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import CheckReport from "./check-report.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { check, isChecking } = $derived(workbench.inspection);
</script>

{#if isChecking}
  <Empty title="{workbench.runs.progress?.message}…">
    This is far slower than a run, so a small input is best. Press <kbd>Ctrl+.</kbd> to cancel.
  </Empty>
{:else if check?.ok}
  <CheckReport {workbench} report={check.report} />
{:else if check && check.failure.kind !== "cancelled"}
  <FailureView {workbench} failure={check.failure} />
{:else}
  <Empty title="Not checked yet">
    A check finds invalid accesses and races, and shows how each kernel reaches its buffers. It uses the input in the
    toolbar, and a small one is best.
    {#snippet actions()}
      <button class="button" disabled={!workbench.program} onclick={() => workbench.inspection.runCheck()}>
        Check the program
      </button>
    {/snippet}
  </Empty>
{/if}
