/** From clang's IR for the device to checked kernels in OpenCL C, of which every target is made. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Llvm } from "../llvm.ts";
import { Fault, type SourceFiles } from "../problems.ts";
import { checkBarriers, isBarrier } from "./barriers.ts";
import { makeKernels, type Kernel } from "./captures.ts";
import { DebugInfo } from "./debug-info.ts";
import { instructionsOf, type Module } from "./ir.ts";
import { parseModule } from "./parse.ts";
import { printKernel, type PrintedKernel } from "./print.ts";
import { Spaces } from "./spaces.ts";

export interface CompiledKernel extends Kernel, PrintedKernel {
  readonly hasBarriers: boolean;
}

export interface DeviceCode {
  readonly kernels: readonly CompiledKernel[];
  readonly ir: string;
  readonly openclC: string;
}

/**
 * Everything is inlined, so that each pointer's memory can be known. The first level leaves control flow as the source
 * has it, which the check of barriers needs, and each target's compiler optimises the text again.
 */
const optimising = (kernels: readonly Kernel[]) => [
  "-passes=internalize,globaldce,strip-nonlinetable-debuginfo,forceattrs,default<O1>",
  `-internalize-public-api-list=${kernels.map(({ name }) => name).join(",")}`,
  ...["-force-remove-attribute=noinline", "-force-attribute=alwaysinline", "-unroll-runtime=false"],
  ...["-unroll-allow-partial=false", "-replexitval=never", "-S"],
];

function compileKernel(kernel: Kernel, module: Module): CompiledKernel {
  try {
    const definition = module.definition(kernel.name)!;
    const spaces = new Spaces(definition, module);
    if (kernel.tile.length === 0 && [...spaces.globals.values()].some(({ kind }) => kind === "tile"))
      throw new Fault(undefined, "only the kernel of a tiled parallel_for_each can use tile_static variables");
    const hasBarriers = instructionsOf(definition).some(isBarrier);
    if (hasBarriers && process.env.CLAMP_NOTILECHECK !== "1") checkBarriers(definition, spaces);
    return { ...kernel, hasBarriers, ...printKernel(kernel, definition, spaces) };
  } catch (error) {
    throw error instanceof Fault && !error.place ? new Fault(kernel.place, error.message, error.remarks) : error;
  }
}

/** Throws a `Fault`. */
export async function compileDevice(clangsIr: string, llvm: Llvm, files: SourceFiles): Promise<DeviceCode> {
  const debugInfoOf = (text: string) => new DebugInfo(text, (file) => files.ownName(file));
  const { kernels: made, definitions } = makeKernels(clangsIr, debugInfoOf(clangsIr));
  if (made.length === 0) return { kernels: [], ir: "", openclC: "" };
  const withoutRoots = clangsIr.replace(/^(!nvvm\.annotations|@llvm\.(compiler\.)?used) = .*/gm, "");
  const ir = String(await llvm.run("opt", optimising(made), `${withoutRoots}\n${definitions}\n`));
  const module = parseModule(ir, debugInfoOf(ir));
  const kernels = made.map((kernel) => compileKernel(kernel, module));
  const prelude = readFileSync(join(import.meta.dirname, "kernel.h"), "utf8");
  const declarations = [...new Set(kernels.flatMap((kernel) => kernel.declarations))].join("\n");
  return { kernels, ir, openclC: `${[prelude, declarations, ...kernels.map(({ text }) => text)].join("\n\n")}\n` };
}
