<!-- The flow of arrays before and after fusion. Choosing an operation lights its source, and its kin on the other side. -->
<script lang="ts">
  import type { FlowNode } from "../../compiler/core/graph.ts";
  import type { Compilation } from "../../electron/engine/explore-jobs.ts";
  import { request } from "../bridge.ts";
  import { plural } from "../labels.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Split from "../widgets/split.svelte";
  import type { Explorer } from "./explorer.svelte.ts";

  const { explorer }: { explorer: Explorer } = $props();

  async function draw(compilation: Compilation) {
    const [{ before, after }, { layOut }] = await Promise.all([
      request("fusion", compilation),
      import("./flow-layout.ts"),
    ]);
    return [layOut(before), layOut(after)];
  }
  const graphs = new Answer(() => explorer.compilation && draw(explorer.compilation), { showsFailure: true });

  let chosen: FlowNode | undefined = $state.raw();
  const isKin = ({ sources }: FlowNode) =>
    sources.some((a) =>
      chosen?.sources.some(
        (b) => a.file === b.file && a.line === b.line && a.column === b.column && a.endColumn === b.endColumn,
      ),
    );

  function choose(node: FlowNode) {
    chosen = node;
    void explorer.point(node.sources);
  }
</script>

{#snippet side(title: string, position: number)}
  {const drawing = $derived(graphs.value?.[position])}
  <section aria-label={title} data-keeps-focus>
    <h3>{title}{drawing ? `: ${plural(drawing.operations, "operation")}` : ""}</h3>
    {#if drawing?.isTooLarge}
      <Empty title="Too many to draw">The remarks say what was fused.</Empty>
    {:else if drawing}
      <div class="drawing" style:width="{drawing.width}px" style:height="{drawing.height}px">
        <svg width={drawing.width} height={drawing.height} aria-hidden="true">
          <marker
            id="arrow-{position}"
            viewBox="0 0 6 6"
            refX="6"
            refY="3"
            markerWidth="6"
            markerHeight="6"
            orient="auto"
          >
            <path d="M0 0 6 3 0 6z" />
          </marker>
          {#each drawing.edges as { points, label, isYield }, at (at)}
            <polyline {points} class={{ isYield }} marker-end="url(#arrow-{position})"><title>{label}</title></polyline>
          {/each}
        </svg>
        {#each drawing.boxes as { node, lines, x, y, width, height }, at (at)}
          <button
            class={{ kin: isKin(node), end: node.sources.length === 0 }}
            style:left="{x}px"
            style:top="{y}px"
            style:width="{width}px"
            style:height="{height}px"
            tabindex={node.sources.length > 0 ? 0 : -1}
            onclick={() => choose(node)}
          >
            {node.label}{#if lines}<small>{lines}</small>{/if}
          </button>
        {/each}
      </div>
    {/if}
  </section>
{/snippet}
{#snippet before()}{@render side("Before fusion", 0)}{/snippet}
{#snippet after()}{@render side("After fusion", 1)}{/snippet}

{#if graphs.failure}
  <Empty title="The program cannot be compiled">{graphs.failure}</Empty>
{:else}
  <Split name="fusion" initial={0.55} first={before} second={after} />
{/if}

<style>
  section {
    height: 100%;
    overflow: auto;
  }
  h3 {
    position: sticky;
    left: 0;
    margin: 0;
    padding: 6px 12px 0;
    color: var(--text-dim);
    font: inherit;
  }
  .drawing {
    position: relative;
    margin: auto;
  }
  polyline {
    fill: none;
    stroke: var(--text-faint);
    stroke-linejoin: round;
  }
  .isYield {
    stroke-dasharray: 3 3;
  }
  path {
    fill: var(--text-faint);
  }
  button {
    position: absolute;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--sunken);
    font-size: 11px;
    line-height: 1.3;
    white-space: nowrap;
  }
  .end {
    border-radius: 14px;
    background: var(--surface);
  }
  .kin {
    border-color: var(--accent);
    box-shadow: 0 0 0 1px var(--accent);
  }
  small {
    display: block;
    color: var(--text-dim);
    font-size: 10px;
  }
</style>
