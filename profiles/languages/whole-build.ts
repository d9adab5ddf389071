/** Builds a program that has its own `main`, by Kenaz's command or the user's. */
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { readSource } from "../../compiler/driver/sources.ts";
import { newestFirst } from "../../compiler/driver/toolkits.ts";
import { cached } from "../build-cache.ts";
import { RunError } from "../failure.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import { ownName } from "../toolchains/toolchain.ts";
import type { Definition } from "../toolchains/registry.ts";
import {
  compile,
  compilerOf,
  freshnessOf,
  hasArchitecture,
  nativeGpus,
  usualCompiler,
  type Choice,
} from "./compilers.ts";
import type { Reading } from "./reading.ts";
import { linesOf } from "./translation.ts";

/** An executable, and how it came to be. */
export interface Product {
  readonly executable: string;
  readonly version: string;
  readonly ptx?: string;
  /** Called before each process. */
  readonly renew?: (signal?: AbortSignal) => Promise<void>;
}

export function buildWhole(
  reading: Reading,
  toolchain: Definition,
  choice: Choice,
  request: BuildRequest,
): Promise<Product> {
  return reading.form.build
    ? buildByCommand(reading, toolchain, choice, request)
    : buildAlone(reading, choice, request);
}

const librariesByHeader: readonly (readonly [RegExp, string])[] = [
  [/^(CL|OpenCL)\//, "-l:libOpenCL.so.1"],
  [/^cuda\.h$/, "-lcuda"],
  ...["cublas", "cufft", "curand", "cusparse", "nvrtc"].map(
    (name) => [new RegExp(`^${name}(_v2)?\\.h$`), `-l${name}`] as const,
  ),
];

async function buildAlone(
  reading: Reading,
  choice: Choice,
  { scratch, signal, target }: BuildRequest,
): Promise<Product> {
  const compiler = await compilerOf(choice, reading, signal);
  const { flags, version } = compiler;
  const { text, libraries } = reading.translation;
  const isNvcc = version.startsWith("nvcc");
  const { executable, ptx } = await cached(
    [text, compiler, freshnessOf(choice), isNvcc && (await nativeGpus()), target.machine.target],
    scratch,
    async (output) => {
      const file = join(scratch, `program${extname(reading.path)}`);
      writeFileSync(file, text);
      const native = hasArchitecture(flags) || target.machine.target ? [] : ["-arch=native"];
      const own = isNvcc ? ["-lineinfo", "--keep", "--keep-dir", scratch, ...native] : ["-pthread"];
      const linked = librariesByHeader.flatMap(([header, flag]) =>
        libraries.some((name) => header.test(name)) ? flag : [],
      );
      const optimise = flags.some((flag) => flag.startsWith("-O")) ? [] : ["-O2"];
      // clang links C++'s library only when it is called clang++.
      const mode = version.startsWith("clang") && reading.language !== "c" ? ["--driver-mode=g++"] : [];
      await compile(
        compiler,
        [...mode, ...optimise, "-I.", ...own, file, "-o", output, ...flags, ...linked, "-lm"],
        reading,
        scratch,
        signal,
      );
      // For several architectures, each one's is part of a name.
      const [kept] = newestFirst(globSync("program*.ptx", { cwd: scratch }));
      return kept ? { ptx: readFileSync(join(scratch, kept), "utf8") } : {};
    },
  );
  return { executable, ptx, version: [version, ...flags].join(" ") };
}

/** By executable: the build that made it last. The cells of a matrix take turns, and each may build it differently. */
const latestBuilds = new Map<string, object>();

async function buildByCommand(
  reading: Reading,
  toolchain: Definition,
  choice: Choice,
  { scratch, signal }: BuildRequest,
): Promise<Product> {
  const { path, form, saved, sources } = reading;
  const { build = "", program, macros = {} } = form;
  if (!program) throw new RunError("input", "A build command needs the name of the program that it makes.");
  const unsaved = sources.find(
    (source) => linesOf(readSource(source.path) ?? "").join() !== linesOf(source.text).join(),
  );
  if (unsaved)
    throw new RunError("input", `Save ${basename(unsaved.path)} first: a build command reads the files on disk.`);
  const isUsed = (name: string) => new RegExp(`\\$\\{?${name}\\b`).test(`${build} ${form.arguments ?? ""}`);
  const changed = [
    ...Object.keys(macros).filter((name) => macros[name] !== saved.macros?.[name]),
    ...(choice.program ? ["COMPILER"] : []),
    ...(choice.flags.length > 0 ? ["FLAGS"] : []),
  ];
  const ignored = changed.find((name) => !isUsed(name));
  if (ignored) throw new RunError("input", `The build command does not use $${ignored}, so that would change nothing.`);

  const compiler = isUsed("COMPILER") ? { COMPILER: (choice.program ?? usualCompiler(reading)).join(" ") } : undefined;
  const variables = { ...macros, ...compiler, FLAGS: choice.flags.join(" "), ...choice.variables };
  const executable = resolve(dirname(path), program);
  async function renew(signal?: AbortSignal): Promise<void> {
    if (latestBuilds.get(executable) === variables) return;
    latestBuilds.delete(executable);
    await compile({ program: ["/bin/sh", "-c"], variables }, [build], reading, scratch, signal);
    if (!existsSync(executable)) throw new RunError("tool", `The build command made no ${program}.`);
    latestBuilds.set(executable, variables);
  }
  await renew(signal);
  return {
    executable,
    renew,
    version: [build, ...(toolchain.name === ownName ? [] : [toolchain.command]), ...choice.flags].join(" "),
  };
}
