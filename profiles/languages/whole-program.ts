/** A program that has its own `main`, as a subject. It is measured under the tracer. */
import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { kernelSource, ptxCode, type Code } from "../code/dumps.ts";
import { RunError } from "../failure.ts";
import { hashFile } from "../input-file.ts";
import { hashOf } from "../parts.ts";
import type { Recording } from "../store.ts";
import type { PreparedInput, Subject } from "../subject.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import type { Definition } from "../toolchains/registry.ts";
import { readCommandLine } from "../trace/command-line.ts";
import type { Command } from "../trace/request.ts";
import { traceProgram } from "../trace/trace.ts";
import { timeProcesses, type Sitting } from "../trial.ts";
import { choiceOf } from "./compilers.ts";
import { readDeclarations } from "./declarations.ts";
import { preprocess } from "./preprocessor.ts";
import { describeKernel, type Reading } from "./reading.ts";
import { translate } from "./translation.ts";
import { buildWhole, type Product } from "./whole-build.ts";
import type { Built, Written } from "./written.ts";

/** `$NAME` stands for a macro's value. */
export function commandOf({ path, form }: Reading, executable: string): Command {
  const line = (form.arguments ?? "").replace(/\$\{?(\w+)\}?/g, (whole, name: string) => form.macros?.[name] ?? whole);
  const { inputFile, ...command } = readCommandLine(`program ${line}`, dirname(path));
  return { ...command, program: executable, inputFile: inputFile && resolve(dirname(path), inputFile) };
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
  return {
    path,
    sources,
    checkUs: 0,
    offers: [{ label: label || "no arguments", origin: "type", input }],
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
    async prepareInput(given, _scratchPath, signal): Promise<PreparedInput> {
      if (given && (given.kind !== "values" || given.text))
        throw new RunError(
          "input",
          "A program with a main takes no values. Give it arguments, or a file as < FILE among them.",
        );
      const status = inputFile && statSync(inputFile, { throwIfNoEntry: false });
      if (inputFile && !status) throw new RunError("input", `There is no file ${inputFile}.`);
      const read = status && status.isFile() ? await hashFile(inputFile, signal) : undefined;
      const inputHash = hashOf(JSON.stringify([args, read?.hash ?? inputFile]));
      return {
        file: "/dev/null",
        facts: { input, inputLabel: label || "no arguments", inputHash, inputBytes: read?.bytes ?? 0 },
      };
    },
  };
}

async function buildTraced(reading: Reading, toolchain: Definition, request: BuildRequest): Promise<Built> {
  const started = performance.now();
  const choice = await choiceOf(toolchain, reading, request.signal);
  const product = await buildWhole(reading, toolchain, choice, request);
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

  const time = (sitting: Sitting) => timeProcesses(sitting, () => trace(sitting, { withoutCode: true }));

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
  const source = reading.language === "cuda" ? [kernelSource("cuda", Buffer.from(translation.text))] : [];
  return {
    ...rest,
    sources,
    map: { ...map, kernels: map.kernels.map(placed) },
    run: { ...run, kernels: run.kernels.map(placed) },
    code: [...source, ...ptxCode(ptx), ...code.map(marked)],
  };
}
