<!-- A modal sheet near the top of the window. Escape, or a click beside it, closes it. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    width: number;
    onclose: () => void;
    children: Snippet;
  }
  const { label, width, onclose, children }: Props = $props();
  let dialog: HTMLDialogElement;

  /** Gives the focus back at once. */
  export function close() {
    dialog.close();
    onclose();
  }

  $effect(() => dialog.showModal());
</script>

<dialog bind:this={dialog} aria-label={label} closedby="any" style:width="{width}px" oncancel={close}>
  {@render children()}
</dialog>

<style>
  dialog {
    max-height: calc(100vh - 80px);
    margin-top: 56px;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--raised);
    color: inherit;
    box-shadow: var(--shadow);
  }
  dialog::backdrop {
    background: light-dark(#1a24401f, #00000059);
  }
</style>
