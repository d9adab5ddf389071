<!-- The toolbar's choice of compiler. -->
<script lang="ts">
  import ToolchainDialog from "./toolchain-dialog.svelte";
  import type { Toolchains } from "./toolchains.svelte.ts";

  const { toolchains }: { toolchains: Toolchains } = $props();

  function choose(select: HTMLSelectElement) {
    if (select.value) toolchains.choose(select.value);
    else toolchains.isManaging = true;
    select.value = toolchains.chosen;
  }
</script>

<label class="field">
  <span>Compiler</span>
  <select
    value={toolchains.chosen}
    title={toolchains.list.find(({ name }) => name === toolchains.chosen)?.version}
    onchange={({ currentTarget }) => choose(currentTarget)}
  >
    {#each toolchains.offered as { name } (name)}
      <option>{name}</option>
    {:else}
      <option>{toolchains.chosen}</option>
    {/each}
    <hr />
    <option value="">Add or remove…</option>
  </select>
</label>
{#if toolchains.isManaging}<ToolchainDialog {toolchains} />{/if}

<style>
  .field {
    flex-shrink: 0;
    max-width: 200px;
  }
</style>
