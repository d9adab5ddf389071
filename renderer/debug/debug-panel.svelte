<!-- Stepping through the program in the interpreter, or shrinking it. -->
<script lang="ts">
  import ArrowDownToDot from "@lucide/svelte/icons/arrow-down-to-dot";
  import ArrowUpFromDot from "@lucide/svelte/icons/arrow-up-from-dot";
  import Play from "@lucide/svelte/icons/play";
  import RedoDot from "@lucide/svelte/icons/redo-dot";
  import Square from "@lucide/svelte/icons/square";
  import UndoDot from "@lucide/svelte/icons/undo-dot";
  import type { ShownValue } from "../../compiler/driver/debugger.ts";
  import { placeName } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";
  import Segments from "../widgets/segments.svelte";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import ReduceView from "./reduce-view.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { debugging } = $derived(workbench);
  const stop = $derived(debugging.stops.at(-1));

  const buttons = [
    ["debug", "Start or continue", "F5", Play],
    ["step-over", "Step over", "F10", RedoDot],
    ["step-into", "Step into", "Ctrl+F10", ArrowDownToDot],
    ["step-out", "Step out", "Ctrl+Shift+F10", ArrowUpFromDot],
    ["step-back", "Step back", "Alt+F10", UndoDot],
    ["stop-debugging", "Stop debugging", "Shift+F5", Square],
  ] as const;
  const reasons = { step: "Paused", breakpoint: "At a breakpoint", failure: "Failed", end: "Finished" };
  let typed = $state("");

  function evaluate(event: SubmitEvent) {
    event.preventDefault();
    if (!typed.trim() || workbench.runs.progress) return;
    void debugging.evaluate(typed);
    typed = "";
  }
</script>

{#snippet row({ name, type, text }: ShownValue)}
  <tr><th>{name}</th><td class="dim">{type}</td><td>{text}</td></tr>
{/snippet}

{#snippet stack()}
  <div class="side">
    {#if stop?.failure}<p role="alert">{stop.failure}</p>{/if}
    {#if stop?.stack.length}
      <List
        label="Stack"
        items={stop.stack}
        isSelected={(it) => it === stop.stack[debugging.frame]}
        onselect={(it) => debugging.chooseFrame(stop.stack.indexOf(it))}
      >
        {#snippet option({ source })}{source.definition} <span class="dim">{placeName(source)}</span>{/snippet}
      </List>
    {/if}
  </div>
{/snippet}

{#snippet variables()}
  <div class="side" data-keeps-focus>
    <form onsubmit={evaluate}>
      <label class="field"><span>Evaluate</span><input bind:value={typed} spellcheck="false" /></label>
    </form>
    <table aria-label="Variables">
      <tbody>
        {#each debugging.answers as answer, at (at)}
          {#if typeof answer === "string"}<tr><td colspan="3"><pre>{answer}</pre></td></tr>{:else}{@render row(
              answer,
            )}{/if}
        {/each}
        {#each [...(stop?.stack.at(debugging.frame)?.variables ?? []), ...(stop?.results ?? [])] as value, at (at)}{@render row(
            value,
          )}{/each}
      </tbody>
    </table>
  </div>
{/snippet}

<Subpane>
  {#snippet header()}
    <Segments
      label="Tool"
      items={["Step", "Reduce"]}
      selected={debugging.view}
      onselect={(it) => (debugging.view = it)}
    />
    {#if debugging.view === "Step"}
      {#each buttons as [command, label, key, Icon], at (command)}
        <button
          class="icon"
          aria-label={label}
          title="{label} ({key})"
          disabled={!workbench.program || (at > 2 && !stop)}
          onclick={() => debugging.obey(command)}
        >
          <Icon size={14} />
        </button>
      {/each}
      {#if stop}<span data-testid="debug-state">{reasons[stop.reason]}</span>{/if}
    {/if}
  {/snippet}
  {#if debugging.view === "Reduce"}
    <ReduceView {workbench} />
  {:else if stop}
    <Split
      name="debugger"
      initial={0.28}
      only={stop.reason === "end" ? "second" : undefined}
      first={stack}
      second={variables}
    />
  {:else}
    <Empty title="Not debugging">
      Click left of a line's number for a breakpoint, and press <kbd>F5</kbd>. The interpreter runs the input in the
      toolbar, and stops at a failure too.
    </Empty>
  {/if}
</Subpane>

<style>
  .side {
    height: 100%;
    overflow: auto;
  }
  p,
  form {
    margin: 8px 12px;
  }
  p,
  pre {
    color: var(--error);
    user-select: text;
  }
  table {
    margin: 0 6px;
    font: 11.5px/1.6 var(--mono);
    font-variant-ligatures: none;
    user-select: text;
  }
  th,
  td {
    padding: 0 6px;
    text-align: left;
    vertical-align: top;
  }
  th,
  .dim {
    font-weight: normal;
    white-space: nowrap;
  }
</style>
