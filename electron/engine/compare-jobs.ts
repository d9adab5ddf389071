/** Comparisons, toolchains and matrices, for the window. */
import { compareRuns } from "../../profiles/compare/comparison.ts";
import { diffRuns, type DiffRequest } from "../../profiles/compare/diffs.ts";
import { findRun } from "../../profiles/history/references.ts";
import { kernelsAcross, scalingsOf } from "../../profiles/matrix/charts.ts";
import { listMatrices, openLedger, readMatrix } from "../../profiles/matrix/ledger.ts";
import { planMatrix } from "../../profiles/matrix/plan.ts";
import { runMatrix } from "../../profiles/matrix/run.ts";
import { settingSweepOf } from "../../profiles/matrix/settings.ts";
import type { MatrixRequest } from "../../profiles/matrix/shapes.ts";
import type { Store } from "../../profiles/store.ts";
import { addToolchain, listToolchains, removeToolchain } from "../../profiles/toolchains/registry.ts";
import type { Control } from "../../profiles/trial.ts";

export const compareJobs = (store: () => Store, control: Control) => ({
  compare: (before: number, after: number) => compareRuns(findRun(store(), before), findRun(store(), after), store()),
  diff: (before: number, after: number, request: DiffRequest) =>
    diffRuns(findRun(store(), before), findRun(store(), after), store(), request),

  toolchains: () => listToolchains(store()),
  addToolchain: (name: string, command: string) => addToolchain(store(), name, command),
  removeToolchain: (name: string) => removeToolchain(store(), name),

  planMatrix: async (request: MatrixRequest) => openLedger(store(), await planMatrix(request, store())),
  runMatrix: (id: number) => runMatrix(id, { store: store(), ...control }),
  matrices: () => listMatrices(store()),
  matrix: (id: number) => {
    const matrix = readMatrix(store(), id);
    return { ...matrix, scalings: scalingsOf(store(), matrix), sweep: settingSweepOf(matrix) };
  },
  matrixKernels: (runs: readonly (number | undefined)[]) => kernelsAcross(store(), runs),
});

export type CompareJobs = ReturnType<typeof compareJobs>;
