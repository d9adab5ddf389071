/** Runs one kernel of a file that has no `main`, as an executable of Kenaz's own with host code made from the form. */
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ProgramMap } from "../../compiler/program-map.ts";
import { cached, type Program } from "../build-cache.ts";
import { ptxCode } from "../code/dumps.ts";
import { compilerVersion } from "../compiler-version.ts";
import { RunError } from "../failure.ts";
import { kenazExecutable } from "../kenaz-executable.ts";
import type { Failure, Input } from "../run.ts";
import type { Recording } from "../store.ts";
import type { Subject } from "../subject.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import type { Definition } from "../toolchains/registry.ts";
import { compilerError } from "./compiler-messages.ts";
import { choiceOf, compilerOf, freshnessOf, nativeGpus } from "./compilers.ts";
import { compileCudaKernel } from "./cuda-kernel.ts";
import { entryValueOf, hostCodeFor, inputsOf, outputsOf } from "./host-code.ts";
import { chooseKernel, kernelOf } from "./kernel-form.ts";
import { labelOf, offerOf, prepareKernelInput } from "./kernel-input.ts";
import { planLaunch, type LaunchPlan } from "./launch-plan.ts";
import { describeKernel, type Reading } from "./reading.ts";
import type { Built, Written } from "./written.ts";

export function kernelSubject(
  reading: Reading,
  wanted: string | undefined,
): Subject & Pick<Written, "build" | "prepareInput"> {
  const { path, sources } = reading;
  const declaration = chooseKernel(reading, wanted);
  const kernel = kernelOf(reading, declaration);
  const plan = planLaunch(kernel);
  const description = describeKernel(declaration, sources);
  const [source] = description.sources;
  const entry = {
    name: declaration.name,
    source,
    parameters: inputsOf(plan).map(entryValueOf),
    results: outputsOf(plan).map(entryValueOf),
  };
  const offers = [{ label: labelOf(plan, reading.form.macros), origin: "type", input: offerOf(plan) } as const];
  const plain = { path, sources, entry, offers, checkUs: 0 };
  const map = {
    entryPoints: [entry],
    kernels: [description],
    remarks: [],
    sites: outputsOf(plan).map(({ name }) => ({ name: `${name} (output)`, source })),
  };
  return {
    ...plain,
    build: (toolchain, request) => build(reading, plan, map, toolchain, request),
    prepareInput: (given: Input | undefined, ...rest) => prepareKernelInput(plain, kernel, plan, given, ...rest),
  };
}

async function build(
  reading: Reading,
  plan: LaunchPlan,
  map: ProgramMap,
  toolchain: Definition,
  request: BuildRequest,
): Promise<Built> {
  const { target, scratch, signal } = request;
  const { backend, machine, selector } = target;
  const [{ name }] = map.kernels;
  const started = performance.now();
  const choice = await choiceOf(toolchain, reading, signal);
  const nvcc = backend === "cuda" ? await compilerOf(choice, reading, signal) : undefined;
  const { text } = reading.translation;
  const key = [
    compilerVersion(),
    text,
    choice,
    nvcc && [nvcc, await nativeGpus()],
    hostCodeFor(plan, name, ""),
    plan.templateArguments,
    selector,
    machine.target,
  ];
  const { cuda, ...made } = await cached([key, freshnessOf(choice)], scratch, async (output) => {
    const instance = plan.templateArguments.length > 0 ? `${name}<${plan.templateArguments.join(", ")}>` : name;
    const cuda = nvcc && (await compileCudaKernel(reading, instance, nvcc, request));
    const hostCode = hostCodeFor(plan, name, cuda?.symbol ?? name);
    await machine.link({ backend, hostCode, deviceCode: "", output, signal });
    return { cuda, hostCode, buildUs: 1000 * (performance.now() - started) };
  });

  const file = join(scratch, "kernel");
  writeFileSync(file, cuda?.cubin ? Buffer.from(cuda.cubin, "base64") : (cuda?.ptx ?? text));
  const options = cuda
    ? [`--load-ptx=${file}`]
    : [`--load-opencl=${file}`, ...choice.flags.map((flag) => `--build-option=${flag}`)];
  const program: Program = {
    ...made,
    map,
    deviceCode: text,
    loading: { options, files: [file], env: choice.variables },
  };
  const compiler = { toolchain: toolchain.name, compilerVersion: "" };
  const executable = kenazExecutable(program, {
    ...request,
    compiler,
    compileUs: 1000 * (performance.now() - started),
  });

  function retold({ run, code, ...rest }: Recording): Recording {
    const { platform = "", driver = "" } = run.deviceDescription ?? {};
    const version = nvcc?.version ?? `${platform.replace("Portable Computing Language", "PoCL")} ${driver}`;
    const kernels = run.kernels.map((it) =>
      cuda && it.resources ? { ...it, resources: { ...it.resources, symbol: cuda.symbol } } : it,
    );
    const ptx = cuda?.cubin ? ptxCode(cuda.ptx) : [];
    const failure = run.failure && explain(run.failure, reading, map);
    return {
      ...rest,
      code: [...code, ...ptx],
      run: { ...run, kernels, compilerVersion: [version, ...choice.flags].join(" "), ...(failure && { failure }) },
    };
  }

  return {
    time: (sitting) => executable.time(sitting),
    profile: async (...given) => retold(await executable.profile(...given)),
    once: ({ file: inputFile }) => ({
      program: program.executable,
      inputFile,
      env: choice.variables,
      files: { reads: [file] },
      args: ["-n", "-e", name, ...options, ...(backend === "cuda" && selector ? ["-d", selector] : [])],
    }),
    explain: (failure) => explain(failure, reading, map),
  };
}

const fault =
  /SIGSEGV|SIGBUS|SIGABRT|illegal (memory )?access|misaligned address|finish (its work|a command) \(error -(5|36|9999)\)|\(error 7(00|16|17)\)/;

/** Throws what kept the kernel from starting, since that makes no run. */
function explain(failure: Failure, { path, sources }: Reading, { kernels: [kernel] }: ProgramMap): Failure {
  const { message } = failure;
  const { file, line, column } = kernel.sources[0];
  if (message.startsWith("The OpenCL compiler does not accept"))
    throw new RunError("launch", message.replace(/-w -DKZ_WARP=\d+ (-nv-line-info )?/, ""));
  if (message.startsWith("The OpenCL compiler")) throw compilerError("", message, sources, dirname(path));
  if (message.startsWith("Bad launch: "))
    throw new RunError("launch", `${kernel.name} cannot be launched: ${message.slice("Bad launch: ".length)}`);
  if (failure.kind === "input") throw new RunError("input", message);
  if (!fault.test(message)) return failure;
  const advice =
    "See that the form's shapes cover all that it reads and writes. Check (kenaz sanitize) finds the line.";
  const cause = message.replace(/: it touched memory that is not its own.*/, ".");
  return {
    kind: "crash",
    message: `${kernel.name} faulted, most likely by reaching outside an array. ${advice}\n${cause}`,
    place: { file, line, column },
  };
}
