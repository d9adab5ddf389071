/** A small JSON file in which the app keeps state between starts. */
import { existsSync, readFileSync, renameSync } from "node:fs";
import type { ZodMiniType } from "zod/mini";
import { replaceFile } from "../compiler/driver/replace-file.ts";

/** Gives `undefined` if there is none. One that cannot be understood is set aside, as it may hold unsaved text. */
export function readState<State>(path: string, schema: ZodMiniType<State>): State | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    renameSync(path, `${path}.damaged-${Date.now()}`);
    return undefined;
  }
}

export const writeState = (path: string, state: unknown): void =>
  replaceFile(path, JSON.stringify(state), { mode: 0o600, fsyncWait: false });
