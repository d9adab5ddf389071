<!-- One side of a panel: a row of small controls, anything that must stay in sight, and a body that scrolls. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  const { header, banner, children }: { header: Snippet; banner?: Snippet; children: Snippet } = $props();
</script>

<div class="subpane">
  <header>{@render header()}</header>
  {@render banner?.()}
  <div class="content">{@render children()}</div>
</div>

<style>
  .subpane {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 7px;
    height: 31px;
    padding: 0 12px;
    overflow: auto hidden;
    border-bottom: 1px solid var(--line-soft);
    color: var(--text-dim);
    font-size: 11px;
    white-space: nowrap;
    scrollbar-width: none;
  }
  header :global(.icon) {
    display: grid;
    flex: none;
    place-content: center;
    width: 22px;
    height: 22px;
    margin: 0 -2px;
    border-radius: 5px;

    &:hover:enabled {
      background: var(--hover);
      color: var(--text);
    }
    &:disabled {
      opacity: 0.4;
    }
  }
  .content {
    position: relative;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
</style>
