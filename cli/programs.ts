/** The programs that a command is given as files or folders. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { RunError } from "../profiles/failure.ts";

function programsAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new RunError("input", `There is no file or folder ${path}.`);
  if (!found.isDirectory()) return [path];
  return readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((file) => !file.isDirectory() && /^[^.].*\.fut$/.test(file.name))
    .map((file) => join(file.parentPath, file.name))
    .sort();
}

export function programsIn(paths: readonly string[]): string[] {
  const programs = [...new Set(paths.flatMap(programsAt))];
  if (programs.length === 0) throw new RunError("input", `There are no .fut files in ${paths.join(" or ")}.`);
  return programs;
}
