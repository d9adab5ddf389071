/**
 * Clang's part. A file is preprocessed once, translated, and compiled twice: to an object for the host, and to IR for the
 * device. `amp.h`, and any header of an `-include`, are precompiled for both.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { finishAll } from "../compiler/driver/scratch.ts";
import type { Overlay } from "../compiler/driver/sources.ts";
import type { Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { cachedFolder, digest } from "./cache.ts";
import type { Flags } from "./flags.ts";
import { includeFolder, type Llvm } from "./llvm.ts";
import type { SourceFiles } from "./problems.ts";
import { translateRestrictions } from "./restrictions.ts";
import { unescapeName } from "./tokens.ts";

export interface Job {
  readonly llvm: Llvm;
  readonly flags: Flags;
  readonly files: SourceFiles;
  readonly overlay?: Overlay;
  /** A folder for one source file. */
  readonly scratch: string;
}

export interface Compiled {
  /** The name of the table of kernels that the object refers to. */
  readonly unitSymbol: string;
  readonly deviceIr: string;
  readonly warnings: readonly Diagnostic[];
}

const toFrontEnd = (...flags: string[]) => flags.flatMap((flag) => ["-Xclang", flag]);

const reporting = ["-fno-color-diagnostics", "-fno-diagnostics-show-line-numbers", "-fno-diagnostics-fixit-info"];
const asCuda = [
  ...["-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "--offload-arch=sm_52", "-undef"],
  ...["-Wno-cuda-compat", "-Wno-gcc-compat", "-Wno-unknown-attributes", ...reporting],
];

/** The device's IR is optimised only once kernels have been made of it. Its debug information describes their captures. */
const flagsBySide = ({ language, host }: Flags) => ({
  host: [...asCuda, "--cuda-host-only", ...language, ...host],
  device: [
    ...[...asCuda, "--cuda-device-only", ...language, "-w", "-O2", "-g", "-fdebug-compilation-dir=."],
    ...["-fno-strict-aliasing", "-fno-math-errno", "-ffp-contract=on", "-fno-discard-value-names"],
    ...toFrontEnd("-disable-llvm-passes", "-disable-lifetime-markers", "-debug-info-kind=standalone"),
  ],
});

/** Gives the text of the headers that come first, and the rest. Each byte is one character. */
async function preprocess(path: string, { llvm, flags, files, overlay, scratch }: Job): Promise<[string, string]> {
  const unsaved = Object.entries(overlay ?? {}).flatMap(([original, text], at) => {
    writeFileSync(join(scratch, `unsaved-${at}`), text);
    return toFrontEnd("-remap-file", `${original};${join(scratch, `unsaved-${at}`)}`);
  });
  const own = ["-isystem", includeFolder, "-include", "amp.h", "-D__cplusplus_amp=201202", ...reporting, ...unsaved];
  const all = [...own, ...flags.language, ...flags.host, ...flags.preprocessor];
  const output = await llvm.attempt("clang", ["-E", "-x", "c++", ...all, "--", path]);
  files.own.add(path);
  files.judge([output]);
  // Without its marks of entering and leaving files, the text can be cut anywhere.
  const text = output.stdout.toString("latin1").replace(/^(# \d+ ".*") [12]\b/gm, "$1");
  for (const [, name] of text.matchAll(/^# \d+ "([^<].*)"$/gm)) files.own.add(unescapeName(name));
  const cut = text.indexOf("\n", text.lastIndexOf(' "<built-in>"\n')) + 1;
  return [text.slice(text.indexOf("\n") + 1, cut), text.slice(cut)];
}

const translated = (text: string) => Buffer.from(translateRestrictions(text), "latin1");

function precompile(headers: string, { llvm, flags, files }: Job): Promise<string> {
  const sides = Object.entries(flagsBySide(flags));
  return cachedFolder([llvm.identity, JSON.stringify(sides), headers], async (folder) => {
    const text = translated(headers);
    const emit = [
      "-S",
      "-emit-llvm",
      "-fpch-instantiate-templates",
      ...toFrontEnd("-emit-pch", "-fmodules-embed-all-files"),
    ];
    const compile = ([side, own]: (typeof sides)[number]) =>
      llvm.attempt("clang", [...own, ...emit, "-o", join(folder, `${side}.pch`), "-"], text);
    files.judge(await finishAll(sides.map(compile)));
  });
}

/** Without `object`, the host's side is only checked. Throws `ProgramError` or `Fault`. */
export async function compileSource(path: string, object: string | undefined, job: Job): Promise<Compiled> {
  const [headers, rest] = await preprocess(path, job);
  const unitSymbol = `kz_amp_unit_${digest([rest])}`;
  const text = translated(`${rest}
# 1 "<kernels>" 3
extern "C" const kz_amp_unit ${unitSymbol};
const kz_amp_unit *Concurrency::detail::this_unit() { return &${unitSymbol}; }
`);
  const precompiled = await precompile(headers, job);
  const sides = flagsBySide(job.flags);
  const compile = (side: keyof typeof sides, action: readonly string[]) => {
    const header = toFrontEnd("-include-pch", join(precompiled, `${side}.pch`), "-fno-validate-pch");
    return job.llvm.attempt("clang", [...sides[side], ...header, ...action, "-"], text);
  };
  const [host, device] = await finishAll([
    compile("host", object ? ["-c", "-o", object] : ["-fsyntax-only"]),
    compile("device", ["-S", "-emit-llvm", "-o", "-"]),
  ]);
  return { unitSymbol, warnings: job.files.judge([host, device]), deviceIr: String(device.stdout) };
}
