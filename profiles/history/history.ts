/** A program's times over its runs, commits or compilers. It reads only plain columns, and no more than a chart can show. */
import type { Store } from "../store.ts";
import { kernelHistories } from "./kernels.ts";
import type { Cause, Grouping, History, HistoryPoint, HistoryQuery, KernelHistory, ProgramStep } from "./shapes.ts";
import { findSteps } from "./steps.ts";

interface Row {
  readonly id: number;
  readonly us: number;
  readonly label: string;
  /** The text of each cause, a line each. */
  readonly version: string;
}

/** Runs that make one point. */
interface Group {
  readonly label: string;
  readonly rows: readonly Row[];
  /** The one with the median time. */
  readonly typical: Row;
}

const mostPoints = 200;
const causes: readonly Cause[] = ["source", "compiler", "tuning"];

/** What labels a point, and what else must be as in the run asked about. Compilers are compared on one source. */
const groupings: Readonly<Record<Grouping, { readonly label: string; readonly same: string }>> = {
  run: { label: "'#' || run.id", same: "toolchain" },
  commit: {
    label: "coalesce(substr(run.git_commit, 1, 7) || iif(run.git_commit GLOB '*+', '+', ''), 'no commit')",
    same: "toolchain",
  },
  compiler: { label: "trim(run.toolchain || ' ' || run.compiler_version)", same: "source_hash" },
};

const alike = (same: string) => `FROM runs AS shown JOIN runs AS run USING (path, entry, input_hash, ${same})
  WHERE shown.id = ? AND run.status = 'finished' AND run.deleted_at IS NULL`;

function groupOf(label: string, rows: readonly Row[]): Group {
  const sorted = rows.length > 1 ? rows.toSorted((a, b) => a.us - b.us) : rows;
  return { label, rows: sorted, typical: sorted[(sorted.length - 1) >> 1] };
}

function groupsOf(store: Store, { run, by, last }: HistoryQuery): Group[] {
  const { label, same } = groupings[by];
  const rows = store.query<Row>(
    `SELECT run.id, run.median_us AS us, ${label} AS label, concat_ws(char(10), substr(run.source_hash, 1, 12),
       run.toolchain || run.compiler_version, coalesce(run.tuning, '')) AS version
     ${alike(`backend, device, ${same}`)} ORDER BY run.started_at, run.id`,
    run,
  );
  const groups = by === "run" ? rows.map((row) => [row]) : [...Map.groupBy(rows, ({ label }) => label).values()];
  return groups.slice(-(last ?? 0)).map((members) => groupOf(members[0].label, members));
}

/** Where the points begin, if there are too many groups for each to have one. A step always begins a point. */
function startsOf(count: number, steps: readonly { readonly at: number }[]): number[] {
  const width = Math.ceil(count / mostPoints);
  const even = Array.from({ length: Math.ceil(count / width) }, (_, at) => at * width);
  return [...new Set([...even, ...steps.map(({ at }) => at)])].sort((a, b) => a - b);
}

function merged(groups: readonly Group[]): Group {
  if (groups.length === 1) return groups[0];
  const label = `${groups[0].label}–${groups[groups.length - 1].label}`;
  return groupOf(
    label,
    groups.flatMap(({ rows }) => rows),
  );
}

function pointOf(store: Store, { label, rows, typical: { id, us } }: Group): HistoryPoint {
  const query = "SELECT started_at AS startedAt, name, spread FROM runs WHERE id = ?";
  const [{ startedAt, name, spread }] = store.query<{ startedAt: string; name: string | null; spread: number }>(
    query,
    id,
  );
  const [lowUs, highUs] =
    rows.length > 1 ? [rows[0].us, rows[rows.length - 1].us] : [us * Math.max(0, 1 - spread), us * (1 + spread)];
  return {
    label,
    run: id,
    runCount: rows.length,
    startedAt,
    ...(name !== null && { name }),
    medianUs: us,
    lowUs,
    highUs,
  };
}

function culpritOf(kernels: readonly KernelHistory[], at: number, speedup: number): string | undefined {
  const saved = ({ timesUs }: KernelHistory) => Math.sign(speedup - 1) * ((timesUs[at - 1] ?? 0) - (timesUs[at] ?? 0));
  return kernels.filter((kernel) => saved(kernel) > 0).sort((a, b) => saved(b) - saved(a))[0]?.name;
}

export function historyOf(store: Store, query: HistoryQuery): History {
  const groups = groupsOf(store, query);
  const size = ({ speedup }: { speedup: number }) => Math.abs(Math.log(speedup));
  const found = findSteps(groups.map(({ typical }) => typical))
    .sort((a, b) => size(b) - size(a))
    .slice(0, mostPoints)
    .sort((a, b) => a.at - b.at);
  const starts = groups.length > 0 ? startsOf(groups.length, found) : [];
  const drawn = starts.map((start, at) => merged(groups.slice(start, starts.at(at + 1))));
  const kernels = kernelHistories(
    store,
    drawn.map(({ typical }) => typical),
  );

  const steps = found.map(({ at: group, speedup }): ProgramStep => {
    const [before, after, at] = [groups[group - 1].typical, groups[group].typical, starts.indexOf(group)];
    const [was, is] = [before.version.split("\n"), after.version.split("\n")];
    const changed = causes.filter((_, line) => was[line] !== is[line]);
    return {
      at,
      speedup,
      before: before.id,
      after: after.id,
      causes: changed,
      kernel: culpritOf(kernels, at, speedup),
    };
  });
  const pinned = `SELECT run.id AS run, run.median_us AS medianUs ${alike("origin")} AND run.is_pinned`;
  return {
    runCount: groups.reduce((count, { rows }) => count + rows.length, 0),
    points: drawn.map((group) => pointOf(store, group)),
    steps,
    kernels,
    baseline: store.query<NonNullable<History["baseline"]>>(pinned, query.run).at(0),
  };
}
