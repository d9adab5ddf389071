<script lang="ts">
  import { formatBytes, formatDuration } from "../../profiles/format.ts";
  import type { Run } from "../../profiles/run.ts";
  import { backendNames, plural } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";

  const { workbench }: { workbench: Workbench } = $props();

  const { shown, progress, failure } = $derived(workbench.runs);
  const kernel = $derived(workbench.selection?.kernel);
  const isRecording = $derived(progress !== undefined);
  const { editing, documents } = $derived(workbench);
  const position = $derived.by(() => {
    const { active } = documents;
    const line = active?.text.lineAt(Math.min(active.cursor, active.text.length));
    return active && line && `Ln ${line.number}, Col ${active.cursor - line.from + 1}`;
  });
  let seconds = $state(0);

  $effect(() => {
    if (!isRecording) return undefined;
    seconds = 0;
    const timer = setInterval(() => seconds++, 1000);
    return () => clearInterval(timer);
  });

  const summaryOf = ({ id, status, origin, backend, device, kernels, peakBytes, overheads }: Run) =>
    [
      `Run #${id}${{ finished: "", crashed: " crashed", cancelled: " was cancelled", disconnected: " lost its target" }[status]}`,
      `${origin === "imported" ? "Imported, of a run" : backendNames[backend]} on ${device}`,
      plural(kernels.length, "kernel"),
      `peak ${formatBytes(peakBytes)}`,
      ...(overheads.compileUs > 0 ? [`compiled in ${formatDuration(overheads.compileUs)}`] : []),
    ].join("  ·  ");

  const status = $derived.by(() => {
    if (progress) return `${progress.message}…${seconds > 0 ? `  ${seconds} s` : ""}`;
    if (failure && failure !== shown?.run.failure)
      return failure.kind === "cancelled" ? "The run was cancelled" : "The run failed, and was not stored";
    return shown ? summaryOf(shown.run) : "Ready";
  });
</script>

<footer>
  <span role="status">{status}</span>
  <span class="remark" aria-live="polite">{editing.lastRemark}</span>
  {#if kernel}<span>{kernel.name}: {kernel.kind}, {kernel.strategy}</span>{/if}
  {#if position}<span class="position">{position}</span>{/if}
</footer>

<style>
  footer {
    contain: strict;
    height: 24px;
    display: flex;
    justify-content: space-between;
    gap: 24px;
    padding: 0 12px;
    border-top: 1px solid var(--line);
    background: var(--sunken);
    color: var(--text-dim);
    font-size: 11px;
    line-height: 23px;
  }
  .remark {
    flex-grow: 1;
    color: var(--text);
  }
  .position {
    flex: none;
  }
  span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: pre;
  }
</style>
