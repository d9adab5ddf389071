/** A project's `kenaz.json`. Reading it runs nothing; what it names may run only after `requireTrust`. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { RunError } from "./failure.ts";

export const settingsName = "kenaz.json";

export interface ProjectSetting<Value> {
  /** The one that holds the file. It is the one to trust, and paths in the file start from it. */
  readonly folder: string;
  readonly value: Value;
}

function settingsFolderOf(path: string): string | undefined {
  if (existsSync(join(path, settingsName))) return path;
  return path === dirname(path) ? undefined : settingsFolderOf(dirname(path));
}

/** One key of the nearest `kenaz.json` at or above a file or folder. */
export function projectSetting<Value>(
  path: string,
  key: string,
  schema: z.ZodType<Value>,
): ProjectSetting<Value> | undefined {
  const folder = settingsFolderOf(resolve(path));
  if (folder === undefined) return undefined;
  const file = join(folder, settingsName);
  try {
    const text = new TextDecoder().decode(readFileSync(file));
    const value = z.object({ [key]: schema.optional() }).parse(JSON.parse(text))[key];
    return value === undefined ? undefined : { folder, value };
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new RunError("input", `Cannot read ${file}: ${reason}`);
  }
}
