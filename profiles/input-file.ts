/** Turns an input into a file for an executable to read, without holding it in memory. */
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { totalmem } from "node:os";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { getSystemErrorMap } from "node:util";
import { createGunzip } from "node:zlib";
import { dataBytes } from "../compiler/testing/binary-values.ts";
import { parseShapes, randomValues } from "../compiler/testing/random-values.ts";
import { RunError } from "./failure.ts";
import { formatBytes } from "./format.ts";
import type { Input } from "./run.ts";

export interface HashedFile {
  readonly path: string;
  readonly bytes: number;
  readonly hash: string;
}

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

const readChunks = (path: string) => createReadStream(path, { highWaterMark: 2 ** 20 });
const readGzipped = (path: string) => readChunks(path).compose<Duplex>(createGunzip({ chunkSize: 2 ** 18 }));

export async function hashFile(path: string, signal?: AbortSignal): Promise<HashedFile> {
  const [hash, stream] = [createHash("sha256"), readChunks(path)];
  await pipeline(stream, hash, { signal });
  return { path, bytes: stream.bytesRead, hash: hash.digest("hex") };
}

/** Writes to `scratchPath` unless the input is a plain file already. */
export async function inputFile(
  input: Exclude<Input, { kind: "script" }>,
  scratchPath: string,
  signal?: AbortSignal,
): Promise<HashedFile> {
  try {
    switch (input.kind) {
      case "values":
        return await writeHashed([Buffer.from(input.text)], scratchPath, signal);
      case "random": {
        const shapes = parseShapes(input.shapes);
        checkSize(shapes.reduce((sum, shape) => sum + (typeof shape === "string" ? 0 : dataBytes(shape)), 0));
        return await writeHashed(randomValues(shapes, input.seed ?? 1), scratchPath, signal);
      }
      case "file": {
        const path = resolve(input.path);
        // This name cannot be opened where standard input is a socket, as it is under ssh.
        if (path === "/dev/stdin") return await writeHashed(process.stdin, scratchPath, signal);
        if (path.endsWith(".gz")) return await writeHashed(readGzipped(path), scratchPath, signal);
        // A pipe can be read only once, and both the hash and the executable need it.
        const isPlain = (await stat(path)).isFile();
        return await (isPlain ? hashFile(path, signal) : writeHashed(readChunks(path), scratchPath, signal));
      }
    }
  } catch (error) {
    if (error instanceof SyntaxError) throw new RunError("input", error.message);
    const { errno, code, message } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    const reason = code?.startsWith("Z_") ? `it is not valid gzip (${message})` : getSystemErrorMap().get(errno)?.[1];
    const subject = input.kind === "file" && code !== "ENOSPC" ? `read ${input.path}` : `write ${scratchPath}`;
    throw new RunError("input", `Cannot ${subject}: ${reason ?? message}.`);
  }
}

function checkSize(bytes: number): void {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  if (bytes <= memory) return;
  throw new RunError(
    "memory",
    `The input takes ${formatBytes(bytes)}, and this machine has ${formatBytes(memory)} of memory.`,
  );
}

async function writeHashed(chunks: Chunks, path: string, signal?: AbortSignal): Promise<HashedFile> {
  const hash = createHash("sha256");
  let bytes = 0;
  async function* hashed(source: Chunks) {
    for await (const chunk of source) {
      hash.update(chunk);
      bytes += chunk.length;
      yield chunk;
    }
  }
  await pipeline(chunks, hashed, createWriteStream(path, { highWaterMark: 2 ** 22 }), { signal });
  return { path, bytes, hash: hash.digest("hex") };
}
