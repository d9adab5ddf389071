/** Small made-up runs and events, and a folder to put things in. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { EventKind } from "../../native/events.ts";
import * as table from "../../profiles/event-table.ts";

// Measuring a device takes seconds, and only its own tests need it.
process.env.KENAZ_CEILINGS ??= "skip";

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
      ...{ status: "finished", origin: "compiled", toolchain: "kenaz", timedBy: "synchronous", waits: [] },
      trace: { measurement: "timeline", durationUs: 9, eventCount: 0, queues: [] },
      overheads: { compileUs: 1, startUpUs: 2, deviceCompileUs: 3, inputUs: 4 },
      ...{ kernels: [], copies: [], allocations: [], results: [], remarks: [] },
      ...run,
    },
    sources: [{ path: "/p/a.fut", text: "def main = 'é'" }],
    code: [{ kind: "binary", title: "OpenCL binary", language: "hex", content: Buffer.from("poclbin\0\x01") }],
    map: { entryPoints: [], kernels: [], sites: [], remarks: [] },
    events: new table.EventPacker().packed,
  };
}

/** From rows such as `{ kind: "launch", start: 0, end: 1000 }`. */
export const eventTable = (rows) =>
  table.eventTable(
    rows.map(({ kind, blocks = 0, threads = 0, ...row }) => ({
      ...{ kind: EventKind[kind], blocks: [blocks, 1, 1], threads: [threads, 1, 1] },
      ...row,
    })),
  );
