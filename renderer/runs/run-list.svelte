<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import Import from "@lucide/svelte/icons/import";
  import Search from "@lucide/svelte/icons/search";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";
  import RunDialog from "./run-dialog.svelte";
  import RunRow from "./run-row.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { runs, catalogue } = $derived(workbench);
  const isSearching = $derived(runs.search.trim() !== "");

  function runAt({ target }: Event) {
    const row = target instanceof Element ? target.closest("[role='option']") : null;
    return row?.parentElement ? runs.list[[...row.parentElement.children].indexOf(row)] : undefined;
  }

  function onkeydown(event: KeyboardEvent) {
    const run = runAt(event);
    if (!run || !["F2", "Delete"].includes(event.key)) return;
    // Or else the menus would take F2 too, and rename a symbol.
    event.preventDefault();
    if (event.key === "F2") catalogue.editing = run;
    else void catalogue.delete([run.id]);
  }

  /** The dialog waits for the button's release, which would otherwise count as a click beside it. */
  function onmenu(event: MouseEvent) {
    const run = runAt(event);
    if (!run) return;
    event.preventDefault();
    const isByButton = event.button === 2;
    if (isByButton === (event.type === "auxclick")) catalogue.editing = run;
  }
</script>

<section class="pane sunken" aria-label="Runs">
  <header>
    <h2>Runs</h2>
    <button class="tool" aria-label="Import runs" title="Import runs…" onclick={() => catalogue.import()}>
      <Import size={14} />
    </button>
    <button
      class="tool"
      aria-label="Name, tag, export or delete the run"
      title="Name, tag, export or delete…"
      disabled={!runs.shown}
      onclick={() => catalogue.obey("edit-run")}
    >
      <Ellipsis size={14} />
    </button>
  </header>
  <div class="column">
    {#if runs.list.length > 0 || isSearching}
      <label class="field" title="Any words, tag:NAME, is:pinned or #12">
        <span><Search size={12} /></span>
        <input
          type="search"
          aria-label="Search runs"
          placeholder="Search"
          bind:value={runs.search}
          oninput={() => runs.refresh()}
        />
      </label>
    {/if}
    <!-- svelte-ignore a11y_no_static_element_interactions -->
    <div class="runs" {onkeydown} oncontextmenu={onmenu} onauxclick={onmenu}>
      {#if runs.storeFailure}
        <Empty title="The runs cannot be read">{runs.storeFailure}</Empty>
      {:else if runs.list.length > 0}
        <List
          label="Runs"
          items={runs.list}
          key={({ id }) => id}
          isSelected={({ id }) => id === runs.shown?.run.id}
          onselect={({ id }) => workbench.openRun(id)}
        >
          {#snippet option(run)}<RunRow {run} />{/snippet}
        </List>
        {#if runs.hasOlder}<button class="link" onclick={() => runs.listOlder()}>Show older runs</button>{/if}
        {#if isSearching}
          <button class="link" onclick={() => catalogue.deleteMatches(runs.search)}>Delete all that match</button>
        {/if}
      {:else if isSearching}
        <Empty title="No run matches">Try a name, a tag, a device, a compiler or a commit.</Empty>
      {:else}
        <Empty title="No runs yet">Each run is kept here, to compare with later ones.</Empty>
      {/if}
    </div>
    <div class="news" aria-live="polite">
      {#if catalogue.news}
        <span>{catalogue.news.text}</span>
        {#if catalogue.news.undo}<button class="link" onclick={catalogue.news.undo}>Undo</button>{/if}
        <button class="dim" aria-label="Hide this message" onclick={() => (catalogue.news = undefined)}>✕</button>
      {/if}
    </div>
  </div>
</section>
{#if catalogue.editing}<RunDialog {catalogue} run={catalogue.editing} />{/if}

<style>
  header {
    padding-right: 6px;
  }
  header h2 {
    margin-right: auto;
  }
  .tool {
    display: grid;
    padding: 4px;
    border-radius: 5px;
    color: var(--text-dim);
  }
  .tool:hover:enabled {
    background: var(--hover);
    color: var(--text);
  }
  .tool:disabled {
    opacity: 0.45;
  }
  .column {
    display: flex;
    flex-direction: column;
  }
  .field {
    flex: none;
    height: 24px;
    margin: 6px 6px 2px;
  }
  .field span {
    display: grid;
  }
  .field:focus-within {
    border-color: var(--accent);
  }
  input {
    width: 100%;
    padding: 0 6px;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    outline: none;
  }
  .runs {
    flex: 1;
    overflow: auto;
  }
  .runs .link {
    display: block;
    margin: 0 12px 10px;
  }
  .news:has(span) {
    display: flex;
    gap: 10px;
    padding: 5px 12px;
    border-top: 1px solid var(--line);
    background: var(--raised);
  }
  .news span {
    flex: 1;
    overflow-wrap: anywhere;
  }
</style>
