/** A CSV or TSV file of numbers, as a spreadsheet saves it. */
import { parse } from "csv-parse/sync";

export interface Table {
  /** Empty if the first line has a number in it. */
  readonly heading: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

const words: Readonly<Record<string, string>> = {
  true: "true",
  false: "false",
  nan: "nan",
  inf: "inf",
  infinity: "inf",
};

/** As Futhark writes it, but for the type before `nan` and `inf`. Nothing if it is no number. */
function numeralOf(cell: string): string | undefined {
  const [, sign, rest] = /^([-+]?)(.*)$/s.exec(cell.replace("−", "-").toLowerCase())!;
  const digits = /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(rest) && rest.replace(/^\./, "0.").replace(/\.0*(?=e|$)/, "");
  const bare = Object.hasOwn(words, rest) ? words[rest] : digits;
  return bare ? sign.replace("+", "") + bare : undefined;
}

/** Without the rows and columns that are blank. */
function cellsOf(text: string, delimiter: string): string[][] {
  const rows: string[][] = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    trim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    // A copy has none of the spare room that makes up most of a short row.
    on_record: (row) => row.slice(),
  });
  const isUsed = rows.at(0)?.map((_, column) => rows.some((row) => row[column] !== "")) ?? [];
  return isUsed.every(Boolean) ? rows : rows.map((row) => row.filter((_, column) => isUsed[column]));
}

/** Where one mark ends the whole part of a number, the other may group thousands. Refuses what could be either. */
function hasDecimalCommas(cells: readonly string[], delimiter: string): boolean {
  const [commas, points] = [/^[-+−]?\d*,\d/, /^[-+−]?\d*\.\d/].map((mark) => cells.filter((cell) => mark.test(cell)));
  const mayGroup = (cell: string) => /^[-+−]?[1-9]\d{0,2}[.,]\d{3}$/.test(cell);
  const [usual, unusual] = delimiter === ";" ? [commas, points] : [points, commas];
  if (delimiter === "," || unusual.length === 0) return delimiter === ";";
  if (usual.length === 0 && !unusual.every(mayGroup)) return delimiter !== ";";
  throw new SyntaxError(`the mark in "${unusual[0]}" may be a decimal one or group thousands. Save without grouping`);
}

export function tableOf(bytes: Buffer): Table {
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).replace(/^sep=.\r?\n/, "");
  const start = text.slice(0, 2 ** 16).replace(/"[^"]*"/g, "");
  const delimiter = ["\t", ";"].find((mark) => start.includes(mark)) ?? ",";
  const cells = cellsOf(text, delimiter);
  const hasCommas = hasDecimalCommas(cells.flat(), delimiter);
  const numeral = (cell: string) => numeralOf(hasCommas ? cell.replace(",", ".") : cell);
  const first = cells.at(0)?.every((cell) => numeral(cell) === undefined) ? 1 : 0;
  const rows = cells.slice(first).map((row, at) =>
    row.map((cell, column) => {
      const found = numeral(cell);
      if (found !== undefined) return found;
      throw new SyntaxError(`row ${first + at + 1}, column ${column + 1} holds "${cell}", which is not a number`);
    }),
  );
  return { heading: first === 1 ? cells[0] : [], rows };
}
