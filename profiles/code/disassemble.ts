/** Gets machine code as text from the tools of its makers. */
import { globSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findRocmLibraries } from "../../amp/targets.ts";
import { runCompiler } from "../../compiler/driver/c-compiler.ts";
import { hostFlags } from "../../compiler/driver/link.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { readFile } from "node:fs/promises";
import { findTool, runTool, type Tool } from "../external-tools.ts";
import { RunError } from "../failure.ts";
import { symbolsOf } from "./elf.ts";

function withFile<Result>(content: string | Uint8Array, use: (path: string) => Promise<Result>): Promise<Result> {
  return withScratchFolder((scratch) => {
    writeFileSync(join(scratch, "code"), content);
    return use(join(scratch, "code"));
  });
}

export const decode = (tool: Tool, args: readonly string[], bytes: Uint8Array): Promise<string> =>
  withFile(bytes, async (path) =>
    (await runTool(tool, [...args, path], `${tool} cannot read this code:`)).replaceAll(path, ""),
  );

/** A library's cubin may hold hundreds of kernels, so with `wanted` only those are disassembled. */
export async function sassOf(cubin: Buffer, wanted?: ReadonlySet<string>): Promise<string> {
  const positions = wanted && symbolsOf(cubin).flatMap((name, at) => (wanted.has(name) ? at : []));
  if (positions?.length === 0) return "";
  return decode("nvdisasm", ["-c", "-gi", ...(positions ? ["-fun", positions.join()] : [])], cubin);
}

export const assemblePtx = (ptx: string): Promise<Buffer> =>
  withFile(ptx, async (path) => {
    const target = /^\s*\.target\s+(sm_\w+)/m.exec(ptx)?.[1];
    const args = [...(target ? ["-arch", target] : []), "-lineinfo", path, "-o", `${path}.cubin`];
    await runTool("ptxas", args, "ptxas cannot assemble this PTX:");
    return readFile(`${path}.cubin`);
  });

export const objdumpOptions = ["-d", "--no-show-raw-insn", "-j", ".text"];

/** Only a disassembler tells which line an inlined function was called from, and only a linked file names its calls. */
export const hostAssembly = (hostCode: string, backend: Backend): Promise<string> =>
  withFile(hostCode, async (path) => {
    await runCompiler(hostFlags(backend), [
      "-g1",
      "-shared",
      "-fPIC",
      "-nostartfiles",
      "-xc",
      path,
      "-o",
      `${path}.so`,
    ]);
    return runTool("objdump", [...objdumpOptions, "-l", "--inlines", `${path}.so`], "objdump cannot read this code:");
  });

/** The folder of OpenCL's built-in functions for AMD's cards. */
function deviceLibraries(): string {
  const found = findRocmLibraries(join(dirname(findTool("clang")), "../lib"));
  if (found) return found;
  const advice = "On Debian or Ubuntu: sudo apt-get install rocm-device-libs";
  throw new RunError("tool", `This needs ROCm's device libraries, which are not installed. ${advice}`);
}

export const amdCards = (): string[] =>
  globSync("oclc_isa_version_*.bc", { cwd: deviceLibraries() })
    .map((name) => name.replace(/oclc_isa_version_(.*)\.bc/, "gfx$1"))
    .sort((a, b) => a.length - b.length || a.localeCompare(b));

/** What comes before `firstLine` gets no line numbers, so that when inlined it takes those of its callers. */
export function amdAssembly(text: string, card: string, firstLine: number): Promise<string> {
  const lines = text.split("\n");
  const source = [
    ...[
      "#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))",
      "#line 1",
      ...lines.slice(0, firstLine - 1),
    ],
    ...["#pragma clang attribute pop", `#line ${firstLine}`, ...lines.slice(firstLine - 1)],
  ].join("\n");
  const language = ["-xcl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-cl-fp32-correctly-rounded-divide-sqrt"];
  const target = ["--target=amdgcn-amd-amdhsa", `-mcpu=${card}`, `--rocm-device-lib-path=${deviceLibraries()}`];
  const args = [...language, ...target, "-O3", "-w", "-gline-tables-only", "-S", "-o", "-"];
  return withFile(source, (path) => runTool("clang", [...args, path], `clang cannot compile the kernels for ${card}:`));
}
