/** Builds a program that has its own `main`, by Kenaz's command or the user's, and runs it under the tracer. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { readSource } from "../../compiler/driver/sources.ts";
import { cached } from "../build-cache.ts";
import type { Code } from "../code/dumps.ts";
import { RunError } from "../failure.ts";
import type { Recording } from "../store.ts";
import type { PreparedInput, Subject } from "../subject.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import { ownName } from "../toolchains/toolchain.ts";
import type { Definition } from "../toolchains/registry.ts";
import { readCommandLine } from "../trace/command-line.ts";
import type { Command } from "../trace/request.ts";
import { traceProgram } from "../trace/trace.ts";
import type { Sitting } from "../trial.ts";
import {
  choiceOf,
  compile,
  compilerOf,
  freshnessOf,
  hasArchitecture,
  usualCompiler,
  type Choice,
} from "./compilers.ts";
import { readDeclarations } from "./declarations.ts";
import { preprocess } from "./preprocessor.ts";
import { describeKernel, type Reading } from "./reading.ts";
import { linesOf, translate } from "./translation.ts";
import type { Built, Written } from "./written.ts";

/** An executable, and how it came to be. */
interface Product {
  readonly executable: string;
  readonly version: string;
  readonly ptx?: string;
  /** Called before each process. */
  readonly renew?: (signal?: AbortSignal) => Promise<void>;
}

/** `$NAME` stands for a macro's value. */
export function commandOf({ path, form }: Reading, executable: string): Command {
  const line = (form.arguments ?? "").replace(/\$\{?(\w+)\}?/g, (whole, name: string) => form.macros?.[name] ?? whole);
  return { ...readCommandLine(`program ${line}`, dirname(path)), program: executable };
}

export function wholeSubject(reading: Reading): Subject & Pick<Written, "build" | "prepareInput"> {
  const { path, sources, form } = reading;
  if (!reading.declarations.hasMain && !form.build)
    throw new RunError(
      "program",
      `${basename(path)} has no main. If it is part of a larger program, give it a build command.`,
    );
  const { args, inputFile } = commandOf(reading, "");
  const label = [form.arguments?.trim() ?? [], Object.entries(form.macros ?? {}).map((macro) => macro.join("="))]
    .flat()
    .join(" ");
  const input = { kind: "values", text: "" } as const;
  const inputHash = createHash("sha256")
    .update(JSON.stringify([args, inputFile]))
    .digest("hex");
  return {
    ...{ path, sources, checkUs: 0, offers: [{ label: label || "no arguments", origin: "type", input }] },
    entry: {
      name: "main",
      source: { file: path, line: 1, column: 1, endLine: 1, endColumn: 1 },
      parameters: [],
      results: [],
    },
    build: async (toolchain, request) =>
      reading.language === "amp" && !form.build
        ? (await import("./amp-program.ts")).buildAmpProgram(reading, toolchain, request)
        : buildTraced(reading, toolchain, request),
    prepareInput(given): Promise<PreparedInput> {
      if (given && (given.kind !== "values" || given.text))
        throw new RunError(
          "input",
          "A program with a main takes no values. Give it arguments, or a file as < FILE among them.",
        );
      return Promise.resolve({
        file: "/dev/null",
        facts: { input, inputLabel: label || "no arguments", inputHash, inputBytes: 0 },
      });
    },
  };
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
    [text, compiler, freshnessOf(choice), target.machine.target],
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
      const kept = join(scratch, "program.ptx");
      return existsSync(kept) ? { ptx: readFileSync(kept, "utf8") } : {};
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

async function buildTraced(reading: Reading, toolchain: Definition, request: BuildRequest): Promise<Built> {
  const started = performance.now();
  const choice = await choiceOf(toolchain, reading, request.signal);
  const product = await (reading.form.build
    ? buildByCommand(reading, toolchain, choice, request)
    : buildAlone(reading, choice, request));
  const compileUs = 1000 * (performance.now() - started);
  const command = { ...commandOf(reading, product.executable), env: choice.variables, files: {} };

  async function trace({ signal, onProgress }: Sitting, more: object): Promise<Recording> {
    await product.renew?.(signal);
    return traceProgram({ ...command, ...more }, { signal, onProgress, machine: request.target.machine }).catch(
      async (error: unknown) => {
        if (!(error instanceof RunError)) throw error;
        // A program that finds no driver seldom says so.
        const { devices, missing } = await request.target.machine.listDevices(reading.backends);
        if (error.failure.kind === "device" && devices.length === 0) throw new RunError("device", missing[0].reason);
        throw new RunError(error.failure.kind, error.message.replace(product.executable, basename(reading.path)));
      },
    );
  }

  /** Each repetition is a process. */
  async function time(sitting: Sitting): Promise<number[]> {
    const samplesUs = [];
    while (samplesUs.length < sitting.repetitions) {
      const { failure, medianUs } = (await trace(sitting, { withoutCode: true })).run;
      if (failure) throw new RunError(failure.kind, failure.message);
      samplesUs.push(medianUs);
    }
    return samplesUs;
  }

  return {
    time,
    once: () => command,
    async profile(sitting, { filter, counters }) {
      const { run, ...rest } = withSources(await trace(sitting, { filter, counters }), reading, product);
      const samplesUs = [
        ...run.samplesUs,
        ...(run.failure ? [] : await time({ ...sitting, repetitions: sitting.repetitions - 1 })),
      ];
      const made = { path: reading.path, entry: "main", toolchain: toolchain.name, compilerVersion: product.version };
      return {
        ...rest,
        run: { ...run, ...made, ...sitting.input.facts, samplesUs, overheads: { ...run.overheads, compileUs } },
      };
    },
  };
}

/** Finds the kernels that the tracer saw among those of the source, and of the files of OpenCL C that it names. */
function withSources({ run, map, code, ...rest }: Recording, reading: Reading, { ptx }: Product): Recording {
  const { sources, translation } = reading;
  const loaded = sources.filter(({ path }) => path.endsWith(".cl"));
  const unsaved = Object.fromEntries(loaded.map(({ path, text }) => [path, text]));
  const translations = loaded.map(({ path }) => translate(path, { unsaved }));
  const declared = [
    reading.declarations,
    ...translations.map(({ text }) => readDeclarations(preprocess(text, "opencl", []).tokens)),
  ];
  const places = new Map(
    declared.flatMap(({ kernels }) => kernels).map((it) => [it.heading.text, describeKernel(it, sources).sources]),
  );
  const placed = <Kernel extends { readonly name: string }>(kernel: Kernel) => ({
    ...kernel,
    sources: places.get(/^\w*/.exec(kernel.name)![0]) ?? [],
  });
  const marked = (dump: Code): Code => {
    const at =
      dump.kind === "device" ? loaded.findIndex(({ text }) => text === Buffer.from(dump.content).toString()) : -1;
    return at < 0 ? dump : { ...dump, content: Buffer.from(translations[at].text) };
  };
  const own: Code[] = ptx ? [{ kind: "ptx", title: "PTX", language: "ptx", content: Buffer.from(ptx) }] : [];
  const source: Code[] =
    reading.language === "cuda"
      ? [{ kind: "device", title: "CUDA", language: "c", content: Buffer.from(translation.text) }]
      : [];
  return {
    ...{ ...rest, sources, map: { ...map, kernels: map.kernels.map(placed) } },
    run: { ...run, kernels: run.kernels.map(placed) },
    code: [...source, ...own, ...code.map(marked)],
  };
}
