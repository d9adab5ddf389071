/** Runs any process that writes events, and makes a run of them however it ends. */
import { isCpu } from "../compiler/program-map.ts";
import {
  type EventBatch,
  EventKind,
  launch,
  type LaunchResult,
  type Measurement,
  type Starter,
} from "../native/index.ts";
import { watchingGpus } from "./analysis/conditions.ts";
import { Collector, type CollectorOptions, type RunFacts } from "./collector.ts";
import { endingWith, explainExit } from "./exit.ts";
import { cancellation } from "./failure.ts";
import type { Progress, RunOutcome } from "./run.ts";
import type { Recording, Store } from "./store.ts";
import { thisMachine, type Launch, type Machine } from "./targets/machine.ts";
import { storingOrSaving } from "./unstored.ts";

export interface CaptureOptions extends Omit<Launch, "onEvents">, Omit<CollectorOptions, "onMeasurement"> {
  readonly machine?: Machine;
  /** Stands in for starting a process on this machine. */
  readonly start?: Starter;
  readonly facts: RunFacts;
  readonly onProgress?: (progress: Progress) => void;
  /** Once the process has printed its results. */
  readonly onOutput?: () => void;
}

export interface Capture {
  /** It has no sources or code: the caller adds those that it has. */
  readonly recording: Recording;
  readonly exit: LaunchResult;
  /** Whether the process came as far as a repetition. */
  readonly hasBegun: boolean;
}

const progressOf: Record<Measurement, Progress> = {
  warmUp: { stage: "timing", message: "Warming up" },
  untraced: { stage: "timing", message: "Timing" },
  synchronous: { stage: "tracing", message: "Timing each kernel" },
  timeline: { stage: "tracing", message: "Recording the timeline" },
};

export async function captureProcess(options: CaptureOptions): Promise<Capture> {
  const { machine = thisMachine, start, facts, onProgress, onOutput, signal } = options;
  const collector = new Collector({ ...options, onMeasurement: (it) => onProgress?.(progressOf[it]) });
  function onEvents(batch: EventBatch): void {
    if (onOutput && batch.kind.includes(EventKind.output)) onOutput();
    collector.add(batch);
  }
  const run = () => (start ? launch({ ...options, onEvents }, start) : machine.launch({ ...options, onEvents }));
  const isUnwatched = machine.target || (facts.backend && isCpu(facts.backend));
  const [exit, conditionsOn] = isUnwatched ? [await run()] : await watchingGpus(run);
  const conditions = exit.device && conditionsOn?.(exit.device.name);
  const { hasBegun } = collector;
  const failure = signal?.aborted ? cancellation : exit.status === 0 ? undefined : explainExit(exit, hasBegun).failure;
  const recording = collector.recording({ ...(conditions && { conditions }), ...facts, ...endingWith(failure) });
  return { recording: { ...recording, run: machine.sign(recording.run) }, exit, hasBegun };
}

/** A run that did not finish is stored too, and comes back beside its failure. */
export function storeRun(store: Store, recording: Recording): RunOutcome {
  const run = store.get(storingOrSaving([recording], () => store.add(recording)))!;
  return run.failure ? { ok: false, failure: run.failure, run } : { ok: true, run };
}
