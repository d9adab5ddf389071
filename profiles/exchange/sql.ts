/** Users' own queries, on a connection that cannot write. */
import Sqlite, { type Database } from "better-sqlite3";
import { RunError } from "../failure.ts";
import type { Store } from "../store.ts";
import type { Cell } from "./csv.ts";
import { tables } from "./tables.ts";

export interface Answer {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** Temporary views hide the tables of the same names, so that deleted runs are in no answer. */
const views = `
  CREATE TEMP VIEW runs AS SELECT * FROM main.runs WHERE deleted_at IS NULL;
  CREATE TEMP VIEW kernels AS SELECT * FROM main.kernels WHERE run IN (SELECT id FROM temp.runs);
  CREATE TEMP VIEW tags AS SELECT * FROM main.tags WHERE run IN (SELECT id FROM temp.runs);`;

function prepareConnection(database: Database, store: Store): void {
  database.exec(views);
  database.pragma("query_only = ON");
  database.function("blob_text", { deterministic: true }, (hash) => store.text(String(hash)));
  for (const [name, table] of Object.entries(tables)) {
    if (name === "kernels") continue;
    database.table(name, {
      columns: ["run", ...table.columns],
      parameters: ["only_run"],
      *rows(only: unknown) {
        for (const { id } of store.list(only === undefined ? {} : { id: Number(only) }).reverse()) {
          const run = store.get(id);
          if (run) for (const row of table.rows(store, run)) yield [id, ...row];
        }
      },
    });
  }
}

/** SQLite's integers have 64 bits. One that a double would round is given as text. */
function cellOf(value: Cell | bigint | Buffer): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString("hex") : value;
}

/** `values` take the places of the query's question marks. */
export function answer(store: Store, query: string, values: readonly string[] = []): Answer {
  const database = new Sqlite(store.readerName, { readonly: true });
  try {
    prepareConnection(database, store);
    if (!/^(\s|--.*|\/\*[^]*?\*\/)*(SELECT|WITH|VALUES|EXPLAIN)\b/i.test(query)) {
      throw new Error("only a SELECT can be run, since the store is read-only here");
    }
    const statement = database.prepare<string[], (Cell | bigint | Buffer)[]>(query).raw().safeIntegers();
    const rows = statement.all(...values).map((row) => row.map(cellOf));
    return { columns: statement.columns().map(({ name }) => name), rows };
  } catch (error) {
    throw new RunError("input", `The query failed: ${(error as Error).message}.`);
  } finally {
    database.close();
  }
}

export const describeSchema = (store: Store): Answer =>
  answer(
    store,
    `SELECT value AS "table", (SELECT group_concat(name, ', ') FROM pragma_table_info(value)) AS columns FROM json_each(?)`,
    [JSON.stringify(["runs", "tags", ...Object.keys(tables), "parts"])],
  );
