<script lang="ts">
  import { formatBytes, formatDuration } from "../../profiles/format.ts";
  import { backendNames, fileName, plural } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import TracedOutput from "../trace/traced-output.svelte";
  import Split from "../widgets/split.svelte";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const run = $derived(shown.run);
  const tracedFacts = $derived([
    ["Command", `${run.path} ${run.inputLabel}`],
    ["Folder", run.traced?.cwd],
    ...(run.language ? [["Built by", `${run.compilerVersion}, in ${formatDuration(run.overheads.compileUs)}`]] : []),
    ["Device", `${backendNames[run.backend]} · ${run.device}`],
    [
      "Recorded",
      `${new Date(run.startedAt).toLocaleString()}, as a ${run.timedBy === "timeline" ? "timeline" : "synchronous run"}`,
    ],
    ["Before the first event", formatDuration(run.overheads.startUpUs)],
    ["Compiling kernels", formatDuration(run.overheads.deviceCompileUs)],
    ["First operation to last", formatDuration(run.medianUs)],
  ]);
  const facts = $derived([
    ["Entry point", run.entry],
    ["Input", `${run.inputLabel} (${formatBytes(run.inputBytes)})`],
    ["Device", `${backendNames[run.backend]} · ${run.device}`],
    [
      "Recorded",
      `${new Date(run.startedAt).toLocaleString()} by ${run.language ? run.compilerVersion : `Kenaz ${run.compilerVersion}`}`,
    ],
    ["Run time", `${formatDuration(run.medianUs)}, the median of ${plural(run.samplesUs.length, "repetition")}`],
    ["Compiling", formatDuration(run.overheads.compileUs)],
    ["Starting the driver", formatDuration(run.overheads.startUpUs)],
    ["Compiling kernels", formatDuration(run.overheads.deviceCompileUs)],
    ["Loading the input", formatDuration(run.overheads.inputUs)],
  ]);
</script>

<Split name="results" initial={0.6}>
  {#snippet first()}
    <section aria-label="Results">
      {#each run.results as { type, text, truncated }, position (position)}
        <h3><code>{type}</code>{truncated ? " (shortened)" : ""}</h3>
        <pre>{text}</pre>
      {:else}
        {#if run.traced}<TracedOutput traced={run.traced} />{:else if !run.printed}<p class="dim">
            {run.language ? "It has no output, and printed nothing." : "The entry point returns nothing."}
          </p>{/if}
      {/each}
      {#if run.printed}
        <h3>Printed{run.entry === "main" ? "" : ", over all repetitions"}</h3>
        <pre>{run.printed}</pre>
      {/if}
    </section>
  {/snippet}
  {#snippet second()}
    <dl>
      {#if run.sources.length > 0}<dt>Source</dt>
        <dd>
          {#each run.sources as { path } (path)}
            <button class="link" title="Show as it was recorded" onclick={() => workbench.openRecorded(path)}>
              {fileName(path)}
            </button>
          {/each}
        </dd>{/if}
      {#each run.traced ? tracedFacts : facts as [name, value] (name)}
        <dt>{name}</dt>
        <dd>{value}</dd>
      {/each}
    </dl>
  {/snippet}
</Split>

<style>
  section,
  dl {
    margin: 0;
    padding: 10px 12px;
    user-select: text;
  }
  h3 {
    margin: 0 0 2px;
    color: var(--text-dim);
    font: inherit;
  }
  pre {
    margin-bottom: 12px;
    white-space: pre-wrap;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 4px 16px;
  }
  dt {
    color: var(--text-dim);
  }
  dd {
    margin: 0;
    overflow-wrap: anywhere;
  }
  .link {
    margin-right: 8px;
  }
</style>
