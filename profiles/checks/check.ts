/** Looks for invalid accesses and races in a Futhark program or any executable. */
import { join } from "node:path";
import * as shell from "shlex";
import { withScratchFolder } from "../../compiler/driver/c-compiler.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { cachedBuild } from "../build-cache.ts";
import { readMarkedCode } from "../code/marked-code.ts";
import { chooseTarget } from "../devices.ts";
import { cancellation, failureOf, RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import { mostSimulatedInputBytes } from "../limits.ts";
import type { RunRequest } from "../run.ts";
import { checkSubject, prepareInput } from "../subject.ts";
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
      "program" in request ? checkCommand(request, scratch, control) : checkFuthark(request, scratch, control),
    );
    return { ok: true, report };
  } catch (error) {
    const failure = control.signal?.aborted ? cancellation : failureOf(error);
    if (!failure) throw error;
    return { ok: false, failure };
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

/** Oclgrind needs no device, so it stands in for the CPU back ends too. */
async function checkFuthark(request: RunRequest, scratch: string, control: CheckControl): Promise<CheckReport> {
  const { signal, onProgress } = control;
  onProgress?.({ stage: "compiling", message: "Compiling" });
  const subject = checkSubject(request);
  const target = await chooseTarget(request);
  const backend = target.backend === "cuda" ? "cuda" : "opencl";
  const { executable, deviceCode, map } = await cachedBuild(subject.sources, backend, scratch, signal);

  onProgress?.({ stage: "preparing", message: "Preparing the input" });
  const { file, facts } = await prepareInput(subject, request.input, join(scratch, "input"), signal);
  if (backend === "opencl" && facts.inputBytes > mostSimulatedInputBytes) {
    const sizes = `at most ${formatBytes(mostSimulatedInputBytes)} of input, and this is ${formatBytes(facts.inputBytes)}`;
    throw new RunError("input", `Oclgrind simulates every thread, so it takes ${sizes}. Choose a smaller one.`);
  }
  const device = backend === "cuda" && target.selector ? ["-d", target.selector] : [];
  const command = {
    ...{ program: executable, args: ["-n", "-e", subject.entry.name, ...device], inputFile: file },
    env: { KENAZ_GPU_SHAPES: "1", KENAZ_EXACT_BUFFERS: "1" },
  };
  const seen = await checkerFor(backend)(command, scratch, control);

  const code = readMarkedCode(deviceCode, "device", {
    files: subject.sources.map(({ path }) => path),
    kernelNames: [],
  });
  const lines = code.text.split("\n");
  // A line of the runtime's own has no origin, and is charged to its kernel's.
  const locate = ({ line }: Place, kernel: string): Place => ({
    line,
    code: lines[line - 1]?.replace(/\/\/.*/, "").trim(),
    source:
      code.sources[code.sourceOf[line - 1]]?.[0] ?? map.kernels.find(({ name }) => name === kernel)?.sources.at(0),
  });
  return {
    ...{ ...seen, path: subject.path, inputLabel: facts.inputLabel },
    findings: seen.findings.map((it) => ({ ...it, places: it.places.map((place) => locate(place, it.kernel)) })),
    patterns: seen.patterns.map((it) => ({ ...it, place: locate(it.place, it.kernel) })),
    texts: Object.fromEntries(subject.sources.map(({ path, text }) => [path, text])),
  };
}
