/** The `.kenaz` file: gzip around a line of JSON and the parts that it lists. `docs/store.md` gives the format. */
import * as z from "zod/mini";
import { backends } from "../../compiler/program-map.ts";
import { unpackEvents } from "../event-table.ts";
import { hashOf, recordingOf, valueOf } from "../parts.ts";
import type { Recording } from "../store.ts";
import { labelsOf } from "../summaries.ts";
import { parseAs, Refusal } from "./refusal.ts";
import { opening, version } from "./run-file-writer.ts";

const list = <Item extends z.core.$ZodShape>(item: Item) => z.array(z.object(item));
const text = z.string();
const size = z.number().check(z.nonnegative());

const headerSchema = z.object({
  labels: z.object({
    name: z.optional(z.string()),
    tags: z.optional(z.array(z.string())),
    isPinned: z.optional(z.boolean()),
  }),
  parts: list({ name: z.string(), isJson: z.boolean(), bytes: size, sha256: z.string() }),
});

/** Only what the store and every view rely on. The hashes vouch for the rest. */
const recordingSchema = z.object({
  run: z.object({
    path: text,
    entry: text,
    origin: text,
    device: text,
    toolchain: text,
    compilerVersion: text,
    inputLabel: text,
    inputHash: text,
    resultHash: text,
    medianUs: size,
    spread: size,
    peakBytes: z.int(),
    commit: z.optional(text),
    startedAt: z.iso.datetime(),
    status: z.enum(["finished", "crashed", "cancelled", "disconnected"]),
    backend: z.enum(backends),
    samplesUs: z.array(size),
    kernels: list({
      name: text,
      totalUs: size,
      medianUs: size,
      identity: text,
      kind: text,
      launches: z.int(),
      blocks: z.int(),
      threads: z.int(),
      sources: list({ file: text, line: z.int() }),
    }),
    copies: list({}),
    allocations: list({}),
    results: list({}),
  }),
  code: list({ content: z.instanceof(Uint8Array) }),
  map: z.object({ kernels: list({}), sites: list({}) }),
});

/** Of a file's bytes, once unzipped. */
export const isRunFile = (bytes: Buffer): boolean => bytes.toString("latin1", 0, opening.length) === opening;

export function decodeRun(bytes: Buffer): Recording {
  try {
    return decode(bytes);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`it is damaged (${(error as Error).message})`);
  }
}

function decode(bytes: Buffer): Recording {
  let at = bytes.indexOf("\n") + 1;
  const header: unknown = JSON.parse(bytes.toString("utf8", 0, at));
  const { version: written } = parseAs(z.object({ version: z.int() }), header);
  if (written > version)
    throw new Refusal(`a newer Kenaz wrote it (format ${written}, where this one knows ${version})`);
  const { labels, parts } = parseAs(headerSchema, header);
  const values = new Map<string, unknown>();
  for (const { name, isJson, bytes: length, sha256 } of parts) {
    const content = bytes.subarray(at, (at += length));
    if (hashOf(content) !== sha256) throw new Error(`its part "${name}" is not as it was written`);
    values.set(name, valueOf({ isJson, content }));
  }
  if (at !== bytes.length) throw new Error("there are bytes after its end");
  const recording = recordingOf([...values.keys()], (name) => values.get(name), labelsOf(labels));
  parseAs(recordingSchema, recording);
  unpackEvents(recording.events);
  return recording;
}
