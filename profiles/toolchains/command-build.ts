/** Builds with a compiler that is another process: a Kenaz that writes its program map, or any other. */
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeFolder } from "../../compiler/driver/folders.ts";
import type { Generated } from "../../compiler/driver/generated.ts";
import { cached } from "../build-cache.ts";
import { RunError } from "../failure.ts";
import { kenazExecutable } from "../kenaz-executable.ts";
import { canCompile } from "../language-text.ts";
import type { Executable } from "../trial.ts";
import type { BuildRequest } from "./build.ts";
import { cudaEnvironment } from "./cuda-host.ts";
import { foreignExecutable } from "./foreign-executable.ts";
import type { Definition } from "./registry.ts";
import { invoke, parseCommand, versionOf, type Invocation } from "./toolchain.ts";

export async function buildByCommand({ name, command }: Definition, request: BuildRequest): Promise<Executable> {
  const { signal } = request;
  try {
    const invocation = parseCommand(command);
    const version = await versionOf(invocation, signal);
    if (!canCompile(version, "futhark"))
      throw new RunError("input", `The toolchain ${name} is ${version}, which cannot compile Futhark.`);
    const writesMap =
      version.startsWith("Kenaz") && (await invoke(invocation, ["c", "--help"], { signal })).includes("--map");
    return await (writesMap
      ? buildByKenaz(name, invocation, request)
      : buildByOther(name, version, invocation, request));
  } catch (error) {
    if (!(error instanceof RunError) || error.failure.kind !== "tool") throw error;
    throw new RunError("tool", `${name} could not build the program:\n${error.message}`);
  }
}

/** Its version does not tell one build from the next, so nothing that it makes is cached. */
async function buildByKenaz(toolchain: string, invocation: Invocation, request: BuildRequest): Promise<Executable> {
  const { subject, target, scratch } = request;
  const [executable, deviceCache, mapFile] = ["program", "device-cache", "map.json"].map((name) => join(scratch, name));
  const { prefix, buildUs } = await compile(invocation, ["--map", mapFile], executable, request);
  const { compilerVersion, ...generated } = JSON.parse(readFileSync(mapFile, "utf8"), (_, value: unknown) =>
    typeof value === "string" && prefix ? value.replaceAll(prefix, "") : value,
  ) as Generated & { readonly compilerVersion: string };
  const provenance = { subject, target, scratch, compiler: { toolchain, compilerVersion }, compileUs: buildUs };
  return kenazExecutable({ ...generated, executable, deviceCache }, provenance);
}

async function buildByOther(
  toolchain: string,
  compilerVersion: string,
  invocation: Invocation,
  request: BuildRequest,
): Promise<Executable> {
  const { subject, target, scratch } = request;
  const opaque = [...subject.entry.parameters, ...subject.entry.results].find(({ element }) => !element);
  if (opaque)
    throw new RunError("input", `An executable of ${toolchain} can neither read nor print the type ${opaque.type}.`);
  const started = performance.now();
  const env = target.backend === "cuda" ? cudaEnvironment({ ...process.env, ...invocation.variables }, scratch) : {};
  const changed = invocation.program.map((word) => statSync(word, { throwIfNoEntry: false })?.mtimeMs);
  const build = (kind: string, flags: readonly string[]) => {
    const folder = join(scratch, kind);
    mkdirSync(folder);
    const key = [kind, invocation, compilerVersion, changed, target.backend, env, subject.sources];
    return cached(key, folder, (output) => compile(invocation, flags, output, request, env));
  };
  const program = await build("executable", []);
  const compileUs = 1000 * (performance.now() - started);
  // Only a server gives out its profiling report.
  const server = compilerVersion.startsWith("Futhark") ? await build("server", ["--server"]) : undefined;
  const provenance = { subject, target, scratch, compiler: { toolchain, compilerVersion }, compileUs };
  return foreignExecutable({ program, server, env: { ...invocation.variables, ...env } }, provenance);
}

/** If any text is unsaved, the compiler reads copies, whose paths are the files' own after `prefix`. */
async function compile(
  invocation: Invocation,
  flags: readonly string[],
  output: string,
  { subject, target, scratch, signal }: BuildRequest,
  env?: Readonly<Record<string, string>>,
) {
  // The reference compiler refuses a byte order mark.
  const sources = subject.sources.map(({ path, text }) => ({ path, text: text.replace(/^\uFEFF/, "") }));
  const isSaved = sources.every(({ path, text }) => existsSync(path) && readFileSync(path, "utf8") === text);
  const prefix = isSaved ? "" : join(scratch, "unsaved");
  for (const { path, text } of isSaved ? [] : sources) {
    makeFolder(dirname(prefix + path));
    writeFileSync(prefix + path, text);
  }
  const args = [target.backend, ...invocation.flags, ...flags, prefix + subject.path, "-o", output];
  const started = performance.now();
  await invoke(invocation, args, { cwd: scratch, env, signal });
  return { prefix, buildUs: 1000 * (performance.now() - started) };
}
