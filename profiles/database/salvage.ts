/** Makes a new store of all that can still be read in a damaged one. */
import { copyFileSync, existsSync, statSync, writeFileSync } from "node:fs";
import Sqlite, { type Database } from "better-sqlite3";
import { recordingOf } from "../parts.ts";
import { codeOf, isDamage, preventsWriting } from "./faults.ts";
import { patienceMs, prepared } from "./open.ts";
import { partNames, readPart, writeSummary, type Sql } from "./rows.ts";
import { migrations } from "./schema.ts";
import { applyMigrations, versionOf } from "./versions.ts";

export interface Salvaged {
  readonly kept: number;
  /** Those of which a trace was found. */
  readonly lost: readonly number[];
}

const mostRows = 2 ** 27;
const pageBytes = 4096;
const pageCountOffset = 28;

function emptyStore(path: string, version = migrations.length): Database {
  return prepared(new Sqlite(path), (database) =>
    database.transaction(applyMigrations)(database, migrations.slice(0, version)),
  );
}

/** Other writers wait until it is closed. Throws if the first page, with the header and the schema, is damaged. */
export function openDamaged(path: string): Database {
  return prepared(new Sqlite(path, { fileMustExist: true, timeout: patienceMs }).unsafeMode(), (database) => {
    // Only with this does SQLite read a file that is shorter than its header says.
    database.exec("PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON; BEGIN IMMEDIATE");
    versionOf(database, migrations);
    database.prepare("SELECT runs.id, parts.hash, blobs.content FROM runs, parts, blobs");
  });
}

/** Opens a copy that has the first page of an empty store. Nothing if the file does not consist of pages. */
export function openWithNewFirstPage(path: string, copy: string): Database | undefined {
  if (statSync(path).size % pageBytes !== 0) return undefined;
  const empty = emptyStore(":memory:");
  const page = empty.serialize().subarray(0, pageBytes);
  empty.close();
  page.writeUInt32BE(0, pageCountOffset);
  for (const suffix of ["", "-wal"]) if (existsSync(path + suffix)) copyFileSync(path + suffix, copy + suffix);
  writeFileSync(copy, page, { flag: "r+" });
  return openDamaged(copy);
}

export function salvage(damaged: Database, path: string): Salvaged {
  const database = emptyStore(path, versionOf(damaged, migrations));
  try {
    database.pragma("foreign_keys = OFF");
    return database.transaction(() => {
      // The counters come first, so that no number of a lost run is given again.
      const query = `SELECT name, wr AS hasNoRowid FROM pragma_table_list
        WHERE schema = 'main' AND type = 'table' AND name != 'sqlite_schema' ORDER BY name != 'sqlite_sequence'`;
      for (const { name, hasNoRowid } of database.prepare<[], { name: string; hasNoRowid: number }>(query).all()) {
        copyTable(damaged, database, name, hasNoRowid ? "run" : "rowid");
      }
      applyMigrations(database, migrations);
      return keepWholeRuns({
        query: <Row>(sql: string, ...values: unknown[]) => database.prepare(sql).all(...values) as Row[],
        execute: (sql, ...values) => database.prepare(sql).run(...values).changes,
      });
    })();
  } finally {
    database.close();
  }
}

/** A scan ends at a damaged page, so it starts again from the next key, in longer steps as the gap grows. */
function copyTable(from: Database, to: Database, table: string, key: string): void {
  const marks = to
    .prepare(`SELECT * FROM ${table}`)
    .columns()
    .map(() => "?");
  const insert = to.prepare(`INSERT OR IGNORE INTO ${table} VALUES (${marks.join()})`);
  const scan = from.prepare<[number], unknown[]>(`SELECT ${key}, * FROM ${table} WHERE ${key} >= ? ORDER BY 1`).raw();
  for (let next = 0, last = 0; next < mostRows; next += 1 + ((next - last) >> 7)) {
    try {
      for (const [position, ...values] of scan.iterate(next)) {
        last = Number(position);
        insert.run(...values);
      }
      return;
    } catch (error) {
      if (!isDamage(error) && !/^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG|IOERR_READ)/.test(codeOf(error))) throw error;
    }
    next = Math.max(next, last);
  }
}

/** The parts hold the whole of a run, so its rows in the other tables are written anew. */
function keepWholeRuns(sql: Sql): Salvaged {
  const found = sql.query<{ id: number }>(
    "SELECT id FROM runs UNION SELECT run FROM parts UNION SELECT run FROM kernels",
  );
  const lost = found.flatMap(({ id }) => (restore(sql, id) ? [] : id));
  sql.execute("DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))", JSON.stringify(lost));
  for (const table of ["parts", "kernels", "tags"]) {
    sql.execute(`DELETE FROM ${table} WHERE run NOT IN (SELECT id FROM runs)`);
  }
  sql.execute("DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM parts)");
  return { kept: found.length - lost.length, lost };
}

function restore(sql: Sql, id: number): boolean {
  try {
    const recording = recordingOf(partNames(sql, id), (name) => readPart(sql, id, name), {});
    const { run, map, events, code } = recording;
    if (![run.input, run.remarks, map?.kernels, events, ...code.map(({ content }) => content)].every(Boolean))
      return false;
    writeSummary(sql, recording, id);
    return true;
  } catch (error) {
    if (preventsWriting(error)) throw error;
    return false;
  }
}
