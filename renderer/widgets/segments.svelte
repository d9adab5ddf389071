<!-- A few choices side by side, of which one holds. -->
<script lang="ts" generics="Item extends string">
  import { rove } from "./roving-focus.ts";

  interface Props {
    label: string;
    items: readonly Item[];
    selected: Item;
    onselect: (item: Item) => void;
  }
  const { label, items, selected, onselect }: Props = $props();
</script>

<div role="radiogroup" tabindex="-1" aria-label={label} onkeydown={(event) => rove(event, { isRow: true })}>
  {#each items as item (item)}
    <button
      role="radio"
      aria-checked={item === selected}
      tabindex={item === selected ? 0 : -1}
      onclick={() => onselect(item)}
    >
      {item}
    </button>
  {/each}
</div>

<style>
  div {
    display: inline-flex;
    flex: none;
    padding: 1px;
    border: 1px solid var(--line-soft);
    border-radius: 6px;
    background: var(--sunken);
  }
  button {
    height: 19px;
    padding: 0 8px;
    border-radius: 4px;
    color: var(--text-dim);
    font-size: 11px;
    font-weight: 500;
    white-space: nowrap;
  }
  button:hover {
    color: var(--text);
  }
  [aria-checked="true"] {
    background: var(--raised);
    box-shadow: 0 0 0 1px var(--line);
    color: var(--text);
  }
</style>
