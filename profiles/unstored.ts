/** What has been measured is kept, even if the store cannot take it. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { quote } from "shlex";
import { encodeRun } from "./exchange/run-file-writer.ts";
import { RunError } from "./failure.ts";
import type { Recording } from "./store.ts";

/** If `write` fails, the recordings are saved as files, and its error says where. */
export function storingOrSaving<T>(recordings: readonly Recording[], write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (!(error instanceof RunError) || recordings.length === 0) throw error;
    // The second is memory, for when all is on one full disk.
    const files = saveIn(tmpdir(), recordings) ?? saveIn("/dev/shm", recordings);
    if (!files) throw error;
    const advice = "What was measured is saved, in a place that a restart may empty. To store it later:";
    throw new RunError("store", `${error.message}\n${advice}\n  kenaz import ${files.map(quote).join(" ")}`);
  }
}

function saveIn(parent: string, recordings: readonly Recording[]): string[] | undefined {
  let folder = "";
  try {
    folder = mkdtempSync(join(parent, "unstored-runs-"));
    return recordings.map((recording, at) => {
      const path = join(folder, `${basename(recording.run.path, ".fut")}-${at + 1}.kenaz`);
      writeFileSync(path, encodeRun(recording));
      return path;
    });
  } catch {
    if (folder) rmSync(folder, { recursive: true, force: true });
    return undefined;
  }
}
