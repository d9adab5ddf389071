<!-- The times of a matrix. Choosing one shows its run, compared with the first of its row. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import { formatFactor, formatInterval, formatVerdict } from "../../profiles/compare/words.ts";
  import { formatDuration } from "../../profiles/format.ts";
  import type { Matrix, MatrixCell } from "../../profiles/matrix/shapes.ts";
  import { fileName } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";

  const { workbench, matrix }: { workbench: Workbench; matrix: Matrix } = $props();

  const hasPrograms = $derived(new Set(matrix.rows.map(({ path }) => path)).size > 1);
  const hasPlaces = $derived(matrix.places.some(Boolean));
  const failures = $derived([
    ...workbench.matrices.losses,
    ...new Set(matrix.cells.flatMap((cells) => cells.flatMap(({ failure }) => failure ?? []))),
  ]);

  const hintOf = ({ run, change }: MatrixCell) =>
    [
      `Run #${run?.id}`,
      ...(change
        ? [`Against #${change.baseline}: ${formatVerdict(change)} (${formatInterval(change)})`, ...change.cautions]
        : []),
    ].join("\n");
</script>

<table class="spread" aria-label="Matrix">
  <thead>
    <tr>
      <th>{hasPrograms ? "Program and input" : matrix.rows[0].settings ? "Settings" : "Input"}</th>
      {#if hasPlaces}<th>Target</th>{/if}
      {#each matrix.columns as { label }, at (at)}<th>{label}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each matrix.rows as { path, label }, row (row)}
      <tr>
        <th title="{fileName(path)} on {label}">
          {hasPrograms ? fileName(path) : ""} <span class={{ dim: hasPrograms }}>{label}</span>
        </th>
        {#if hasPlaces}<td><span class="dim">{matrix.places[row] || "local"}</span></td>{/if}
        {#each matrix.cells[row] as cell, column (column)}
          {const { run, change, failure } = $derived(cell)}
          <td>
            {#if run}
              <button
                aria-pressed={run.id === workbench.runs.shown?.run.id}
                title={hintOf(cell)}
                onclick={() => workbench.openRun(run.id, change?.baseline)}
                ondblclick={() => (workbench.panel = "compare")}
              >
                {#if change?.cautions.length}<TriangleAlert size={11} color="var(--warning)" />{/if}
                {formatDuration(run.medianUs)}
                {#if change}
                  <small class={change.verdict}>
                    {change.verdict === "same"
                      ? "same"
                      : `${change.verdict === "faster" ? "▼" : "▲"} ${formatFactor(change.speedup)}`}
                  </small>
                {/if}
              </button>
            {:else}
              <span class={failure ? "slower" : "dim"} title={failure}>{failure ? "failed" : "–"}</span>
            {/if}
          </td>
        {/each}
      </tr>
    {/each}
  </tbody>
</table>
{#each failures as failure, at (at)}<pre class="slower" role="alert">{failure}</pre>{/each}

<style>
  th,
  td {
    height: 25px;
    padding: 0;
    border-bottom: 1px solid var(--line-soft);
    text-align: right;
  }
  th,
  td > * {
    padding: 0 8px;
  }
  th:first-child {
    max-width: 190px;
    padding-left: 12px;
    overflow: hidden;
    text-align: left;
    text-overflow: ellipsis;
  }
  tbody th {
    font-weight: 400;
  }
  thead th {
    position: sticky;
    top: 0;
    border-color: var(--line);
    background: var(--surface);
    color: var(--text-dim);
    font-size: 11px;
    font-weight: 500;
  }
  button {
    display: flex;
    align-items: center;
    justify-content: flex-end;
    gap: 6px;
    width: 100%;
    height: 24px;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-pressed="true"] {
    background: var(--selected);
  }
  small {
    min-width: 44px;
    font-size: 11px;
  }
  pre {
    padding: 8px 12px 0;
    font-size: 11px;
    white-space: pre-wrap;
    user-select: text;
  }
</style>
