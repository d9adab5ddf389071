/** NumPy and CSV files as an entry point's arguments. */
import { createWriteStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { parse } from "csv-parse/sync";
import type { EntryPoint, EntryValue } from "../../compiler/program-map.ts";
import { elementCount, encodeHeader } from "../../compiler/testing/binary-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { encodeValues } from "../../compiler/testing/values.ts";
import { RunError } from "../failure.ts";
import { plural } from "../format.ts";
import { NpyFile } from "./npy.ts";

/** Writes them to `output` in Futhark's binary format. */
export async function convertInput(
  path: string,
  entry: EntryPoint,
  output: string,
  signal?: AbortSignal,
): Promise<void> {
  const write = (chunks: Iterable<Uint8Array>) => pipeline(chunks, createWriteStream(output), { signal });
  try {
    if (/\.npy$/i.test(path)) await NpyFile.with(path, (file) => write(binaryOf(file)));
    else
      await write([
        encodeValues(
          readValues(Buffer.from(valuesIn(tableOf(await readFile(path)), entry)), { elements: entry.parameters }),
        ),
      ]);
  } catch (error) {
    if (error instanceof RunError || signal?.aborted) throw error;
    throw new RunError("input", `Cannot read ${path}: ${(error as Error).message.replace(/\.$/, "")}.`);
  }
}

const pieceLength = 2 ** 18;

function* binaryOf(file: NpyFile): Generator<Uint8Array> {
  const { shape, strides, isRowMajor } = file;
  yield encodeHeader(file);
  const count = elementCount(shape);
  const length = isRowMajor ? pieceLength : shape[shape.length - 1];
  for (let first = 0; first < count; first += length) {
    let [rest, position] = [first, 0];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      position += (rest % shape[axis]) * strides[axis];
      rest = Math.floor(rest / shape[axis]);
    }
    yield file.readSpaced(position, isRowMajor ? 1 : strides[shape.length - 1], Math.min(length, count - first));
  }
}

const words: Readonly<Record<string, string>> = {
  true: "true",
  false: "false",
  nan: "nan",
  inf: "inf",
  infinity: "inf",
};

/** As Futhark writes it, but for the type before `nan` and `inf`. Nothing if it is no number. */
function numeralOf(cell: string, hasDecimalComma: boolean): string | undefined {
  const [, sign, rest] = /^([-+]?)(.*)$/s.exec(
    (hasDecimalComma ? cell.replace(",", ".") : cell).replace("−", "-").toLowerCase(),
  )!;
  const digits = /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(rest) && rest.replace(/^\./, "0.").replace(/\.0*(?=e|$)/, "");
  const bare = Object.hasOwn(words, rest) ? words[rest] : digits;
  return bare ? sign.replace("+", "") + bare : undefined;
}

/** A first line with no number in it is a heading. */
function tableOf(bytes: Buffer): string[][] {
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).replace(/^sep=.\r?\n/, "");
  const delimiter =
    ["\t", ";"].find((mark) =>
      text
        .slice(0, 2 ** 16)
        .replace(/"[^"]*"/g, "")
        .includes(mark),
    ) ?? ",";
  const rows: string[][] = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    trim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
  });
  const numerals = rows.map((row) => row.map((cell) => numeralOf(cell, delimiter !== ",")));
  const first = numerals.at(0)?.every((cell) => cell === undefined) ? 1 : 0;
  return numerals.slice(first).map((row, at) =>
    row.map((cell, column) => {
      if (cell !== undefined) return cell;
      throw new SyntaxError(
        `row ${first + at + 1}, column ${column + 1} holds "${rows[first + at][column]}", which is not a number`,
      );
    }),
  );
}

/** A matrix takes the whole table. Otherwise each parameter takes a column, and a lone vector may be one row. */
function valuesIn(rows: readonly (readonly string[])[], { name, parameters }: EntryPoint): string {
  if (rows.length === 0) throw new SyntaxError("it has no rows of numbers");
  const typed = (cell: string, { element }: EntryValue) => cell.replace(/nan|inf/, `${element}.$&`);
  const list = (cells: readonly string[], parameter: EntryValue) =>
    `[${cells.map((cell) => typed(cell, parameter)).join()}]`;
  const [only] = parameters.length === 1 ? parameters : [];
  if (only?.shape.length === 2) return `[${rows.map((row) => list(row, only)).join()}]`;
  if (only?.shape.length === 1 && rows.length === 1) return list(rows[0], only);
  if (
    parameters.length !== rows[0].length ||
    parameters.some(({ shape }) => shape.length > 1 || (shape.length === 0 && rows.length > 1))
  ) {
    const takes = parameters.map(({ type }) => type).join(", ") || "nothing";
    throw new SyntaxError(
      `it has ${plural(rows[0].length, "column")}, and ${name} takes ${takes}. A table is one matrix, or a vector in each column`,
    );
  }
  const column = (at: number) => rows.map((row) => row[at]);
  return parameters
    .map((parameter, at) =>
      parameter.shape.length === 0 ? typed(rows[0][at], parameter) : list(column(at), parameter),
    )
    .join("\n");
}
