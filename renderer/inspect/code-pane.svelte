<!-- Tabs over the forms of a run's code, or of a dumped file's. -->
<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import Search from "@lucide/svelte/icons/search";
  import type { Snippet } from "svelte";
  import type { CodeSubject } from "../../electron/engine/inspect-jobs.ts";
  import type { OfferedPane, Pane } from "../../profiles/code/listing.ts";
  import { messageOf, request } from "../bridge.ts";
  import { fileName } from "../labels.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Tabs from "../widgets/tabs.svelte";
  import ListingView from "./listing-view.svelte";
  import ToolButton from "./tool-button.svelte";

  interface Props {
    workbench: Workbench;
    subject: CodeSubject;
    offered: readonly OfferedPane[];
    /** Also the key under which its tab is remembered. */
    label: string;
    /** The tabs to start with, best first. */
    usual: readonly Pane[];
    tools: Snippet;
  }
  const { workbench, subject, offered, label, usual, tools }: Props = $props();

  const chosen = $derived(new Preference<Pane | null>(`tab of ${label}`, null));
  const card = new Preference<string | null>("AMD card", null);
  const isFile = $derived(typeof subject === "string");
  let tabOfFile: Pane | undefined = $state();
  const open = $derived(
    (isFile ? [tabOfFile] : [chosen.value, ...usual])
      .flatMap((wanted) => offered.filter(({ pane }) => pane === wanted))
      .at(0) ?? offered[0],
  );
  const listing = $derived(
    request("listing", subject, { pane: open.pane, card: (open.pane === "amd" && card.value) || undefined }),
  );
  let view: ReturnType<typeof ListingView> | undefined = $state();
</script>

<section class="pane" aria-label={label}>
  <header>
    {#if typeof subject === "string"}<h2 title={subject}>{fileName(subject)}</h2>{/if}
    <Tabs
      {label}
      items={offered}
      selected={open}
      onselect={({ pane }) => (isFile ? (tabOfFile = pane) : (chosen.value = pane))}
    >
      {#snippet tab({ title })}{title}{/snippet}
    </Tabs>
    <div class="tools">
      <ToolButton label="Find in this code" icon={Search} onclick={() => view?.find()} />
      {#if open.isEditable && typeof subject === "number"}
        <ToolButton
          label="Edit and run"
          icon={Pencil}
          onclick={() => workbench.inspection.edit(subject, open.pane, open.title)}
        />
      {/if}
      {@render tools()}
    </div>
  </header>
  <div class="body">
    {#await listing}
      <div class="pending"><Empty title="Making the listing…">It is not stored, so that runs stay quick.</Empty></div>
    {:then listing}
      <div class="shown">
        {#key listing}<ListingView bind:this={view} {workbench} {listing} title={open.title} isLinked={!isFile} />{/key}
        {#if listing.note}
          <footer>
            {listing.note}
            {#if listing.cards}
              <select
                aria-label="AMD card"
                value={listing.cards.chosen}
                onchange={({ currentTarget }) => (card.value = currentTarget.value)}
              >
                {#each listing.cards.known as name (name)}<option>{name}</option>{/each}
              </select>
            {/if}
          </footer>
        {/if}
      </div>
    {:catch error}
      <Empty title="This code cannot be shown">
        <span class="reason">{messageOf(error)}</span>
        {#snippet actions()}
          {#if open.pane === "amd" && card.value}
            <button class="button" onclick={() => (card.value = null)}>Try the usual card</button>
          {/if}
        {/snippet}
      </Empty>
    {/await}
  </div>
</section>

<style>
  h2 {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .tools {
    display: flex;
    margin: 0 6px 0 auto;
  }
  .shown {
    display: grid;
    grid-template: minmax(0, 1fr) auto / minmax(0, 1fr);
    height: 100%;
  }
  footer {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
    padding: 3px 6px 3px 12px;
    border-top: 1px solid var(--line-soft);
    background: var(--sunken);
    color: var(--text-dim);
    font-size: 11px;
  }
  select {
    padding: 0 22px 0 6px;
    background: var(--chevron) var(--sunken);
    color: var(--text);
    appearance: none;
  }
  .reason {
    white-space: pre-line;
    user-select: text;
  }
  /* Shown only if the wait is long enough to notice. */
  .pending {
    height: 100%;
    transition: opacity 0s 300ms;

    @starting-style {
      opacity: 0;
    }
  }
</style>
