<!-- What would make the run faster, the greatest saving first. -->
<script lang="ts">
  import type { Advice } from "../../profiles/analysis/shapes.ts";
  import { formatDuration, formatShare } from "../../profiles/format.ts";
  import Cautions from "../kernels/cautions.svelte";
  import { placeName } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import { keepInSight, rove, tabStop } from "../widgets/roving-focus.ts";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const { run, analysis, colourOf } = $derived(shown);

  function isSelected(advice: Advice): boolean {
    const { row, kernel } = workbench.selection ?? {};
    return row ? row === advice : advice.kernels.some((at) => run.kernels[at] === kernel);
  }

  function select(advice: Advice) {
    const kernel = advice.kernels.map((at) => run.kernels[at]).at(0);
    workbench.select({ kernel, row: advice, sources: advice.source ? [advice.source] : [], origin: "panel" });
  }

  const stop = $derived(tabStop(analysis.advice, isSelected));
</script>

<!-- What stands between backquotes is code. -->
{#snippet prose(text: string)}
  {#each text.split("`") as part, at (at)}{#if at % 2 === 1}<code>{part}</code>{:else}{part}{/if}{/each}
{/snippet}

<div class="advice">
  <Cautions cautions={analysis.cautions} />
  {#if analysis.advice.length === 0}
    <Empty title="No advice for this run">
      {#if run.kernels.some(({ work }) => work)}
        No rule finds a way to save 5% of its time. The roofline, under Kernels, shows how near the device's limits it
        is.
      {:else}
        No rule finds a way to save 5% of its time. Most rules need the counts of work that Kenaz's compiler makes.
      {/if}
    </Empty>
  {:else}
    <ol role="listbox" aria-label="Advice" data-keeps-focus onkeydown={rove}>
      {#each analysis.advice as advice (advice)}
        {const selected = $derived(isSelected(advice))}
        <!-- svelte-ignore a11y_click_events_have_key_events -->
        <li
          role="option"
          aria-selected={selected}
          tabindex={advice === stop ? 0 : -1}
          onclick={() => select(advice)}
          {@attach selected && keepInSight}
        >
          <div class="saving">
            <span class="dim">saves up to</span>
            <strong>{formatDuration(advice.savingUs)}</strong>
            <div class="meter"><div style:width="{100 * advice.share}%"></div></div>
            <span class="dim">{formatShare(advice.share)} of the run</span>
          </div>
          <div>
            <h3>
              {advice.title}
              {#if advice.source}<span class="link">{placeName(advice.source)}</span>{/if}
              {#each advice.kernels.slice(0, 3) as at (at)}
                <span class="dim"><i style:background={colourOf(run.kernels[at])}></i>{run.kernels[at].name}</span>
              {/each}
            </h3>
            <dl>
              <dt>Evidence</dt>
              <dd>{@render prose(advice.evidence)}</dd>
              <dt>Remedy</dt>
              <dd>{@render prose(advice.remedy)}</dd>
            </dl>
          </div>
        </li>
      {/each}
    </ol>
  {/if}
</div>

<style>
  .advice {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  ol {
    margin: 0;
    padding: 0;
    overflow: auto;
  }
  li {
    display: grid;
    grid-template-columns: 104px minmax(0, 1fr);
    gap: 20px;
    padding: 10px 14px;
    border-bottom: 1px solid var(--line-soft);
  }
  li:hover {
    background: var(--hover);
  }
  li[aria-selected="true"] {
    background: var(--selected);
  }
  .saving {
    display: grid;
    align-content: start;
    font-size: 11px;
  }
  strong {
    font-size: 16px;
    font-weight: 600;
  }
  .meter {
    margin: 2px 0 3px;
    border-radius: 2px;
    background: var(--line);
  }
  .meter div {
    height: 4px;
    border-radius: 2px;
    background: var(--warning);
  }
  h3 {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0 14px;
    margin: 0 0 4px;
    font-size: 13px;
    font-weight: 600;
  }
  h3 span {
    max-width: 40ch;
    overflow: hidden;
    font-size: 12px;
    font-weight: 400;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  i {
    display: inline-block;
    width: 9px;
    height: 9px;
    margin-right: 6px;
    border-radius: 2px;
  }
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 110ch);
    justify-content: start;
    gap: 3px 12px;
    margin: 0;
  }
  dt {
    color: var(--text-dim);
  }
  dd {
    margin: 0;
    overflow-wrap: anywhere;
    user-select: text;
  }
  code {
    padding: 0 3px;
    border-radius: 3px;
    background: var(--hover);
    font-size: 11px;
  }
</style>
