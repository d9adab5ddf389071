<!-- Runs the program again, and keeps only part of its timeline. -->
<script lang="ts">
  import { formatInstant, parseDuration } from "../../profiles/format.ts";
  import type { TraceFilter } from "../../profiles/run.ts";
  import type { Span } from "../../profiles/timeline/shapes.ts";

  const { range, onrun }: { range: Span | undefined; onrun: (filter: TraceFilter) => void } = $props();

  const written = (end: keyof Span) => (range ? formatInstant(range[end], (range.toUs - range.fromUs) / 100) : "");
  let from = $derived(written("fromUs"));
  let to = $derived(written("toUs"));
  let kernel = $state("");

  const [fromUs, toUs] = $derived([from, to].map((text) => (text.trim() ? parseDuration(text) : undefined)));
  const problem = $derived.by(() => {
    if (Number.isNaN(fromUs) || Number.isNaN(toUs)) return "Write a time with its unit, such as 1.5 ms.";
    return toUs !== undefined && toUs <= (fromUs ?? 0) ? "The end must come after the start." : undefined;
  });

  function submit(event: SubmitEvent) {
    event.preventDefault();
    onrun({ fromUs, toUs, kernel: kernel.trim() || undefined });
  }
</script>

<form aria-label="Record part" onsubmit={submit}>
  <label class="field"><span>From</span><input size="9" placeholder="the start" bind:value={from} /></label>
  <label class="field"><span>To</span><input size="9" placeholder="the end" bind:value={to} /></label>
  <label class="field"><span>Kernels named</span><input size="14" placeholder="anything" bind:value={kernel} /></label>
  <button class="button" disabled={problem !== undefined}>Record</button>
  <span class={problem ? "slower" : "dim"}>{problem ?? "Totals still count every event."}</span>
</form>

<style>
  form {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 8px;
    padding: 6px 12px;
    border-bottom: 1px solid var(--line-soft);
    background: var(--sunken);
  }
  input {
    height: 100%;
    padding: 0 6px;
    border: 0;
    border-radius: 5px;
    background: none;
    color: inherit;
    font: inherit;
  }
</style>
