/** `kenaz autotune`. */
import type { Backend } from "../compiler/program-map.ts";
import { RunError } from "../profiles/failure.ts";
import { formatCount, formatDuration, plural } from "../profiles/format.ts";
import type { Trial, TunedInput, TunedParameter, TuneRequest, Tuning } from "../profiles/tuning/shapes.ts";
import { tune } from "../profiles/tuning/tune.ts";
import { type InputLists, inputsOf } from "./commands/run-options.ts";
import { withControl } from "./control.ts";
import { printJson } from "./report.ts";
import { showStatus } from "./status.ts";
import { formatTable, printable, shortPath, type Column } from "./table.ts";

export interface AutotuneOptions extends InputLists {
  readonly target?: string;
  readonly backend?: Backend;
  readonly device?: string;
  readonly entry?: string;
  readonly specFile?: string;
  readonly runs?: number;
  readonly timeout?: number;
  readonly tuning?: string;
  readonly futhark?: string;
  readonly skipCompilation?: true;
  readonly passOption?: readonly string[];
  readonly dryRun?: true;
  readonly verbose?: true;
  readonly json?: true;
}

function requestOf(path: string, options: AutotuneOptions): TuneRequest {
  const { target, backend, device, entry } = options;
  const inputs = inputsOf(options);
  return {
    ...{ path, target, backend, device, entry, inputs, specificationFile: options.specFile },
    ...{ repetitions: options.runs, timeoutSeconds: options.timeout, executableOptions: options.passOption },
    ...{ compiler: options.futhark, executable: options.skipCompilation && path.replace(/\.fut$/, "") },
    ...{ extension: options.tuning, isDryRun: options.dryRun },
  };
}

const factor = (speedup: number) => `${speedup.toFixed(2)}×`;

const describeTrial = ({ parameter, value, speedup, problem, isKept }: Trial): string =>
  printable(`${parameter}=${value}: ${speedup === undefined ? problem : factor(speedup)}${isKept ? ", kept" : ""}`);

const parameterColumns: Column<TunedParameter>[] = [
  { title: "Parameter", cell: ({ name }) => name },
  { title: "Default", isFigure: true, cell: ({ initial }) => (initial === undefined ? "" : formatCount(initial)) },
  { title: "Best", isFigure: true, cell: ({ value }) => (value === undefined ? "default" : formatCount(value)) },
];

const inputColumns: Column<TunedInput>[] = [
  { title: "Input", cell: ({ entry, label }) => (entry === "main" ? label : `${entry}: ${label}`) },
  { title: "Default", isFigure: true, cell: ({ defaultUs }) => formatDuration(defaultUs) },
  { title: "Tuned", isFigure: true, cell: ({ tunedUs }) => formatDuration(tunedUs) },
  { title: "Speed-up", isFigure: true, cell: ({ defaultUs, tunedUs }) => factor(defaultUs / tunedUs) },
];

function describeTuning({ backend, parameters, trials, inputs, speedup, file }: Tuning): string {
  if (parameters.length === 0) return `No parameter bears on these inputs on the ${backend} back end.`;
  const tried = plural(trials.length, "other setting");
  const saved = file ? `Later runs use ${printable(shortPath(file))}.` : "The tuning file is unchanged.";
  const verdict =
    speedup > 1
      ? `${factor(speedup)} as fast as the defaults, the best of ${tried}. ${saved}`
      : `${trials.length > 0 ? `The defaults are the best, against ${tried}.` : "No other setting changes how these inputs are run."}`;
  return [formatTable(parameterColumns, parameters), formatTable(inputColumns, inputs), verdict].join("\n\n");
}

export async function autotune(path: string, options: AutotuneOptions): Promise<void> {
  let told = 0;
  function tell(trials: readonly Trial[] = []): void {
    showStatus();
    for (const trial of trials.slice(told)) {
      if (options.verbose || trial.problem?.startsWith("The result changes")) console.error(describeTrial(trial));
    }
    told = trials.length;
  }
  const tuning = await withControl(({ signal, onProgress }) =>
    tune(requestOf(path, options), {
      signal,
      onProgress(progress) {
        tell(progress.search?.trials);
        onProgress(progress);
      },
    }).catch((error: unknown) => {
      throw signal.aborted ? new RunError("cancelled", "The search was cancelled, and nothing was written.") : error;
    }),
  );
  tell(tuning.trials);
  if (options.json) printJson(tuning);
  else console.log(describeTuning(tuning));
}
