<!-- One row of a matrix by kernel: a stacked bar for each column, and the same figures as a table. -->
<script lang="ts">
  import type { KernelRow } from "../../profiles/compare/alignment.ts";
  import { formatDuration } from "../../profiles/format.ts";
  import type { MatrixCell, MatrixColumn } from "../../profiles/matrix/shapes.ts";
  import { request } from "../bridge.ts";
  import { linkKernels } from "../compare/linking.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { barChart, chartText, type ChartOption } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import type { Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Table from "../widgets/table.svelte";
  import { filledColours } from "./colours.ts";

  interface Props {
    workbench: Workbench;
    columns: readonly MatrixColumn[];
    cells: readonly MatrixCell[];
  }
  const { workbench, columns, cells }: Props = $props();

  const ids = $derived(cells.map(({ run }) => run?.id));
  const kernels = new Answer(() => request("matrixKernels", ids));

  const rows = $derived(kernels.value?.filter((row) => row.cells.length === columns.length) ?? []);
  const shown = $derived(workbench.runs.shown);
  const shownColumn = $derived(shown ? ids.indexOf(shown.run.id) : -1);
  const link = $derived(linkKernels(workbench, shown, (row: KernelRow) => row.cells[shownColumn]?.kernels ?? []));
  const colours = $derived(filledColours(rows.map(link.colour)));

  /** A kernel can be lit only in a run that has it. */
  async function select(row: KernelRow, column = shownColumn) {
    const holder = row.cells[column]?.kernels.length
      ? column
      : row.cells.findIndex(({ kernels }) => kernels.length > 0);
    const { run, change } = cells[holder];
    if (run && holder !== shownColumn) await workbench.openRun(run.id, change?.baseline);
    link.select(row);
  }

  const tableColumns = $derived<Column<KernelRow>[]>([
    { title: "Kernel", text: ({ name, isGuess }) => (isGuess ? `${name} (a guess)` : name) },
    ...columns.map(({ label }, at) => ({
      title: label,
      figure: (row: KernelRow) => row.cells[at].totalUs,
      text: ({ cells }: KernelRow) => (cells[at].kernels.length > 0 ? formatDuration(cells[at].totalUs) : "–"),
    })),
  ]);

  const namesOf = (row: KernelRow) =>
    row.cells
      .flatMap(({ kernels }, at) => (kernels.length > 0 ? `${columns[at].label}: ${kernels.join(", ")}` : []))
      .join("\n");

  /** A narrower part of the longest bar has no room for its figure. */
  const leastLabelled = 0.13;

  const option = $derived.by((): ChartOption => {
    const totalsUs = columns.map((_, at) => rows.reduce((sum, row) => sum + row.cells[at].totalUs, 0));
    const hintOf = (at: number) =>
      rows.flatMap(({ cells }) =>
        cells[at].totalUs > 0 ? `${formatDuration(cells[at].totalUs)}  ${cells[at].kernels.join(", ")}` : [],
      );
    const frame = barChart(
      columns.map(({ label }, at) => ({
        ...{ name: label, colour: "", timesUs: [], isSelected: at === shownColumn },
        hint: [label, ...hintOf(at).slice(0, 8)].join("\n"),
      })),
    );
    const stacked = { type: "bar", stack: "kernels", barMaxWidth: 18, emphasis: { disabled: true } } as const;
    const hasSelection = rows.some(link.isSelected);
    const parts = rows.map((row, at) => ({
      ...stacked,
      itemStyle: { color: colours[at], opacity: !hasSelection || link.isSelected(row) ? 1 : 0.45 },
      data: row.cells.map(({ totalUs }) => ({
        value: totalUs,
        label: {
          ...chartText,
          color: "#10131a",
          show: totalUs > leastLabelled * Math.max(...totalsUs),
          formatter: formatDuration(totalUs),
        },
      })),
    }));
    const ends = totalsUs.map((us) => ({
      value: 0,
      label: {
        ...chartText,
        color: "var(--text)",
        show: us > 0,
        position: "right" as const,
        formatter: formatDuration(us),
      },
    }));
    return { ...frame, series: [...parts, { ...stacked, data: ends }] };
  });
</script>

{#if rows.length > 0}
  <div style:height="{34 + 25 * columns.length}px">
    <Chart
      label="Time per kernel in each column"
      {option}
      onseries={(series, column) => rows[series] && select(rows[series], column)}
    />
  </div>
  <Table
    label="Kernels across"
    columns={tableColumns}
    {rows}
    sortedBy={columns[0].label}
    colour={(row) => colours[rows.indexOf(row)]}
    hint={namesOf}
    isSelected={link.isSelected}
    onselect={(row) => select(row)}
  />
{:else if kernels.value}
  <Empty title="These runs have no kernels">Only their total times can be compared.</Empty>
{/if}
