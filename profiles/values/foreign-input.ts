/** NumPy and CSV files as an entry point's arguments. */
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { readAtMost } from "../../compiler/driver/read-file.ts";
import type { EntryPoint, EntryValue } from "../../compiler/program-map.ts";
import { elementCount, encodeHeader } from "../../compiler/testing/binary-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { encodeValues } from "../../compiler/testing/values.ts";
import { RunError } from "../failure.ts";
import { formatBytes, plural } from "../format.ts";
import { mostTable } from "../limits.ts";
import { NpyFile } from "./npy.ts";
import { tableOf, type Table } from "./table.ts";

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
          readValues(Buffer.from(valuesIn(tableOf(readTable(path)), entry)), { elements: entry.parameters }),
        ),
      ]);
  } catch (error) {
    if (error instanceof RunError || signal?.aborted) throw error;
    throw new RunError("input", `Cannot read ${path}: ${(error as Error).message.replace(/\.$/, "")}.`);
  }
}

const lineFeed = 10;

function readTable(path: string): Buffer {
  const bytes = readAtMost(path, mostTable.bytes);
  let rows = 0;
  for (let at = 0; bytes && at < bytes.length; at++) if (bytes[at] === lineFeed) rows++;
  if (bytes && rows <= mostTable.rows) return bytes;
  const limit = `${formatBytes(mostTable.bytes)} and ${plural(mostTable.rows, "row")}`;
  throw new Error(`a table may have at most ${limit}. NumPy's and Futhark's formats have no limit`);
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

/**
 * A matrix takes the whole table, and a lone vector may be one row. Otherwise each parameter takes a column: the one
 * that it heads, if all head one.
 */
function valuesIn({ heading, rows }: Table, { name, parameters }: EntryPoint): string {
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
  const isNamed = parameters.every((parameter) => heading.includes(parameter.name));
  return parameters
    .map((parameter, position) => {
      const at = isNamed ? heading.indexOf(parameter.name) : position;
      const column = rows.map((row) => row[at]);
      return parameter.shape.length === 0 ? typed(column[0], parameter) : list(column, parameter);
    })
    .join("\n");
}
