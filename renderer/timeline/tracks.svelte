<!-- The ruler and the tracks. Only what is in sight is asked for, and panning redraws what has already come. -->
<script lang="ts">
  import { formatBytes, formatCount, formatDuration, formatInstant, formatShare } from "../../profiles/format.ts";
  import { request } from "../bridge.ts";
  import { placeName } from "../labels.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import SaveImage from "../widgets/save-image.svelte";
  import { isWithin, layOut, pieceAt } from "./layout.ts";
  import { paint, pictureOf } from "./paint.ts";
  import { paletteOf } from "./palette.svelte.ts";
  import type { TimelineState } from "./timeline-state.svelte.ts";

  const { timeline }: { timeline: TimelineState } = $props();
  const { viewport, outline } = $derived(timeline);
  const layout = $derived(layOut(outline));

  let scroller: HTMLElement;
  let canvas: HTMLCanvasElement | undefined = $state();
  const palette = $derived(canvas && paletteOf(canvas));

  const bucketUs = $derived(2 ** Math.ceil(Math.log2(viewport.usPerPixel)));
  /** A page more is asked for on each side, so that most movements need no answer. */
  const pageUs = $derived(256 * bucketUs);
  const fromUs = $derived((Math.floor(viewport.fromUs / pageUs) - 1) * pageUs);
  const toUs = $derived((Math.ceil(viewport.toUs / pageUs) + 1) * pageUs);
  const view = new Answer(() => request("timelineView", timeline.id, { fromUs, toUs, bucketUs, lit: timeline.lit }));
  const scene = $derived(palette && { timeline, layout, view: view.value, palette });
  $effect(() => canvas && scene && paint(canvas, scene));

  let pointer: { x: number; y: number } | undefined = $state.raw();
  let drag: { isRange: boolean; startUs: number; x: number; y: number; hasMoved: boolean } | undefined = $state();

  function pointOf({ clientX, clientY }: MouseEvent) {
    const { left, top } = canvas!.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  const hovered = $derived.by(() => {
    const lane = pointer ? layout.lanes.findIndex((band) => isWithin(band, pointer!.y)) : -1;
    const pieces = view.value?.lanes[lane];
    const at = pointer && pieces ? pieceAt(pieces, viewport.timeAt(pointer.x), 3 * viewport.usPerPixel) : -1;
    return pieces && at >= 0 ? { lane, pieces, at } : undefined;
  });

  const hint = $derived.by(() => {
    if (!pointer || !view.value || drag?.hasMoved) return undefined;
    if (hovered) {
      const { pieces, at } = hovered;
      const { name, source } = outline.subjects[pieces.subject[at]];
      const [count, us] = [pieces.count[at], pieces.toUs[at] - pieces.fromUs[at]];
      if (count === 1)
        return [name, [us > 0 && formatDuration(us), source && placeName(source)].filter(Boolean).join(" · ")];
      return [
        `${formatCount(count)} events, such as ${name}`,
        `${formatShare(pieces.density[at])} of ${formatDuration(us)}`,
      ];
    }
    const { timesUs, bytes } = view.value.memory;
    const timeUs = viewport.timeAt(pointer.x);
    const step = layout.memory && isWithin(layout.memory, pointer.y) ? timesUs.findLastIndex((us) => us <= timeUs) : -1;
    return step < 0
      ? undefined
      : [`${formatBytes(bytes[step])} live`, `at ${formatInstant(timeUs, viewport.usPerPixel)}`];
  });

  function press(event: PointerEvent & { currentTarget: HTMLElement }, isRange: boolean) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { clientX: x, clientY: y } = event;
    drag = { isRange, startUs: viewport.timeAt(pointOf(event).x), x, y, hasMoved: false };
  }

  function move(event: PointerEvent) {
    if (!drag) return void (pointer = pointOf(event));
    const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
    if (!drag.hasMoved && Math.hypot(right, down) < 4) return;
    Object.assign(drag, { x: event.clientX, y: event.clientY, hasMoved: true });
    pointer = undefined;
    if (drag.isRange) {
      const clamp = (us: number) => Math.min(Math.max(us, outline.span.fromUs), outline.span.toUs);
      const ends = [drag.startUs, viewport.timeAt(pointOf(event).x)].map(clamp);
      timeline.range = { fromUs: Math.min(...ends), toUs: Math.max(...ends) };
    } else {
      viewport.pan(-right);
      if (down !== 0) scroller.scrollTop -= down;
    }
  }

  function release() {
    const isClick = drag && !drag.hasMoved;
    drag = undefined;
    if (isClick && hovered) void timeline.choose({ lane: hovered.lane, position: hovered.pieces.position[hovered.at] });
    else if (isClick) timeline.clear();
  }

  function frameHovered() {
    const { pieces, at } = hovered ?? { at: 0 };
    if (pieces) viewport.frame({ fromUs: pieces.fromUs[at], toUs: pieces.toUs[at] }, 0.6);
  }

  function turn(event: WheelEvent) {
    event.preventDefault();
    const { deltaX, deltaY, shiftKey, ctrlKey } = event;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) viewport.pan(deltaX || deltaY);
    else viewport.zoom(Math.exp(-deltaY / (ctrlKey ? 120 : 350)), pointOf(event).x);
  }

  const actions: Record<string, () => unknown> = {
    w: () => viewport.zoom(1.5, pointer?.x),
    s: () => viewport.zoom(1 / 1.5, pointer?.x),
    a: () => viewport.pan(-viewport.width / 8),
    d: () => viewport.pan(viewport.width / 8),
    "0": () => viewport.fit(),
    f: () => viewport.frame(timeline.range ?? timeline.slice ?? outline.span, 0.8),
    r: () =>
      (timeline.range = { fromUs: Math.max(viewport.fromUs, 0), toUs: Math.min(viewport.toUs, outline.span.toUs) }),
    ArrowLeft: () => timeline.step(-1),
    ArrowRight: () => timeline.step(1),
    Escape: () => timeline.clear(),
  };
  const synonyms: Record<string, string> = { "+": "w", "=": "w", "-": "s" };

  function obey(event: KeyboardEvent) {
    const name = synonyms[event.key] ?? event.key;
    if (!(name in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[name]();
  }
</script>

{#snippet range(isLabelled: boolean)}
  {#if timeline.range}
    {const { left, width } = $derived(viewport.place(timeline.range))}
    <div class="range" style:left="{left}px" style:width="{width}px">
      {#if isLabelled}<b>{formatDuration(timeline.range.toUs - timeline.range.fromUs)}</b>{/if}
    </div>
  {/if}
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div class="tracks" role="application" aria-label="Timeline" tabindex="0" onkeydown={obey} bind:this={scroller}>
  <div class="corner"><SaveImage label="Timeline" chart={() => scene && pictureOf(scene)} /></div>
  <div
    class="ruler"
    role="presentation"
    title="Drag to choose a range"
    data-testid="ruler"
    onpointerdown={(event) => press(event, true)}
    onpointermove={(event) => drag && move(event)}
    onpointerup={release}
    onwheel={turn}
  >
    {const { stepUs, timesUs } = $derived(viewport.ticks)}
    {#each timesUs as timeUs, at (at)}
      <span style:translate="{Math.round(viewport.pixelOf(timeUs))}px">
        {formatInstant(timeUs, stepUs, viewport.toUs)}
      </span>
    {/each}
    {@render range(true)}
  </div>
  <ul aria-label="Tracks">
    {#each layout.tracks as track (track)}
      <li style:height="{track.height}px" title={track.name}>
        <span>{track.name}</span>
        {#if layout.memory && track === layout.tracks.at(-1)}<small>peak {formatBytes(outline.peakBytes)}</small>{/if}
      </li>
    {/each}
  </ul>
  <div
    class={["plot", { panning: drag?.hasMoved && !drag.isRange, pointing: hovered }]}
    role="presentation"
    bind:clientWidth={viewport.width}
    onpointerdown={(event) => press(event, event.shiftKey)}
    onpointermove={move}
    onpointerup={release}
    onpointerleave={() => (pointer = undefined)}
    ondblclick={frameHovered}
    onwheel={turn}
  >
    <canvas bind:this={canvas} style:height="{layout.height}px" data-is-drawn={view.value !== undefined}></canvas>
    {@render range(false)}
    {#if timeline.slice}
      {const { left, width } = $derived(viewport.place(timeline.slice))}
      {const { top, height } = $derived(layout.lanes[timeline.slice.lane])}
      <div
        class="chosen"
        style:left="{left}px"
        style:width="{width}px"
        style:top="{top}px"
        style:height="{height}px"
      ></div>
    {/if}
    {#if hint && pointer}
      {const isFlipped = $derived(pointer.x > viewport.width / 2)}
      <div
        role="tooltip"
        style:left="{pointer.x + (isFlipped ? -12 : 12)}px"
        style:top="{Math.max(Math.min(pointer.y + 10, layout.height - 46), 0)}px"
        style:translate={isFlipped ? "-100%" : undefined}
      >
        <b>{hint[0]}</b><span class="dim">{hint[1]}</span>
      </div>
    {/if}
  </div>
</div>

<style>
  .tracks {
    display: grid;
    flex: 1;
    grid-template: 22px minmax(max-content, 1fr) / 128px minmax(0, 1fr);
    min-height: 0;
    overflow: hidden auto;
    outline: none;
  }
  .tracks:focus-visible .corner {
    box-shadow: inset 2px 0 var(--accent);
  }
  .corner :global(div) {
    top: 0;
  }
  .tracks:hover .corner :global(div) {
    opacity: 1;
  }
  .corner,
  .ruler {
    position: sticky;
    z-index: 2;
    top: 0;
    border-bottom: 1px solid var(--line);
    background: var(--surface);
  }
  .corner,
  ul {
    border-right: 1px solid var(--line);
    background: var(--sunken);
  }
  .ruler {
    contain: strict;
    cursor: text;
  }
  .ruler span {
    position: absolute;
    bottom: 0;
    padding: 0 0 2px 5px;
    border-left: 1px solid var(--line);
    color: var(--text-dim);
    font-size: 11px;
    white-space: nowrap;
  }
  ul {
    margin: 0;
    padding: 0;
    font-size: 11px;
  }
  li {
    display: grid;
    align-content: center;
    padding: 0 8px 0 12px;
    border-bottom: 1px solid var(--line-soft);
    line-height: 1.35;
    white-space: nowrap;
  }
  li span {
    overflow: hidden;
    font-weight: 500;
    text-overflow: ellipsis;
  }
  small {
    color: var(--text-dim);
    font: inherit;
  }
  .plot {
    position: relative;
    overflow: hidden;
  }
  .pointing {
    cursor: pointer;
  }
  .panning {
    cursor: grabbing;
  }
  canvas {
    display: block;
    width: 100%;
  }
  .range,
  .chosen,
  [role="tooltip"] {
    position: absolute;
    pointer-events: none;
  }
  .range {
    inset-block: 0;
    display: grid;
    place-content: center;
    border-inline: 1px solid var(--accent);
    background: color-mix(in srgb, var(--accent) 9%, transparent);
  }
  .range b {
    padding: 0 6px;
    border-radius: 4px;
    background: var(--accent-fill);
    color: white;
    font-size: 11px;
    font-weight: 550;
    white-space: nowrap;
  }
  .chosen {
    outline: 1.5px solid var(--text);
  }
  [role="tooltip"] {
    display: grid;
    width: max-content;
    max-width: 48%;
    padding: 4px 9px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--raised);
    box-shadow: var(--shadow);
    white-space: nowrap;
  }
  [role="tooltip"] b {
    overflow: hidden;
    font-weight: 550;
    text-overflow: ellipsis;
  }
</style>
