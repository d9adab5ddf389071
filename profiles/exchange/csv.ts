/** Comma-separated values, as RFC 4180 has them. */

export type Cell = string | number | null | undefined;

/** A spreadsheet would compute text that starts like a formula, quoted or not. An apostrophe makes it text. */
function cellOf(cell: Cell): string {
  if (typeof cell !== "string") return `${cell ?? ""}`;
  const text = /^(\s*[=+\-@]|[\t\r])/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function* csvLines(columns: readonly string[], rows: Iterable<readonly Cell[]>): Iterable<string> {
  const lineOf = (cells: readonly Cell[]) => `${cells.map(cellOf).join()}\r\n`;
  yield lineOf(columns);
  for (const row of rows) yield lineOf(row);
}
