/** Reads programs for the front end. */
import { join, resolve } from "node:path";
import { CheckCache, checkProgram, preludePrefix, type CheckedProgram } from "../check.ts";
import { preludeFolder } from "./folders.ts";
import { sourceBytes } from "./read-file.ts";

/** Texts that stand in for files, such as an editor's unsaved ones, by path. */
export type Overlay = Readonly<Record<string, string>>;

export interface SourceText {
  readonly path: string;
  readonly text: string;
}

export interface CheckedSources extends CheckedProgram {
  /** The user's files as they were read, the main one first. */
  readonly sources: readonly SourceText[];
}

const cache = new CheckCache();

/** Checks a file and all that it imports. Errors in the program are among the result's diagnostics. */
export function checkFile(path: string, overlay: Overlay = {}): CheckedSources {
  const unsaved = new Map(Object.entries(overlay).map(([path, text]) => [resolve(path), text]));
  const sources: SourceText[] = [];

  function read(path: string): string | undefined {
    if (path.startsWith(preludePrefix)) return readSource(path);
    const text = unsaved.get(resolve(path)) ?? readSource(path);
    if (text !== undefined) sources.push({ path, text });
    return text;
  }
  return { ...checkProgram(path, read, cache), sources };
}

/** Where a file is on disk, which for the prelude's is not the path that the compiler knows it by. */
export const pathOnDisk = (path: string): string =>
  path.startsWith(preludePrefix) ? join(preludeFolder, path.slice(preludePrefix.length)) : path;

export function readSource(path: string): string | undefined {
  try {
    return sourceBytes(pathOnDisk(path)).toString();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
