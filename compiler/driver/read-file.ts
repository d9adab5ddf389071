/** Reads a file that may be too large, or endless. */
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { BuildError } from "../build-error.ts";

export const mostSourceBytes = 2 ** 24;

/** Nothing if it has more bytes than `limit`. */
export function readAtMost(path: string, limit: number): Buffer | undefined {
  const file = openSync(path, "r");
  try {
    const status = fstatSync(file);
    if (status.isFile()) return status.size > limit ? undefined : readFileSync(file);
    // A pipe has no size. The room costs nothing until it is written to.
    const room = Buffer.allocUnsafeSlow(limit + 1);
    let length = 0;
    for (let count = 1; count > 0 && length <= limit; length += count) count = readSync(file, room.subarray(length));
    return length > limit ? undefined : room.subarray(0, length);
  } catch (error) {
    // What fails on a descriptor names no file.
    throw Object.assign(error as Error, { path });
  } finally {
    closeSync(file);
  }
}

export function sourceBytes(path: string): Buffer {
  const bytes = readAtMost(path, mostSourceBytes);
  if (bytes) return bytes;
  throw new BuildError(`${path} is larger than the ${mostSourceBytes / 2 ** 20} MiB that a source file may have.`);
}
