<!-- The elements that are in sight. The scroll bars stand for the whole slice, however long. -->
<script lang="ts">
  import type { Viewed } from "../../profiles/values/shapes.ts";
  import { request } from "../bridge.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import { axesOf, type Extent } from "./slicing.ts";

  const { viewed, slice, found }: { viewed: Viewed; slice: readonly Extent[]; found: readonly number[] | undefined } =
    $props();

  const cell = { width: 150, height: 22 };
  const headWidth = 90;
  /** Chromium lays out nothing much longer. */
  const mostPixels = 8e6;

  let frame: HTMLElement;
  let width = $state(0);
  let height = $state(0);
  let scrolled = $state({ top: 0, left: 0 });

  /** A vector runs down. */
  const axes = $derived(axesOf(slice)[0] === undefined ? axesOf(slice).toReversed() : axesOf(slice));

  function along(axis: number | undefined, room: number, size: number, offset: number) {
    const { start, count } = axis === undefined ? { start: 0, count: 1 } : slice[axis];
    const inSight = Math.max(1, Math.min(count, Math.floor(room / size)));
    const step = Math.min(size, mostPixels / count);
    const first = Math.min(count - inSight, Math.round(offset / step));
    return {
      axis,
      start: start + first,
      count: inSight,
      travel: Math.ceil((count - inSight) * step),
      step,
      least: start,
    };
  }
  const rows = $derived(along(axes[0], height - cell.height, cell.height, scrolled.top));
  const columns = $derived(along(axes[1], width - headWidth, cell.width, scrolled.left));
  /** Where a search has just led, which a scroll bar's position may be too coarse to say. */
  let pinned = $derived(found);

  const shown = new Answer(async () => {
    const [down, across] = [rows, columns].map((it) => {
      const wanted = it.axis === undefined ? undefined : pinned?.[it.axis];
      const start = wanted === undefined ? it.start : Math.max(it.least, wanted - Math.floor(it.count / 2));
      const end = it.axis === undefined ? 1 : it.least + slice[it.axis].count;
      return { axis: it.axis, step: 1, count: it.count, start: Math.min(start, end - it.count) };
    });
    const corner = slice.map(({ start }, axis) => [down, across].find((it) => it.axis === axis)?.start ?? start);
    return { down, across, texts: await request("windowTexts", viewed, { corner, rows: down, columns: across }) };
  });

  const isAt = ({ axis, start }: { axis?: number; start: number }, offset: number) =>
    axis === undefined || found?.[axis] === start + offset;

  function unpin() {
    if (!pinned || !shown.value) return;
    const { down, across } = shown.value;
    frame.scrollTo((across.start - columns.least) * columns.step, (down.start - rows.least) * rows.step);
    pinned = undefined;
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class="frame"
  role="group"
  aria-label="Elements"
  tabindex="0"
  bind:this={frame}
  bind:clientWidth={width}
  bind:clientHeight={height}
  onscroll={() => (scrolled = { top: frame.scrollTop, left: frame.scrollLeft })}
  onwheel={unpin}
  onkeydown={unpin}
  onpointerdown={unpin}
>
  <div style:width="{width + columns.travel}px" style:height="{height + rows.travel}px">
    {#if shown.value}
      {const { down, across, texts } = $derived(shown.value)}
      <table style:width="{headWidth + across.count * cell.width}px">
        <thead>
          <tr>
            <th style:width="{headWidth}px">index</th>
            {#each { length: across.count }, at}<th>
                {across.axis === undefined ? "value" : across.start + at}
              </th>{/each}
          </tr>
        </thead>
        <tbody>
          {#each texts as row, y (y)}
            <tr>
              <th>{down.start + y}</th>
              {#each row as text, x (x)}
                <td class={{ found: found && isAt(down, y) && isAt(across, x) }} title={text}>{text}</td>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    {/if}
  </div>
</div>

<style>
  .frame {
    position: absolute;
    inset: 0;
    overflow: scroll;
  }
  table {
    position: sticky;
    top: 0;
    left: 0;
    border-collapse: collapse;
    table-layout: fixed;
    font: 11px var(--mono);
    user-select: text;
  }
  th,
  td {
    height: 22px;
    padding: 0 8px;
    overflow: hidden;
    box-shadow: inset 0 -1px var(--line-soft);
    text-align: right;
    text-overflow: ellipsis;
  }
  th {
    color: var(--text-dim);
    font-weight: normal;
  }
  .found {
    background: var(--selected);
  }
</style>
