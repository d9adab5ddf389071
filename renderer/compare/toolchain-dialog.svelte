<!-- Lists the compilers, and registers more. -->
<script lang="ts">
  import { messageOf } from "../bridge.ts";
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

  function open(dialog: HTMLDialogElement) {
    dialog.showModal();
    dialog.querySelector("input")?.focus();
    void toolchains.refresh();
  }
</script>

<dialog aria-label="Compilers" closedby="any" onclose={() => (toolchains.isManaging = false)} {@attach open}>
  <h2>Compilers</h2>
  <p class="dim">Any Kenaz or Futhark, with any variables and flags. Releases of Futhark on PATH are found unasked.</p>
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
    <label class="field"><span>Name</span><input bind:value={name} required size="12" spellcheck="false" /></label>
    <label class="field wide"><span>Command</span><input bind:value={command} required spellcheck="false" /></label>
    <button class="button primary" disabled={isAdding}>Add</button>
  </form>
  {#if refusal}<p class="slower" role="alert">{refusal}</p>{/if}
  <footer>
    <span class="dim">Examples:</span>
    {#each examples as example (example)}
      <button class="link" title={example[1]} onclick={() => ([name, command] = example)}>{example[0]}</button>
    {/each}
    <button class="button" onclick={() => (toolchains.isManaging = false)}>Done</button>
  </footer>
</dialog>

<style>
  dialog {
    width: min(720px, 90vw);
    padding: 16px 20px;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--surface);
    box-shadow: var(--shadow);
    color: inherit;
  }
  dialog::backdrop {
    background: #00000055;
  }
  h2 {
    margin: 0;
    font-size: 14px;
    font-weight: 600;
  }
  p {
    margin: 4px 0 10px;
    overflow-wrap: anywhere;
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
  form,
  footer {
    display: flex;
    align-items: center;
    gap: 8px;
    margin-top: 14px;
  }
  .wide {
    flex: 1;
  }
  footer .button {
    margin-left: auto;
  }
</style>
