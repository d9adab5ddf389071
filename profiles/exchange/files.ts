/** Reads the files of other tools, zipped or not, and says why one cannot be read. */
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { gunzipSync } from "node:zlib";
import { RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import { Refusal } from "./refusal.ts";

/** Once unzipped. */
export const mostImportedBytes = 400_000_000;

/** What a file that is not Kenaz's own cannot say of itself. */
export interface FileFacts {
  readonly path: string;
  readonly startedAt: string;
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

export const unknownKind = "it is not a Kenaz run, the JSON of `futhark bench`, or a trace-event file";

export function parseJson(bytes: Buffer): unknown {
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

/** `verb` is for the message of the `RunError`: "Cannot import FILE: …". */
export function readForeign<Result>(
  verb: string,
  path: string,
  parse: (bytes: Buffer, facts: FileFacts) => Result,
): Result {
  try {
    const { size, mtime } = statSync(path);
    if (size > mostImportedBytes) throw tooLarge();
    return parse(unzipped(readFileSync(path)), { path: resolve(path), startedAt: mtime.toISOString() });
  } catch (error) {
    const { errno = 0 } = error as NodeJS.ErrnoException;
    const reason = error instanceof Refusal ? error.message : getSystemErrorMap().get(errno)?.[1];
    throw reason ? new RunError("input", `Cannot ${verb} ${path}: ${reason}.`) : error;
  }
}
