/** Fetches a program's results. Large ones are mostly the same from run to run, so the latest are kept by their hash. */
import { constants, copyFileSync, existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, makeFolder } from "../../compiler/driver/folders.ts";
import { formatBytes } from "../format.ts";
import type { Host } from "./host.ts";
import { sh } from "./shell.ts";

const largeBytes = 2 ** 23;
const mostKeptBytes = 2 ** 32;

export async function fetchResults(host: Host, there: string, here: string, bytes: number): Promise<void> {
  const { signal } = host.control;
  const fetch = () => host.fetch([[there, here]], signal);
  if (bytes < largeBytes) return fetch();
  const { sections } = await host.connection.ask(sh`b2sum < ${there}`, signal);
  const hash = /^[\da-f]{128}/.exec(sections.join(""))?.[0];
  const kept = hash && join(dirname(cacheFolder()), "results", hash);
  if (kept && existsSync(kept)) {
    copyFileSync(kept, here, constants.COPYFILE_FICLONE);
    utimesSync(kept, new Date(), new Date());
    await host.connection.ask(sh`rm ${there}`, signal);
    return;
  }
  host.say(`Fetching ${formatBytes(bytes)} of results from ${host.name}`);
  await fetch();
  if (kept && bytes <= mostKeptBytes && statSync(here).size === bytes) keep(here, kept);
}

/** Runs only get slower if there can be no cache. */
function keep(file: string, kept: string): void {
  const [folder, partial] = [dirname(kept), `${kept}.${crypto.randomUUID()}`];
  try {
    makeFolder(folder, 0o700);
    copyFileSync(file, partial, constants.COPYFILE_FICLONE);
    renameSync(partial, kept);
    const files = readdirSync(folder).map((name) => ({ name, ...statSync(join(folder, name)) }));
    let total = 0;
    for (const { name, size } of files.sort((a, b) => b.mtimeMs - a.mtimeMs))
      if ((total += size) > mostKeptBytes) rmSync(join(folder, name), { force: true });
  } catch {
    // The folder is read-only or full, or another run is tidying it.
  }
}
