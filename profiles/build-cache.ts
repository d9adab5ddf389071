/** Keeps recent executables, so that running an unchanged program again compiles nothing. */
import * as fs from "node:fs";
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import { buildExecutable, type BuildOptions } from "../compiler/driver/build.ts";
import { compilerIdentity } from "../compiler/driver/c-compiler.ts";
import { generatedBy, type Generated } from "../compiler/driver/generated.ts";
import { chosenSwitches } from "../compiler/driver/switches.ts";
import { cacheFolder, makeFolder } from "../compiler/driver/folders.ts";
import type { LinkOptions } from "../compiler/driver/link.ts";
import type { SourceText } from "../compiler/driver/sources.ts";
import type { Backend } from "../compiler/program-map.ts";
import { compilerVersion } from "./compiler-version.ts";
import { hashOf } from "./parts.ts";
import { thisMachine, type Machine } from "./targets/machine.ts";

export interface Files {
  readonly executable: string;
  /** The same program as a shared object, if it was built so too. */
  readonly loadable?: string;
  /** Where the executable may keep what the driver compiled. */
  readonly deviceCache: string;
}

export interface Program extends Generated, Files {
  /** Set if the user's kernels stand in for the generated ones. */
  readonly edit?: "source" | "ptx";
  /** If its kernels are not part of it: the options that make it load them from `files`, and variables for the driver. */
  readonly loading?: {
    readonly options: readonly string[];
    readonly files: readonly string[];
    readonly env?: Readonly<Record<string, string>>;
  };
}

interface Manifest<Facts = object> {
  readonly facts: Facts;
  /** Of each file that was built, by its name. */
  readonly hashes: Readonly<Record<string, string>>;
}

const mostPrograms = 64;

const entryFor = (cache: string, key: unknown) =>
  join(dirname(cacheFolder()), cache, hashOf(JSON.stringify(key)).slice(0, 32));

const [executableName, loadableName, cacheName] = ["program", "program.so", "device-cache"];

const filesIn = (folder: string, { hashes }: Manifest<unknown>): Files => ({
  executable: join(folder, executableName),
  loadable: loadableName in hashes ? join(folder, loadableName) : undefined,
  deviceCache: join(folder, cacheName),
});
const hashIn = (folder: string, name: string) => hashOf(fs.readFileSync(join(folder, name)));
const manifestIn = (folder: string) => join(folder, "manifest.json");

/** `sources` holds every file of the program, the main one first. The result may lie in `scratch`. */
export async function cachedBuild(
  sources: readonly SourceText[],
  backend: Backend,
  scratch: string,
  signal?: AbortSignal,
  {
    machine = thisMachine,
    ...changes
  }: Pick<BuildOptions, "passes" | "captures" | "only"> & { machine?: Machine } = {},
): Promise<Program> {
  const key = [compilerVersion(), backend, chosenSwitches(), changes, sources, machine.target];
  const options = { path: sources[0].path, backend, signal, countsCosts: true, ...changes };
  const program = await cached(key, scratch, async (output, loadable) => {
    const link = (given: LinkOptions) =>
      machine.link(backend === "cuda" && !machine.target ? { ...given, loadable } : given);
    const overlay = Object.fromEntries(sources.map(({ path, text }) => [path, text]));
    return generatedBy(await buildExecutable({ ...options, output, overlay, link }));
  });
  const deviceCache = kernelCache([options.path, changes.only, backend, machine.target]);
  return { ...program, deviceCache: deviceCache ?? program.deviceCache };
}

/** One file for all versions of a program, in which the runtime finds each kernel by its text. */
function kernelCache(key: unknown): string | undefined {
  const entry = entryFor("kernels", key);
  try {
    const isNew = !fs.existsSync(entry);
    makeFolder(entry, 0o700);
    fs.utimesSync(entry, new Date(), new Date());
    if (isNew) dropOldest(dirname(entry));
    return join(entry, cacheName);
  } catch {
    return undefined;
  }
}

/**
 * `build` writes an executable, and perhaps a shared object, and gives what is to be kept with them, as JSON. The result
 * may lie in `scratch`.
 */
export async function cached<Facts extends object>(
  key: unknown,
  scratch: string,
  build: (output: string, loadable: string) => Promise<Facts>,
): Promise<Facts & Files> {
  // Code for the host is tuned to its processor, and a home folder may be shared between machines.
  const wholeKey = [key, compilerIdentity(), cpus()[0]?.model];
  const entry = entryFor("programs", wholeKey);
  const found = load<Facts>(entry);
  if (found) return found;

  const loadable = join(scratch, loadableName);
  fs.rmSync(loadable, { force: true }); // Another build may have used this folder.
  const facts = await build(join(scratch, executableName), loadable);
  const built = [executableName, ...(fs.existsSync(loadable) ? [loadableName] : [])];
  const manifest = { facts, hashes: Object.fromEntries(built.map((name) => [name, hashIn(scratch, name)])) };
  return { ...facts, ...filesIn(keep(entry, scratch, manifest) ? entry : scratch, manifest) };
}

/** Nothing if the entry is absent or damaged. */
function load<Facts>(entry: string): (Facts & Files) | undefined {
  try {
    const manifest = JSON.parse(fs.readFileSync(manifestIn(entry), "utf8")) as Manifest<Facts>;
    if (Object.entries(manifest.hashes).some(([name, hash]) => hashIn(entry, name) !== hash)) return undefined;
    fs.utimesSync(entry, new Date(), new Date());
    return { ...manifest.facts, ...filesIn(entry, manifest) };
  } catch {
    return undefined;
  }
}

/** Each file arrives whole, since another process may be running the same program. False if there can be no cache. */
function keep(entry: string, scratch: string, manifest: Manifest): boolean {
  try {
    makeFolder(entry, 0o700);
    const partial = fs.mkdtempSync(join(entry, "partial-"));
    for (const name of Object.keys(manifest.hashes)) fs.copyFileSync(join(scratch, name), join(partial, name));
    fs.writeFileSync(manifestIn(partial), JSON.stringify(manifest));
    for (const name of fs.readdirSync(partial)) fs.renameSync(join(partial, name), join(entry, name));
    fs.rmdirSync(partial);
    dropOldest(dirname(entry));
    return true;
  } catch {
    return false;
  }
}

function dropOldest(cache: string): void {
  const entries = fs.readdirSync(cache).map((name) => join(cache, name));
  const used = entries.map((path) => ({ path, time: fs.statSync(path).mtimeMs })).sort((a, b) => b.time - a.time);
  for (const { path } of used.slice(mostPrograms)) fs.rmSync(path, { recursive: true, force: true });
}
