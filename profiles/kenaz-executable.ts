/** Measures an executable that a Kenaz built, by the events that it writes. */
import { join } from "node:path";
import type { Measurement } from "../native/events.ts";
import type { Program } from "./build-cache.ts";
import { captureProcess } from "./capture.ts";
import { collectCode } from "./code/dumps.ts";
import type { RunFacts } from "./collector.ts";
import type { Target } from "./devices.ts";
import { RunError } from "./failure.ts";
import { describeOutput, previewResults } from "./result-preview.ts";
import type { Run } from "./run.ts";
import type { Subject } from "./subject.ts";
import { readCounters } from "./trace/counters.ts";
import type { Executable, Sitting } from "./trial.ts";
import { optionsOf, settingsFor } from "./tuning/tuning-file.ts";
import { claimWarmDevice, keepWarm } from "./warm-device.ts";

/** Where and by what an executable was built. */
export interface Provenance {
  readonly subject: Subject;
  readonly target: Target;
  /** A folder of its own. */
  readonly scratch: string;
  readonly compiler: Pick<Run, "toolchain" | "compilerVersion">;
  /** To build it or find it in the cache. */
  readonly compileUs: number;
}

export const factsOf = ({ subject, target, compiler }: Provenance, { input }: Sitting): RunFacts => ({
  origin: "compiled",
  path: subject.path,
  entry: subject.entry.name,
  backend: target.backend,
  ...compiler,
  ...input.facts,
});

const outputLimit = 2 ** 14;

export function kenazExecutable(program: Program, provenance: Provenance): Executable {
  const { subject, target, scratch, compileUs } = provenance;
  const device = target.selector ? ["-d", target.selector] : [];
  const tuning = subject.tuningFile === undefined ? {} : settingsFor(program.map, subject.tuningFile);
  const args = [
    "-e",
    subject.entry.name,
    `--cache-file=${program.deviceCache}`,
    ...device,
    ...optionsOf(tuning),
    ...(program.loading?.options ?? []),
  ];
  // On CUDA it takes a few calls for batches of launches to become graphs.
  const rehearsals = Array<Measurement>(target.backend === "cuda" ? 3 : 0).fill("warmUp");
  const untraced = ({ repetitions }: Sitting) => [...rehearsals, ...Array<Measurement>(repetitions).fill("untraced")];
  const files = { reads: program.loading?.files, keeps: [program.deviceCache] };
  const launchOf = (sitting: Sitting) => ({
    executable: program.executable,
    map: program.map,
    facts: factsOf(provenance, sitting),
    machine: target.machine,
    env: program.loading?.env,
    ...files,
    stdin: { file: sitting.input.file, hash: sitting.input.fileHash },
    outputLimit,
    untracedBudgetMs: sitting.budgetMs,
    signal: sitting.signal,
  });

  const { loadable } = program;

  return {
    ...(loadable && { keepDeviceWarm: () => keepWarm(program.executable, device, outputLimit) }),

    async profile(sitting, { filter, counters }) {
      const stdoutFile = join(scratch, "output");
      // The warm-up is traced, since it alone finds the pool empty, and is where most programs that fail do so. The
      // other traced repetitions come last, so that they see the program as warm as the untraced ones do.
      // On CUDA the timeline is rehearsed, so that its batches of launches have become graphs too.
      const timelines = Array<Measurement>(target.backend === "cuda" ? 5 : 1).fill("timeline");
      const repetitions: Measurement[] = ["timeline", ...untraced(sitting), "synchronous", ...timelines];
      const showResults = () =>
        sitting.onProgress?.({ stage: "tracing", message: "Measuring", results: previewResults(stdoutFile) });
      const { recording, exit, hasBegun } = await captureProcess({
        ...launchOf(sitting),
        // Another machine's output arrives only after its process has ended.
        ...(!target.machine.target && {
          env: { ...program.loading?.env, KENAZ_PRINT_FIRST: "1" },
          onOutput: showResults,
        }),
        start: loadable && !program.loading ? claimWarmDevice(loadable, device) : undefined,
        args: ["-b", ...args],
        stdoutFile,
        repetitions,
        filter,
        onProgress: sitting.onProgress,
      });
      const { failure, overheads } = recording.run;
      if (failure && !hasBegun) throw new RunError(failure.kind, failure.message, failure.place);
      const again = {
        program: program.executable,
        args: ["-n", ...args],
        inputFile: sitting.input.file,
        env: program.loading?.env,
        files,
      };
      const control = { ...sitting, machine: target.machine };
      const run = {
        ...recording.run,
        ...(!failure && (await describeOutput(stdoutFile))),
        ...(!failure && counters && { counters: await readCounters(recording.run, again, scratch, control) }),
        ...(subject.written && !failure && { printed: Buffer.from(exit.stderr.bytes).toString() }),
        ...(Object.keys(tuning).length > 0 && { tuning }),
        ...(program.map.captures && { captures: program.map.captures, tags: ["unfit-for-timing"] }),
        ...(program.edit && { editedKernels: program.edit, tags: ["edited"] }),
        overheads: { ...overheads, compileUs, buildUs: subject.checkUs + program.buildUs },
      };
      const code = collectCode(target.backend, program.hostCode, program.deviceCode, exit.dumps);
      return { ...recording, run, sources: subject.sources, code, ir: program.ir };
    },

    async time(sitting) {
      const repetitions: Measurement[] = ["warmUp", ...untraced(sitting)];
      const { recording } = await captureProcess({ ...launchOf(sitting), args: ["-n", ...args], repetitions });
      const { failure, samplesUs } = recording.run;
      if (failure) throw new RunError(failure.kind, failure.message, failure.place);
      return samplesUs;
    },
  };
}
