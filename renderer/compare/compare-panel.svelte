<!-- The run on show beside another: the verdict, the main figures, and then kernels or code. -->
<script lang="ts">
  import ArrowLeftRight from "@lucide/svelte/icons/arrow-left-right";
  import { describeCompiler, formatInterval, formatVerdict } from "../../profiles/compare/words.ts";
  import { formatDuration } from "../../profiles/format.ts";
  import type { RunSummary } from "../../profiles/run.ts";
  import Cautions from "../kernels/cautions.svelte";
  import { backendNames, fileName } from "../labels.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import CodeDiff from "./code-diff.svelte";
  import Figures from "./figures.svelte";
  import KernelMatches from "./kernel-matches.svelte";
  import { linkMatches } from "./linking.ts";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const subjects = { Source: "source", IR: "ir", "Kernel code": "kernel", PTX: "ptx" } as const;
  const views = ["Waterfall", "Times", "Source", "IR", "Kernel code", "PTX"] as const;
  const view = new Preference<(typeof views)[number]>("comparison view", "Waterfall");

  const runs = $derived(workbench.runs);
  const comparison = $derived(runs.comparison);
  /** Changed at once, so that a second choice made before the first is answered keeps it. */
  let ids = $derived({ before: comparison?.before.id, after: shown.run.id });
  function choose(change: Partial<typeof ids>) {
    ids = { ...ids, ...change };
    void workbench.openRun(ids.after, ids.before);
  }
  const link = $derived(linkMatches(workbench, shown));
  /** The two on show may be older than any that is listed. */
  const choices = $derived.by(() => {
    const pair = comparison ? [comparison.after, comparison.before] : [shown.run];
    const finished = runs.list.filter(({ status }) => status === "finished");
    return [...new Map([...finished, ...pair].map((run) => [run.id, run])).values()];
  });

  const nameOf = ({ id, name, path, toolchain, backend, medianUs }: RunSummary) =>
    [
      `#${id} ${name ?? (path === shown.run.path ? "" : fileName(path))}`.trim(),
      toolchain !== "kenaz" && toolchain,
      backendNames[backend],
      formatDuration(medianUs),
    ]
      .filter(Boolean)
      .join(" · ");
</script>

{#snippet picker(label: string, chosen: RunSummary | undefined, onchoose: (id: number) => void)}
  <label class="field" title={chosen && [describeCompiler(chosen), chosen.device, chosen.inputLabel].join("\n")}>
    <span><i class={{ pale: label === "Before" }}></i>{label}</span>
    <select value={chosen?.id ?? 0} onchange={({ currentTarget }) => onchoose(Number(currentTarget.value))}>
      {#if !chosen}<option value={0} disabled>Choose a run</option>{/if}
      {#each choices as run (run.id)}<option value={run.id}>{nameOf(run)}</option>{/each}
    </select>
  </label>
{/snippet}

<div class="compare">
  <div class="summary">
    {@render picker("Before", comparison?.before, (before) => choose({ before }))}
    <button
      class="swap"
      aria-label="Swap the runs"
      title="Swap the runs"
      disabled={!comparison}
      onclick={() => ids.before && choose({ before: ids.after, after: ids.before })}
    >
      <ArrowLeftRight size={13} />
    </button>
    {@render picker("After", shown.run, (after) => choose({ after }))}
    {#if comparison}
      <strong class={comparison.verdict} data-testid="verdict">{formatVerdict(comparison)}</strong>
      <span class="interval dim" title="The confidence interval: {formatInterval(comparison)}">
        {formatInterval(comparison)}
      </span>
      <Segments label="What to compare" items={views} selected={view.value} onselect={(it) => (view.value = it)} />
    {/if}
  </div>
  {#if shown.run.failure}
    <Empty title="This run did not finish">It has no time to compare. Choose another under After.</Empty>
  {:else if !comparison}
    <Empty title="No earlier run of this entry point">
      Change the program or the compiler and run again to see what got faster, or choose any stored run under Before.
    </Empty>
  {:else}
    <Cautions cautions={comparison.cautions} />
    {#if view.value === "Waterfall" || view.value === "Times"}
      <Figures {comparison} />
      <div class="rest"><KernelMatches {comparison} {link} chart={view.value} /></div>
    {:else}
      <div class="rest"><CodeDiff {comparison} {link} subject={subjects[view.value]} /></div>
    {/if}
  {/if}
</div>

<style>
  .compare {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  .summary {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    padding: 5px 12px;
    border-bottom: 1px solid var(--line-soft);
    white-space: nowrap;
  }
  .field {
    min-width: 130px;
  }
  .rest {
    flex: 1;
    min-height: 0;
  }
  .swap {
    display: flex;
    padding: 4px;
    border-radius: 5px;
    color: var(--text-dim);
  }
  .swap:hover:enabled {
    background: var(--hover);
  }
  strong {
    margin-left: 6px;
    font-size: 13px;
    font-weight: 600;
  }
  .interval {
    flex: 1 100 auto;
    overflow: hidden;
    font-size: 11px;
    text-overflow: ellipsis;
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
</style>
