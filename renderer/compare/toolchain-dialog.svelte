<!-- Lists the compilers, and registers more. -->
<script lang="ts">
  import { onMount } from "svelte";
  import { messageOf } from "../bridge.ts";
  import Register from "../widgets/register.svelte";
  import type { Toolchains } from "./toolchains.svelte.ts";

  const { toolchains }: { toolchains: Toolchains } = $props();

  const examples = [
    ["unfused", "kenaz --without=fuse"],
    ["no-reuse", "MEMORY_BLOCK_MERGING_REUSE=0 kenaz"],
    ["nightly", "~/futhark-nightly/bin/futhark"],
  ];

  let name = $state("");
  let command = $state("");
  let isAdding = $state(false);
  let refusal: string | undefined = $state();

  async function add(event: SubmitEvent) {
    event.preventDefault();
    [isAdding, refusal] = [true, undefined];
    try {
      await toolchains.add(name, command);
      name = command = "";
    } catch (error) {
      refusal = messageOf(error);
    }
    isAdding = false;
  }

  onMount(() => toolchains.refresh());
</script>

<Register
  title="Compilers"
  about="Any Kenaz, Futhark, nvcc, clang or gcc, with any variables and flags. Releases of Futhark on PATH are found unasked."
  onclose={() => (toolchains.isManaging = false)}
>
  <table>
    <thead><tr><th>Name</th><th>Version</th><th>Command</th><th></th></tr></thead>
    <tbody>
      {#each toolchains.list as { name, version, command, origin, isUsable } (name)}
        <tr>
          <td>{name}</td>
          <td class={isUsable ? "dim" : "slower"} title={version}>{version}</td>
          <td title={command}><code>{command}</code></td>
          <td class="dim">
            {#if origin === "registered"}
              <button class="link" aria-label="Remove {name}" onclick={() => toolchains.remove(name)}>Remove</button>
            {:else}{origin}{/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  <form onsubmit={add}>
    <!-- svelte-ignore a11y_autofocus -->
    <label class="field">
      <span>Name</span><input autofocus bind:value={name} required size="12" spellcheck="false" />
    </label>
    <label class="field wide"><span>Command</span><input bind:value={command} required spellcheck="false" /></label>
    <button class="button primary" disabled={isAdding}>Add</button>
  </form>
  {#if refusal}<p class="slower" role="alert">{refusal}</p>{/if}
  {#snippet footer()}
    <span class="dim">Examples:</span>
    {#each examples as example (example)}
      <button class="link" title={example[1]} onclick={() => ([name, command] = example)}>{example[0]}</button>
    {/each}
  {/snippet}
</Register>
