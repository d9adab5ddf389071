/**
 * Measures one row of a matrix. Its cells take turns, a process each, and each round starts one cell later, so that
 * neither drift nor following a certain neighbour favours any of them.
 */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { makeFolder } from "../../compiler/driver/folders.ts";
import { withCeilings } from "../analysis/ceilings.ts";
import { failureOf, RunError } from "../failure.ts";
import type { Recording, Store } from "../store.ts";
import { loadSubject, prepareInput, type Subject } from "../subject.ts";
import type { Machine } from "../targets/machine.ts";
import { buildWith } from "../toolchains/build.ts";
import { findToolchain } from "../toolchains/registry.ts";
import { Trial, type Control, type Executable } from "../trial.ts";
import type { MatrixColumn, MatrixPlan, MatrixRow } from "./shapes.ts";

type ControlOf = (column?: MatrixColumn) => Required<Control>;

/** A program with its own `main` gives one time a process. */
const processesOfWhole = 5;

/** Gives the message of a failure that is the cell's own. Cancelling is not one, nor is a lost target. */
async function attempt<Value>(work: () => Promise<Value>, signal: AbortSignal | undefined): Promise<Value | string> {
  const outcome = await work().catch((error: unknown) => {
    signal?.throwIfAborted();
    const failure = failureOf(error);
    if (!failure || failure.kind === "store" || failure.kind === "disconnected") throw error;
    return failure.message;
  });
  signal?.throwIfAborted();
  return outcome;
}

/** Steps the trials in turn until none wants more. One whose first step fails is replaced by the reason. */
export async function interleave(trials: (Trial | string)[], controlOf: (column: number) => Control): Promise<void> {
  for (let round = 0; trials.some((trial) => typeof trial !== "string" && trial.wantsMore); round++) {
    for (const turn of trials.keys()) {
      const column = (turn + round) % trials.length;
      const [trial, control] = [trials[column], controlOf(column)];
      if (typeof trial === "string" || !trial.canGoOn) continue;
      trials[column] = (await attempt(() => trial.step(control), control.signal)) ?? trial;
    }
  }
}

/** One machine's part in a matrix. It keeps the executables of the program that it is at. */
export class RowMeasurer {
  readonly #plan: MatrixPlan;
  readonly #store: Store;
  readonly #machine: Machine;
  readonly #scratch: string;
  #built: { key: string; subject: Subject | string; executables: (Executable | string)[] } | undefined;

  constructor(plan: MatrixPlan, store: Store, machine: Machine, scratch: string) {
    this.#plan = plan;
    this.#store = store;
    this.#machine = machine;
    this.#scratch = scratch;
  }

  /** Gives each column's run, or why there is none. */
  async measure(row: MatrixRow, controlOf: ControlOf): Promise<(Recording | string)[]> {
    const { columns } = this.#plan;
    const { signal, onProgress } = controlOf();
    const { subject, executables } = await this.#build(row, controlOf);
    if (typeof subject === "string") return columns.map(() => subject);
    onProgress({ stage: "preparing", message: "Preparing the input" });
    const input = await attempt(() => prepareInput(subject, row.input, join(this.#scratch, "input"), signal), signal);
    const repetitions = this.#plan.repetitions ?? (subject.written?.isWhole ? processesOfWhole : undefined);
    const trials = executables.map((it) =>
      typeof it === "string" ? it : typeof input === "string" ? input : new Trial(it, input, { repetitions }),
    );
    await interleave(trials, (column) => controlOf(columns[column]));
    const recordings: (Recording | string)[] = [];
    for (const trial of trials) {
      const failure = typeof trial === "string" ? undefined : trial.recording.run.failure;
      if (failure?.kind === "disconnected") throw new RunError(failure.kind, failure.message);
      if (typeof trial === "string") recordings.push(trial);
      else recordings.push(failure?.message ?? (await withCeilings(trial.recording, controlOf(), this.#machine)));
    }
    return recordings;
  }

  async #build(row: MatrixRow, controlOf: ControlOf) {
    const key = JSON.stringify([row.path, row.entry, row.settings]);
    if (this.#built?.key === key) return this.#built;
    const { signal } = controlOf();
    const settings = { ...this.#plan.settings, ...row.settings };
    const subject = await attempt(() => loadSubject({ ...row, settings, unsaved: this.#plan.texts }), signal);
    const [folder, executables] = [join(this.#scratch, "builds"), [] as (Executable | string)[]];
    rmSync(folder, { recursive: true, force: true });
    for (const [at, column] of this.#plan.columns.entries()) {
      if (typeof subject === "string") break;
      controlOf(column).onProgress({ stage: "compiling", message: "Compiling" });
      const request = {
        subject,
        target: { ...column, machine: this.#machine },
        scratch: join(folder, `${at}`),
        signal,
      };
      makeFolder(request.scratch);
      executables.push(
        await attempt(async () => buildWith(findToolchain(this.#store, column.toolchain), request), signal),
      );
    }
    return (this.#built = { key, subject, executables });
  }
}
