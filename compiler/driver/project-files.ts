/** Which files make up a project. */
import { existsSync, readdirSync, statSync, type Dirent } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readSource } from "./sources.ts";

export interface Listing {
  /** Every folder that was searched, the root first. */
  readonly folders: readonly string[];
  readonly files: readonly string[];
  /** False if the search stopped at `mostEntries`. */
  readonly isComplete: boolean;
}

const mostEntries = 50_000;

/** The nearest folder with a `futhark.pkg`, or else the file's own. */
export function projectRootOf(path: string): string {
  for (let folder = dirname(path); folder !== dirname(folder) && folder !== homedir(); folder = dirname(folder)) {
    if (existsSync(join(folder, "futhark.pkg"))) return folder;
  }
  return dirname(path);
}

export const isWithin = (folder: string, path: string): boolean => !/^\.\.(\/|$)/.test(relative(folder, path));

/** A folder that cannot be read counts as empty. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/**
 * The files under a folder, by default Futhark's, nearest first. Hidden folders and those that a `.gitignore` names are passed over,
 * except `lib`, where packages are installed. Links to folders are not followed.
 */
export function listProject(root: string, isWanted = (name: string) => name.endsWith(".fut")): Listing {
  const queue: { folder: string; rules: readonly (readonly [base: string, Ignore])[] }[] = [
    { folder: root, rules: [] },
  ];
  const files: string[] = [];
  let seen = 0;
  for (const { folder, rules: inherited } of queue) {
    if (seen > mostEntries) break;
    const entries = entriesOf(folder);
    seen += entries.length;
    const own = entries.some(({ name }) => name === ".gitignore") && readSource(join(folder, ".gitignore"));
    const rules = own ? [...inherited, [folder, ignore().add(own)] as const] : inherited;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (!entry.isDirectory()) {
        if (isWanted(entry.name) && (entry.isFile() || statSync(path, { throwIfNoEntry: false })?.isFile()))
          files.push(path);
      } else if (path === join(root, "lib")) queue.push({ folder: path, rules: [] });
      else if (!rules.some(([base, rule]) => rule.ignores(`${relative(base, path)}/`)))
        queue.push({ folder: path, rules });
    }
  }
  return { folders: queue.map(({ folder }) => folder), files, isComplete: seen <= mostEntries };
}
