<!-- What a pane shows when it has nothing else: why, and what to do next. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  const { title, children, actions }: { title: string; children: Snippet; actions?: Snippet } = $props();
</script>

<div class="empty">
  <strong>{title}</strong>
  <p>{@render children()}</p>
  {#if actions}<div class="actions">{@render actions()}</div>{/if}
</div>

<style>
  .empty {
    display: grid;
    place-content: safe center;
    gap: 4px;
    height: 100%;
    padding: 12px 16px;
    text-align: center;
  }
  strong {
    font-size: 13px;
    font-weight: 600;
  }
  p {
    max-width: 46ch;
    margin: 0;
    color: var(--text-dim);
    line-height: 1.6;
    text-wrap: balance;
    overflow-wrap: anywhere;
  }
  .actions {
    display: flex;
    justify-content: center;
    gap: 8px;
    margin-top: 8px;
  }
</style>
