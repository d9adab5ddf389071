/** Text in aligned columns. */
import { relative } from "node:path";

export interface Column<Row> {
  readonly title: string;
  readonly isFigure?: boolean;
  readonly cell: (row: Row) => string | number;
}

/** Names come from users' files, and must not be able to move the terminal's cursor. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, "�");

export function formatTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const lines = [
    columns.map(({ title }) => printable(title)),
    ...rows.map((row) => columns.map(({ cell }) => printable(`${cell(row)}`))),
  ];
  const widths = columns.map((_, at) => lines.reduce((width, cells) => Math.max(width, cells[at].length), 0));
  const pad = (cell: string, at: number) =>
    columns[at].isFigure ? cell.padStart(widths[at]) : cell.padEnd(widths[at]);
  return lines.map((cells) => cells.map(pad).join("  ").trimEnd()).join("\n");
}

/** Relative to the working folder, if the file lies within it. */
export function shortPath(path: string): string {
  const within = relative(process.cwd(), path);
  return within.startsWith("../") ? path : within;
}
