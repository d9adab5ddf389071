/**
 * Measures one executable on one input, a process at a time. Separate processes differ more than the repetitions of
 * one do, so it takes several to say how well a time is known. Taking them singly lets a matrix interleave its trials.
 */
import { marginOf } from "./compare/significance.ts";
import { watchCrowding } from "./crowding.ts";
import { endingWith } from "./exit.ts";
import { cancellation, RunError } from "./failure.ts";
import { commitOf } from "./history/commit.ts";
import { defaultRepetitions, defaultTimingMs } from "./limits.ts";
import type { Failure, Progress, RunRequest } from "./run.ts";
import { medianAndSpread } from "./statistics.ts";
import type { Recording } from "./store.ts";
import type { PreparedInput } from "./subject.ts";

export interface Control {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** One process, which warms up and then times `repetitions` calls, or as many as fit in `budgetMs`. */
export interface Sitting extends Control {
  readonly input: PreparedInput;
  readonly repetitions: number;
  readonly budgetMs?: number;
}

/** What a toolchain makes of a program. Both reject with a `RunError` if there is nothing to keep. */
export interface Executable {
  /** Also traces a call, and gives the whole run as it would be with no other process. */
  profile(sitting: Sitting, request: Pick<RunRequest, "filter" | "counters">): Promise<Recording>;
  /** Gives the time of each call. */
  time(sitting: Sitting): Promise<readonly number[]>;
  /** Opens its device for the next program that is profiled, where that saves time. */
  readonly keepDeviceWarm?: () => void;
}

/** For a program of which each repetition is a process. */
export async function timeProcesses({ repetitions }: Sitting, record: () => Promise<Recording>): Promise<number[]> {
  const samplesUs = [];
  while (samplesUs.length < repetitions) {
    const { failure, medianUs } = (await record()).run;
    if (failure) throw new RunError(failure.kind, failure.message);
    samplesUs.push(medianUs);
  }
  return samplesUs;
}

const processCounts = { least: 3, most: 10, sharingRepetitions: 5 };

/** Timing ends once the confidence interval is within this share of the time, or once the further processes took this long. */
const enough = { margin: 0.02, ms: 1500 };

/** A program that has taken this long is not kept waiting even for the least number of processes. */
const patienceMs = 20_000;
const callsBesideTiming = 3;

export class Trial {
  readonly #executable: Executable;
  readonly #input: PreparedInput;
  readonly #request: Pick<RunRequest, "repetitions" | "filter" | "counters">;
  readonly #timed: { readonly samplesUs: readonly number[]; readonly crowding: number }[] = [];
  #first: Recording | undefined;
  #failure: Failure | undefined;
  #spentMs = 0;

  constructor(
    executable: Executable,
    input: PreparedInput,
    request: Pick<RunRequest, "repetitions" | "filter" | "counters">,
  ) {
    this.#executable = executable;
    this.#input = input;
    this.#request = request;
  }

  /** Whether another process would be of use. */
  get wantsMore(): boolean {
    const count = this.#timed.length;
    if (!this.canGoOn || this.#request.repetitions !== undefined) return this.canGoOn;
    return count < processCounts.least || (this.#spentMs < enough.ms && marginOf(this.#timing()) > enough.margin);
  }

  get canGoOn(): boolean {
    const { repetitions } = this.#request;
    const count = this.#timed.length;
    if (this.#failure) return false;
    if (repetitions !== undefined) return count < Math.min(repetitions, processCounts.sharingRepetitions);
    const callMs = (this.#first?.run.medianUs ?? 0) / 1000;
    return count < processCounts.most && this.#spentMs + callsBesideTiming * callMs < patienceMs;
  }

  /** Only the first step rejects for a fault of the program's. A later one's failure becomes the run's. */
  async step(control: Control): Promise<void> {
    const count = this.#timed.length;
    const sitting = { ...control, input: this.#input, ...this.#shareOf(count) };
    const started = performance.now();
    if (count > 0) control.onProgress?.({ stage: "timing", message: `Timing process ${count + 1}` });
    const endWatch = watchCrowding();
    try {
      const samplesUs = await (count > 0 ? this.#executable.time(sitting) : this.#profile(sitting));
      const crowding = endWatch();
      // Only the processes of this machine are watched.
      this.#timed.push({ samplesUs, crowding: this.#first?.run.target ? 1 : crowding });
    } catch (error) {
      endWatch();
      if (count === 0 || !(control.signal?.aborted || error instanceof RunError)) throw error;
      this.#failure = control.signal?.aborted ? cancellation : (error as RunError).failure;
    }
    if (count > 0) this.#spentMs += performance.now() - started;
  }

  /** There must have been a step. */
  get recording(): Recording {
    const first = this.#first!;
    if (first.run.failure) return first;
    return { ...first, run: { ...first.run, ...this.#timing(), ...endingWith(this.#failure) } };
  }

  async #profile(sitting: Sitting): Promise<readonly number[]> {
    const first = await this.#executable.profile(sitting, this.#request);
    this.#first = { ...first, run: { ...first.run, commit: await commitOf(first.sources) } };
    this.#failure = first.run.failure;
    return first.run.samplesUs;
  }

  #shareOf(process: number): Pick<Sitting, "repetitions" | "budgetMs"> {
    const { repetitions } = this.#request;
    if (repetitions === undefined) return { repetitions: defaultRepetitions, budgetMs: defaultTimingMs };
    return { repetitions: Math.ceil((repetitions - process) / processCounts.sharingRepetitions) };
  }

  #timing() {
    const samplesUs = this.#timed.flatMap((it) => it.samplesUs);
    const processes = this.#timed.map(({ samplesUs, crowding }) => ({
      repetitions: samplesUs.length,
      fastestUs: Math.min(...samplesUs),
      crowding,
    }));
    return { samplesUs, processes, ...medianAndSpread(samplesUs) };
  }
}
