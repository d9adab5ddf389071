/** The store's SQLite file: where it is, and opening it safely. */
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { RunError } from "./failure.ts";
import { migrations } from "./schema.ts";

/** "KNAZ", in the file's header. */
const applicationId = 0x4b4e415a;

const patienceMs = 30_000;

export function defaultStorePath(): string {
  const { KENAZ_STORE, XDG_DATA_HOME = "" } = process.env;
  if (KENAZ_STORE) return resolve(KENAZ_STORE);
  const usual = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
  return join(isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), usual), "kenaz", "runs.db");
}

export const storeError = (path: string, reason: string): RunError =>
  new RunError("store", `Cannot use the store ${path}: ${reason}.`);

export function openDatabase(path: string): Database {
  // better-sqlite3 would crash the process.
  if (Number(process.versions.napi) < 10) throw storeError(path, "it needs Node.js 22.14 or later");
  let database: Database | undefined;
  try {
    // Runs hold the user's source code, so a new folder is private.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    database = new Sqlite(path, { timeout: patienceMs });
    const isCurrent = database.transaction(versionOf)(database) === migrations.length;
    useWriteAheadLog(database);
    database.pragma("synchronous = FULL");
    if (!isCurrent) database.transaction(migrate).immediate(database);
    return database;
  } catch (error) {
    database?.close();
    throw storeError(path, `${(error as Error).message}. KENAZ_STORE can name another file`);
  }
}

function versionOf(database: Database): number {
  const version = database.pragma("user_version", { simple: true }) as number;
  const isOurs = database.pragma("application_id", { simple: true }) === applicationId;
  if (!isOurs && (version !== 0 || database.prepare("SELECT 1 FROM sqlite_schema").get())) {
    throw new Error("it is another program's database");
  }
  if (version > migrations.length) {
    throw new Error(`a newer Kenaz wrote it (schema ${version}, where this one knows ${migrations.length})`);
  }
  return version;
}

/** When two connections make the change at once, SQLite turns one away without waiting, to avoid a deadlock. */
function useWriteAheadLog(database: Database): void {
  for (const deadline = Date.now() + patienceMs; ;) {
    try {
      database.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!(error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY") || Date.now() > deadline) throw error;
    }
  }
}

/** Reads the version again, since another process may have migrated the store before the lock was had. */
function migrate(database: Database): void {
  for (const migration of migrations.slice(versionOf(database))) database.exec(migration);
  database.pragma(`application_id = ${applicationId}`);
  database.pragma(`user_version = ${migrations.length}`);
}
