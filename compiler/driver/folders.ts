/** Where the driver finds its own files, and keeps what it has built. */
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

export const preludeFolder = join(import.meta.dirname, "../prelude");
export const runtimeFolder = join(import.meta.dirname, "../runtime");

/** Holds the runtime as compiled when Kenaz was built. May be absent. */
export const prebuiltFolder = join(import.meta.dirname, "../prebuilt");

export function cacheFolder(): string {
  const chosen = process.env.XDG_CACHE_HOME ?? "";
  return join(isAbsolute(chosen) ? chosen : join(homedir(), ".cache"), "kenaz", "runtime");
}
