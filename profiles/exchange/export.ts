/** Writes a stored run to a file. */
import { createWriteStream, openSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { isSource } from "../language-text.ts";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { getSystemErrorMap } from "node:util";
import { RunError } from "../failure.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import { csvLines } from "./csv.ts";
import type { Format, TableName } from "./formats.ts";
import { tables } from "./tables.ts";
import { traceJson } from "./trace-export.ts";

export interface ExportOptions {
  readonly format: Format;
  /** For CSV. */
  readonly table?: TableName;
  /** For HTML: makes it the report of a comparison with this run. */
  readonly before?: Run;
}

type Content = Iterable<string | Uint8Array>;

/** Streams take a few long strings much faster than many short ones. */
function* gathered(pieces: Iterable<string>): Content {
  let text = "";
  for (const piece of pieces) {
    if ((text += piece).length < 2 ** 16) continue;
    yield text;
    text = "";
  }
  yield text;
}

async function contentOf(
  store: Store,
  run: Run,
  { format, table = "kernels", before }: ExportOptions,
): Promise<Content> {
  switch (format) {
    case "kenaz":
      return [(await import("./run-file-writer.ts")).encodeRun(store.recording(run.id)!)];
    case "perfetto":
      return gathered(traceJson(store, run));
    case "csv":
      return gathered(csvLines(tables[table].columns, tables[table].rows(store, run)));
    case "html":
      return before
        ? [(await import("./report/comparison.ts")).comparisonReport(store, before, run)]
        : [(await import("./report/run.ts")).runReport(store, run)];
  }
}

/** A file is replaced in one step, so a failure leaves what was there. */
export async function exportRun(
  store: Store,
  run: Run,
  target: string | Writable,
  options: ExportOptions,
): Promise<void> {
  const content = await contentOf(store, run, options);
  if (typeof target !== "string") return pipeline(content, target, { end: false });
  const refuse = (reason: string) => new RunError("input", `Cannot write ${target}: ${reason}.`);
  try {
    const existing = statSync(target, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) return await pipeline(content, createWriteStream(target));
    const path = existing ? realpathSync(target) : target;
    if (path.replace(/-(wal|shm)$/, "") === realpathSync(store.path)) throw refuse("it is the store itself");
    if (existing && (isSource(path) || path === run.path)) throw refuse("it is a program or the run's own source");
    const partial = `${path}.${process.pid}.partial`;
    try {
      // Opened now, or a quick failure would remove the file before the stream made it.
      const fd = openSync(partial, "w", existing?.mode);
      await pipeline(content, createWriteStream(partial, { fd, flush: true }));
      renameSync(partial, path);
    } finally {
      rmSync(partial, { force: true });
    }
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? refuse(reason) : error;
  }
}
