/** `kenaz code`. */
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { rangeText } from "../compiler/core/origins.ts";
import { codeOfFile, codeOfRun, type CodeSet } from "../profiles/code/code-set.ts";
import type { ListedKernel, Listing, Pane } from "../profiles/code/listing.ts";
import { listingOf, offeredPanes } from "../profiles/code/panes.ts";
import { RunError } from "../profiles/failure.ts";
import { formatShare } from "../profiles/format.ts";
import { findRun } from "../profiles/history/references.ts";
import { printJson } from "./report.ts";
import { withStore } from "./stored/with-store.ts";
import { formatTable, printable } from "./table.ts";

export interface CodeOptions {
  readonly pane?: Pane;
  readonly card?: string;
  readonly kernel?: string;
  readonly line?: number;
  readonly list?: true;
  readonly mix?: true;
  readonly editable?: true;
  readonly json?: true;
}

export async function code(what: string, options: CodeOptions): Promise<void> {
  if (!/^#?\d+$/.test(what) && (existsSync(what) || /[/.]/.test(what))) {
    if (options.editable) throw new RunError("input", "--editable needs a run, and not a file.");
    return show(codeOfFile(what), options);
  }
  await withStore(async (store) => {
    const run = findRun(store, what);
    if (!options.editable) return show(codeOfRun(store, run), options);
    const { editableCode } = await import("../profiles/code/edits.ts");
    process.stdout.write(await editableCode(store, run, options.pane ?? "kernels"));
  });
}

async function show(set: CodeSet, options: CodeOptions): Promise<void> {
  const { card, list, mix, json } = options;
  const offered = offeredPanes(set);
  if (list)
    return json ? printJson(offered) : offered.forEach(({ pane, title }) => console.log(pane.padEnd(9) + title));
  const usual = offered.find(
    ({ pane }) => pane !== "ir" && !(mix && pane === "kernels") && !(mix && set.run && pane === "ptx"),
  );
  const listing = await listingOf(set, { pane: options.pane ?? (card ? "amd" : (usual?.pane ?? "kernels")), card });
  const kernels = chosenKernels(listing, options.kernel);
  const lines = linesOf(listing, kernels, options);
  if (json) return printJson({ language: listing.language, note: listing.note, kernels, ...(!mix && { lines }) });
  if (listing.note) console.error(listing.note);
  if (mix) return console.log(describeMixes(kernels));
  let shown: unknown;
  const isMarked = listing.language === "c" || listing.language === "ir";
  const marked = lines.map(({ text, sources }) => {
    const safe = text.split("\t").map(printable).join("\t");
    if (isMarked || sources.length === 0 || sources === shown) return safe;
    shown = sources;
    const places = sources.map((source) => rangeText({ ...source, file: basename(source.file) }));
    return `${safe.padEnd(56)} // ${printable(places.join(" "))}`;
  });
  console.log(marked.join("\n"));
}

function chosenKernels({ kernels }: Listing, wanted: string | undefined): readonly ListedKernel[] {
  if (wanted === undefined) return kernels;
  const exact = kernels.filter(({ name }) => name === wanted);
  const chosen = exact.length > 0 ? exact : kernels.filter(({ name }) => name.includes(wanted));
  if (chosen.length > 0) return chosen;
  const known = kernels.map(({ name }) => `\n  ${printable(name)}`).join("");
  throw new RunError("input", `This code has no kernel "${wanted}".${known && ` It has:${known}`}`);
}

function linesOf(listing: Listing, kernels: readonly ListedKernel[], options: CodeOptions) {
  const names = new Set(kernels.map(({ name }) => name));
  return listing.text
    .split("\n")
    .map((text, at) => ({
      text,
      kernel: listing.kernels[listing.kernelOf[at]]?.name,
      sources: listing.sources[listing.sourceOf[at]] ?? [],
      codeLine: listing.codeLineOf[at] || undefined,
    }))
    .filter(({ kernel }) => options.kernel === undefined || names.has(kernel ?? ""))
    .filter(({ sources }) => options.line === undefined || sources.some(({ line }) => line === options.line));
}

function describeMixes(kernels: readonly ListedKernel[]): string {
  const counted = kernels.filter(({ mix }) => mix.length > 0);
  if (counted.length === 0) throw new RunError("input", "This code has no instructions to count. Try --pane machine.");
  const describe = ({ name, mix, needs }: ListedKernel) => {
    const total = mix.reduce((sum, { count }) => sum + count, 0);
    const table = formatTable<(typeof mix)[number]>(
      [
        { title: "Class", cell: (row) => row.name },
        { title: "Count", isFigure: true, cell: ({ count }) => count },
        { title: "Share", isFigure: true, cell: ({ count }) => formatShare(count / total) },
      ],
      mix,
    );
    return `${printable(name)}: ${total} instructions${needs ? `, ${needs}` : ""}\n${table.replace(/^/gm, "  ")}`;
  };
  return counted.map(describe).join("\n\n");
}
