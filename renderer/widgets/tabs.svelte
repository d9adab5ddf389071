<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import { keepInSight, rove } from "./roving-focus.ts";

  interface Props {
    label: string;
    items: readonly Item[];
    selected: Item | undefined;
    onselect: (item: Item) => void;
    /** By the middle button, or by Delete. */
    onclose?: (item: Item) => void;
    /** By dragging. */
    onmove?: (item: Item, position: number) => void;
    tab: Snippet<[Item]>;
  }
  const { label, items, selected, onselect, onclose, onmove, tab }: Props = $props();
  let dragged: Item | undefined;
</script>

<div role="tablist" tabindex="-1" aria-label={label} onkeydown={(event) => rove(event, { isRow: true })}>
  {#each items as item, position (item)}
    {const isSelected = $derived(item === selected)}
    <div
      role="tab"
      aria-selected={isSelected}
      tabindex={isSelected ? 0 : -1}
      draggable={onmove !== undefined}
      onclick={() => onselect(item)}
      onauxclick={({ button }) => button === 1 && onclose?.(item)}
      onkeydown={({ key }) => key === "Delete" && onclose?.(item)}
      ondragstart={() => (dragged = item)}
      ondragend={() => (dragged = undefined)}
      ondragover={(event) => dragged !== undefined && event.preventDefault()}
      ondrop={() => dragged !== undefined && onmove?.(dragged, position)}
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
    padding: 0 clamp(8px, 0.65vw, 12px);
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
