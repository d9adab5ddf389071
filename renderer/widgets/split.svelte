<!-- Two panes with a divider that can be dragged or moved with the arrow keys. A double click resets it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { Preference } from "../state/preference.svelte.ts";

  interface Props {
    /** Also the key under which the position is remembered. */
    name: string;
    stacked?: boolean;
    /** The first pane's share, from 0 to 1. */
    initial: number;
    /** Gives one pane all the room. */
    only?: "first" | "second";
    first: Snippet;
    second: Snippet;
  }
  const { name, stacked = false, initial, only, first, second }: Props = $props();

  const share = $derived(new Preference(`split ${name}`, initial));
  let container: HTMLElement;

  const moveTo = (value: number) => (share.value = Math.min(0.92, Math.max(0.08, value)));

  function drag(event: PointerEvent & { currentTarget: HTMLElement }) {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = container.getBoundingClientRect();
    moveTo(stacked ? (event.clientY - top) / height : (event.clientX - left) / width);
  }

  function nudge({ key }: KeyboardEvent) {
    if (key === (stacked ? "ArrowUp" : "ArrowLeft")) moveTo(share.value - 0.02);
    if (key === (stacked ? "ArrowDown" : "ArrowRight")) moveTo(share.value + 0.02);
  }
</script>

<div class={["split", { stacked }]} bind:this={container}>
  {#if only !== "second"}<div class="side" style:flex-grow={100 * share.value}>{@render first()}</div>{/if}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    role="separator"
    hidden={only !== undefined}
    tabindex="0"
    aria-label="Resize {name}"
    aria-orientation={stacked ? "horizontal" : "vertical"}
    aria-valuenow={Math.round(100 * share.value)}
    onpointerdown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
    onpointermove={drag}
    onkeydown={nudge}
    ondblclick={() => moveTo(initial)}
  ></div>
  {#if only !== "first"}<div class="side" style:flex-grow={100 * (1 - share.value)}>{@render second()}</div>{/if}
</div>

<style>
  .split {
    display: flex;
    height: 100%;
    min-height: 0;
  }
  .stacked {
    flex-direction: column;
  }
  .stacked > .side {
    min-width: 0;
  }
  .side {
    position: relative;
    flex-basis: 0;
    min-width: 170px;
    min-height: 64px;
    overflow: auto;
  }
  [role="separator"] {
    position: relative;
    z-index: 5;
    flex: 0 0 1px;
    background: var(--line);
    cursor: col-resize;
    outline: none;
  }
  .stacked > [role="separator"] {
    cursor: row-resize;
  }
  [role="separator"]::after {
    content: "";
    position: absolute;
    inset: 0 -3px;
  }
  .stacked > [role="separator"]::after {
    inset: -3px 0;
  }
  [role="separator"]:is(:hover, :active, :focus-visible) {
    background: var(--accent);
    box-shadow: 0 0 0 1px var(--accent);
  }
</style>
