/** The work that is too slow or too risky for the main process. It runs on the engine's threads. */
import { parentPort } from "node:worker_threads";
import { listDevices } from "../../compiler/driver/devices.ts";
import { analyse } from "../../profiles/analysis/analyse.ts";
import { rankDevices } from "../../profiles/devices.ts";
import { RunError } from "../../profiles/failure.ts";
import type { RunFilter } from "../../profiles/history/search.ts";
import { recordRun } from "../../profiles/record.ts";
import type { Progress, Run, RunOutcome, RunRequest } from "../../profiles/run.ts";
import { openStore, type Store } from "../../profiles/store.ts";
import { addTarget } from "../../profiles/targets/adding.ts";
import type { TargetDefinition } from "../../profiles/targets/shapes.ts";
import type { DeviceChoice, RunDetails } from "../bridge.ts";
import { compareJobs } from "./compare-jobs.ts";
import { editingJobs } from "../editing/jobs.ts";
import { exploreJobs } from "./explore-jobs.ts";
import { inspectJobs } from "./inspect-jobs.ts";
import type { Notice } from "./messages.ts";
import { storedJobs } from "./stored-jobs.ts";
import { timelineJobs } from "./timeline-jobs.ts";

export interface JobControl {
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

let opened: Store | undefined;
const store = () =>
  (opened ??= openStore(undefined, (text) => parentPort?.postMessage({ kind: "notice", text } satisfies Notice)));

function storedRun(id: number): Run {
  const run = store().get(id);
  if (!run) throw new Error(`Run #${id} is no longer in the store.`);
  return run;
}

export const jobs = (control: JobControl) => ({
  ...compareJobs(store, control),
  ...editingJobs(control.signal),
  ...timelineJobs(store),
  ...inspectJobs(store, control),
  ...exploreJobs(store, control),
  ...storedJobs(store, control),
  addTarget: (target: TargetDefinition) => addTarget(target, control),
  devices: async (): Promise<DeviceChoice[]> => {
    const { devices, missing } = await listDevices();
    return [...rankDevices(devices), ...missing.map(({ backend }) => ({ backend, id: "", name: "not available" }))];
  },
  record: async (request: RunRequest): Promise<RunOutcome> => {
    try {
      return await recordRun(request, { store: store(), expectsMore: true, ...control });
    } catch (error) {
      if (error instanceof RunError) return { ok: false, failure: error.failure };
      throw error;
    }
  },

  runs: (filter: RunFilter) => store().list(filter),
  details: (id: number): RunDetails => {
    const run = storedRun(id);
    return {
      run,
      analysis: analyse(run),
      texts: Object.fromEntries(run.sources.map(({ path, hash }) => [path, store().text(hash)])),
      previous: store().previous(id),
    };
  },
});

export type Jobs = ReturnType<typeof jobs>;
export type ResultOf<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;
