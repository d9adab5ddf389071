/** `kenaz profile`. */
import { readFileSync } from "node:fs";
import type { Backend } from "../compiler/program-map.ts";
import { recordRun } from "../profiles/record.ts";
import type { Input } from "../profiles/run.ts";
import { withControl } from "./control.ts";
import { reportFailure } from "./report.ts";
import { showRun, type ShowOptions } from "./show-run.ts";
import { withStore } from "./stored/with-store.ts";

export interface ProfileOptions extends ShowOptions {
  readonly backend?: Backend;
  readonly device?: string;
  readonly entry?: string;
  readonly toolchain?: string;
  readonly input?: string;
  readonly values?: string;
  readonly random?: string;
  readonly runs?: number;
  readonly tuning?: boolean;
  readonly counters?: true;
  readonly kernels?: string;
}

export function inputOf({
  input,
  values,
  random,
}: Pick<ProfileOptions, "input" | "values" | "random">): Input | undefined {
  if (input !== undefined) return { kind: "file", path: input === "-" ? "/dev/stdin" : input };
  if (values !== undefined) return { kind: "values", text: values };
  return random === undefined ? undefined : { kind: "random", shapes: random };
}

export const profile = (path: string, options: ProfileOptions) =>
  withStore(async (store) => {
    const { backend, device, entry, toolchain, counters, runs: repetitions } = options;
    const kernels = options.kernels && new TextDecoder().decode(readFileSync(options.kernels));
    const request = {
      kernels,
      path,
      backend,
      device,
      entry,
      toolchain,
      repetitions,
      counters,
      isUntuned: options.tuning === false,
      input: inputOf(options),
    };
    const outcome = await withControl((control) => recordRun(request, { store, ...control }));
    if (outcome.ok) showRun(store, outcome.run, options);
    else reportFailure(outcome.failure);
  });
