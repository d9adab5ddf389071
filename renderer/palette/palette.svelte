<!-- Quick open and the command palette. -->
<script lang="ts">
  import fuzzysort from "fuzzysort";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Dialog from "../widgets/dialog.svelte";
  import { keepInSight } from "../widgets/roving-focus.ts";
  import { choicesFor, lineChoice, modeOf, type Choice } from "./choices.ts";

  const { workbench }: { workbench: Workbench } = $props();

  const mostShown = 100;
  const emptiness = {
    "": "No file matches. Type > for commands, @ for symbols or : for a line.",
    ">": "No command matches.",
    "@": "No symbol in this file matches.",
    ":": "Type a line number.",
  };

  let text = $derived(workbench.editing.palette ?? "");
  const mode = $derived(modeOf(text));
  const wanted = $derived(text.slice(mode.length).trim());
  let choices: readonly Choice[] | undefined = $state.raw();
  const loading = $derived(choicesFor(mode, workbench));
  $effect(() => {
    const asked = loading;
    choices = undefined;
    void asked.then((found) => asked === loading && (choices = found));
  });

  const shown = $derived.by(() => {
    if (mode === ":") return lineChoice(wanted, workbench).map((choice) => ({ choice, marked: [] }));
    if (!wanted) return (choices ?? []).slice(0, mostShown).map((choice) => ({ choice, marked: [] }));
    const results = fuzzysort.go(wanted, choices ?? [], {
      keys: ["label", "fullName"],
      limit: mostShown,
      threshold: 0,
    });
    return results.map((result) => ({ choice: result.obj, marked: result[0].indexes }));
  });
  let position = $derived(shown && 0);
  let dialog: Dialog;

  function choose(choice: Choice | undefined) {
    // It may have closed while Enter waited for the choices.
    if (!choice || workbench.editing.palette === undefined) return;
    dialog.close();
    void choice.choose();
  }

  async function press(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step === undefined && event.key !== "Enter") return;
    event.preventDefault();
    if (step) position = (position + step + shown.length) % shown.length || 0;
    // A fast typist presses Enter before the choices have come.
    else await loading.then(() => choose(shown.at(position)?.choice));
  }
</script>

<Dialog bind:this={dialog} label="Palette" width={580} onclose={() => (workbench.editing.palette = undefined)}>
  <input
    role="combobox"
    aria-label="File, command or symbol"
    aria-expanded={shown.length > 0}
    aria-controls="choices"
    aria-activedescendant={shown.length > 0 ? `choice-${position}` : undefined}
    placeholder="Go to a file, or type > for commands, @ for symbols, : for a line"
    bind:value={text}
    onkeydown={press}
  />
  <div id="choices" role="listbox" aria-label="Choices" hidden={shown.length === 0}>
    {#each shown as { choice, marked }, at (at)}
      <!-- svelte-ignore a11y_click_events_have_key_events -->
      <div
        id="choice-{at}"
        role="option"
        tabindex="-1"
        aria-selected={at === position}
        onclick={() => choose(choice)}
        {@attach at === position && keepInSight}
      >
        {#if choice.icon}<i class="symbol-icon {choice.icon}" aria-hidden="true"></i>{/if}
        <!-- prettier-ignore -->
        <span>{#each choice.label.split("") as letter, index (index)}{#if marked.some((it) => it === index)}<b>{letter}</b>{:else}{letter}{/if}{/each}</span>
        <small>{choice.detail}</small>
        {#if choice.keys}<kbd>{choice.keys}</kbd>{/if}
      </div>
    {/each}
  </div>
  {#if choices && shown.length === 0}<p>{emptiness[mode]}</p>{/if}
</Dialog>

<style>
  input {
    display: block;
    width: 100%;
    height: 40px;
    padding: 0 14px;
    border: 0;
    border-bottom: 1px solid var(--line);
    outline: none;
    background: none;
    color: inherit;
    font: inherit;
    font-size: 13.5px;
  }
  #choices {
    max-height: min(402px, 60vh);
    padding: 5px;
    overflow: auto;
  }
  [role="option"] {
    display: flex;
    align-items: center;
    gap: 8px;
    height: 28px;
    padding: 0 9px;
    border-radius: 5px;
    font-size: 12.5px;
    white-space: pre;
  }
  [role="option"]:hover {
    background: var(--hover);
  }
  [role="option"][aria-selected="true"] {
    background: var(--selected);
  }
  b {
    font-weight: 750;
  }
  small {
    flex: 1;
    overflow: hidden;
    color: var(--text-dim);
    font-size: 11.5px;
    text-overflow: ellipsis;
  }
  kbd,
  p {
    color: var(--text-dim);
  }
  p {
    margin: 12px 14px;
  }
</style>
