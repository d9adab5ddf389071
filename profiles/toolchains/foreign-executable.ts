/**
 * Measures an executable that writes no events, through the options that Futhark documents: `-t` gives its times, the
 * tracer its kernels, and its server's profiling report their places in the source and the peak of memory.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Device } from "../../compiler/driver/devices.ts";
import { isCpu, type KernelDescription } from "../../compiler/program-map.ts";
import type { Files } from "../build-cache.ts";
import { kernelSource, type Code } from "../code/dumps.ts";
import { Collector, type RunFacts } from "../collector.ts";
import { deviceOf } from "../devices.ts";
import { unpackEvents } from "../event-table.ts";
import { explainExit } from "../exit.ts";
import { RunError } from "../failure.ts";
import { factsOf, type Provenance } from "../kenaz-executable.ts";
import { describeOutput } from "../result-preview.ts";
import type { Recording } from "../store.ts";
import type { Launch } from "../targets/machine.ts";
import { traceProgram } from "../trace/trace.ts";
import type { Executable, Sitting } from "../trial.ts";
import { describeKernel, kernelKey } from "./futhark-report.ts";
import { lastCall } from "./last-call.ts";
import { readReport, reportScript, type Report } from "./server-report.ts";

interface Built extends Files {
  /** What the compiler saw before each source's path. */
  readonly prefix: string;
  readonly buildUs: number;
}

export interface ForeignBuild {
  readonly program: Built;
  readonly server: Built | undefined;
  readonly env: Readonly<Record<string, string>>;
}

/** With the warm-up that `-r` adds. */
const tracedCalls = 3;

export async function foreignExecutable(
  { program, server, env }: ForeignBuild,
  provenance: Provenance,
): Promise<Executable> {
  const { subject, target, scratch, compileUs } = provenance;
  const [timesFile, outputFile] = [join(scratch, "times"), join(scratch, "output")];
  const { machine } = target;
  const files = { writes: [timesFile], keeps: [program.deviceCache] };

  async function run(executable: string, options: Omit<Launch, "executable">): Promise<string> {
    const exit = await machine.launch({ executable, env, ...files, ...options });
    options.signal?.throwIfAborted();
    if (exit.status !== 0) throw explainExit(exit, true);
    return Buffer.from(exit.stdout.bytes).toString();
  }

  const device = await deviceOf(target);
  const help = await run(program.executable, { args: ["--help"] });
  // Managed memory, its default on CUDA, charges the moving of pages to the kernels that first touch them.
  const settings = [
    `--cache-file=${program.deviceCache}`,
    ...(target.backend === "cuda" ? ["--unified-memory=0"] : []),
  ];
  const common = [...settings.filter((setting) => help.includes(setting.split("=")[0])), ...selectionOf(device)];
  const argsFor = (repetitions: number) => [
    "-e",
    subject.entry.name,
    "-r",
    `${repetitions}`,
    "-t",
    timesFile,
    ...common,
  ];
  let callUs = 0;

  /** The executable knows no budget, so the time of an earlier call says how many fit. */
  async function time({ input, repetitions, budgetMs = Infinity, signal }: Sitting, stdoutFile?: string) {
    const count = Math.min(repetitions, Math.ceil((1000 * budgetMs) / callUs));
    const args = [stdoutFile ? "-b" : "-n", ...argsFor(count)];
    await run(program.executable, { args, stdin: { file: input.file }, stdoutFile, signal });
    return readFileSync(timesFile, "utf8").trim().split("\n").map(Number);
  }

  async function trace({ input, signal }: Sitting): Promise<Recording> {
    const args = ["-n", ...argsFor(tracedCalls - 1)];
    const traced = await traceProgram(
      { program: program.executable, args, env, inputFile: input.file, files },
      { signal, machine },
    );
    const { failure } = traced.run;
    if (failure) throw new RunError(failure.kind, failure.message, failure.place);
    return traced;
  }

  async function report({ input, signal }: Sitting): Promise<Report | undefined> {
    if (!server) return undefined;
    const [stdin, stdoutFile] = [
      Buffer.from(reportScript(subject.entry, input.file, scratch)),
      join(scratch, "report"),
    ];
    await run(server.executable, {
      args: ["-P", ...common],
      stdin,
      stdoutFile,
      cwd: scratch,
      reads: [join(scratch, "arguments")],
      signal,
    });
    return readReport(readFileSync(stdoutFile, "utf8").replaceAll(server.prefix, ""));
  }

  /** The tracer sees no source where the compiled kernels came from a cache. */
  async function dumpSource(): Promise<Code[]> {
    const [option, file] = [`--dump-${target.backend}`, join(scratch, "kernels")];
    if (!help.includes(option)) return [];
    await run(program.executable, { args: [option, file], writes: [file] });
    return [kernelSource(target.backend, readFileSync(file))];
  }

  return {
    time,
    async profile(sitting) {
      callUs = Math.max(1, ...(await time({ ...sitting, repetitions: 1 }, outputFile)));
      sitting.onProgress?.({ stage: "tracing", message: "Tracing kernels" });
      const reported = await report(sitting);
      const traced = isCpu(target.backend) || reported?.isIdle ? undefined : await trace(sitting);
      sitting.onProgress?.({ stage: "timing", message: "Timing" });
      const facts: RunFacts = {
        ...factsOf(provenance, sitting),
        device: device.name,
        samplesUs: await time(sitting),
        ...(await describeOutput(outputFile)),
        ...(reported && { peakBytes: reported.peakBytes }),
        overheads: {
          startUpUs: 0,
          deviceCompileUs: 0,
          inputUs: 0,
          ...traced?.run.overheads,
          compileUs,
          buildUs: program.buildUs,
        },
      };
      const describe = (symbol: string) => {
        const { name = symbol, provenance } = reported?.kernels.get(kernelKey(symbol)) ?? {};
        return describeKernel(name, provenance, scratch, subject.sources);
      };
      const recording = traced ? retold(traced, describe, facts) : new Collector().recording(facts);
      const code = traced ? [...(await dumpSource()), ...traced.code.filter(({ kind }) => kind !== "device")] : [];
      return { ...recording, run: machine.sign(recording.run), sources: subject.sources, code };
    },
  };
}

/** The last call of a traced process, with its kernels described. */
function retold(traced: Recording, describe: (symbol: string) => KernelDescription, facts: RunFacts): Recording {
  const { kernels, deviceDescription, trace } = traced.run;
  const collector = new Collector({
    map: { ...traced.map, kernels: traced.map.kernels.map(({ name }) => describe(name)) },
  });
  const unknown = { registers: 0, staticSharedBytes: 0, privateBytes: 0 };
  collector.add({
    ...lastCall(unpackEvents(traced.events), tracedCalls),
    resources: kernels.map(({ name, position, resources }) => ({
      ...unknown,
      symbol: name,
      ...resources,
      kernel: position,
    })),
    devices: deviceDescription ? [deviceDescription] : [],
    names: trace.queues.map(({ queue, name, isThread }) => ({
      of: isThread ? "thread" : "queue",
      number: queue,
      name,
    })),
  });
  return collector.recording(facts);
}

/** Compilers number OpenCL's devices differently, so those go by name. */
const selectionOf = ({ backend, platform, name, selector }: Device): string[] =>
  backend === "opencl" ? ["-p", platform, "-d", name] : backend === "cuda" ? ["-d", selector] : [];
