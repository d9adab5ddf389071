<!-- Kernel time along chains of calls, from the entry point down. A double click on a function fills the width with it. -->
<script lang="ts">
  import type { Frame } from "../../profiles/analysis/shapes.ts";
  import { formatDuration, formatShare, roughly } from "../../profiles/format.ts";
  import { placeName } from "../labels.ts";
  import SaveImage from "../widgets/save-image.svelte";
  import { fitted, SvgPen } from "../widgets/svg-pen.ts";
  import type { KernelView } from "./kernel-view.ts";

  const { view }: { view: KernelView } = $props();

  /** Narrower frames would have less than a pixel. */
  const leastShare = 0.002;

  const root = $derived(view.shown.analysis.flame);
  /** The frames from the root to the one that fills the width. Another run resets it. */
  let path: readonly Frame[] = $derived([root]);
  const focus = $derived(path[path.length - 1]);

  const timeOf = ({ us, isEstimate }: Frame) => roughly(formatDuration(us), isEstimate);

  function choose({ kernel, source }: Frame) {
    if (kernel !== undefined) view.select(view.rows[kernel], source);
    else if (source) view.reveal(source);
  }

  let frames: HTMLElement;

  function picture(): SVGSVGElement {
    const whole = frames.getBoundingClientRect();
    const pen = new SvgPen(Math.round(whole.width), Math.round(whole.height));
    for (const button of frames.querySelectorAll("button")) {
      const { left, top, width, height } = button.getBoundingClientRect();
      const [x, y] = [left - whole.left, top - whole.top];
      Object.assign(pen, {
        fillStyle: button.style.getPropertyValue("--colour") || "var(--kernel-none)",
        globalAlpha: 0.34,
      });
      pen.fillRect(x, y, width, height);
      Object.assign(pen, { fillStyle: "var(--text)", globalAlpha: 1 });
      pen.fillText(fitted(button.textContent.trim(), width - 5), x + 5, y + height / 2);
    }
    return pen.svg;
  }
</script>

{#snippet stack(chain: readonly Frame[], share: number)}
  {const frame = $derived(chain[chain.length - 1])}
  {const row = $derived(frame.kernel === undefined ? undefined : view.rows[frame.kernel])}
  {const next = $derived(path[chain.length - 1] === frame ? path.at(chain.length) : undefined)}
  {const zoom = () => !row && (path = chain)}
  <div style:width="{100 * share}%">
    <button
      class={{ kernel: row }}
      style:--colour={row && view.shown.colourOf(row)}
      aria-pressed={row && view.isSelected(row)}
      title={[
        frame.name,
        `${timeOf(frame)}, ${formatShare(frame.us / root.us)}`,
        frame.source && placeName(frame.source),
      ]
        .filter(Boolean)
        .join("\n")}
      onclick={() => choose(frame)}
      ondblclick={zoom}
      onkeydown={({ key }) => key === "Enter" && zoom()}
    >
      <span>{frame.name} <small>{timeOf(frame)}</small></span>
    </button>
    <div class="callees">
      {#each next ? [next] : frame.children.filter(({ us }) => us >= leastShare * focus.us) as child (child)}
        {@render stack([...chain, child], next ? 1 : child.us / frame.us)}
      {/each}
    </div>
  </div>
{/snippet}

<figure aria-label="Flame graph">
  <div bind:this={frames}>{@render stack([root], 1)}</div>
  <SaveImage label="Flame graph" chart={picture} />
  <figcaption>Double-click a function to zoom. ≈ marks an estimated part of a fused kernel.</figcaption>
</figure>

<style>
  figure {
    position: relative;
    display: flex;
    flex-direction: column;
    min-height: 100%;
    margin: 0;
    padding: 8px 12px 4px;
  }
  div {
    flex: none;
    min-width: 0;
  }
  .callees {
    display: flex;
  }
  button {
    display: block;
    width: calc(100% - 1px);
    height: 23px;
    margin-bottom: 1px;
    overflow: hidden;
    border-radius: 3px;
    background: color-mix(in srgb, var(--kernel-none) 34%, var(--surface));
    container-type: inline-size;
    font-size: 11px;
    text-align: left;
  }
  .kernel {
    background: color-mix(in srgb, var(--colour) 34%, var(--surface));
    box-shadow: inset 0 -2px var(--colour);
  }
  button:hover {
    background-image: linear-gradient(var(--hover) 0 0);
  }
  [aria-pressed="true"] {
    box-shadow: inset 0 0 0 1.5px var(--text);
  }
  span {
    display: block;
    padding: 0 5px;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  @container (width < 30px) {
    span {
      display: none;
    }
  }
  small {
    margin-left: 3px;
    font: inherit;
    opacity: 0.85;
  }
  figcaption {
    margin-top: auto;
    padding-top: 6px;
    color: var(--text-faint);
    font-size: 10.5px;
    text-align: right;
  }
</style>
