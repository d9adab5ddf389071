/** Reads files of values in constant memory. */
import { mkdtempSync, openSync, readSync, rmSync, writeFileSync, ftruncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ValueReader } from "../testing/read-values.ts";
import { MemorySpool, type Spool } from "../testing/spool.ts";

const mostBytesInMemory = 2 ** 22;

/** A file with no name, which goes when this process does. */
export function openScratchFile(): number {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-"));
  const descriptor = openSync(join(folder, "spool"), "a+");
  rmSync(folder, { recursive: true });
  return descriptor;
}

/** Moves to a file once it is large. */
export class FileSpool implements Spool {
  readonly #start = new MemorySpool();
  #descriptor: number | undefined;
  #piece = new Uint8Array();
  #written = 0;
  #read = 0;

  write(bytes: Uint8Array): void {
    const before = this.#written;
    this.#written += bytes.length;
    if (this.#written <= mostBytesInMemory) return this.#start.write(bytes);
    this.#descriptor ??= openScratchFile();
    if (before <= mostBytesInMemory) writeFileSync(this.#descriptor, this.#start.read(before));
    writeFileSync(this.#descriptor, bytes);
  }

  read(count: number): Uint8Array {
    if (this.#written <= mostBytesInMemory) return this.#start.read(count);
    if (this.#piece.length < count) this.#piece = new Uint8Array(count);
    this.#read += readSync(this.#descriptor!, this.#piece, 0, count, this.#read);
    return this.#piece.subarray(0, count);
  }

  clear(): void {
    if (this.#written > mostBytesInMemory) ftruncateSync(this.#descriptor!);
    this.#start.clear();
    this.#written = this.#read = 0;
  }
}

/** As `readSync`, but waits for a pipe even if it is non-blocking, which any process that shares it can make it. */
export function readWaiting(descriptor: number, into: Uint8Array, position = -1): number {
  for (let pauseMs = 0.1; ; pauseMs = Math.min(2 * pauseMs, 10)) {
    try {
      return readSync(descriptor, into, 0, into.length, position);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
    }
  }
}

/** Reads from where the descriptor stands, or from `position`. */
export function readerOf(descriptor: number, { wraps = false, position = -1 } = {}): ValueReader {
  function read(into: Uint8Array): number {
    const count = readWaiting(descriptor, into, position);
    if (position >= 0) position += count;
    return count;
  }
  return new ValueReader(read, { wraps, spool: new FileSpool() });
}
