/** The store's SQLite file: where it is, and opening it safely. */
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import Sqlite, { type Database } from "better-sqlite3";
import { makeFolder } from "../../compiler/driver/folders.ts";
import { codeOf, preventsWriting } from "./faults.ts";
import { migrations as released } from "./schema.ts";
import { migrate, versionOf } from "./versions.ts";

export const patienceMs = 30_000;

/** Left alone, the log would stay as large as the largest transaction. */
const restingLogBytes = 2 ** 23;

export function defaultStorePath(): string {
  const { KENAZ_STORE, XDG_DATA_HOME = "" } = process.env;
  if (KENAZ_STORE) return resolve(KENAZ_STORE);
  const usual = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
  return join(isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), usual), "kenaz", "runs.db");
}

/** SQLite follows links, and keeps its log beside the file itself. */
export const followed = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

const hasLog = (path: string) => Boolean(statSync(`${followed(path)}-wal`, { throwIfNoEntry: false })?.size);

/** Changes when another file takes the store's name. */
export const identityOf = (path: string): string =>
  `${statSync(path, { throwIfNoEntry: false, bigint: true })?.ino ?? ""}`;

/** Changes with any write too. */
export const stateOf = (path: string): string =>
  `${identityOf(path)} ${statSync(path, { throwIfNoEntry: false })?.ctimeMs} ${hasLog(path)}`;

export interface Opened {
  readonly database: Database;
  /** Why it was opened only for reading. It then holds only while `stateOf` the file stays the same. */
  readonly obstacle?: Error;
}

export function openDatabase(path: string, migrations = released): Opened {
  // better-sqlite3 reads this once, as it loads. A worker's variables do not reach it, so its process must set this too.
  process.env.SQLITE_USE_URI = "1";
  const exists = existsSync(path);
  // To close the last connection that can write moves the log into the file, which a refusal must not do.
  if (exists && hasLog(path)) {
    prepared(new Sqlite(path, { readonly: true, timeout: patienceMs }), (it) => readVersion(it, migrations)).close();
  }
  try {
    // SQLite would give a read-only file a read-only log, which would outlast a change of its rights.
    if (exists) accessSync(path, constants.W_OK);
    // Runs hold the user's source code, so a new folder is private.
    else makeFolder(dirname(path), 0o700);
    const database = new Sqlite(path, { timeout: patienceMs, fileMustExist: exists });
    return { database: prepared(database, () => prepareToWrite(database, migrations)) };
  } catch (obstacle) {
    if (!exists || !preventsWriting(obstacle) || !statSync(path).isFile()) throw obstacle;
    // Even a reader must create the log's index, unless it is told that the file cannot change.
    const name = hasLog(path) ? path : `${pathToFileURL(path).href}?immutable=1`;
    const database = prepared(new Sqlite(name, { readonly: true, timeout: patienceMs }), (it) => {
      if (readVersion(it, migrations) < migrations.length) throw obstacle;
    });
    return { database, obstacle: obstacle as Error };
  }
}

/** Closes it if that fails. */
export function prepared(database: Database, prepare: (database: Database) => unknown): Database {
  try {
    prepare(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

const readVersion = (database: Database, migrations: readonly string[]) =>
  database.transaction(versionOf)(database, migrations);

function prepareToWrite(database: Database, migrations: readonly string[]): void {
  const isCurrent = readVersion(database, migrations) === migrations.length;
  useWriteAheadLog(database);
  // With a checkpoint at each commit the file is whole without its log, as those who copy it expect.
  database.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON;
    PRAGMA wal_autocheckpoint = 1; PRAGMA journal_size_limit = ${restingLogBytes}`);
  if (!isCurrent) migrate(database, migrations);
  database.pragma("foreign_keys = ON");
}

/** When two connections make the change at once, SQLite turns one away without waiting, to avoid a deadlock. */
function useWriteAheadLog(database: Database): void {
  for (const deadline = Date.now() + patienceMs; ;) {
    try {
      database.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!codeOf(error).startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
    }
  }
}
