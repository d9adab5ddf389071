/** Measures a C++ AMP executable by the events that it writes. Each repetition is a process. */
import type { AmpBuild } from "../amp/build.ts";
import { isCpu } from "../compiler/program-map.ts";
import type { CodeDump, Measurement } from "../native/events.ts";
import { captureProcess } from "./capture.ts";
import { collectCode, ptxCode, type Code } from "./code/dumps.ts";
import type { RunFacts } from "./collector.ts";
import type { Target } from "./devices.ts";
import { RunError } from "./failure.ts";
import type { TraceFilter } from "./run.ts";
import type { Command } from "./trace/request.ts";
import { timeProcesses, type Executable, type Sitting } from "./trial.ts";

export interface AmpProvenance {
  /** Its program is the executable. */
  readonly command: Command;
  readonly target: Target;
  readonly facts: RunFacts;
}

/** Makes the executable run on a target. A `CLAMP_RUNTIME` that is set already may choose among OpenCL's runtimes. */
export function ampEnvironment(
  { backend, selector }: Target,
  given = process.env.CLAMP_RUNTIME ?? "",
): Record<string, string> {
  const opencl = /^(HSA|CL11)$/i.test(given) ? given : "CL12";
  return { CLAMP_RUNTIME: isCpu(backend) ? "CPU" : backend === "cuda" ? "CUDA" : opencl, KENAZ_DEVICE: selector };
}

/** What ran comes first, then the targets that did not. */
function codeOf({ dumps }: AmpBuild, loaded: readonly CodeDump[]): Code[] {
  const textOf = (wanted: string) =>
    dumps.flatMap(({ target, content }) => (target === wanted ? String(content) : [])).join("\n");
  const ran = collectCode("opencl", "", textOf("opencl"), loaded).filter(({ kind }) => kind !== "host");
  return ran.some(({ kind }) => kind === "ptx") ? ran : [...ran, ...ptxCode(textOf("ptx"))];
}

export function ampExecutable(build: AmpBuild, { command, target, facts }: AmpProvenance): Executable {
  const { program: executable, args, cwd, inputFile, env } = command;

  async function run({ signal, onProgress, input }: Sitting, measurement: Measurement, filter?: TraceFilter) {
    const capture = await captureProcess({
      executable,
      args,
      cwd,
      stdin: inputFile === undefined ? undefined : { file: inputFile },
      outputLimit: 2 ** 14,
      env: { ...env, ...ampEnvironment(target, env?.CLAMP_RUNTIME) },
      machine: target.machine,
      repetitions: [measurement],
      map: build.map,
      sampled: measurement,
      facts: { backend: target.backend, ...input.facts, ...facts },
      filter,
      signal,
      onProgress,
    });
    const { failure } = capture.recording.run;
    if (failure && !capture.hasBegun) throw new RunError(failure.kind, failure.message);
    if (!capture.hasBegun) throw new RunError("device", "The program gave no work to an accelerator.");
    return capture;
  }

  const time = (sitting: Sitting) => timeProcesses(sitting, async () => (await run(sitting, "untraced")).recording);

  return {
    time,
    async profile(sitting, { filter }) {
      const { recording, exit } = await run(sitting, "timeline", filter);
      const others = recording.run.failure ? [] : await time({ ...sitting, repetitions: sitting.repetitions - 1 });
      const printed = new TextDecoder().decode(Buffer.concat([exit.stdout.bytes, exit.stderr.bytes]));
      const measured = { ...recording.run, samplesUs: [...recording.run.samplesUs, ...others], printed };
      return { ...recording, run: measured, sources: build.sources, code: codeOf(build, exit.dumps) };
    },
  };
}
