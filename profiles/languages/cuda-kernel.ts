/** Compiles one kernel of a CUDA file with nvcc, which unlike NVRTC takes the headers and host code that files have. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRuntimeFile } from "../../compiler/driver/runtime.ts";
import { deviceOf, type Target } from "../devices.ts";
import { RunError } from "../failure.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import { compile, hasArchitecture, type Compiler } from "./compilers.ts";
import type { Reading } from "./reading.ts";

export interface CudaKernel {
  readonly symbol: string;
  readonly ptx: string;
  /** In base64. Absent for another machine, whose driver compiles the PTX. */
  readonly cubin?: string;
}

/** With this the runtime times a launch as exactly as it does one of Futhark's. */
const holdingKernel = () => /^extern "C" __global__ void kz_hold[^]*?^}/m.exec(readRuntimeFile("cuda-kernels.h"))![0];

/** Makes the chosen GPU the only one that `-arch=native` finds. */
async function visibleDevice(target: Target): Promise<Record<string, string>> {
  const { selector } = /^(#|$)/.test(target.selector) ? target : await deviceOf(target);
  const number = /^#(\d+)$/.exec(selector)?.[1] ?? "0";
  return { CUDA_VISIBLE_DEVICES: process.env.CUDA_VISIBLE_DEVICES?.split(",").at(+number) ?? number };
}

/** `instance` is the kernel as C++ names it, with its template's arguments. */
export async function compileCudaKernel(
  reading: Reading,
  instance: string,
  { flags, ...compiler }: Compiler,
  { target, scratch, signal }: BuildRequest,
): Promise<CudaKernel> {
  const isHere = !target.machine.target;
  const nvcc = { ...compiler, variables: { ...(isHere && (await visibleDevice(target))), ...compiler.variables } };
  const file = (extension: string) => join(scratch, `kernel.${extension}`);
  async function ptxWith(ending: string, product: "cubin" | "ptx"): Promise<string> {
    const runtime = `namespace kz {\ntypedef unsigned u32;\ntypedef int i32;\ntypedef long long i64;\n${holdingKernel()}\n}`;
    writeFileSync(file("cu"), `${reading.translation.text}#line 1 "kenaz"\n${runtime}\n${ending}\n`);
    const architecture = isHere && !hasArchitecture(flags) ? ["-arch=native"] : [];
    const output = [`-${product}`, "--keep", "--keep-dir", scratch, "-o", file(product), file("cu")];
    await compile(nvcc, ["-lineinfo", "-I.", ...architecture, ...flags, ...output], reading, scratch, signal);
    return readFileSync(file("ptx"), "utf8");
  }

  const ptx = await ptxWith(`void *kz_chosen() { return (void *)${instance}; }`, isHere ? "cubin" : "ptx");
  const cubin = isHere ? readFileSync(file("cubin"), "base64") : undefined;
  const name = instance.replace(/<.*/, "").split("::").at(-1)!;
  const symbols = [...ptx.matchAll(/\.entry\s+([\w$]+)/g)].map(([, symbol]) => symbol);
  const likely = symbols.filter((symbol) => symbol === name || symbol.includes(`${name.length}${name}`));
  if (likely.length === 1) return { symbol: likely[0], ptx, cubin };
  // Of a template's instances, only the compiler knows which is meant.
  const probe = await ptxWith(`__device__ void *kz_chosen = (void *)${instance};`, "ptx");
  const symbol = /\bkz_chosen = ([\w$]+)/.exec(probe)?.[1];
  if (!symbol) throw new RunError("tool", `${compiler.version} made no code for ${instance}.`);
  return { symbol, ptx, cubin };
}
