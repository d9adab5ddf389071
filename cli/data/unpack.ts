/** Unpacks gzip to a scratch file, as values are read synchronously and zlib streams are not. */
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { openScratchFile } from "../../compiler/driver/data-files.ts";
import { RunError } from "../../profiles/failure.ts";

export async function unpack(path: string, packed: number): Promise<number> {
  const fd = openScratchFile();
  const [from, to] = [createReadStream(path, { fd: packed }), createWriteStream("", { fd, autoClose: false })];
  await pipeline(from, createGunzip({ chunkSize: 2 ** 18 }), to).catch((error: NodeJS.ErrnoException) => {
    throw error.code?.startsWith("Z_") ? new RunError("input", `${path} is not valid gzip (${error.message}).`) : error;
  });
  return fd;
}
