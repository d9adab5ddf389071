<!-- All that is known of the selected kernel, or else of the costliest. -->
<script lang="ts">
  import type { SourceExpression } from "../../compiler/program-map.ts";
  import { formatShare } from "../../profiles/format.ts";
  import { factsOf } from "../../profiles/kernel-text.ts";
  import { placeName } from "../labels.ts";
  import type { KernelView } from "./kernel-view.ts";

  const { view }: { view: KernelView } = $props();

  const { run, texts, analysis, colourOf } = $derived(view.shown);
  const row = $derived(view.selected ?? view.rows[0]);
  const counters = $derived(run.counters && "kernels" in run.counters ? run.counters.kernels[row.name] : undefined);
  const lines = $derived(analysis.kernelLines[view.rows.indexOf(row)]);

  const textOf = ({ file, line }: SourceExpression) => texts[file]?.split(/\r\n?|\n/)[line - 1]?.trim() ?? "";
</script>

<article aria-label="Kernel details">
  <h3>
    <i style:background={colourOf(row)}></i><span>{row.name}</span>{#if row.kind !== "other"}<small>
        {row.kind}
      </small>{/if}
  </h3>
  <div class="sections">
    {#each factsOf(row, counters) as [title, facts] (title)}
      <section class={{ wide: title === "Version" }}>
        <h4>{title}</h4>
        <dl>
          {#each facts as [name, text], at (at)}<dt>{name}</dt>
            <dd>{text}</dd>{/each}
        </dl>
      </section>
    {/each}
    {#if lines.length > 0}
      <section class="wide">
        <h4>
          Source{#if lines.length > 1}, with estimated shares{/if}
        </h4>
        {#each lines as { source, share }, at (at)}
          <button onclick={() => view.select(row, source)}>
            <span class="link">{placeName(source)}</span>
            <code>{textOf(source)}</code>
            {#if lines.length > 1 && share > 0}<span>≈{formatShare(share)}</span>{/if}
          </button>
        {/each}
      </section>
    {/if}
  </div>
  {#if run.counters && "refusal" in run.counters}<p class="dim">{run.counters.refusal}</p>{/if}
</article>

<style>
  article {
    padding: 8px 12px 12px;
    user-select: text;
  }
  h3 {
    display: flex;
    align-items: baseline;
    gap: 7px;
    margin: 0;
    font: inherit;
    font-weight: 600;
    overflow-wrap: anywhere;
  }
  i {
    flex: none;
    width: 9px;
    height: 9px;
    border-radius: 2px;
  }
  small {
    flex: none;
    color: var(--text-dim);
    font: inherit;
    font-weight: 400;
  }
  .sections {
    columns: 170px;
    column-gap: 22px;
  }
  section {
    padding-top: 8px;
    break-inside: avoid;
  }
  .wide {
    column-span: all;
  }
  h4 {
    margin: 0 0 2px;
    border-bottom: 1px solid var(--line-soft);
    font-size: 11px;
    font-weight: 600;
    line-height: 20px;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 1px 12px;
    margin: 0;
  }
  dt {
    color: var(--text-dim);
  }
  dd {
    margin: 0;
  }
  section:not(.wide) dd {
    text-align: right;
    white-space: nowrap;
  }
  button {
    display: flex;
    align-items: baseline;
    gap: 10px;
    width: 100%;
    white-space: nowrap;
  }
  code {
    flex: 1;
    overflow: hidden;
    color: var(--text-dim);
    font-size: 11px;
    text-align: left;
    text-overflow: ellipsis;
  }
</style>
