/** From generated code to an executable. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Backend, isCpu } from "../program-map.ts";
import { runCompiler } from "./c-compiler.ts";
import { runtimeFolder } from "./folders.ts";
import { libraryFlags, loadableFlags, withRuntime, readRuntimeFile } from "./runtime.ts";
import { finishAll, withScratchFolder } from "./scratch.ts";

export interface LinkOptions {
  readonly backend: Backend;
  readonly hostCode: string;
  /** The whole text for the device's compiler. */
  readonly deviceCode: string;
  readonly output: string;
  readonly isServer?: boolean;
  /** Where to write the same program as a shared object too. */
  readonly loadable?: string;
  readonly signal?: AbortSignal;
}

// Nothing reads `errno` or floating-point exception flags, and keeping them exact would stop loops being vectorised.
const semanticFlags = ["-fwrapv", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing"];
const forThisProcessor = ["-O3", "-march=native", "-fopenmp-simd"];
const optimisationFlags: Readonly<Record<Backend, readonly string[]>> = {
  c: forThisProcessor,
  multicore: forThisProcessor,
  opencl: ["-O1"],
  cuda: ["-O1"],
};

/** They spare the linker a plug-in and a library that it would not use. */
const quickLinking = ["-fno-lto", "-static-libgcc"];

export const hostFlags = (backend: Backend): string[] => [
  ...[...optimisationFlags[backend], ...semanticFlags, ...quickLinking],
  ...["-pipe", "-w", "-I", runtimeFolder],
];

/** Puts the runtime's headers before generated kernels, after the lines that tell them which types are used. */
export function withDeviceHeaders(kernels: string, backend: Backend): string {
  const uses = kernels.match(/^#define KZ_USES_\w+$/gm) ?? [];
  const headers = ["scalar.h", "kernel.h", "stopwatch.h", `${backend}-kernels.h`];
  return [...uses, ...headers.map(readRuntimeFile), kernels].join("\n");
}

/** C that defines `kz_device_code_text`. The assembler takes in a file far faster than the compiler does a string. */
export function embedding(file: string): string {
  const lines = [
    ".pushsection .rodata",
    ".globl kz_device_code_text",
    "kz_device_code_text:",
    `.incbin ${JSON.stringify(file)}`,
    ".byte 0",
    ".popsection",
  ];
  return `\n__asm__(${JSON.stringify(lines.join("\n"))});\n`;
}

export function linkExecutable({
  backend,
  hostCode,
  deviceCode,
  output,
  isServer,
  loadable,
  signal,
}: LinkOptions): Promise<void> {
  return withScratchFolder(async (scratch) => {
    const [host, object, device] = ["program.c", "program.o", "device-code"].map((name) => join(scratch, name));
    writeFileSync(device, deviceCode);
    writeFileSync(host, isCpu(backend) ? hostCode : hostCode + embedding(device));
    const compiler = (...args: string[]) => runCompiler(hostFlags(backend), args, signal);
    if (loadable) await compiler(...loadableFlags, "-c", host, "-o", object);
    const products = [["-o", output], ...(loadable ? [["-shared", "-Wl,-Bsymbolic", "-o", loadable]] : [])];
    const link = async (runtime: readonly string[]) =>
      void (await finishAll(
        products.map((it) => compiler(loadable ? object : host, ...runtime, ...it, ...libraryFlags)),
      ));
    return withRuntime(isServer ? [backend, "server"] : [backend], link, scratch, signal);
  });
}
