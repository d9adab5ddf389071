/**
 * The folders whose own commands may run. Trust is given to one folder by its real path: not to those inside it, which
 * may arrive later, and never by a file that the folder itself could hold.
 */
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { configFolder, makeFolder } from "../compiler/driver/folders.ts";
import { RunError, UntrustedError } from "./failure.ts";
import { hashOf } from "./parts.ts";

const marksFolder = () => join(configFolder(), "trusted");

const realPathOf = (folder: string) => (existsSync(folder) ? realpathSync(folder) : resolve(folder));

/** With a file for each folder, two processes cannot undo each other's changes. */
const markOf = (folder: string) => join(marksFolder(), hashOf(realPathOf(folder)));

export const isTrusted = (folder: string): boolean => existsSync(markOf(folder));

/**
 * Call it before running what a folder's own files name, and before any other effect: the app asks the user and then
 * starts the whole job again. `what` is shown to them, so it should hold the command.
 */
export function requireTrust(folder: string, what: string): void {
  if (!isTrusted(folder)) throw new UntrustedError({ folder: realPathOf(folder), what });
}

export function trust(folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RunError("input", `There is no folder ${folder}.`);
  }
  makeFolder(marksFolder(), 0o700);
  writeFileSync(markOf(folder), realPathOf(folder));
}

export const distrust = (folder: string): void => rmSync(markOf(folder), { force: true });

export const trustedFolders = (): string[] =>
  (existsSync(marksFolder()) ? readdirSync(marksFolder()) : [])
    .map((name) => readFileSync(join(marksFolder(), name), "utf8"))
    .sort();
