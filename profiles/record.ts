/** Compiles a program, measures it and stores the run. */
import { join } from "node:path";
import { finishAll, withScratchFolder } from "../compiler/driver/scratch.ts";
import { withCeilings } from "./analysis/ceilings.ts";
import { storeRun } from "./capture.ts";
import { chooseTarget } from "./devices.ts";
import { expectedFailure } from "./failure.ts";
import type { Progress, RunOutcome, RunRequest } from "./run.ts";
import type { Recording, Store } from "./store.ts";
import { backendFor, loadSubject, prepareInput } from "./subject.ts";
import { withMachine, type Machine } from "./targets/machine.ts";
import { buildWith } from "./toolchains/build.ts";
import { findToolchain } from "./toolchains/registry.ts";
import { Trial, type Control } from "./trial.ts";

export interface RecordOptions extends Control {
  readonly store: Store;
  /** Whether another run may follow on this thread, which then stays alive for a while. */
  readonly expectsMore?: boolean;
}

/** Compiles on the calling thread, which needs a large stack. Only a program that began to run is stored. */
export async function recordRun(request: RunRequest, options: RecordOptions): Promise<RunOutcome> {
  try {
    const recording = await withMachine(request.target, options, (machine) =>
      withScratchFolder((scratch) => record(request, machine, scratch, options)),
    );
    return storeRun(options.store, recording);
  } catch (error) {
    return { ok: false, failure: expectedFailure(error, options.signal) };
  }
}

async function record(
  request: RunRequest,
  machine: Machine,
  scratch: string,
  options: RecordOptions,
): Promise<Recording> {
  const { signal } = options;
  let results: Progress["results"];
  function onProgress(progress: Progress): void {
    results ??= progress.results;
    options.onProgress?.({ ...progress, ...(results && { results }) });
  }
  onProgress({ stage: "compiling", message: "Compiling" });
  const subject = await loadSubject(request);
  const toolchain = findToolchain(options.store, request.toolchain);
  const target = await chooseTarget({ ...request, backend: backendFor(subject, request) }, machine);
  const building = buildWith(toolchain, { subject, target, scratch, signal });
  const [executable, input] = await finishAll([
    building.finally(() => onProgress({ stage: "preparing", message: "Preparing the input" })),
    prepareInput(subject, request.input, join(scratch, "input"), signal),
  ]);

  onProgress({ stage: "preparing", message: "Starting the program" });
  signal?.throwIfAborted();
  const repetitions = request.repetitions ?? (subject.written?.isWhole ? 1 : undefined);
  const trial = new Trial(executable, input, { ...request, repetitions });
  while (trial.wantsMore) await trial.step({ signal, onProgress });

  const recording = await withCeilings(trial.recording, { signal, onProgress }, target.machine);
  if (options.expectsMore) executable.keepDeviceWarm?.();
  onProgress({ stage: "storing", message: "Storing the run" });
  return recording;
}
