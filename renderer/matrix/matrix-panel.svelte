<!-- Programs and inputs against compilers and devices, with a row's kernels or a sweep's scaling beside them. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { formatMoment } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import KernelsAcross from "./kernels-across.svelte";
  import MatrixForm from "./matrix-form.svelte";
  import MatrixGrid from "./matrix-grid.svelte";
  import ScalingChart from "./scaling-chart.svelte";
  import SweepView from "./sweep-view.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { matrices, runs } = $derived(workbench);
  const matrix = $derived(matrices.shown);

  const share = $derived(runs.progress?.share);
  $effect(() => {
    void share;
    void untrack(() => matrices.show());
  });

  /** The cell of the run on show, or else the first that has a run. */
  const place = $derived.by(() => {
    const places = matrix?.cells.flatMap((cells, row) =>
      cells.flatMap(({ run }, column) => (run ? { row, column, id: run.id } : [])),
    );
    return places?.find(({ id }) => id === runs.shown?.run.id) ?? places?.at(0);
  });
  const scalings = $derived(matrix?.scalings.filter(({ rows }) => place && rows.includes(place.row)) ?? []);

  const sweepViews = ["Scaling by kernel", "Scaling by column", "Kernels"] as const;
  let sweepView: (typeof sweepViews)[number] = $state("Scaling by kernel");
  const view = $derived(scalings.length > 0 ? sweepView : "Kernels");
</script>

{#snippet grid()}
  {#if matrix}
    <Subpane>
      {#snippet header()}
        <label class="field">
          <span class="unseen">Matrix</span>
          <select value={matrix.id} onchange={({ currentTarget }) => matrices.show(Number(currentTarget.value))}>
            {#each matrices.list as { id, title, startedAt } (id)}
              <option value={id}>Matrix {id} · {title} · {formatMoment(startedAt)}</option>
            {/each}
          </select>
        </label>
        <span class="count" data-testid="measured">{matrix.measured} of {matrix.total} measured</span>
        {#if matrices.running === matrix.id}
          <button class="link" onclick={() => runs.cancel()}>Stop</button>
        {:else if matrix.cells.flat().some(({ run }) => !run)}
          <button class="link" disabled={runs.progress !== undefined} onclick={() => matrices.resume(matrix.id)}>
            {matrix.measured < matrix.total ? "Resume" : "Try the failed again"}
          </button>
        {/if}
      {/snippet}
      <MatrixGrid {workbench} {matrix} />
    </Subpane>
  {/if}
{/snippet}

{#snippet chart()}
  {#if matrix?.sweep && place}
    <SweepView {workbench} {matrix} sweep={matrix.sweep} />
  {:else if matrix && place}
    <Subpane>
      {#snippet header()}
        {#if scalings.length > 0}
          <Segments label="Chart" items={sweepViews} selected={sweepView} onselect={(it) => (sweepView = it)} />
        {/if}
        {#if view === "Kernels"}
          Kernels on {matrix.rows[place.row].label}
        {:else}
          {scalings[0].title}{view === "Scaling by kernel" ? `, ${matrix.columns[place.column].label}` : ""}
        {/if}
      {/snippet}
      {#if view === "Kernels"}
        <KernelsAcross {workbench} columns={matrix.columns} cells={matrix.cells[place.row]} />
      {:else}
        <ScalingChart
          {workbench}
          {matrix}
          {scalings}
          column={view === "Scaling by kernel" ? place.column : undefined}
        />
      {/if}
    </Subpane>
  {:else}
    <Empty title="No row is measured yet">Each row's kernels are drawn here, side by side.</Empty>
  {/if}
{/snippet}

<div class="matrix">
  <div class="top"><MatrixForm {workbench} /></div>
  {#if matrix}
    <Split name="matrix" initial={0.52} first={grid} second={chart} />
  {:else}
    <Empty title="No matrix yet">
      Tick programs, inputs, compilers and devices, and press Run matrix. Give sizes to see how each kernel scales.
    </Empty>
  {/if}
</div>

<style>
  .matrix {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
    height: 100%;
  }
  .top {
    padding: 5px 12px;
    border-bottom: 1px solid var(--line);
  }
  .field {
    height: 22px;
    color: var(--text);
  }
  .count {
    margin-left: auto;
  }
</style>
