/** A matrix, for reading. */
import type { KernelRow } from "../../profiles/compare/alignment.ts";
import { formatVerdict } from "../../profiles/compare/words.ts";
import { formatCount, formatDuration } from "../../profiles/format.ts";
import type { Matrix, MatrixCell, MatrixRow, Scaling, SettingSweep } from "../../profiles/matrix/shapes.ts";
import { localName } from "../../profiles/targets/shapes.ts";
import { shortPath } from "../table.ts";
import type { Page } from "./page.ts";

export interface MatrixReport extends Matrix {
  readonly scalings: readonly Scaling[];
  readonly sweep: SettingSweep | undefined;
  /** For each row, if they were asked for. */
  readonly kernels: readonly (readonly KernelRow[])[] | undefined;
}

const programOf = ({ path, entry }: MatrixRow) => shortPath(path) + (entry === "main" ? "" : `:${entry}`);

function cellText({ run, failure, change }: MatrixCell): string {
  if (!run) return failure === undefined ? "not run" : "failed";
  const verdict = change && (change.verdict === "same" ? "same" : formatVerdict(change));
  return [`#${run.id} ${formatDuration(run.medianUs)}`, verdict].filter(Boolean).join(", ");
}

const longestBar = 40;

function sweepChart({ rows, columns, cells }: Matrix, { fastest }: SettingSweep): string[] {
  const bars = cells.flatMap((line, row) =>
    line.flatMap(({ run }, column) => {
      const label = [rows[row].label, ...(columns.length > 1 ? [columns[column].label] : [])].join(", ");
      return run ? { label, us: run.medianUs, isFastest: row === fastest?.row && column === fastest.column } : [];
    }),
  );
  const [width, mostUs] = [Math.max(...bars.map(({ label }) => label.length)), Math.max(...bars.map(({ us }) => us))];
  return bars.map(
    ({ label, us, isFastest }) =>
      `${label.padEnd(width)}  ${"█".repeat(Math.ceil((longestBar * us) / mostUs))} ${formatDuration(us)}${isFastest ? ", the fastest" : ""}`,
  );
}

export function matrixText(matrix: MatrixReport, page: Page): string {
  const { id, measured, total, rows, columns, places, cells, scalings, sweep, kernels = [] } = matrix;
  const placeOf = (row: number) => `${programOf(rows[row])} on ${rows[row].label}`;
  const remarks = cells.flatMap((line, row) =>
    line.flatMap(({ failure, change }, column) =>
      [failure ?? [], change?.cautions ?? []]
        .flat()
        .flatMap((text) => `${placeOf(row)}, ${columns[column].label}: ${text}`.split("\n")),
    ),
  );
  const grid = page.table<number>(
    [
      { title: "Program", cell: (row) => programOf(rows[row]) },
      { title: sweep ? "Settings" : "Input", cell: (row) => rows[row].label },
      ...(places.some(Boolean) ? [{ title: "Target", cell: (row: number) => places[row] || localName }] : []),
      ...columns.map(({ label }, column) => ({ title: label, cell: (row: number) => cellText(cells[row][column]) })),
    ],
    [...rows.keys()],
  );
  const time = (us: number | null) => (us ? formatDuration(us) : "–");
  const across = (lines: readonly KernelRow[], row: number) =>
    lines.length > 0 &&
    page.table<KernelRow>(
      [
        { title: placeOf(row), cell: ({ name, isGuess }) => (isGuess ? `${name} (a guess)` : name) },
        ...columns.map(({ label }, at) => ({
          title: label,
          isFigure: true,
          cell: (it: KernelRow) => time(it.cells[at].totalUs),
        })),
      ],
      lines,
    );
  type Series = Scaling["series"][number];
  const scaling = ({ title, column, sizes, series }: Scaling) =>
    page.table<Series>(
      [
        { title: `${title}, ${columns[column].label}`, cell: ({ name }) => name },
        ...sizes.map((size, at) => ({
          title: formatCount(size),
          isFigure: true,
          cell: (it: Series) => time(it.timesUs[at]),
        })),
        { title: "Grows as", cell: ({ exponent }) => (exponent === null ? "" : `n^${exponent.toFixed(2)}`) },
      ],
      series,
    );
  return [
    page.heading(`Matrix ${id}: ${measured} of ${total} measured`),
    grid,
    sweep && page.lines(sweepChart(matrix, sweep)),
    page.lines(remarks),
    ...kernels.map(across),
    ...scalings.map(scaling),
  ]
    .filter(Boolean)
    .join("\n\n");
}
