/** `kenaz matrix`. */
import type { Backend } from "../../compiler/program-map.ts";
import { RunError } from "../../profiles/failure.ts";
import { kernelsAcross, scalingsOf } from "../../profiles/matrix/charts.ts";
import { listMatrices, openLedger, readLedger, readMatrix } from "../../profiles/matrix/ledger.ts";
import { planMatrix } from "../../profiles/matrix/plan.ts";
import { runMatrix } from "../../profiles/matrix/run.ts";
import { settingSweepOf } from "../../profiles/matrix/settings.ts";
import type { MatrixRequest, MatrixSummary } from "../../profiles/matrix/shapes.ts";
import type { Store } from "../../profiles/store.ts";
import { type InputLists, inputsOf } from "../commands/run-options.ts";
import { settingsOf, type SettingOptions } from "../commands/setting-options.ts";
import { withControl } from "../control.ts";
import { printJson, reportFailure } from "../report.ts";
import { formatTable, type Column } from "../table.ts";
import { withStore } from "../stored/with-store.ts";
import { matrixText } from "./matrix-text.ts";
import { pageFor } from "./page.ts";

export interface MatrixOptions extends InputLists, SettingOptions {
  readonly sweep?: readonly string[];
  readonly toolchain?: readonly string[];
  readonly target?: readonly string[];
  readonly jobs?: number;
  readonly backend?: readonly Backend[];
  readonly device?: string;
  readonly entry?: string;
  readonly sizes?: string;
  readonly runs?: number;
  readonly resume?: number | true;
  readonly show?: number | true;
  readonly kernels?: true;
  readonly markdown?: true;
  readonly json?: true;
}

function requestOf(paths: readonly string[], options: MatrixOptions): MatrixRequest {
  const { entry, device, backend = [undefined] } = options;
  const given = inputsOf(options);
  return {
    programs: paths.map((path) => ({ path, entry, inputs: given.length > 0 ? given : "tests" })),
    devices: backend.map((backend) => ({ backend, device })),
    ...{ targets: options.target, jobs: options.jobs },
    ...{ sweep: options.sweep?.join(" "), settings: settingsOf(options) },
    ...{ sizes: options.sizes, toolchains: options.toolchain, repetitions: options.runs },
  };
}

const listColumns: readonly Column<MatrixSummary>[] = [
  { title: "Matrix", isFigure: true, cell: ({ id }) => id },
  { title: "Programs", cell: ({ title }) => title },
  { title: "Measured", isFigure: true, cell: ({ measured, total }) => `${measured} of ${total}` },
];

function list(store: Store, { json }: MatrixOptions): void {
  const summaries = listMatrices(store);
  if (json) printJson(summaries);
  else if (summaries.length > 0) console.log(formatTable(listColumns, summaries));
  else console.error("No matrix yet. Start one with: kenaz matrix program.fut --toolchain kenaz,futhark");
}

export const matrix = (paths: readonly string[], options: MatrixOptions) =>
  withStore(async (store) => {
    const earlier = options.resume ?? options.show;
    if (earlier === undefined && paths.length === 0) return list(store, options);
    if (earlier !== undefined && paths.length > 0)
      throw new RunError("input", "A matrix that was started already has its programs.");
    const id =
      earlier === undefined
        ? openLedger(store, await withControl((control) => planMatrix(requestOf(paths, options), store, control)))
        : readLedger(store, earlier === true ? undefined : earlier).id;
    const losses = options.show ? [] : await withControl((control) => runMatrix(id, { store, ...control }));
    for (const message of losses) reportFailure({ kind: "disconnected", message });

    const read = readMatrix(store, id);
    const kernels =
      options.kernels &&
      read.cells.map((cells) =>
        kernelsAcross(
          store,
          cells.map(({ run }) => run?.id),
        ),
      );
    const report = { ...read, scalings: scalingsOf(store, read), sweep: settingSweepOf(read), kernels };
    if (options.json) printJson(report);
    else console.log(matrixText(report, pageFor(options)));
    if (read.measured < read.total) console.error(`\nGo on with: kenaz matrix --resume ${id}`);
    if (!options.show && read.cells.flat().some(({ run }) => !run)) process.exitCode ??= 1;
  });
