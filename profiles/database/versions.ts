/** Which schema a file has, and bringing it up to date. */
import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import Sqlite, { type Database } from "better-sqlite3";

/** "KNAZ", in the file's header. */
const applicationId = 0x4b4e415a;

/** 0 for an empty file. Throws if it is another program's, or a newer release's. */
export function versionOf(database: Database, migrations: readonly string[]): number {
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

/** Applies those that the database has not had. */
export function applyMigrations(database: Database, migrations: readonly string[]): void {
  for (const migration of migrations.slice(versionOf(database, migrations))) database.exec(migration);
  database.pragma(`application_id = ${applicationId}`);
  database.pragma(`user_version = ${migrations.length}`);
}

/** Keeps a copy beside the store first. A migration that fails changes nothing. */
export function migrate(database: Database, migrations: readonly string[]): void {
  // A migration may drop a table in order to rebuild it, which would otherwise delete all that refers to it.
  database.pragma("foreign_keys = OFF");
  const work = database.transaction(() => {
    // Another process may have migrated the store before the lock was had.
    const version = versionOf(database, migrations);
    if (version > 0 && version < migrations.length) backUp(database.name, `${database.name}.schema-${version}`);
    applyMigrations(database, migrations);
    if (database.prepare("PRAGMA foreign_key_check").get()) throw new Error("it cannot be brought up to date whole");
  });
  work.immediate();
}

/** On a connection of its own, as `VACUUM` cannot be part of a transaction. */
function backUp(path: string, copy: string): void {
  const [reader, partial] = [new Sqlite(path, { readonly: true }), `${copy}.partial`];
  rmSync(partial, { force: true });
  const file = openSync(partial, "wx", 0o600);
  try {
    reader.prepare("VACUUM INTO ?").run(partial);
    fsyncSync(file);
    renameSync(partial, copy);
  } finally {
    reader.close();
    closeSync(file);
    rmSync(partial, { force: true });
  }
}
