<!-- A sheet with a table of what the user has registered, and a form that adds to it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Dialog from "./dialog.svelte";

  interface Props {
    title: string;
    about: string;
    onclose: () => void;
    children: Snippet;
    /** Beside the button that closes it. */
    footer?: Snippet;
  }
  const { title, about, onclose, children, footer }: Props = $props();
  let dialog: Dialog;
</script>

<Dialog bind:this={dialog} label={title} width={760} {onclose}>
  <div>
    <h2>{title}</h2>
    <p class="dim">{about}</p>
    {@render children()}
    <footer>
      {@render footer?.()}
      <button class="button done" onclick={() => dialog.close()}>Done</button>
    </footer>
  </div>
</Dialog>

<style>
  div {
    padding: 16px 20px;
  }
  h2 {
    margin: 0;
    font-size: 14px;
    font-weight: 600;
  }
  footer {
    display: flex;
    align-items: center;
    gap: 8px;
    margin-top: 14px;
  }
  .done {
    margin-left: auto;
  }
  div :global {
    p {
      margin: 4px 0 10px;
      overflow-wrap: anywhere;
      white-space: pre-wrap;
      user-select: text;
    }
    table {
      width: 100%;
      border-collapse: collapse;
      white-space: nowrap;
    }
    th {
      color: var(--text-dim);
      font-size: 11px;
      font-weight: 500;
      text-align: left;
    }
    th,
    td {
      max-width: 280px;
      height: 27px;
      padding: 0 12px 0 0;
      overflow: hidden;
      border-bottom: 1px solid var(--line-soft);
      text-overflow: ellipsis;
    }
    td:last-child {
      padding: 0;
      text-align: right;
    }
    code {
      font-size: 11px;
    }
    form {
      display: flex;
      flex-wrap: wrap;
      align-items: center;
      gap: 8px;
      margin: 14px 0 10px;
    }
    .wide {
      flex: 1;
    }
  }
</style>
