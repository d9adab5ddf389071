/** Reads the files of other tools, zipped or not, and says why one cannot be read. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { gunzipSync } from "node:zlib";
import { readAtMost } from "../../compiler/driver/read-file.ts";
import { RunError } from "../failure.ts";
import { formatBytes, formatCount } from "../format.ts";
import { mostImportedBytes, mostJson } from "../limits.ts";
import { Refusal } from "./refusal.ts";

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

/** Counts the marks within strings too, which real files have room for. */
function checkValueCount(bytes: Buffer): void {
  const [comma, brace, bracket] = Buffer.from(",{[");
  let [values, containers] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === comma) values++;
    else if (byte === brace || byte === bracket) containers++;
  }
  if (values <= mostJson.values && containers <= mostJson.containers) return;
  const limits = `${formatCount(mostJson.values)} values, or ${formatCount(mostJson.containers)} objects and arrays`;
  throw new Refusal(`its JSON has more than ${limits}`);
}

export function parseJson(bytes: Buffer): unknown {
  if (bytes.length > mostJson.containers) checkValueCount(bytes);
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
    const bytes = readAtMost(path, mostImportedBytes);
    if (!bytes) throw tooLarge();
    return parse(unzipped(bytes), { path: resolve(path), startedAt: statSync(path).mtime.toISOString() });
  } catch (error) {
    const { errno = 0 } = error as NodeJS.ErrnoException;
    const reason = error instanceof Refusal ? error.message : getSystemErrorMap().get(errno)?.[1];
    throw reason ? new RunError("input", `Cannot ${verb} ${path}: ${reason}.`) : error;
  }
}
