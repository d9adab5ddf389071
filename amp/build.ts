/** From C++ AMP sources to an executable that holds its kernels for every target. */
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { BuildError } from "../compiler/build-error.ts";
import { checkOutput } from "../compiler/driver/build.ts";
import { finishAll, withScratchFolder } from "../compiler/driver/scratch.ts";
import type { Overlay, SourceText } from "../compiler/driver/sources.ts";
import type { ProgramMap } from "../compiler/program-map.ts";
import { ProgramError, type Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { compileDevice, type DeviceCode } from "./device/compile.ts";
import { sortFlags } from "./flags.ts";
import { compileSource, type Job } from "./front-end.ts";
import { Llvm, type LlvmChoice } from "./llvm.ts";
import { Fault, SourceFiles } from "./problems.ts";
import { programMapOf } from "./program-map.ts";
import { runtimeObject } from "./runtime.ts";
import { targets as allTargets, type Target } from "./target-names.ts";
import { lacks, makers, usualAmdGpus, type Dump } from "./targets.ts";
import { compileUnit } from "./unit.ts";

export interface CheckOptions extends LlvmChoice {
  /** C++ files, and for a build also objects and libraries. */
  readonly sources: readonly string[];
  readonly flags?: readonly string[];
  readonly overlay?: Overlay;
}

export interface AmpOptions extends CheckOptions {
  readonly output: string;
  /** Makes an object file in place of an executable. */
  readonly isObject?: boolean;
  /** By default, all that this machine has the tools for. */
  readonly targets?: readonly Target[];
  readonly amdGpus?: readonly string[];
}

export interface AmpBuild {
  /** Without the kernels of any objects that were given. */
  readonly map: ProgramMap;
  readonly sources: readonly SourceText[];
  readonly warnings: readonly Diagnostic[];
  /** A sentence for each target that could not be built. */
  readonly omitted: readonly string[];
  readonly dumps: readonly (Dump & { readonly source: string })[];
}

const isCompiled = (path: string) => /\.(o|a|so(\.\d+)*)$/.test(path);

/** Does `work` for each C++ file, side by side. */
async function forEachSource<T>(
  options: CheckOptions,
  folder: string,
  work: (path: string, job: Job) => Promise<T>,
): Promise<T[]> {
  const { sources, overlay, flags = [] } = options;
  const missing = sources.find((path) => !existsSync(path));
  if (missing !== undefined) throw new BuildError(`There is no file ${missing}.`);
  const shared = { llvm: new Llvm(options), flags: sortFlags(flags), overlay };
  const each = async (path: string, at: number) => {
    const job = { ...shared, files: new SourceFiles(overlay), scratch: join(folder, String(at)) };
    mkdirSync(job.scratch);
    return work(path, job).catch((error: unknown) => {
      throw error instanceof Fault ? job.files.explain(error, { file: path, line: 1 }) : error;
    });
  };
  return finishAll(sources.filter((path) => !isCompiled(path)).map(each));
}

/** Gives errors and warnings alike. Rejects with `BuildError` if clang cannot be run. */
export async function checkAmp(options: CheckOptions): Promise<readonly Diagnostic[]> {
  async function check(path: string, job: Job) {
    const { deviceIr, warnings } = await compileSource(path, undefined, job);
    await compileDevice(deviceIr, job.llvm, job.files);
    return warnings;
  }
  try {
    return (await withScratchFolder((folder) => forEachSource(options, folder, check))).flat();
  } catch (error) {
    if (error instanceof ProgramError) return error.diagnostics;
    throw error;
  }
}

async function buildTargets(code: DeviceCode, { llvm, scratch }: Job, { targets, amdGpus = usualAmdGpus }: AmpOptions) {
  const omitted: string[] = [];
  async function make(target: Target): Promise<Dump[]> {
    if (target === "opencl" || target === "cpu") return [];
    const dumps = await makers[target](code, { llvm, scratch, amdGpus });
    const reason = `The ${target} target was not built: ${lacks[target]}.`;
    if (!dumps && targets) throw new BuildError(reason);
    if (!dumps) omitted.push(reason);
    return dumps ?? [];
  }
  if (code.kernels.length === 0) return { embedded: [], omitted };
  const made = await finishAll([...new Set(targets ?? allTargets)].map(make));
  const source: Dump = { target: "opencl", name: "opencl", content: Buffer.from(code.openclC) };
  return { embedded: [source, ...made.flat()], omitted };
}

async function buildSource(path: string, job: Job, options: AmpOptions) {
  const { llvm, files, scratch } = job;
  const objects = ["host.o", "unit.o"].map((name) => join(scratch, name));
  const { unitSymbol: symbol, deviceIr, warnings } = await compileSource(path, objects[0], job);
  const code = await compileDevice(deviceIr, llvm, files);
  const { embedded, omitted } = await buildTargets(code, job, options);
  await compileUnit(
    { symbol, code, embedded, runsOnHost: options.targets?.includes("cpu") ?? true },
    objects[1],
    llvm,
    scratch,
  );
  const ir: Dump[] = code.ir ? [{ target: "ir", name: "ir", content: Buffer.from(code.ir) }] : [];
  const dumps = [...ir, ...embedded].map((dump) => ({ ...dump, source: path }));
  const sources = [...files.own].map((own) => ({ path: own, text: files.get(own).text }));
  return { objects, warnings, omitted, dumps, sources, kernels: code.kernels, files };
}

/** Rejects with `ProgramError` for an error in the program, and with `BuildError` for trouble around it. */
export function buildAmp(options: AmpOptions): Promise<AmpBuild> {
  const { output, isObject, flags = [] } = options;
  const llvm = new Llvm(options);
  return withScratchFolder(async (folder) => {
    const [units, runtime] = await finishAll([
      forEachSource(options, folder, (path, job) => buildSource(path, job, options)),
      isObject ? "" : runtimeObject(llvm),
    ]);
    const sources = [...new Map(units.flatMap((unit) => unit.sources).map((source) => [source.path, source])).values()];
    checkOutput(output, [...sources, ...options.sources.map((path) => ({ path, text: "" }))]);
    const objects = [...units.flatMap((unit) => unit.objects), ...options.sources.filter(isCompiled)];
    const { host, linker } = sortFlags(flags);
    const linking = [
      "--driver-mode=g++",
      "-fuse-ld=lld",
      "-Wl,--gc-sections",
      "-w",
      ...host,
      ...objects,
      runtime,
      ...linker,
    ];
    if (isObject) await llvm.run("ld.lld", ["-r", ...objects, "-o", output]);
    else await llvm.run("clang", [...linking, "-ldl", "-pthread", "-o", output]);
    return {
      sources,
      map: programMapOf(units),
      dumps: units.flatMap((unit) => unit.dumps),
      warnings: units.flatMap((unit) => unit.warnings),
      omitted: [...new Set(units.flatMap((unit) => unit.omitted))],
    };
  });
}
