/** Runs an executable on one input under any settings, and checks that the result stays the same. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findDifference } from "../../compiler/testing/compare-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { EventKind, measurements, type EventBatch, type Measurement } from "../../native/index.ts";
import { explainExit } from "../exit.ts";
import { RunError } from "../failure.ts";
import { hashFile } from "../input-file.ts";
import { quartiles } from "../statistics.ts";
import type { Machine } from "../targets/machine.ts";
import type { Outcome } from "./search.ts";
import type { Settings } from "./shapes.ts";
import { optionsOf } from "./tuning-file.ts";

export interface WorkloadOptions {
  readonly machine: Machine;
  readonly executable: string;
  readonly deviceCache: string;
  readonly args: readonly string[];
  readonly inputFile: string;
  /** A folder of its own. */
  readonly scratch: string;
  readonly repetitions: number | undefined;
  /** For the first process. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
}

const timing = { repetitions: 200, withoutEvents: 10, budgetMs: 150 };

/** A later process may take this much longer than the first, and this long besides to compile other kernels. */
const patience = { factor: 4, ms: 10_000 };

/** What a process's events say of its time, and of the way that its traced repetition took. */
class Observer {
  readonly samplesUs: number[] = [];
  /** Blocks and threads are summed over a kernel's launches. */
  readonly launches = new Map<number, { count: number; us: number; blocks: number; threads: number }>();

  add({ count, kind, detail, reference, start, end, blocks, threads }: EventBatch): void {
    for (let row = 0; row < count; row++) {
      if (kind[row] === EventKind.endRepetition && measurements[detail[row]] === "untraced") {
        this.samplesUs.push((end[row] - start[row]) / 1000);
      }
      if (kind[row] !== EventKind.launch) continue;
      const sums = this.launches.get(reference[row]) ?? { count: 0, us: 0, blocks: 0, threads: 0 };
      this.launches.set(reference[row], sums);
      sums.count++;
      sums.us += Math.max(end[row] - start[row], 1) / 1000;
      sums.blocks += blocks[3 * row];
      sums.threads += threads[3 * row];
    }
  }

  get route(): string {
    return [...this.launches]
      .map(([kernel, { blocks, threads }]) => `${kernel} ${blocks} ${threads}`)
      .sort()
      .join();
  }
}

export class Workload {
  /** Known after the first process. */
  writesEvents = false;
  readonly #options: WorkloadOptions;
  #expected: { readonly path: string; readonly hash: string } | undefined;
  #timeoutMs: number;

  constructor(options: WorkloadOptions) {
    this.#options = options;
    this.#timeoutMs = options.timeoutMs;
  }

  /** Its result is what all later ones must be. Rejects with a `RunError` if the program fails. */
  async runFirst(settings: Settings): Promise<Outcome> {
    const [started, output] = [performance.now(), join(this.#options.scratch, "expected")];
    const outcome = await this.#run(settings, output);
    this.#timeoutMs = patience.factor * (performance.now() - started) + patience.ms;
    this.#expected = await hashFile(output);
    return outcome;
  }

  async probe(settings: Settings): Promise<Outcome> {
    const output = join(this.#options.scratch, "output");
    try {
      const outcome = await this.#run(settings, output);
      const difference = await this.#differenceOf(output);
      return difference ? { ...outcome, timeUs: Infinity, problem: difference } : outcome;
    } catch (error) {
      if (!(error instanceof RunError) || error.failure.kind === "disconnected") throw error;
      return { timeUs: Infinity, problem: error.message.split("\n")[0], route: "failed", launches: new Map() };
    }
  }

  async #run(settings: Settings, stdoutFile: string): Promise<Outcome> {
    const { machine, executable, deviceCache, args, inputFile, scratch, repetitions, signal } = this.#options;
    const timesFile = join(scratch, "times");
    const observer = new Observer();
    const exit = await machine.launch({
      executable,
      args: [
        `--cache-file=${deviceCache}`,
        ...args,
        ...["-b", "-r", `${repetitions ?? timing.withoutEvents}`, "-t", timesFile],
        ...optionsOf(settings),
      ],
      stdin: { file: inputFile },
      stdoutFile,
      writes: [timesFile],
      keeps: [deviceCache],
      outputLimit: 2 ** 14,
      repetitions: ["warmUp", ...Array<Measurement>(repetitions ?? timing.repetitions).fill("untraced"), "timeline"],
      untracedBudgetMs: repetitions === undefined ? timing.budgetMs : undefined,
      onEvents: (batch) => observer.add(batch),
      signal,
      timeoutMs: Number.isFinite(this.#timeoutMs) ? this.#timeoutMs : undefined,
    });
    signal?.throwIfAborted();
    if (exit.cancelled) throw new RunError("run", `It took longer than ${Math.round(this.#timeoutMs / 1000)} s.`);
    if (exit.status !== 0) throw explainExit(exit, true);
    const { samplesUs, launches, route } = observer;
    this.writesEvents = samplesUs.length > 0;
    if (this.writesEvents) return { timeUs: quartiles(samplesUs).median, route, launches };
    const wholeUs = readFileSync(timesFile, "utf8").trim().split("\n").map(Number);
    return { timeUs: Math.max(1, quartiles(wholeUs).median), route: JSON.stringify(settings), launches };
  }

  /** Another version may group a sum differently, so floats are compared as tests compare them. */
  async #differenceOf(output: string): Promise<string | undefined> {
    const expected = this.#expected!;
    if ((await hashFile(output)).hash === expected.hash) return undefined;
    const difference = findDifference(readValues(readFileSync(output)), readValues(readFileSync(expected.path)));
    return difference && `The result changes: ${difference}.`;
  }
}
