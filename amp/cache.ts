/** Keeps what many builds share: precompiled headers and the runtime. */
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, makeFolder } from "../compiler/driver/folders.ts";

/** A pair of precompiled headers takes about 20 MB. */
const mostKept = 16;

export const digest = (parts: readonly (string | Buffer)[]): string =>
  parts
    .reduce((hash, part) => hash.update(part).update("\0"), createHash("sha256"))
    .digest("hex")
    .slice(0, 24);

function forgetOldest(root: string): void {
  const usedAt = (name: string) => statSync(join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const latestFirst = readdirSync(root).sort((a, b) => usedAt(b) - usedAt(a));
  for (const name of latestFirst.slice(mostKept)) rmSync(join(root, name), { recursive: true, force: true });
}

/** Gives a folder that `fill` has filled, now or for an earlier build with the same key. */
export async function cachedFolder(
  key: readonly (string | Buffer)[],
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const root = join(dirname(cacheFolder()), "amp");
  const folder = join(root, digest(key));
  if (existsSync(folder)) {
    utimesSync(folder, new Date(), new Date());
    return folder;
  }
  makeFolder(root, 0o700);
  const partial = mkdtempSync(`${folder}-`);
  try {
    await fill(partial);
    renameSync(partial, folder);
  } catch (error) {
    rmSync(partial, { recursive: true, force: true });
    // Unless another build got there first.
    if (!existsSync(folder)) throw error;
  }
  forgetOldest(root);
  return folder;
}
