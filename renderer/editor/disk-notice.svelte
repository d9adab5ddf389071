<!-- Asks what to do about a file that changed on disk while it had unsaved text, or that is gone. -->
<script lang="ts">
  import type { Document } from "../state/document.svelte.ts";

  const { document, onsave }: { document: Document; onsave: () => void } = $props();
  const text = $derived(document.onDisk?.text);
</script>

<div role="alert">
  {#if text === undefined}
    <span>{document.title} is no longer on disk, or cannot be read.</span>
    <button class="button" onclick={onsave}>Save It Again</button>
  {:else}
    <span>Another program changed {document.title}, and so have you.</span>
    <button class="button" onclick={() => document.acknowledge(text)}>Keep Mine</button>
    <button class="button" title="Undo brings yours back" onclick={() => document.load(text)}>Load Theirs</button>
  {/if}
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
    margin-right: auto;
  }
</style>
