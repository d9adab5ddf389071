<!-- Time against size, both on logarithmic axes: one column's kernels, or every column's total. -->
<script lang="ts">
  import { formatAmount, formatCount, formatDuration } from "../../profiles/format.ts";
  import type { Matrix, Scaling } from "../../profiles/matrix/shapes.ts";
  import { linkKernels } from "../compare/linking.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { tooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import { filledColours } from "./colours.ts";

  interface Props {
    workbench: Workbench;
    matrix: Matrix;
    /** Of one sweep, a column each. */
    scalings: readonly Scaling[];
    /** Whose kernels to draw. */
    column: number | undefined;
  }
  const { workbench, matrix, scalings, column }: Props = $props();

  type Line = Scaling["series"][number];

  const { sizes, rows } = $derived(scalings[0]);
  const lines: readonly Line[] = $derived(
    column === undefined
      ? scalings.map((it) => ({ ...it.series[0], name: matrix.columns[it.column].label }))
      : scalings[column].series,
  );
  const isTotal = (at: number) => column !== undefined && at === 0;
  const link = $derived(
    linkKernels(workbench, workbench.runs.shown, ({ name }: Line) => (column === undefined ? [] : [name])),
  );
  const colours = $derived(filledColours(lines.map((line, at) => (isTotal(at) ? "var(--text)" : link.colour(line)))));

  /** Shows the run of a point, by default the line's last, and lights the line's kernel in it. */
  async function select(at: number, point = lines[at].timesUs.findLastIndex(Boolean)) {
    const [line, isKernel] = [lines[at], column !== undefined && !isTotal(at)];
    const { run, change } = matrix.cells[rows[point]]?.[column ?? at] ?? {};
    if (run) await workbench.openRun(run.id, change?.baseline);
    if (isKernel) link.select(line);
  }

  const hintAt = (point: number) =>
    [
      `n = ${formatCount(sizes[point])}`,
      ...lines
        .flatMap(({ name, timesUs }) => (timesUs[point] ? `${formatDuration(timesUs[point])}  ${name}` : []))
        .slice(0, 10),
    ].join("\n");

  const option: ChartOption = $derived({
    grid: { left: 12, right: 16, top: 12, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
    xAxis: { ...valueAxis((size) => formatAmount(size, "")), type: "log", min: sizes[0], max: sizes.at(-1) },
    yAxis: { ...valueAxis(formatDuration), type: "log" },
    tooltip: tooltip(hintAt),
    series: lines.map((line, at) => ({
      ...{ type: "line", symbol: "circle", symbolSize: 6, color: colours[at], emphasis: { disabled: true } },
      lineStyle: { width: link.isSelected(line) ? 3.5 : 1.5, type: isTotal(at) ? "dashed" : "solid" },
      data: line.timesUs.map((us, point) => [sizes[point], us || null]),
    })),
  });
</script>

<div class="scaling">
  <Chart label="Time against size" {option} onseries={select} />
  <div class="legend" role="group" aria-label="Growth">
    {#each lines as line, at (at)}
      <button
        aria-pressed={link.isSelected(line)}
        title="{line.name}: how its time grew between its last two sizes"
        onclick={() => select(at)}
      >
        <i style:background={colours[at]}></i>
        <span>{line.name}</span>
        {#if line.exponent !== null}<span class="dim">n<sup>{line.exponent.toFixed(2)}</sup></span>{/if}
      </button>
    {/each}
  </div>
</div>

<style>
  .scaling {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) fit-content(36%);
    height: 100%;
  }
  .legend {
    padding: 6px 6px 6px 0;
    overflow: hidden auto;
  }
  button {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) auto;
    align-items: center;
    gap: 7px;
    width: 100%;
    height: 23px;
    padding: 0 6px;
    border-radius: 5px;
    font-size: 11px;
    text-align: left;
    white-space: nowrap;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-pressed="true"] {
    background: var(--selected);
  }
  i + span {
    overflow: hidden;
    text-overflow: ellipsis;
  }
  sup {
    font-size: 9.5px;
    line-height: 0;
  }
  i {
    width: 9px;
    height: 9px;
    border-radius: 2px;
  }
</style>
