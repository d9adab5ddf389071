/**
 * Sets a damaged store aside, and puts in its place what can be salvaged. The new file is whole before any is renamed,
 * so a process that is killed at any point loses nothing. Other connections see that the name has a new file.
 */
import { existsSync, renameSync, rmSync } from "node:fs";
import Sqlite, { type Database } from "better-sqlite3";
import { plural } from "../format.ts";
import { codeOf, isDamage } from "./faults.ts";
import { followed, identityOf, patienceMs } from "./open.ts";
import { openDamaged, openWithNewFirstPage, salvage, type Salvaged } from "./salvage.ts";

const mostNamed = 10;

const recoveredFor = (path: string) => `${path}-recovered`;

function removeLogs(path: string): void {
  for (const suffix of ["-journal", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}

function remove(path: string): void {
  removeLogs(path);
  rmSync(path, { force: true });
}

/** One thread or process at a time. An empty database serves as the lock, as a kill releases it. */
function alone<T>(path: string, work: () => T): T {
  const lock = new Sqlite(`${path}-lock`, { timeout: patienceMs });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return work();
  } finally {
    if (lock.inTransaction) rmSync(lock.name, { force: true });
    lock.close();
  }
}

/** A log is found by its file's name, and would damage any file but its own. */
function install(path: string): void {
  removeLogs(path);
  if (existsSync(recoveredFor(path))) renameSync(recoveredFor(path), path);
}

/** Before opening, deals with what is left of a store that was deleted, or that is between the two renamings. */
export function settle(path: string): void {
  const hasRemains = () => !existsSync(path) && [recoveredFor(path), `${path}-shm`].some((it) => existsSync(it));
  if (hasRemains()) alone(path, () => hasRemains() && install(path));
}

/** Says what it did, or nothing if the file of this identity has been replaced already. Throws if it is no store. */
export function recover(name: string, identity: string): string | undefined {
  const path = followed(name);
  return alone(path, () => {
    if (identityOf(path) !== identity) return undefined;
    const [recovered, copy] = [recoveredFor(path), `${path}-copy`];
    const notOurs = new Error("it is not a database, or too damaged to tell");
    let damaged: Database | undefined;
    try {
      [recovered, copy].forEach(remove);
      damaged = openUnlessHeadless(path) ?? openWithNewFirstPage(path, copy);
      if (!damaged) throw notOurs;
      const salvaged = salvage(damaged, recovered);
      if (damaged.name === copy && salvaged.kept === 0) throw notOurs;
      const aside = `${path}.damaged-${new Date().toISOString().replace(/[-:.]/g, "")}`;
      for (const suffix of ["", "-wal"]) if (existsSync(path + suffix)) renameSync(path + suffix, aside + suffix);
      install(path);
      return describe(salvaged, aside);
    } finally {
      damaged?.close();
      [copy, ...(existsSync(path) ? [recovered] : [])].forEach(remove);
    }
  });
}

function openUnlessHeadless(path: string): Database | undefined {
  try {
    return openDamaged(path);
  } catch (error) {
    if (isDamage(error) || codeOf(error) === "SQLITE_ERROR") return undefined;
    throw error;
  }
}

function describe({ kept, lost }: Salvaged, aside: string): string {
  const named = lost.slice(0, mostNamed).map((id) => `#${id}`);
  const others = lost.length > mostNamed ? ` and ${lost.length - mostNamed} more` : "";
  const loss = lost.length > 0 ? `, but not ${named.join(", ")}${others}` : "";
  return `The store was damaged. Kenaz recovered ${plural(kept, "run")}${loss}. The damaged file is now ${aside}.`;
}
