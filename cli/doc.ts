/** `kenaz doc`. */
import { statSync, writeFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import type { CheckedFile } from "../compiler/check.ts";
import { documentFile } from "../compiler/documentation/items.ts";
import { renderSite } from "../compiler/documentation/pages.ts";
import { makeFolder } from "../compiler/driver/folders.ts";
import { checkFile } from "../compiler/driver/sources.ts";
import { requireNoErrors } from "../compiler/syntax/diagnostics.ts";
import { programsIn } from "./programs.ts";
import { warn } from "./report.ts";
import { showStatus } from "./status.ts";

export interface DocOptions {
  readonly outputDirectory: string;
  readonly verbose?: true;
}

export function doc(path: string, { outputDirectory, verbose }: DocOptions): void {
  const report = verbose ? console.error : showStatus;
  const files = new Map<string, CheckedFile>();
  for (const program of programsIn([path])) {
    if (files.has(normalize(program))) continue;
    report(`Reading ${program}`);
    const { diagnostics, files: read } = checkFile(normalize(program));
    requireNoErrors(diagnostics);
    for (const file of read) files.set(file.source.path, file);
  }
  const { pages, warnings } = renderSite(
    [...files.values()].map(documentFile),
    statSync(path).isDirectory() ? path : dirname(path),
  );
  for (const [name, text] of pages) {
    const page = join(outputDirectory, name);
    report(`Writing ${page}`);
    makeFolder(dirname(page));
    writeFileSync(page, text);
  }
  showStatus();
  warnings.forEach(warn);
}
