/** Looks for invalid accesses and races in a program's source, or in any executable. */
import { join } from "node:path";
import * as shell from "shlex";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { elementCount } from "../../compiler/testing/binary-values.ts";
import { cachedBuild } from "../build-cache.ts";
import { readMarkedCode } from "../code/marked-code.ts";
import { WrittenLines } from "../code/written-lines.ts";
import { chooseTarget, type Target } from "../devices.ts";
import { expectedFailure, RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import { mostSimulatedInputBytes } from "../limits.ts";
import type { Written } from "../languages/written.ts";
import type { RunRequest } from "../run.ts";
import { backendFor, loadSubject, prepareInput, type PreparedInput } from "../subject.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import { builtIn } from "../toolchains/registry.ts";
import { locateProgram } from "../trace/command.ts";
import type { Command } from "../trace/request.ts";
import { checkWithOclgrind } from "./oclgrind.ts";
import type { CheckOutcome, CheckReport, Place } from "./report.ts";
import type { CheckControl } from "./run-under.ts";
import { checkWithSanitizer } from "./sanitizer.ts";

export type CheckRequest = RunRequest | (Command & { readonly backend?: Backend });

export async function checkProgram(request: CheckRequest, control: CheckControl = {}): Promise<CheckOutcome> {
  try {
    if ("target" in request && request.target)
      throw new RunError("input", "Checks run only on this machine. Choose one of its devices.");
    const report = await withScratchFolder((scratch) =>
      "program" in request ? checkCommand(request, scratch, control) : checkSource(request, scratch, control),
    );
    return { ok: true, report };
  } catch (error) {
    return { ok: false, failure: expectedFailure(error, control.signal) };
  }
}

const checkerFor = (backend: Backend) => (backend === "cuda" ? checkWithSanitizer : checkWithOclgrind);

async function checkCommand(
  command: Command & { backend?: Backend },
  scratch: string,
  control: CheckControl,
): Promise<CheckReport> {
  const path = locateProgram(command);
  const { backend } = await chooseTarget({ backend: command.backend });
  return {
    ...(await checkerFor(backend)(command, scratch, control)),
    path,
    inputLabel: shell.join(command.args),
    texts: {},
  };
}

const mostSimulatedElements = 2 ** 14;

/** How to run a program under a tool, and to find in its source what the tool reports. */
interface Checkable {
  readonly commandFor: (input: PreparedInput) => Command;
  readonly locate: (place: Place, kernel: string) => Place;
}

/** Oclgrind needs no device, so it stands in for the CPU back ends too. */
async function checkSource(request: RunRequest, scratch: string, control: CheckControl): Promise<CheckReport> {
  const { signal, onProgress } = control;
  onProgress?.({ stage: "compiling", message: "Compiling" });
  const subject = await loadSubject(request);
  const chosen = await chooseTarget({ ...request, backend: backendFor(subject, request) });
  const target: Target = chosen.backend === "cuda" ? chosen : { ...chosen, backend: "opencl", selector: "" };
  const build = { subject, target, scratch, signal };
  const { commandFor, locate } = await (subject.written
    ? writtenCheckable(subject.written, build)
    : futharkCheckable(build));

  onProgress?.({ stage: "preparing", message: "Preparing the input" });
  const input = await prepareInput(subject, request.input, join(scratch, "input"), signal);
  const { inputBytes, inputLabel } = input.facts;
  if (target.backend === "opencl" && inputBytes > mostSimulatedInputBytes) {
    const sizes = `at most ${formatBytes(mostSimulatedInputBytes)} of input, and this is ${formatBytes(inputBytes)}`;
    throw new RunError("input", `Oclgrind simulates every thread, so it takes ${sizes}. Choose a smaller one.`);
  }
  const command = commandFor(input);
  // A form's sizes are for timing, and its mistakes show at the ends of the arrays.
  const { parameters, results } = subject.entry;
  const isSampled =
    subject.written &&
    [...parameters, ...results].some(({ shape }) => elementCount(shape as number[]) > mostSimulatedElements);
  const seen = await checkerFor(target.backend)(
    { ...command, env: { ...command.env, KENAZ_EXACT_BUFFERS: "1" } },
    scratch,
    { ...control, isSampled },
  );
  return {
    ...seen,
    path: subject.path,
    inputLabel,
    findings: seen.findings.map((it) => ({ ...it, places: it.places.map((place) => locate(place, it.kernel)) })),
    patterns: seen.patterns.map((it) => ({ ...it, place: locate(it.place, it.kernel) })),
    texts: Object.fromEntries(subject.sources.map(({ path, text }) => [path, text])),
  };
}

async function futharkCheckable({ subject, target, scratch, signal }: BuildRequest): Promise<Checkable> {
  const { executable, deviceCode, map } = await cachedBuild(subject.sources, target.backend, scratch, signal);
  const code = readMarkedCode(deviceCode, "device", {
    files: subject.sources.map(({ path }) => path),
    kernelNames: [],
  });
  const lines = code.text.split("\n");
  const args = ["-n", "-e", subject.entry.name, ...(target.selector ? ["-d", target.selector] : [])];
  return {
    commandFor: ({ file }) => ({ program: executable, args, inputFile: file, env: { KENAZ_GPU_SHAPES: "1" } }),
    // A line of the runtime's own has no origin, and is charged to its kernel's.
    locate: ({ line }, kernel) => ({
      line,
      code: lines[line - 1]?.replace(/\/\/.*/, "").trim(),
      source:
        code.sources[code.sourceOf[line - 1]]?.[0] ?? map.kernels.find(({ name }) => name === kernel)?.sources.at(0),
    }),
  };
}

async function writtenCheckable(written: Written, request: BuildRequest): Promise<Checkable> {
  const { path, sources } = request.subject;
  const lines = new WrittenLines(sources);
  // Text that a host program gives the driver has no file's name. It is that of the file of kernels that it reads.
  const [read, another] = sources.filter((source) => source.path.endsWith(".cl"));
  return {
    commandFor: (await written.build(builtIn, request)).once,
    locate(place) {
      const found = lines.find(
        place.file ?? (read && !another ? read.path : written.language === "amp" ? path : ""),
        place.line,
      );
      return found ? { ...place, code: found.text, source: found.range } : place;
    },
  };
}
