/** Matrices in the store: the plan of each, and how far it has come. */
import { basename } from "node:path";
import { cautionsOf } from "../compare/differences.ts";
import { judge } from "../compare/significance.ts";
import { RunError } from "../failure.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import { summaryOf } from "../summaries.ts";
import type { Matrix, MatrixCell, MatrixPlan, MatrixSummary } from "./shapes.ts";

/** A run's id, or why there is none. */
export type Outcome = number | string;

export interface Ledger {
  readonly id: number;
  readonly startedAt: string;
  readonly plan: MatrixPlan;
  /** By row, and then by column. A row is measured whole or not at all. */
  readonly outcomes: readonly (readonly Outcome[] | null)[];
}

export function openLedger(store: Store, plan: MatrixPlan): number {
  const values = [new Date().toISOString(), JSON.stringify(plan), JSON.stringify(plan.rows.map(() => null))];
  const insert = "INSERT INTO matrices (started_at, plan, cells) VALUES (?, ?, ?) RETURNING id";
  return store.query<{ id: number }>(insert, ...values)[0].id;
}

export function writeRow(store: Store, id: number, row: number, outcomes: readonly Outcome[]): void {
  store.execute(
    "UPDATE matrices SET cells = json_set(cells, ?, json(?)) WHERE id = ?",
    `$[${row}]`,
    JSON.stringify(outcomes),
    id,
  );
}

/** Newest first. */
function ledgers(store: Store, id: number | undefined, limit: number): Ledger[] {
  const query =
    "SELECT id, started_at AS startedAt, plan, cells FROM matrices WHERE id = coalesce(?, id) ORDER BY id DESC LIMIT ?";
  return store
    .query<{ id: number; startedAt: string; plan: string; cells: string }>(query, id ?? null, limit)
    .map(({ plan, cells, ...rest }) => ({
      ...rest,
      plan: JSON.parse(plan) as MatrixPlan,
      outcomes: JSON.parse(cells) as Ledger["outcomes"],
    }));
}

/** By default the latest. */
export function readLedger(store: Store, id?: number): Ledger {
  const ledger = ledgers(store, id, 1).at(0);
  if (ledger) return ledger;
  throw new RunError("input", id === undefined ? "There is no matrix yet." : `There is no matrix ${id}.`);
}

function summaryOfLedger({ id, startedAt, plan: { rows, columns }, outcomes }: Ledger): MatrixSummary {
  const programs = [...new Set(rows.map(({ path }) => basename(path)))];
  const title = programs.length > 2 ? `${programs[0]} and ${programs.length - 1} more` : programs.join(" and ");
  const [measured, total] = [outcomes.filter(Boolean).length * columns.length, rows.length * columns.length];
  return { id, startedAt, title, measured, total };
}

export const listMatrices = (store: Store, limit = 100): MatrixSummary[] =>
  ledgers(store, undefined, limit).map(summaryOfLedger);

export function readMatrix(store: Store, id?: number): Matrix {
  const ledger = readLedger(store, id);
  const { rows, columns } = ledger.plan;
  const firsts = new Map<string, Run>();
  const places = rows.map(() => "");
  const cells = ledger.outcomes.map((outcomes, row) => {
    const found = outcomes?.map((outcome) =>
      typeof outcome === "string" ? outcome : (store.get(outcome) ?? `Run #${outcome} was deleted.`),
    );
    const baseline = found?.find((it) => typeof it !== "string");
    if (baseline?.target) places[row] = `${baseline.target.name} (${baseline.target.host})`;
    const first = baseline && firsts.get(baseline.inputHash);
    if (baseline && !first) firsts.set(baseline.inputHash, baseline);
    const isVariant = first && (first.language ?? baseline.language);
    return found?.map((it) => cellOf(it, it === baseline && isVariant ? first : baseline)) ?? columns.map(() => ({}));
  });
  return { ...summaryOfLedger(ledger), rows, columns, places, cells };
}

function cellOf(run: Run | string, baseline: Run | undefined): MatrixCell {
  if (typeof run === "string") return { failure: run };
  if (!baseline || run === baseline) return { run: summaryOf(run) };
  return {
    run: summaryOf(run),
    change: {
      ...judge(baseline, run),
      baseline: baseline.id,
      cautions: cautionsOf(baseline, run, { isInMatrix: true }),
    },
  };
}
