/** Compiles the runtime of C++ AMP programs, once: all three back ends, and the C++ above them. */
import { globSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { runtimeFolder } from "../compiler/driver/folders.ts";
import { coreSources, runtimeFlags } from "../compiler/driver/runtime.ts";
import { finishAll } from "../compiler/driver/scratch.ts";
import { cachedFolder } from "./cache.ts";
import { ampRuntimeFolder, includeFolder, type Llvm } from "./llvm.ts";

const backends = {
  cuda: { base: "cuda", own: ["modules", "on-cuda"] },
  opencl: { base: "opencl", own: ["modules", "on-opencl"] },
  cpu: { base: "multicore", own: ["on-cpu"] },
} as const;

const asCpp = ["-std=c++20", "-fdeclspec", "-I", includeFolder];

async function compileRuntime(llvm: Llvm, folder: string): Promise<void> {
  const compiled = new Map<string, Promise<string>>();
  function compile(source: string, flags: readonly string[] = [], name = basename(source)): Promise<string> {
    const object = join(folder, `${name}.part`);
    const all = [
      ...runtimeFlags,
      "-w",
      "-ffunction-sections",
      "-I",
      runtimeFolder,
      ...flags,
      "-c",
      source,
      "-o",
      object,
    ];
    if (!compiled.has(name))
      compiled.set(
        name,
        llvm.run("clang", all).then(() => object),
      );
    return compiled.get(name)!;
  }
  const merge = async (parts: readonly Promise<string>[], output: string, flags: readonly string[] = []) =>
    llvm.run("ld.lld", ["-r", ...flags, ...(await finishAll(parts)), "-o", output]);

  const separately = Object.entries(backends).map(async ([name, { base, own }]) => {
    const [table, object] = [`kz_amp_${name}`, join(folder, `${name}.part`)];
    const parts = [
      ...coreSources(base).map((each) => compile(join(runtimeFolder, `${each}.c`), ['-DKZ_RUNTIME_IDENTITY=""'])),
      ...own.map((each) => compile(join(ampRuntimeFolder, `${each}.c`))),
      compile(join(ampRuntimeFolder, "bridge.c"), [`-DKZ_AMP_BACKEND=${table}`], `bridge-${name}`),
    ];
    await merge(parts, object);
    await llvm.run("llvm-objcopy", ["-G", table, "-G", "kz_amp_cpu_barrier", object]);
    return object;
  });
  const above = globSync("*.cc", { cwd: ampRuntimeFolder }).map((name) => compile(join(ampRuntimeFolder, name), asCpp));
  await merge([...separately, ...above], join(folder, "runtime.o"));
  for (const name of globSync("*.part", { cwd: folder })) rmSync(join(folder, name));
}

/** Gives its object file. */
export async function runtimeObject(llvm: Llvm): Promise<string> {
  const own = [runtimeFolder, ampRuntimeFolder].flatMap((folder) =>
    readdirSync(folder).map((name) => join(folder, name)),
  );
  const shared = ["exceptions", "accelerator", "storage"].map((name) => join(includeFolder, "kenaz-amp", `${name}.h`));
  const sources = [...own.sort(), ...shared].map((path) => readFileSync(path));
  return join(await cachedFolder([llvm.identity, ...sources], (folder) => compileRuntime(llvm, folder)), "runtime.o");
}
