/** Reads runs from files. A file goes into the store whole or not at all. */
import { isBenchResults } from "../bench/results.ts";
import { hashOf, partsOf } from "../parts.ts";
import type { Recording, Store } from "../store.ts";
import { parseJson, readForeign, unknownKind } from "./files.ts";
import { benchRecordings } from "./futhark-bench.ts";
import { Refusal } from "./refusal.ts";
import { decodeRun, isRunFile } from "./run-file.ts";
import { isTrace, traceRecording } from "./trace-import.ts";

export interface Imported {
  readonly id: number;
  /** False if the store had this very run. */
  readonly isNew: boolean;
}

/** Tells the kind of file by its content. Gives at least one run, or throws a `RunError`. */
export const readRuns = (path: string): Recording[] =>
  readForeign("import", path, (bytes, facts) => {
    if (isRunFile(bytes)) return [decodeRun(bytes)];
    const json = parseJson(bytes);
    if (isTrace(json)) return [traceRecording(json, facts)];
    if (isBenchResults(json)) return benchRecordings(json, facts);
    throw new Refusal(unknownKind);
  });

export function importFile(store: Store, path: string): Imported[] {
  const recordings = readRuns(path);
  return store.atomically(() => recordings.map((recording) => addOnce(store, recording)));
}

function addOnce(store: Store, recording: Recording): Imported {
  const { run } = recording;
  const hashes = partsOf(recording).flatMap(({ name, content }) => (name === "run" ? hashOf(content) : []));
  const query = "SELECT id FROM parts JOIN runs ON id = run WHERE hash = ? AND deleted_at IS NULL";
  const same = store.query<{ id: number }>(query, ...hashes).at(0);
  if (same) return { id: same.id, isNew: false };
  // Another's pin does not displace the user's own.
  const isPinned = run.isPinned && store.list({ path: run.path, search: "is:pinned" }).length === 0;
  return { id: store.add({ ...recording, run: { ...run, isPinned } }), isNew: true };
}
