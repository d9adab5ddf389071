/** `kenaz profile`. */
import { readFileSync } from "node:fs";
import type { Backend } from "../compiler/program-map.ts";
import { recordRun } from "../profiles/record.ts";
import type { Run } from "../profiles/run.ts";
import type { Store } from "../profiles/store.ts";
import { filterOf, type PartOptions } from "./commands/part-options.ts";
import { inputOf, type InputOptions } from "./commands/run-options.ts";
import { settingsOf, type SettingOptions } from "./commands/setting-options.ts";
import { withControl } from "./control.ts";
import { reportFailure } from "./report.ts";
import { showRun, type ShowOptions } from "./show-run.ts";
import { withStore } from "./stored/with-store.ts";

export interface ProfileOptions extends ShowOptions, InputOptions, PartOptions, SettingOptions {
  readonly target?: string;
  readonly backend?: Backend;
  readonly device?: string;
  readonly entry?: string;
  readonly toolchain?: string;
  readonly runs?: number;
  readonly tuning?: boolean;
  readonly counters?: true;
  readonly kernels?: string;
}

/** Reports a failure. A program that began and did not finish still gives its run. */
export async function recordProgram(store: Store, path: string, options: ProfileOptions): Promise<Run | undefined> {
  const { target, backend, device, entry, toolchain, counters, runs: repetitions } = options;
  const request = {
    ...{ path, target, backend, device, entry, toolchain, repetitions, counters },
    kernels: options.kernels && new TextDecoder().decode(readFileSync(options.kernels)),
    isUntuned: options.tuning === false,
    input: inputOf(options),
    filter: filterOf(options),
    settings: settingsOf(options),
  };
  const outcome = await withControl((control) => recordRun(request, { store, ...control }));
  if (!outcome.ok) reportFailure(outcome.failure);
  return outcome.run;
}

export const profile = (path: string, options: ProfileOptions) =>
  withStore(async (store) => {
    const run = await recordProgram(store, path, options);
    if (run && (options.json || !run.failure)) showRun(store, run, options);
    else if (run) console.error(`Its events until then are stored: see \`kenaz timeline ${run.id}\`.`);
  });
