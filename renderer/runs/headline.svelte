<!-- The time of the run on show, and how it compares. -->
<script lang="ts">
  import { formatDuration } from "../../profiles/format.ts";
  import type { Comparison } from "../../profiles/compare/shapes.ts";
  import { formatFactor } from "../../profiles/compare/words.ts";
  import { plural } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";

  const { workbench }: { workbench: Workbench } = $props();
  const { shown, comparison, progress, failure } = $derived(workbench.runs);

  /** Times for different work say nothing about speed. */
  function judge({ verdict, speedup, differences }: Comparison) {
    const other = differences.find((it) => it === "program" || it === "entry" || it === "input");
    if (other) return { tone: "dim", words: `other ${other} than` };
    return { tone: verdict, words: verdict === "same" ? "same as" : `${formatFactor(speedup)} ${verdict} than` };
  }
</script>

<div class={["headline", { outdated: progress ?? (failure && failure !== shown?.run.failure) }]} data-testid="headline">
  {#if shown?.run.failure}
    <b class={shown.run.status === "crashed" ? "slower" : "dim"} title={shown.run.failure.message}>
      {shown.run.status}
    </b>
  {:else if shown?.run.traced}
    <span title="Run #{shown.run.id}: from the first operation to the end of the last">
      <b>{formatDuration(shown.run.medianUs)}</b>
      <span class="dim">traced</span>
    </span>
  {:else if shown}
    {const { id, medianUs, spread, samplesUs } = $derived(shown.run)}
    <span title="Run #{id}: the median of {plural(samplesUs.length, 'untraced repetition')}">
      <b>{formatDuration(medianUs)}</b>
      <span class="dim">±{(100 * spread).toFixed(spread < 0.0995 ? 1 : 0)}%</span>
    </span>
  {/if}
  {#if comparison}
    {const { tone, words } = $derived(judge(comparison))}
    <button
      class={tone}
      title="Show the comparison{comparison.before.isPinned ? ' with the baseline' : ''}"
      onclick={() => (workbench.panel = "compare")}
    >
      {words} #{comparison.before.id}
    </button>
  {/if}
</div>

<style>
  /* Its width is fixed, so that Run and Cancel stay under the pointer. */
  .headline {
    flex: 0 0 266px;
    justify-content: flex-end;
    display: flex;
    align-items: center;
    gap: 10px;
    margin-left: auto;
    white-space: nowrap;
  }
  .outdated {
    opacity: 0.5;
  }
  b {
    font-size: 16px;
    font-weight: 600;
    letter-spacing: -0.01em;
  }
  button {
    padding: 2px 8px;
    border-radius: 11px;
    background: color-mix(in srgb, currentColor 11%, transparent);
    font-weight: 500;
    cursor: pointer;
  }
</style>
