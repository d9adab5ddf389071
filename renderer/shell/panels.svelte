<!-- The views of the run on show, and the program's problems. -->
<script lang="ts">
  import { isError } from "../../compiler/syntax/diagnostics.ts";
  import AdvicePanel from "../advice/advice-panel.svelte";
  import CheckPanel from "../check/check-panel.svelte";
  import ComparePanel from "../compare/compare-panel.svelte";
  import DebugPanel from "../debug/debug-panel.svelte";
  import CompilerPanel from "../explain/compiler-panel.svelte";
  import HistoryPanel from "../history/history-panel.svelte";
  import KernelsPanel from "../kernels/kernels-panel.svelte";
  import LaunchPanel from "../launch/launch-panel.svelte";
  import MatrixPanel from "../matrix/matrix-panel.svelte";
  import MemoryPanel from "../memory/memory-panel.svelte";
  import FailureView from "../output/failure-view.svelte";
  import OutputPanel from "../output/output-panel.svelte";
  import ProblemsPanel from "../output/problems-panel.svelte";
  import { panelsFor } from "../state/panels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import TestsPanel from "../tests/tests-panel.svelte";
  import TimelinePanel from "../timeline/timeline-panel.svelte";
  import TunePanel from "../tune/tune-panel.svelte";
  import ValuesPanel from "../values/values-panel.svelte";
  import Empty from "../widgets/empty.svelte";
  import Tabs from "../widgets/tabs.svelte";

  const { workbench }: { workbench: Workbench } = $props();

  const runPanels = {
    kernels: { view: KernelsPanel, promise: "which kernels it became, and where their time went" },
    advice: { view: AdvicePanel, promise: "what would make it faster, and by how much" },
    timeline: { view: TimelinePanel, promise: "what the host and the device did, and when they waited" },
    memory: { view: MemoryPanel, promise: "its memory over time, and which arrays fill it" },
    compare: { view: ComparePanel, promise: "a first time, to compare later runs with" },
    history: { view: HistoryPanel, promise: "its time over runs, commits and compilers" },
    output: { view: OutputPanel, promise: "its results" },
  };

  const { panel, program } = $derived(workbench);
  const { shown, failure, progress } = $derived(workbench.runs);
  const diagnostics = $derived(program?.checked.diagnostics ?? []);
  const result = $derived((progress?.results ?? shown?.run.results)?.map(({ text }) => text.slice(0, 200)).join("  "));
</script>

<section class="pane" aria-label="Profile">
  <header>
    <Tabs
      label="Views"
      items={[...new Set([...panelsFor(program?.path), panel])]}
      selected={panel}
      onselect={(it) => (workbench.panel = it)}
    >
      {#snippet tab(name)}
        {name[0].toUpperCase() + name.slice(1)}
        {#if name === "problems" && (diagnostics.length > 0 || program?.checkFailure)}
          <b class={{ error: diagnostics.some(isError) }}>{diagnostics.length || "!"}</b>
        {:else if name === "advice" && shown?.analysis.advice.length}
          <b>{shown.analysis.advice.length}</b>
        {/if}
      {/snippet}
    </Tabs>
    {#if result && (panel !== "output" || progress?.results)}
      <button
        class={["aside", { stale: progress && !progress.results }]}
        title="Show the output"
        onclick={() => (workbench.panel = "output")}
      >
        Result <code>{result}</code>
      </button>
    {/if}
  </header>
  <div class="body" id="panel" role="tabpanel" aria-label={panel}>
    {#if panel === "problems"}
      <ProblemsPanel {workbench} />
    {:else if panel === "launch"}
      {#if program?.outline}<LaunchPanel {workbench} {program} outline={program.outline} />{/if}
    {:else if panel === "matrix"}
      <MatrixPanel {workbench} />
    {:else if panel === "check"}
      <CheckPanel {workbench} />
    {:else if panel === "compiler"}
      <CompilerPanel {workbench} />
    {:else if panel === "values"}
      <ValuesPanel {workbench} />
    {:else if panel === "debug"}
      <DebugPanel {workbench} />
    {:else if panel === "tests"}
      <TestsPanel {workbench} />
    {:else if panel === "tune"}
      <TunePanel {workbench} />
    {:else if panel === "output" && failure && failure.kind !== "cancelled"}
      <FailureView {workbench} {failure} />
    {:else if shown}
      {const View = $derived(runPanels[panel].view)}
      <View {workbench} {shown} />
    {:else if progress}
      <Empty title="{progress.message}…">Press <kbd>Ctrl+.</kbd> to cancel.</Empty>
    {:else if program?.isCurrent && !program.entry && !program.outline && diagnostics.length === 0}
      <Empty title="This file has no entry point">Define <code>main</code>, or an <code>entry</code>, to run it.</Empty>
    {:else}
      <Empty title="No run yet">Press Run or <kbd>Ctrl+Enter</kbd> to see {runPanels[panel].promise}.</Empty>
    {/if}
  </div>
</section>

<style>
  b {
    min-width: 16px;
    padding: 0 4px;
    border-radius: 8px;
    background: var(--warning);
    color: var(--surface);
    font-size: 10.5px;
    font-weight: 650;
    line-height: 16px;
    text-align: center;
  }
  .error {
    background: var(--error);
  }
  .aside {
    max-width: 45%;
    padding-left: 12px;
  }
  .stale {
    opacity: 0.5;
  }
  .aside code {
    margin-left: 4px;
    color: var(--text);
  }
</style>
