<!-- A strip above the editor: a sentence, and the buttons that answer it. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  const { text, children }: { text: string; children: Snippet } = $props();
</script>

<div role="alert">
  <span>{text}</span>
  {@render children()}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px;
    padding: 6px 12px;
    border-bottom: 1px solid var(--line);
    background: color-mix(in srgb, var(--warning) 12%, var(--surface));
  }
  span {
    flex: 1 1 16em;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
