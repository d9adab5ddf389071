<!-- Time against a swept setting, with a line for each combination of the others. -->
<script lang="ts">
  import { formatDuration } from "../../profiles/format.ts";
  import type { Matrix, SettingSweep } from "../../profiles/matrix/shapes.ts";
  import { withSettings } from "../launch/edits.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { chartText, tooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import { filledColours } from "./colours.ts";

  const { workbench, matrix, sweep }: { workbench: Workbench; matrix: Matrix; sweep: SettingSweep } = $props();

  const { axis, values, lines, fastest } = $derived(sweep);
  const colours = $derived(filledColours(lines.map(() => undefined)));
  const cellAt = (line: number, point: number) => matrix.cells[lines[line].rows[point]][lines[line].column];

  function select(line: number, point: number) {
    const { run, change } = cellAt(line, point);
    if (run) void workbench.openRun(run.id, change?.baseline);
  }

  const { program } = $derived(workbench);
  const best = $derived(fastest && matrix.cells[fastest.row][fastest.column]);

  function keep() {
    if (!program?.form || !fastest) return;
    const { entry, settings = {} } = matrix.rows[fastest.row];
    program.saveForm(
      withSettings(
        program.form,
        program.outline?.kernels?.find(({ name }) => name === entry),
        settings,
      ),
    );
    workbench.panel = "launch";
  }

  function hintAt(point: number) {
    const rows = lines.slice(0, 10).map(({ name }, line) => {
      const { run, failure } = cellAt(line, point);
      return `${run ? formatDuration(run.medianUs) : failure ? "failed" : "–"}  ${name}`;
    });
    return [`${axis} = ${values[point] || "none"}`, ...rows].join("\n");
  }

  const option: ChartOption = $derived({
    grid: { left: 12, right: 16, top: 22, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "all" },
    xAxis: {
      ...{ type: "category", data: values.map((value) => value || "none"), axisLabel: chartText },
      ...{ name: axis, nameLocation: "middle", nameGap: 24, nameTextStyle: chartText },
      axisLine: { lineStyle: { color: "var(--line)" } },
    },
    yAxis: valueAxis(formatDuration),
    tooltip: tooltip(hintAt),
    series: lines.map(({ rows, column }, line) => ({
      ...{ type: "line", symbol: "circle", showAllSymbol: true, color: colours[line], emphasis: { disabled: true } },
      lineStyle: { width: 1.5 },
      data: rows.map((row, point) => {
        const [us, isFastest] = [cellAt(line, point).run?.medianUs, fastest?.row === row && fastest.column === column];
        const label = {
          ...chartText,
          show: isFastest,
          position: "bottom" as const,
          color: "var(--text)",
          formatter: formatDuration(us ?? 0),
        };
        return { value: us, symbolSize: isFastest ? 11 : 6, label };
      }),
    })),
  });
</script>

<Subpane>
  {#snippet header()}
    {#if fastest && best}
      <span>Fastest: <b>{matrix.rows[fastest.row].label}</b></span>
      {#each best.change?.cautions.filter((it) => it.startsWith("The results")) ?? [] as caution, at (at)}<span
          class="caution"
        >
          {caution}
        </span>{/each}
      {#if program?.form && program.path === matrix.rows[fastest.row].path}
        <button class="link" onclick={keep}>Keep in the form</button>
      {/if}
    {:else}
      Time against {axis}
    {/if}
  {/snippet}
  <div class="sweep">
    <Chart label="Time against {axis}" {option} onseries={select} />
    {#if lines.length > 1}
      <ul aria-label="Lines">
        {#each lines as { name }, at (at)}<li><i style:background={colours[at]}></i>{name}</li>{/each}
      </ul>
    {/if}
  </div>
</Subpane>

<style>
  .link {
    margin-left: auto;
  }
  .caution {
    color: var(--warning);
  }
  .sweep {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) fit-content(36%);
    height: 100%;
  }
  ul {
    margin: 0;
    padding: 10px 12px 6px 0;
    overflow: hidden auto;
    font-size: 11px;
    line-height: 21px;
    list-style: none;
    white-space: nowrap;
  }
  i {
    display: inline-block;
    width: 9px;
    height: 9px;
    margin-right: 7px;
    border-radius: 2px;
  }
</style>
