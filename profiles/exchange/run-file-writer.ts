/** Writes a `.kenaz` file. It is apart from the reader, whose schemas take time to load. */
import { gzipSync } from "node:zlib";
import { hashOf, partsOf } from "../parts.ts";
import type { Recording } from "../store.ts";
import { labelsOf } from "../summaries.ts";

export const version = 1;
export const opening = `{"format":"kenaz-run",`;

export function encodeRun(recording: Recording): Buffer {
  const parts = partsOf(recording);
  const listed = parts.map(({ content, ...part }) => ({ ...part, bytes: content.length, sha256: hashOf(content) }));
  const header = opening + JSON.stringify({ version, labels: labelsOf(recording.run), parts: listed }).slice(1);
  return gzipSync(Buffer.concat([Buffer.from(`${header}\n`), ...parts.map(({ content }) => content)]), { level: 3 });
}
