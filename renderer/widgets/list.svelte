<!-- A list in which one item is selected. -->
<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import { keepInSight, rove, tabStop } from "./roving-focus.ts";

  interface Props {
    label: string;
    items: readonly Item[];
    /** By default an option keeps its element, and so the focus, for as long as it keeps its position. */
    key?: (item: Item) => unknown;
    isSelected: (item: Item) => boolean;
    onselect: (item: Item) => void;
    option: Snippet<[Item]>;
  }
  const { label, items, key, isSelected, onselect, option }: Props = $props();
  const stop = $derived(tabStop(items, isSelected));
</script>

<div
  role="listbox"
  tabindex="-1"
  aria-label={label}
  data-keeps-focus
  onkeydown={(event) => rove(event, { clicks: false })}
>
  {#each items as item, position (key?.(item) ?? position)}
    {const selected = $derived(isSelected(item))}
    <!-- svelte-ignore a11y_click_events_have_key_events -->
    <div
      role="option"
      aria-selected={selected}
      tabindex={item === stop ? 0 : -1}
      onclick={() => onselect(item)}
      {@attach selected && keepInSight}
    >
      {@render option(item)}
    </div>
  {/each}
</div>

<style>
  [role="listbox"] {
    padding: 4px 6px;
  }
  [role="option"] {
    padding: 3px 6px;
    border-radius: 5px;
  }
  [role="option"]:hover {
    background: var(--hover);
  }
  [role="option"][aria-selected="true"] {
    background: var(--selected);
  }
</style>
