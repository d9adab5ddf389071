<!-- A small button with only an icon. -->
<script lang="ts">
  import type { Component } from "svelte";

  interface Props {
    label: string;
    icon: Component<{ size: number }>;
    onclick: () => unknown;
  }
  const { label, icon: Icon, onclick }: Props = $props();
</script>

<button title={label} aria-label={label} {onclick}><Icon size={14} /></button>

<style>
  button {
    display: grid;
    flex: none;
    place-content: center;
    width: 24px;
    height: 24px;
    border-radius: 5px;
    color: var(--text-dim);
  }
  button:hover {
    background: var(--hover);
    color: var(--text);
  }
</style>
