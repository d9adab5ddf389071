/** `kenaz sql`. */
import { csvLines, type Cell } from "../../profiles/exchange/csv.ts";
import { answer, describeSchema } from "../../profiles/exchange/sql.ts";
import { printJson } from "../report.ts";
import { formatTable, type Column } from "../table.ts";
import { withStore } from "./with-store.ts";

export interface SqlOptions {
  readonly json?: true;
  readonly csv?: true;
}

/** Sums of times have noise in their last digits. */
const shown = (cell: Cell) =>
  typeof cell === "number" && !Number.isInteger(cell) ? Number(cell.toPrecision(10)) : (cell ?? "");

export async function sql(
  query: string | undefined,
  values: readonly string[],
  { json, csv }: SqlOptions,
): Promise<void> {
  const { columns, rows } = await withStore((store) =>
    query === undefined ? describeSchema(store) : answer(store, query, values),
  );
  if (json) return printJson(rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]]))));
  if (csv) return void process.stdout.write([...csvLines(columns, rows)].join(""));
  const columnOf = (title: string, at: number): Column<readonly Cell[]> => ({
    title,
    isFigure: rows.some((row) => typeof row[at] === "number"),
    cell: (row) => shown(row[at]),
  });
  console.log(formatTable(columns.map(columnOf), rows));
}
