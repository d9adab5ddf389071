/** Where the driver finds its own files, and keeps what it has built. */
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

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
