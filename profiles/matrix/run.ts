/**
 * Measures a matrix, a row at a time. The cells of a row take turns, a process each, and each round starts one cell
 * later, so that neither drift nor following a certain neighbour favours any of them.
 */
import { mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { withScratchFolder } from "../../compiler/driver/c-compiler.ts";
import { withCeilings } from "../analysis/ceilings.ts";
import { failureOf } from "../failure.ts";
import type { RecordOptions } from "../record.ts";
import type { Recording } from "../store.ts";
import { loadSubject, prepareInput, type Subject } from "../subject.ts";
import { thisMachine } from "../targets/machine.ts";
import { buildWith } from "../toolchains/build.ts";
import { findToolchain } from "../toolchains/registry.ts";
import { Trial, type Control, type Executable } from "../trial.ts";
import { storingOrSaving } from "../unstored.ts";
import { readLedger, writeRow, type Outcome } from "./ledger.ts";
import type { MatrixColumn, MatrixRow } from "./shapes.ts";

/** A program with its own `main` gives one time a process. */
const processesOfWhole = 5;

/** Gives the message of a failure that is the cell's own. Cancelling is not one. */
async function attempt<Value>(work: () => Promise<Value>, signal: AbortSignal | undefined): Promise<Value | string> {
  const outcome = await work().catch((error: unknown) => {
    signal?.throwIfAborted();
    const failure = failureOf(error);
    if (!failure || failure.kind === "store") throw error;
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

/** Measures the rows that lack a run. When cancelled it resolves, and keeps the rows that were finished. */
export async function runMatrix(id: number, options: RecordOptions): Promise<void> {
  const { store, signal, onProgress } = options;
  const { plan, outcomes } = readLedger(store, id);
  const { rows, columns } = plan;
  const isKept = (outcome: Outcome) => typeof outcome === "number" && store.list({ id: outcome }).length > 0;
  const open = [...rows.keys()].filter((row) => !outcomes[row]?.every(isKept));
  let done = rows.length - open.length;

  const controlOf = (
    { path, label }: MatrixRow,
    column?: MatrixColumn,
  ): Required<Pick<Control, "onProgress">> & Control => ({
    signal,
    onProgress({ stage, message }) {
      const place = [basename(path), label, column?.label].filter(Boolean).join(", ");
      onProgress?.({
        stage,
        message: `Row ${done + 1} of ${rows.length} (${place}): ${message}`,
        share: done / rows.length,
      });
    },
  });

  async function buildAll(subject: Subject, row: MatrixRow, scratch: string): Promise<(Executable | string)[]> {
    const executables = [];
    for (const column of columns) {
      const target = { ...column, machine: thisMachine };
      controlOf(row, column).onProgress({ stage: "compiling", message: "Compiling" });
      const request = { subject, target, scratch: mkdtempSync(join(scratch, "build-")), signal };
      executables.push(await attempt(async () => buildWith(findToolchain(store, target.toolchain), request), signal));
    }
    return executables;
  }

  async function measure(
    subject: Subject,
    row: MatrixRow,
    executables: readonly (Executable | string)[],
    scratch: string,
  ) {
    controlOf(row).onProgress({ stage: "preparing", message: "Preparing the input" });
    const input = await attempt(() => prepareInput(subject, row.input, join(scratch, "input"), signal), signal);
    const repetitions = plan.repetitions ?? (subject.written?.isWhole ? processesOfWhole : undefined);
    const trials = executables.map((it) =>
      typeof it === "string" ? it : typeof input === "string" ? input : new Trial(it, input, { repetitions }),
    );
    await interleave(trials, (column) => controlOf(row, columns[column]));
    const recordings: (Recording | string)[] = [];
    for (const trial of trials) {
      if (typeof trial === "string") recordings.push(trial);
      else
        recordings.push(trial.recording.run.failure?.message ?? (await withCeilings(trial.recording, controlOf(row))));
    }
    return recordings;
  }

  try {
    for (const positions of Map.groupBy(open, (row) =>
      JSON.stringify([rows[row].entry, rows[row].path, rows[row].settings]),
    ).values()) {
      await withScratchFolder(async (scratch) => {
        const first = rows[positions[0]];
        const settings = { ...plan.settings, ...first.settings };
        const subject = await attempt(() => loadSubject({ ...first, settings, unsaved: plan.texts }), signal);
        const executables = typeof subject === "string" ? [] : await buildAll(subject, first, scratch);
        for (const row of positions) {
          const recordings =
            typeof subject === "string"
              ? columns.map(() => subject)
              : await measure(subject, rows[row], executables, scratch);
          const outcomes = () => recordings.map((it) => (typeof it === "string" ? it : store.add(it)));
          const measured = recordings.filter((it) => typeof it !== "string");
          storingOrSaving(measured, () => store.atomically(() => writeRow(store, id, row, outcomes())));
          done++;
        }
      });
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}
