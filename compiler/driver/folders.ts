/** Where the driver finds its own files and keeps what it has built, and how folders are made. */
import { mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

export const preludeFolder = join(import.meta.dirname, "../prelude");
export const runtimeFolder = join(import.meta.dirname, "../runtime");

/** Holds the runtime as compiled when Kenaz was built. May be absent. */
export const prebuiltFolder = join(import.meta.dirname, "../prebuilt");

function userFolder(variable: string, usual: string): string {
  const chosen = process.env[variable] ?? "";
  return join(isAbsolute(chosen) ? chosen : join(homedir(), usual), "kenaz");
}

export const cacheFolder = (): string => join(userFolder("XDG_CACHE_HOME", ".cache"), "runtime");
export const configFolder = (): string => userFolder("XDG_CONFIG_HOME", ".config");

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

/** With those above it. Node's own `recursive` never returns where a folder takes no new ones, as `/proc` or a deleted one. */
export function makeFolder(path: string, mode?: number): void {
  if (isFolder(path)) return;
  makeFolder(dirname(path), mode);
  try {
    mkdirSync(path, mode);
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!isFolder(path)) throw error;
  }
}
