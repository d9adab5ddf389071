<script lang="ts">
  import Pin from "@lucide/svelte/icons/pin";
  import { formatDuration } from "../../profiles/format.ts";
  import type { RunSummary } from "../../profiles/run.ts";
  import { backendNames, fileName, formatMoment } from "../labels.ts";

  const { run }: { run: RunSummary } = $props();

  const program = $derived(fileName(run.path).replace(/\.fut$/, ""));
  const facts = $derived([
    run.name && program,
    run.origin === "imported" ? "Imported" : backendNames[run.backend],
    run.origin === "traced" ? "traced" : run.toolchain !== "kenaz" && run.toolchain,
    run.entry,
  ]);
  const hint = $derived([run.name, `${run.path}${run.entry && `: ${run.entry}`}`, run.inputLabel, run.device]);
</script>

<div class="run" title={hint.filter(Boolean).join("\n")}>
  <span class="name">
    <span class="dim">#{run.id}</span>
    {#if run.isPinned}<Pin size={10} color="var(--accent)" fill="var(--accent)" role="img" aria-label="Baseline" />{/if}
    {run.name ?? program}
  </span>
  {#if run.status === "finished"}
    <b>{formatDuration(run.medianUs)}</b>
  {:else}
    <span class={run.status === "crashed" ? "slower" : "dim"}>{run.status}</span>
  {/if}
  <small class="name">{facts.filter(Boolean).join(" · ")}</small>
  <small>{formatMoment(run.startedAt)}</small>
  {#if run.tags}
    <span class="tags">
      {#each run.tags as tag, at (at)}<small class="name">{tag}</small>{/each}
    </span>
  {/if}
</div>

<style>
  .run {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    column-gap: 8px;
    padding: 1px 0;
    text-align: right;
    white-space: nowrap;
  }
  .name {
    overflow: hidden;
    text-align: left;
    text-overflow: ellipsis;
  }
  b {
    font-weight: 550;
  }
  small {
    color: var(--text-dim);
    font-size: 11px;
  }
  .tags {
    display: flex;
    flex-wrap: wrap;
    grid-column: span 2;
    gap: 3px;
    margin: 2px 0 1px;
  }
  .tags small {
    padding: 0 6px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--raised);
    font-size: 10.5px;
  }
</style>
