/** Reads the files of events that traced processes leave. `stream.h` says how they differ from any other stream. */
import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { EventDecoder, type EventBatch } from "../events.ts";

export interface TraceFile {
  readonly path: string;
  readonly bytes: number;
  /** Of its earliest event, in nanoseconds on the monotonic clock. */
  readonly start: bigint;
  /** Whether the file reached its limit, or the disk filled up. */
  readonly isCut: boolean;
}

const offsets = { detail: 1, start: 8, bytes: 24 };
const recordBytes = 64;
const chunkBytes = 2 ** 22;

function readPart(path: string, from: number, bytes: number): Buffer {
  const part = Buffer.alloc(bytes);
  const file = openSync(path, "r");
  try {
    readSync(file, part, 0, bytes, from);
  } finally {
    closeSync(file);
  }
  return part;
}

/** Earliest first. */
export function traceFiles(folder: string): TraceFile[] {
  const files = readdirSync(folder).flatMap((name) => {
    if (!name.startsWith("events-")) return [];
    const path = join(folder, name);
    const opening = readPart(path, 0, recordBytes);
    const bytes = Math.min(Number(opening.readBigInt64LE(offsets.bytes)), statSync(path).size);
    const start = opening.readBigInt64LE(offsets.start);
    return bytes >= recordBytes ? { path, bytes, start, isCut: opening[offsets.detail] !== 0 } : [];
  });
  return files.sort((a, b) => Number(a.start - b.start));
}

/** A file that holds an ordinary stream, as a library writes it. */
export function streamFile(path: string): TraceFile {
  const start = readPart(path, 0, recordBytes).readBigInt64LE(offsets.start);
  return { path, bytes: statSync(path).size, start, isCut: false };
}

/** Times are given from `origin`. */
export function* readTraceFile({ path, bytes }: TraceFile, origin: bigint): Generator<EventBatch> {
  const decoder = new EventDecoder();
  for (let from = 0; from < bytes; from += chunkBytes) {
    const chunk = readPart(path, from, Math.min(chunkBytes, bytes - from));
    if (from === 0) for (const at of [offsets.start, offsets.start + 8]) chunk.writeBigInt64LE(origin, at);
    const batch = decoder.decode(chunk);
    if (batch) yield batch;
  }
}
