<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import { keepInSight, rove } from "./roving-focus.ts";

  interface Props {
    label: string;
    items: readonly Item[];
    selected: Item | undefined;
    onselect: (item: Item) => void;
    tab: Snippet<[Item]>;
  }
  const { label, items, selected, onselect, tab }: Props = $props();
</script>

<div role="tablist" tabindex="-1" aria-label={label} onkeydown={(event) => rove(event, { isRow: true })}>
  {#each items as item (item)}
    {const isSelected = $derived(item === selected)}
    <!-- svelte-ignore a11y_click_events_have_key_events -->
    <div
      role="tab"
      aria-selected={isSelected}
      tabindex={isSelected ? 0 : -1}
      onclick={() => onselect(item)}
      {@attach isSelected && keepInSight}
    >
      {@render tab(item)}
    </div>
  {/each}
</div>

<style>
  [role="tablist"] {
    display: flex;
    align-self: stretch;
    min-width: 0;
    overflow-x: auto;
    scrollbar-width: none;
  }
  [role="tab"] {
    display: flex;
    align-items: center;
    gap: 6px;
    padding: 0 12px;
    color: var(--text-dim);
    font-weight: 500;
    white-space: nowrap;
  }
  [role="tab"]:hover {
    color: var(--text);
  }
  [aria-selected="true"] {
    color: var(--text);
    box-shadow: inset 0 -2px var(--accent);
  }
</style>
