/** Folders that last as long as a piece of work. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { guardFolder } from "./guardian.ts";

/** As `Promise.all`, but leaves no job running when one fails, so that their folder can be removed. */
export async function finishAll<const Jobs extends readonly unknown[]>(jobs: Jobs) {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-"));
  const forget = guardFolder(folder);
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    forget();
  }
}
