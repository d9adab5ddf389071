<!-- A run's labels, and what else can be done with it. -->
<script lang="ts">
  import type { Format } from "../../profiles/exchange/formats.ts";
  import type { RunSummary } from "../../profiles/run.ts";
  import { messageOf } from "../bridge.ts";
  import { fileName } from "../labels.ts";
  import Dialog from "../widgets/dialog.svelte";
  import type { Catalogue } from "./catalogue.svelte.ts";

  const { catalogue, run }: { catalogue: Catalogue; run: RunSummary } = $props();

  const formats: readonly (readonly [Format, string, string])[] = [
    ["kenaz", "Kenaz file", "The whole run, for another machine"],
    ["html", "HTML", "A report in one file, with its charts"],
    ["perfetto", "Perfetto", "The timeline, as trace-event JSON"],
    ["csv", "CSV", "The table of kernels"],
  ];

  let name = $derived(run.name ?? "");
  let tags = $derived(run.tags?.join(" ") ?? "");
  let isPinned = $derived(run.isPinned ?? false);
  let problem: string | undefined = $state();
  let dialog: Dialog | undefined = $state();

  /** What was typed is kept, whichever button ends the dialog. */
  async function finish(action?: (id: number) => Promise<void>) {
    const { id } = run;
    try {
      await catalogue.relabel(id, { name, tags: tags.split(/[\s,]+/), isPinned });
    } catch (error) {
      problem = messageOf(error);
      return;
    }
    // Escape may have closed it meanwhile.
    dialog?.close();
    await action?.(id);
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void finish();
  }
</script>

<Dialog bind:this={dialog} label="Run #{run.id}" width={440} onclose={() => (catalogue.editing = undefined)}>
  <form {onsubmit}>
    <h2>Run #{run.id} <span class="dim">{[fileName(run.path), run.inputLabel].filter(Boolean).join(" · ")}</span></h2>
    <label for="run-name">Name</label>
    <input id="run-name" type="text" placeholder="What changed" bind:value={name} />
    <label for="run-tags">Tags</label>
    <input id="run-tags" type="text" placeholder="Words, with spaces between" bind:value={tags} />
    <label class="check">
      <input type="checkbox" disabled={run.status !== "finished"} bind:checked={isPinned} />
      Pin as the baseline that other runs are compared with
    </label>
    <span>Export</span>
    <div role="group" aria-label="Export">
      {#each formats as [format, title, hint] (format)}
        <button type="button" class="button" title={hint} onclick={() => finish((id) => catalogue.export(id, format))}>
          {title}
        </button>
      {/each}
    </div>
    {#if problem}<p class="slower" role="alert">{problem}</p>{/if}
    <footer>
      <button type="button" class="button slower" onclick={() => finish((id) => catalogue.delete([id]))}>Delete</button>
      <button type="button" class="button" onclick={() => dialog?.close()}>Cancel</button>
      <button class="button primary">Save</button>
    </footer>
  </form>
</Dialog>

<style>
  form {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    align-items: center;
    gap: 10px 14px;
    padding: 16px 18px;
  }
  h2,
  footer {
    grid-column: span 2;
  }
  h2 {
    margin: 0 0 4px;
    overflow: hidden;
    font-size: 14px;
    font-weight: 600;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  h2 span {
    margin-left: 4px;
    font-size: 12px;
    font-weight: 400;
  }
  [type="text"] {
    height: 26px;
    padding: 0 8px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--surface);
    color: inherit;
    font: inherit;
  }
  .check,
  p {
    grid-column: 2;
    margin: 0;
  }
  [type="checkbox"] {
    margin: 0;
    accent-color: var(--accent-fill);
  }
  .check,
  div,
  footer {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  footer {
    margin-top: 4px;
    padding-top: 14px;
    border-top: 1px solid var(--line-soft);
  }
  footer .slower {
    margin-right: auto;
    color: var(--error);
  }
</style>
