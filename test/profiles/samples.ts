/** Small made-up runs and events, and a folder to put things in. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { EventKind } from "../../native/events.ts";

/** Removed when the test file ends. Its name is as awkward as users' are. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "kenaz tëst's-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const sourceAt = (line, definition = "main") => ({
  ...{ file: "/p/a.fut", line, column: 1, endLine: line, endColumn: 9 },
  ...{ definition, callers: [] },
});

export function sampleRecording(run = {}) {
  return {
    run: {
      ...{ startedAt: "2027-01-02T03:04:05.000Z", path: "/p/a.fut", entry: "main", backend: "opencl", device: "Card" },
      ...{ input: { kind: "values", text: "1" }, inputLabel: "1", inputHash: "in", inputBytes: 1, resultHash: "out" },
      ...{ medianUs: 100, spread: 0.01, samplesUs: [99, 100, 101], peakBytes: 2 ** 40, compilerVersion: "0" },
      overheads: { compileUs: 1, startUpUs: 2, deviceCompileUs: 3, inputUs: 4 },
      ...{ kernels: [], copies: [], allocations: [], results: [], remarks: [] },
      ...run,
    },
    sources: [{ path: "/p/a.fut", text: "def main = 'é'" }],
    code: [{ kind: "binary", title: "OpenCL binary", language: "hex", content: Buffer.from("poclbin\0\x01") }],
    map: { entryPoints: [], kernels: [], sites: [], remarks: [] },
    memory: { durationUs: 9, peakBytes: 8, points: [{ timeUs: 0, bytes: 8 }] },
    events: Buffer.alloc(0),
  };
}

/** From rows such as `{ kind: "launch", start: 0, end: 1000 }`. */
export function eventTable(rows) {
  const column = (Type, field) => Type.from(rows, (row) => row[field] ?? 0);
  const triples = (Type, field) => Type.from(rows.flatMap((row) => [row[field] ?? 0, 1, 1]));
  return {
    count: rows.length,
    kind: Uint8Array.from(rows, (row) => EventKind[row.kind]),
    ...{ detail: column(Uint8Array, "detail"), queue: column(Uint16Array, "queue") },
    ...{ reference: column(Int32Array, "reference"), address: column(Float64Array, "address") },
    ...{ start: column(Float64Array, "start"), end: column(Float64Array, "end"), bytes: column(Float64Array, "bytes") },
    ...{ blocks: triples(Uint32Array, "blocks"), threads: triples(Uint16Array, "threads") },
  };
}
