<script lang="ts">
  import type { Theme } from "../../electron/editing/shapes.ts";
  import { request } from "../bridge.ts";
  import type { Editing } from "../state/editing.svelte.ts";
  import type { Settings } from "../state/settings.ts";
  import Dialog from "../widgets/dialog.svelte";

  const { editing }: { editing: Editing } = $props();
  const settings = $derived(editing.settings);

  const fontSizes = [11, 12, 12.5, 13, 14, 15, 16, 18, 20];
  const switches = [
    ["showsHints", "Inlay hints", "Inferred types and sizes, after names that have no annotation."],
    ["showsRemarks", "Remarks", "What the compiler did with each line, for the chosen device."],
    ["showsActions", "Run actions", "Run, Profile and Test, above entry points and test blocks."],
    ["wrapsLines", "Wrap long lines", "In place of scrolling sideways."],
    ["usesVim", "Vim keys", "With :w, :q, :vs, gd, gr and K."],
    ["formatsOnSave", "Format on save", "As kenaz fmt does. Text with a syntax error is saved as it is."],
  ] as const;

  let theme: Theme = $state("system");
  void request("theme", undefined).then((found) => (theme = found));
  let dialog: Dialog;
</script>

<Dialog bind:this={dialog} label="Settings" width={500} onclose={() => (editing.showsSettings = false)}>
  <h2>Settings</h2>
  <label>
    <span>Theme</span>
    <span class="field">
      <select bind:value={theme} onchange={() => request("theme", theme)}>
        <option value="system">As the system</option>
        <option value="light">Light</option>
        <option value="dark">Dark</option>
      </select>
    </span>
  </label>
  <label>
    <span>Font size</span>
    <span class="field">
      <select bind:value={() => settings.fontSize, (fontSize) => editing.configure({ fontSize })}>
        {#each fontSizes as size (size)}<option value={size}>{size} px</option>{/each}
      </select>
    </span>
  </label>
  {#each switches as [name, title, explanation] (name)}
    <label>
      <span>{title}<small>{explanation}</small></span>
      <input type="checkbox" bind:checked={() => settings[name], (isOn) => editing.configure({ [name]: isOn })} />
    </label>
  {/each}
  <label>
    <span>After saving<small>With the entry point, input and device in the toolbar.</small></span>
    <span class="field">
      <select
        bind:value={() => settings.afterSave, (afterSave: Settings["afterSave"]) => editing.configure({ afterSave })}
      >
        <option value="nothing">Do nothing</option>
        <option value="run">Run</option>
        <option value="test">Run the tests</option>
      </select>
    </span>
  </label>
  <div class="end"><button class="button primary" onclick={() => dialog.close()}>Done</button></div>
</Dialog>

<style>
  h2 {
    margin: 16px 20px 8px;
    font-size: 15px;
    font-weight: 600;
  }
  label {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 16px;
    min-height: 46px;
    margin: 0 20px;
    border-bottom: 1px solid var(--line-soft);
    font-size: 12.5px;
  }
  small {
    display: block;
    color: var(--text-dim);
    font-size: 11.5px;
  }
  .field {
    flex: 0 0 130px;
    font-size: 12px;
  }
  .field select {
    color: var(--text);
  }
  input {
    width: 15px;
    height: 15px;
    margin: 0;
    accent-color: var(--accent-fill);
    outline-offset: 2px;
  }
  .end {
    margin: 14px 20px;
    text-align: right;
  }
</style>
