<!-- Where in a buffer each thread of a warp reaches, in its first few accesses. -->
<script lang="ts">
  import { describeShape } from "../../profiles/check-text.ts";
  import type { AccessPattern } from "../../profiles/checks/report.ts";
  import { formatBytes } from "../../profiles/format.ts";
  import { formatCount, formatShare } from "../labels.ts";

  const { pattern, colour }: { pattern: AccessPattern; colour: string } = $props();

  const { offsets, bytes } = $derived(pattern);
  const [from, to] = $derived([Math.min(...offsets.flat()), Math.max(...offsets.flat()) + bytes]);
  const percent = (length: number) => `${(100 * length) / (to - from)}%`;
  const rowHeight = $derived(100 / offsets.length);
</script>

<figure>
  <figcaption>
    <b>{pattern.buffer}</b>
    <span class="dim">{describeShape(pattern)}, using {formatShare(pattern.efficiency)} of each sector</span>
  </figcaption>
  <span class="axis threads">thread 0 to {offsets.length - 1}</span>
  <svg role="img" aria-label="The offsets that each thread of a warp reaches" style:color={colour}>
    {#each offsets as own, thread (thread)}
      {#each own as offset, step (step)}
        <rect
          x={percent(offset - from)}
          y="{thread * rowHeight}%"
          width={percent(bytes)}
          height="{0.8 * rowHeight}%"
          opacity={step === 0 ? 1 : 0.3}
        />
      {/each}
    {/each}
  </svg>
  <div class="axis offsets">
    <span>byte {formatCount(from)}</span>
    <span>solid: first access · pale: the next</span>
    <span>{formatCount(to)} of {formatBytes(pattern.bufferBytes)}</span>
  </div>
</figure>

<style>
  figure {
    display: grid;
    grid-template: auto minmax(60px, 1fr) auto / auto minmax(0, 1fr);
    gap: 5px 4px;
    height: 100%;
    margin: 0;
    padding: 6px 12px;
  }
  figcaption {
    grid-column: 1 / 3;
  }
  b {
    margin-right: 6px;
    font-weight: 550;
  }
  svg {
    width: 100%;
    height: 100%;
    overflow: visible;
    outline: 1px solid var(--line-soft);
    outline-offset: 2px;
    fill: currentColor;
    stroke: currentColor;
  }
  .axis {
    color: var(--text-dim);
    font-size: 10.5px;
  }
  .threads {
    text-align: center;
    writing-mode: vertical-lr;
  }
  .offsets {
    display: flex;
    grid-column: 2;
    justify-content: space-between;
    gap: 8px;
  }
</style>
