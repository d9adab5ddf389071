/** Arrays as plots, through gnuplot. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BuildError } from "../../build-error.ts";
import { type DataValue, elementReader, typeName } from "../../testing/values.ts";
import { withScratchFolder } from "../scratch.ts";
import { runMediaTool } from "./media-tools.ts";

/** By name, vectors of one length. */
export type Tables = ReadonlyMap<string, readonly DataValue[]>;

const literal = (text: string) => `'${text.replaceAll("'", "''")}'`;

function tableText(columns: readonly DataValue[]): string {
  const odd = columns.find(({ element, shape }) => shape.length !== 1 || element === "bool");
  if (odd) throw new BuildError(`A plot is made from vectors of numbers, and not ${typeName(odd)}.`);
  const lengths = new Set(columns.map(({ shape }) => shape[0]));
  if (lengths.size > 1) throw new BuildError(`The vectors of a plot differ in length: ${[...lengths].join(" and ")}.`);
  const readers = columns.map(elementReader);
  return Array.from({ length: [...lengths][0] }, (_, row) => `${readers.map((read) => read(row)).join(" ")}\n`).join(
    "",
  );
}

/** `script` is given the name of each table's file, quoted for gnuplot. */
function plot(tables: Tables, path: string, cwd: string, script: (files: readonly string[]) => string[]) {
  return withScratchFolder(async (scratch) => {
    const files = [...tables.values()].map((columns, at) => {
      writeFileSync(join(scratch, `${at}.dat`), tableText(columns));
      return literal(join(scratch, `${at}.dat`));
    });
    const lines = ["set terminal png size 1024,768", `set output ${literal(path)}`, ...script(files), ""];
    await runMediaTool("gnuplot", [], [lines.join("\n")], cwd);
  });
}

/** The script finds each table's file in the variable of its name. */
export const saveGnuplot = (tables: Tables, script: string, path: string, cwd: string): Promise<void> =>
  plot(tables, path, cwd, (files) => [...[...tables.keys()].map((name, at) => `${name} = ${files[at]}`), script]);

/** Each table is a line of x and y. */
export const saveLinePlot = (tables: Tables, [height, width]: readonly number[], path: string): Promise<void> =>
  plot(tables, path, ".", (files) => [
    `set terminal png size ${width},${height} noenhanced`,
    `plot ${[...tables.keys()].map((name, at) => `${files[at]} with lines title ${literal(name)}`).join(", ")}`,
  ]);
