/** The code that panes are made from: that of a stored run, or of one dumped file. */
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { SourceText } from "../../compiler/driver/sources.ts";
import { RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import { mostDumpFileBytes } from "../limits.ts";
import type { CodeKind, Run } from "../run.ts";
import type { Store } from "../store.ts";
import { asText, formatNames, formatOf, lossIn, type Format } from "./formats.ts";

export interface CodeSet {
  readonly run?: Run;
  readonly dumps: readonly { readonly kind: CodeKind; readonly title: string; readonly read: () => Buffer }[];
  readonly sources: () => readonly SourceText[];
  /** By their positions in the program map. */
  readonly kernelNames: () => readonly string[];
}

export const codeOfRun = (store: Store, run: Run): CodeSet => ({
  run,
  dumps: run.code.map(({ kind, title, hash }) => ({ kind, title, read: () => store.bytes(hash) })),
  sources: () => run.sources.map(({ path, hash }) => ({ path, text: store.text(hash) })),
  kernelNames: () => store.map(run.id).kernels.map(({ name }) => name),
});

const shownAs: Readonly<Record<Format, readonly [CodeKind, string]>> = {
  ptx: ["ptx", "PTX"],
  opencl: ["device", "OpenCL C"],
  cuda: ["device", "CUDA"],
  cubin: ["binary", "SASS"],
  hsaco: ["binary", "AMD ISA"],
  amdText: ["binary", "AMD ISA"],
  x86: ["binary", "x86-64"],
  pocl: ["binary", "x86-64"],
  spir: ["binary", "SPIR"],
  spirv: ["binary", "SPIR-V"],
};

export const titleOfBinary = (bytes: Buffer): string => {
  const format = formatOf(bytes);
  return format ? shownAs[format][1] : "Binary";
};

export function codeOfFile(path: string): CodeSet {
  const refuse = (reason: string) => new RunError("input", `${basename(path)} ${reason}.`);
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status?.isFile()) throw new RunError("input", `There is no file ${path}.`);
  if (status.size > mostDumpFileBytes)
    throw refuse(`is larger than the ${formatBytes(mostDumpFileBytes)} that can be shown`);
  const bytes = readFileSync(path);
  if (bytes.length === 0) throw refuse("is empty");
  const format = formatOf(bytes);
  if (!format) {
    const known = new Intl.ListFormat("en", { type: "disjunction" }).format(Object.values(formatNames));
    throw refuse(`is not code that Kenaz can read. It must be ${known}`);
  }
  const loss = lossIn(bytes, format);
  if (loss) throw refuse(`is ${formatNames[format]} that was cut short: ${loss}`);
  const [kind, title] = shownAs[format];
  const content = kind === "binary" ? bytes : Buffer.from(asText(bytes) ?? "");
  return { dumps: [{ kind, title, read: () => content }], sources: () => [], kernelNames: () => [] };
}
