<!-- Asks what to do about a file that changed on disk while it had unsaved text, or that is gone. -->
<script lang="ts">
  import type { Document } from "../state/document.svelte.ts";
  import Notice from "./notice.svelte";

  const { document, onsave }: { document: Document; onsave: () => void } = $props();
  const text = $derived(document.onDisk?.text);
</script>

{#if text === undefined}
  <Notice text="{document.title} is no longer on disk, or cannot be read.">
    <button class="button" onclick={onsave}>Save It Again</button>
  </Notice>
{:else}
  <Notice text="Another program changed {document.title}, and so have you.">
    <button class="button" onclick={() => document.acknowledge(text)}>Keep Mine</button>
    <button class="button" title="Undo brings yours back" onclick={() => document.load(text)}>Load Theirs</button>
  </Notice>
{/if}
