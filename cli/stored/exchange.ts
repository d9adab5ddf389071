/** `kenaz export` and `kenaz import`. */
import { extname } from "node:path";
import { extensions, formats, type Format, type TableName } from "../../profiles/exchange/formats.ts";
import { RunError } from "../../profiles/failure.ts";
import { findRun } from "../../profiles/history/references.ts";
import { printJson, reportError } from "../report.ts";
import { printRuns } from "./runs.ts";
import { withStore } from "./with-store.ts";

export interface ExportFlags {
  readonly format?: Format;
  readonly output?: string;
  readonly table?: TableName;
  readonly against?: string;
}

export function exportCommand(
  word: string,
  { format: named, output = "-", table, against }: ExportFlags,
): Promise<void> {
  const byName = formats.find((format) => `.${extensions[format]}` === extname(output).toLowerCase());
  const format = named ?? byName ?? (table ? "csv" : against ? "html" : "kenaz");
  if (table && format !== "csv") throw new RunError("input", "--table is only for the format csv.");
  if (against && format !== "html") throw new RunError("input", "--against is only for the format html.");
  if (output === "-" && format === "kenaz" && process.stdout.isTTY) {
    throw new RunError("input", "A kenaz file is not text. Name one with -o, or choose another --format.");
  }
  return withStore(async (store) => {
    const { exportRun } = await import("../../profiles/exchange/export.ts");
    const before = against === undefined ? undefined : findRun(store, against);
    await exportRun(store, findRun(store, word), output === "-" ? process.stdout : output, { format, table, before });
  });
}

/** A file that is refused does not stop the others. */
export const importCommand = (paths: readonly string[], { json }: { readonly json?: true }): Promise<void> =>
  withStore(async (store) => {
    const { importFile } = await import("../../profiles/exchange/import.ts");
    const summaries = paths.flatMap((path) => {
      try {
        const imported = importFile(store, path);
        if (imported.every(({ isNew }) => !isNew)) console.error(`${path} is in the store already.`);
        return imported.flatMap(({ id }) => store.list({ id }));
      } catch (error) {
        reportError(error);
        return [];
      }
    });
    if (json) printJson(summaries);
    else if (summaries.length > 0) printRuns(summaries);
  });
