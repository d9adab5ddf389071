/** Runs an executable once, for all of a run's measurements. */
import {
  EventKind,
  launch,
  measurements,
  type EventBatch,
  type LaunchResult,
  type Measurement,
} from "../native/index.ts";
import type { Program } from "./build-cache.ts";
import { packEvents, type Rows } from "./event-table.ts";
import { explainExit } from "./exit.ts";
import { defaultRepetitions, defaultTimingMs, mostStoredEvents } from "./limits.ts";
import type { Progress } from "./run.ts";
import { Tally } from "./tally.ts";

export interface MeasureOptions {
  readonly program: Program;
  readonly entry: string;
  readonly selector: string;
  readonly inputFile: string;
  readonly outputFile: string;
  readonly repetitions: number | undefined;
  readonly signal: AbortSignal | undefined;
  readonly onProgress: (progress: Progress) => void;
}

export interface Measured extends Pick<LaunchResult, "dumps"> {
  readonly device: string;
  readonly samplesUs: readonly number[];
  readonly overheads: { readonly startUpUs: number; readonly deviceCompileUs: number; readonly inputUs: number };
  readonly tally: Tally;
  readonly events: Uint8Array;
}

/** The traced repetition comes last, so that it sees the program as warm as the untraced ones do. */
export async function measure(options: MeasureOptions): Promise<Measured> {
  const { program, entry, selector, repetitions, signal } = options;
  const untraced = Array<Measurement>(repetitions ?? defaultRepetitions).fill("untraced");
  const collector = new Collector(new Tally(program.map), options.onProgress);
  const result = await launch({
    executable: program.executable,
    args: ["-b", "-e", entry, `--cache-file=${program.deviceCache}`, ...(selector ? ["-d", selector] : [])],
    stdin: { file: options.inputFile },
    stdoutFile: options.outputFile,
    outputLimit: 2 ** 14,
    repetitions: ["warmUp", ...untraced, "synchronous"],
    untracedBudgetMs: repetitions === undefined ? defaultTimingMs : undefined,
    onEvents: (batch) => collector.add(batch),
    signal,
  });
  signal?.throwIfAborted();
  if (result.status !== 0 || !result.device) throw explainExit(result, collector.hasBegun);
  const { samplesUs, overheads, tally, kept } = collector;
  return { device: result.device.name, dumps: result.dumps, samplesUs, overheads, tally, events: packEvents(kept) };
}

const progressOf: Partial<Record<Measurement, Progress>> = {
  warmUp: { stage: "timing", message: "Warming up" },
  untraced: { stage: "timing", message: "Timing" },
  synchronous: { stage: "tracing", message: "Tracing kernels" },
};

/** Sorts a process's events into the run's measurements. */
class Collector {
  readonly samplesUs: number[] = [];
  readonly overheads = { startUpUs: 0, deviceCompileUs: 0, inputUs: 0 };
  readonly tally: Tally;
  readonly kept: Rows[] = [];
  readonly #onProgress: (progress: Progress) => void;
  #measurement: Measurement | undefined;
  #isTracing = false;
  #room = mostStoredEvents;

  constructor(tally: Tally, onProgress: (progress: Progress) => void) {
    this.tally = tally;
    this.#onProgress = onProgress;
  }

  get hasBegun(): boolean {
    return this.#measurement !== undefined;
  }

  add(table: EventBatch): void {
    let [from, to] = [0, 0];
    for (let row = 0; row < table.count; row++) {
      const kind = table.kind[row];
      if (kind === EventKind.beginRepetition) this.#begin(measurements[table.detail[row]]);
      const us = (table.end[row] - table.start[row]) / 1000;
      if (kind === EventKind.deviceCompile) this.overheads.deviceCompileUs += us;
      if (this.#isTracing) {
        this.tally.add(table, row);
        if (to === 0) from = row;
        to = row + 1;
        this.#isTracing = kind !== EventKind.endRepetition;
        continue;
      }
      if (kind === EventKind.startUp) this.overheads.startUpUs += us;
      else if (kind === EventKind.input) this.overheads.inputUs += us;
      else if (kind === EventKind.endRepetition && this.#measurement === "untraced") this.samplesUs.push(us);
    }
    const count = Math.min(to - from, this.#room);
    if (count > 0) this.kept.push({ table, from, to: from + count });
    this.#room -= count;
  }

  #begin(measurement: Measurement): void {
    const progress = progressOf[measurement];
    if (progress && measurement !== this.#measurement) this.#onProgress(progress);
    this.#measurement = measurement;
    this.#isTracing = measurement === "synchronous";
  }
}
