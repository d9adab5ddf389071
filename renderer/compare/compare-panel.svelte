<script lang="ts">
  import { formatBytes, formatDuration } from "../../profiles/format.ts";
  import type { Comparison, RunSummary } from "../../profiles/run.ts";
  import { backendNames, fileName, formatVerdict } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import KernelPairs from "./kernel-pairs.svelte";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const differenceNames: Record<Comparison["differences"][number], string> = {
    program: "program",
    entry: "entry point",
    backend: "back end",
    device: "device",
    input: "input",
    result: "result",
  };
  const conjunction = new Intl.ListFormat("en-GB");

  const runs = $derived(workbench.runs);
  const comparison = $derived(runs.comparison);
  /** The two on show may be older than any that is listed. */
  const choices = $derived.by(() => {
    const pair = comparison ? [comparison.after, comparison.before] : [shown.run];
    return [...new Map([...runs.list, ...pair].map((run) => [run.id, run])).values()];
  });

  const nameOf = ({ id, path, backend, medianUs }: RunSummary) =>
    `#${id} ${fileName(path)} · ${backendNames[backend]} · ${formatDuration(medianUs)}`;
</script>

{#snippet picker(label: string, chosen: number | undefined, choose: (id: number) => void)}
  <label class="field">
    <span><i class={{ pale: label === "Before" }}></i>{label}</span>
    <select value={chosen ?? 0} onchange={({ currentTarget }) => choose(Number(currentTarget.value))}>
      {#if chosen === undefined}<option value={0} disabled>Choose a run</option>{/if}
      {#each choices as run (run.id)}<option value={run.id}>{nameOf(run)}</option>{/each}
    </select>
  </label>
{/snippet}

<div class="compare">
  <div class="summary">
    {@render picker("Before", comparison?.before.id, (id) => runs.show(shown.run.id, id))}
    {@render picker("After", shown.run.id, (id) => workbench.openRun(id, comparison?.before.id))}
    {#if comparison}
      {const { before, after, verdict, differences } = $derived(comparison)}
      <strong class={verdict} data-testid="verdict">{formatVerdict(comparison)}</strong>
      <span class="dim">peak memory {formatBytes(before.peakBytes)} → {formatBytes(after.peakBytes)}</span>
      {#if differences.length > 0}
        <span class="caution">Not the same {conjunction.format(differences.map((it) => differenceNames[it]))}</span>
      {/if}
    {/if}
  </div>
  {#if !comparison}
    <Empty title="No earlier run of this entry point">
      Change the program and run it again to see what got faster, or choose any stored run under Before.
    </Empty>
  {:else if comparison.kernels.length === 0}
    <Empty title="Neither run launched a kernel">Only their total times can be compared.</Empty>
  {:else}
    <KernelPairs {workbench} {shown} {comparison} />
  {/if}
</div>

<style>
  .compare {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
    height: 100%;
  }
  .summary {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 12px;
    padding: 6px 12px;
    border-bottom: 1px solid var(--line);
  }
  strong {
    font-weight: 600;
  }
  i {
    display: inline-block;
    width: 9px;
    height: 9px;
    margin-right: 6px;
    border-radius: 2px;
    background: var(--text-dim);
  }
  .pale {
    opacity: 0.4;
  }
  .caution {
    padding: 1px 8px;
    border-radius: 9px;
    background: color-mix(in srgb, var(--warning) 13%, transparent);
    color: var(--warning);
  }
</style>
