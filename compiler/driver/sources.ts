/** Reads programs for the front end. */
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CheckCache, checkProgram, type CheckedProgram } from "../check.ts";
import { preludeFolder } from "./folders.ts";

/** Texts that stand in for files, such as an editor's unsaved ones, by path. */
export type Overlay = Readonly<Record<string, string>>;

export interface SourceText {
  readonly path: string;
  readonly text: string;
}

const preludePrefix = "/prelude/";

/** A function from a path to its text, or to `undefined` if there is no such file. */
export function sourceReader(overlay: Overlay = {}, onUserFile?: (source: SourceText) => void) {
  const unsaved = new Map(Object.entries(overlay).map(([path, text]) => [resolve(path), text]));
  return (path: string): string | undefined => {
    if (path.startsWith(preludePrefix)) return readIfPresent(join(preludeFolder, path.slice(preludePrefix.length)));
    const text = unsaved.get(resolve(path)) ?? readIfPresent(path);
    if (text !== undefined) onUserFile?.({ path, text });
    return text;
  };
}

function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export interface CheckedSources extends CheckedProgram {
  /** The user's files as they were read, the main one first. */
  readonly sources: readonly SourceText[];
}

const cache = new CheckCache();

/** Checks a file and all that it imports. Errors in the program are among the result's diagnostics. */
export function checkFile(path: string, overlay?: Overlay): CheckedSources {
  const sources: SourceText[] = [];
  const read = sourceReader(overlay, (source) => sources.push(source));
  return { ...checkProgram(path, read, cache), sources };
}
