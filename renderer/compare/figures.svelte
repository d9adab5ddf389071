<!-- The main figures of two runs. -->
<script lang="ts">
  import type { Comparison } from "../../profiles/compare/shapes.ts";
  import { figureFormats, formatChange } from "../../profiles/compare/words.ts";
  import { toneOf } from "./tone.ts";

  const { comparison }: { comparison: Comparison } = $props();
  const { figures, verdict } = $derived(comparison);
</script>

<dl aria-label="Figures compared">
  {#each figures.filter(({ before, after }) => before > 0 || after > 0) as figure (figure.name)}
    {const { name, unit, before, after } = $derived(figure)}
    <div>
      <dt>
        {name} <span class={figure === figures[0] ? verdict : toneOf(before, after)}>{formatChange(figure)}</span>
      </dt>
      <dd><span class="dim">{figureFormats[unit](before)} →</span> {figureFormats[unit](after)}</dd>
    </div>
  {/each}
</dl>

<style>
  dl {
    display: flex;
    flex: none;
    margin: 0;
    overflow-x: auto;
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
    scrollbar-width: none;
  }
  div {
    flex: 1;
    padding: 4px 12px 5px;
  }
  div + div {
    border-left: 1px solid var(--line-soft);
  }
  dt {
    display: flex;
    gap: 6px;
    color: var(--text-dim);
    font-size: 11px;
  }
  dd {
    margin: 0;
    font-weight: 550;
  }
  dd span {
    font-weight: 400;
  }
</style>
