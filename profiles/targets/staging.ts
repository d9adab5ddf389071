/** Puts what a program needs on a remote host, and spells its command line with the paths there. */
import { statSync } from "node:fs";
import { constants } from "node:os";
import { hashOf } from "../parts.ts";
import type { Host } from "./host.ts";
import type { NamedFiles } from "./machine.ts";
import { lines, sh, type Script } from "./shell.ts";

export interface Staged {
  /** Makes the folders that the program writes in. */
  readonly preparation: Script;
  readonly args: readonly string[];
  readonly written: readonly (readonly [there: string, here: string])[];
}

/** `executable` is a path on the host. */
export async function stage(
  host: Host,
  executable: string,
  args: readonly string[],
  files: NamedFiles,
): Promise<Staged> {
  const { reads = [], writes = [], keeps = [] } = files;
  const paths = new Map<string, string>();
  for (const path of reads) paths.set(path, await host.send(path));
  for (const path of writes) paths.set(path, await host.newScratch());
  for (const [at, path] of keeps.entries()) paths.set(path, await host.pathOf(hashOf(`${executable} ${at}`)));
  const folders = writes.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return {
    preparation: lines([
      ...folders.map((path) => sh`mkdir ${paths.get(path)!}`),
      ...keeps.map((path) => sh`touch -c ${paths.get(path)!}`),
    ]),
    args: args.map((word) => paths.get(word) ?? word.replace(/(?<==).*/s, (value) => paths.get(value) ?? value)),
    written: writes.map((path) => [paths.get(path)!, path]),
  };
}

/** A shell gives 128 more than the number of the signal that ended a process. Nothing if none did. */
export const signalOf = (status: number) =>
  Object.entries(constants.signals).find(([, number]) => number === status - 128) as
    [NodeJS.Signals, number] | undefined;
