/** Compiles the runtime once for each back end and choice of C compiler, and links programs with it. */
import { createHash, randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { backends, type Backend, isCpu } from "../program-map.ts";
import { compilerCommand, runCompiler } from "./c-compiler.ts";
import { cacheFolder, makeFolder, prebuiltFolder, runtimeFolder } from "./folders.ts";
import { finishAll, withScratchFolder } from "./scratch.ts";

const everywhere = [
  "main",
  "options",
  "tuning",
  "report",
  "context",
  "events",
  "memory",
  "read-values",
  "write-values",
  "numerals",
  "dump",
  "system",
];
const objects = ["objects", "arrays", "serialise"];

/** A server is an executable with one more part. */
export type Part = Backend | "server";

export const sourcesOf: Readonly<Record<Part, readonly string[]>> = {
  server: [...objects, "server", "server-commands"],
  c: [...everywhere, "host", "one-core"],
  multicore: [...everywhere, "host", "multicore"],
  opencl: [...everywhere, "gpu", "backlog", "device-code", "code-cache", "assumptions", "opencl"],
  cuda: [
    ...everywhere,
    "gpu",
    "backlog",
    "device-code",
    "code-cache",
    "assumptions",
    "cuda",
    "cuda-queue",
    "cuda-compiler",
    "standby",
  ],
};

/** What runs work on a device, for a program that has its own `main` and no Futhark values. */
export const coreSources = (backend: Backend): string[] =>
  sourcesOf[backend].filter((name) => !/^(main|standby|options|dump|numerals|\w+-values)$/.test(name));

export const librarySources = (backend: Backend): string[] => [
  ...sourcesOf[backend].filter((name) => !["main", "standby", "options", "read-values"].includes(name)),
  ...[...objects, "library", ...(isCpu(backend) ? [] : ["library-gpu"])],
];

/** Code that can be part of a shared object, and is as quick as any in an executable. */
export const loadableFlags = ["-fPIC", "-fno-semantic-interposition"];
export const runtimeFlags = [
  "-O2",
  "-fwrapv",
  "-fno-math-errno",
  "-fno-strict-aliasing",
  ...loadableFlags,
  "-D_GNU_SOURCE",
];
export const libraryFlags = ["-lm", "-ldl", "-pthread"];
const mostCachedFiles = 64;

export const readRuntimeFile = (name: string): string => readFileSync(join(runtimeFolder, name), "utf8");

let sourcesHash: string | undefined;

/** Read once, so that a start-up snapshot can hold it. */
export function hashOfRuntime(): string {
  if (sourcesHash) return sourcesHash;
  const hash = createHash("sha256");
  for (const name of readdirSync(runtimeFolder).sort()) {
    if (name !== "kernel.h") hash.update(readFileSync(join(runtimeFolder, name)));
  }
  return (sourcesHash = hash.digest("hex"));
}

/** A file name that changes with anything that the compiled runtime depends on. */
export function cacheName(part: Part): string {
  const key = JSON.stringify([process.arch, compilerCommand(runtimeFlags), hashOfRuntime()]);
  return `${part}-${createHash("sha256").update(key).digest("hex").slice(0, 24)}`;
}

/** Puts a copy of `file` in the cache, whole or not at all. Builds only get slower if there can be no cache. */
export function keepInCache(file: string, name: string): void {
  const folder = cacheFolder();
  try {
    makeFolder(folder, 0o700);
    const partial = join(folder, randomUUID());
    copyFileSync(file, partial);
    renameSync(partial, join(folder, name));
    const files = readdirSync(folder).map((entry) => join(folder, entry));
    const ages = files.map((path) => ({ path, time: statSync(path).mtimeMs })).sort((a, b) => b.time - a.time);
    for (const { path } of ages.slice(mostCachedFiles)) rmSync(path, { force: true });
  } catch {
    // The folder is read-only or full, or another build is tidying it.
  }
}

async function compileRuntime(part: Part, scratch: string, signal?: AbortSignal): Promise<string> {
  const objectOf = (name: string) => join(scratch, `${part}-${name}.o`);
  const identity = `-DKZ_RUNTIME_IDENTITY="${cacheName(part)}"`;
  const compile = (name: string) =>
    runCompiler(runtimeFlags, [identity, "-c", join(runtimeFolder, `${name}.c`), "-o", objectOf(name)], signal);
  await finishAll(sourcesOf[part].map(compile));
  await runCompiler(["-r", "-nostdlib"], [...sourcesOf[part].map(objectOf), "-o", objectOf("runtime")], signal);
  return objectOf("runtime");
}

/** Gives `link` an object file for each part. */
export async function withRuntime(
  parts: readonly Part[],
  link: (runtime: readonly string[]) => Promise<void>,
  scratch: string,
  signal?: AbortSignal,
): Promise<void> {
  const names = parts.map((part) => `${cacheName(part)}.o`);
  async function compiled(at: number) {
    const file = await compileRuntime(parts[at], scratch, signal);
    keepInCache(file, names[at]);
    return file;
  }

  const ready = names.map((name) =>
    [cacheFolder(), prebuiltFolder].map((folder) => join(folder, name)).find((path) => existsSync(path)),
  );
  const runtime = await finishAll(ready.map(async (path, at) => path ?? compiled(at)));
  try {
    await link(runtime);
  } catch (error) {
    // What was ready may be damaged, or made for another C library. Any other fault shows again.
    signal?.throwIfAborted();
    if (!ready.some(Boolean)) throw error;
    await link(await finishAll(parts.map((_, at) => compiled(at))));
  }
}

/** Fills the `prebuilt` folder of a distribution, so that its first build is as quick as any other. */
export async function prebuildRuntime(folder: string): Promise<void> {
  makeFolder(folder);
  const wanted = new Map([...backends, "server" as const].map((part) => [`${cacheName(part)}.o`, part]));
  for (const name of readdirSync(folder)) if (!wanted.delete(name)) rmSync(join(folder, name));
  for (const [name, part] of wanted) {
    await withScratchFolder(async (scratch) => copyFileSync(await compileRuntime(part, scratch), join(folder, name)));
  }
}
