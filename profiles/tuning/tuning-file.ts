/** `PROGRAM.fut.tuning`: lines of `NAME=VALUE`, as executables read them. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import type { ProgramMap } from "../../compiler/program-map.ts";
import { RunError } from "../failure.ts";
import type { Settings } from "./shapes.ts";

export const tuningFileOf = (program: string, extension = "tuning"): string =>
  `${program}.${extension.replace(/^\./, "")}`;

/** Empty if there is no such file. */
export function readTuning(file: string): Settings {
  if (!existsSync(file)) return {};
  const lines = new TextDecoder().decode(readFileSync(file)).split(/\r\n?|\n/);
  const assignments = lines.flatMap((line, at) => {
    if (!line.trim()) return [];
    const [, name, value] = /^(.+?)\s*=\s*(\d+)$/.exec(line.trim()) ?? [];
    if (Number.isSafeInteger(Number(value))) return [[name, Number(value)] as const];
    throw new RunError(
      "input",
      `Line ${at + 1} of ${file} must be NAME=VALUE, with a whole number below 2^53 as the value.`,
    );
  });
  return Object.fromEntries(assignments);
}

export const only = (settings: Settings, isWanted: (name: string) => boolean): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => isWanted(name)));

/** The file may also have lines for other back ends and compilers. In it, 0 stands for the default. */
export function settingsFor({ tunables = [] }: ProgramMap, file: string): Settings {
  const settings = readTuning(file);
  const known = [
    "default_threshold",
    "default_thread_block_size",
    "default_group_size",
    ...tunables.map(({ name }) => name),
  ];
  return only(settings, (name) => settings[name] > 0 && known.includes(name));
}

export const optionsOf = (settings: Settings): string[] =>
  Object.entries(settings).flatMap(([name, value]) => ["--param", `${name}=${BigInt(value)}`]);

/** A file with nothing to say is removed. */
export async function writeTuning(file: string, settings: Settings): Promise<void> {
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${BigInt(value)}\n`);
  if (lines.length === 0) rmSync(file, { force: true });
  else (await import("../../compiler/driver/replace-file.ts")).replaceFile(file, lines.sort().join(""));
}
