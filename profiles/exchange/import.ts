/** Reads runs from files. A file goes into the store whole or not at all. */
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { gunzipSync } from "node:zlib";
import { RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import { hashOf, partsOf } from "../parts.ts";
import type { Recording, Store } from "../store.ts";
import { benchRecordings, isBenchResults } from "./futhark-bench.ts";
import { Refusal } from "./refusal.ts";
import { decodeRun, isRunFile } from "./run-file.ts";
import { isTrace, traceRecording } from "./trace-import.ts";

/** Once unzipped. */
export const mostImportedBytes = 400_000_000;

/** What a file that is not Kenaz's own cannot say of itself. */
export interface FileFacts {
  readonly path: string;
  readonly startedAt: string;
}

export interface Imported {
  readonly id: number;
  /** False if the store had this very run. */
  readonly isNew: boolean;
}

const tooLarge = () => new Refusal(`it holds more than the ${formatBytes(mostImportedBytes)} that Kenaz reads`);

function unzipped(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: mostImportedBytes, chunkSize: 2 ** 20 });
  } catch (error) {
    throw error instanceof RangeError
      ? tooLarge()
      : new Refusal(`it is damaged or cut short (${(error as Error).message})`);
  }
}

const unknownKind = "it is not a Kenaz run, the JSON of `futhark bench`, or a trace-event file";

function parseJson(bytes: Buffer): unknown {
  const text = new TextDecoder().decode(bytes).trim();
  if (text === "") throw new Refusal("it is empty");
  if (/^.{0,2}[[{]\0/.test(text)) throw new Refusal("it is UTF-16, and JSON must be UTF-8");
  if (!/^[[{]/.test(text)) throw new Refusal(unknownKind);
  // The trace-event format lets a writer that cannot finish leave its array open.
  const isOpen = text.startsWith("[") && !text.endsWith("]");
  try {
    return JSON.parse(isOpen ? `${text.endsWith(",") ? text.slice(0, -1) : text}]` : text);
  } catch (error) {
    throw new Refusal(`its JSON is damaged or cut short (${(error as Error).message})`);
  }
}

function read(path: string): Recording[] {
  const { size, mtime } = statSync(path);
  if (size > mostImportedBytes) throw tooLarge();
  const bytes = unzipped(readFileSync(path));
  if (isRunFile(bytes)) return [decodeRun(bytes)];
  const json = parseJson(bytes);
  const facts = { path: resolve(path), startedAt: mtime.toISOString() };
  if (isTrace(json)) return [traceRecording(json, facts)];
  if (isBenchResults(json)) return benchRecordings(json, facts);
  throw new Refusal(unknownKind);
}

/** Tells the kind of file by its content. Gives at least one run, or throws a `RunError`. */
export function readRuns(path: string): Recording[] {
  try {
    return read(path);
  } catch (error) {
    const { errno = 0 } = error as NodeJS.ErrnoException;
    const reason = error instanceof Refusal ? error.message : getSystemErrorMap().get(errno)?.[1];
    throw reason ? new RunError("input", `Cannot import ${path}: ${reason}.`) : error;
  }
}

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
