<!-- Arguments, results and captured bindings. While this is open, a click on a binding in the editor captures it. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { on } from "svelte/events";
  import type { StoredArray } from "../../profiles/values/shapes.ts";
  import FailureView from "../output/failure-view.svelte";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import ArrayViewer from "./array-viewer.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { captures } = $derived(workbench);
  const { shown, sets } = $derived(captures);

  const typeOf = ({ shape, element }: StoredArray) => shape.map((size) => `[${size}]`).join("") + element;
  const array = $derived(
    shown?.arrays.find(({ name }) => name === captures.arrayName) ??
      shown?.arrays.find(({ name }) => captures.arrayName && name.startsWith(captures.arrayName)) ??
      shown?.arrays.at(-1),
  );
  /** The same value in the other sets. A lone file stands for any value of its type. */
  const others = $derived(
    sets.flatMap((set) => {
      const isLone = set.arrays.length === 1 || shown?.arrays.length === 1;
      const twin = set.arrays.find((it) => array && typeOf(it) === typeOf(array) && (isLone || it.name === array.name));
      return set !== shown && twin ? { label: `${set.number}: ${set.label}`, path: twin.path } : [];
    }),
  );

  $effect(() => {
    const view = workbench.documents.active?.view;
    return (
      view &&
      on(view.contentDOM, "click", ({ ctrlKey, metaKey }) => {
        if (!ctrlKey && !metaKey && view.state.selection.main.empty) void captures.captureAtCursor();
      })
    );
  });
</script>

{#snippet list()}
  <div class="list">
    {#if shown?.arrays.length}
      <List
        label="Values"
        items={shown.arrays}
        isSelected={(it) => it === array}
        onselect={(it) => (captures.arrayName = it.name)}
      >
        {#snippet option(it)}<div class="value">
            <span>{it.name}</span><code class="dim">{typeOf(it)}</code>
          </div>{/snippet}
      </List>
    {/if}
    {#each shown?.notes ?? [] as note, at (at)}<p>{note}</p>{/each}
    {#if shown?.failure}<FailureView {workbench} failure={shown.failure} />{/if}
  </div>
{/snippet}

{#snippet viewer()}
  {#if array}{#key array.path}<ArrayViewer {array} {others} />{/key}{/if}
{/snippet}

<Subpane>
  {#snippet header()}
    <button class="link" disabled={!workbench.program || !!workbench.runs.progress} onclick={() => captures.capture()}>
      Capture
    </button>
    {#each captures.names as name (name)}
      <button
        class="chip"
        aria-label="Stop capturing {name}"
        onclick={() => (captures.names = captures.names.filter((it) => it !== name))}
      >
        {name}<X size={11} />
      </button>
    {/each}
    <span class="gap"></span>
    {#if shown}
      <label class="field">
        <span>From</span>
        <select
          value={shown.number}
          onchange={({ currentTarget }) =>
            (captures.shown = sets.find(({ number }) => number === Number(currentTarget.value)))}
        >
          {#each sets as { number, label } (number)}<option value={number}>{number}: {label}</option>{/each}
        </select>
      </label>
    {/if}
    <button class="link" onclick={() => captures.openFile()}>Open a .npy file…</button>
  {/snippet}
  {#if !shown}
    <Empty title="No values yet">
      {workbench.program?.outline ? "Press" : "Click a name where it is bound, or press"} Capture for the arguments and results.
      The program runs once on the chosen device, and is not timed.
    </Empty>
  {:else}
    <Split name="values" initial={0.26} only={array ? undefined : "first"} first={list} second={viewer} />
  {/if}
</Subpane>

<style>
  .list {
    height: 100%;
    overflow: auto;
  }
  .value {
    display: flex;
    justify-content: space-between;
    gap: 8px;
    white-space: nowrap;
  }
  code {
    font-size: 11px;
  }
  p {
    margin: 4px 12px;
    color: var(--warning);
  }
  .chip {
    display: flex;
    align-items: center;
    gap: 4px;
    height: 22px;
    padding: 0 7px;
    border-radius: 11px;
    background: var(--selected);
    color: var(--text);
  }
  .gap {
    flex: 1;
  }
  .field {
    max-width: 340px;
    height: 22px;
    color: var(--text);
  }
</style>
