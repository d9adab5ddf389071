/** `kenaz profile FILE.json`: a folder of readable files from the results of `bench --profile`, or from a bare report. */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  type BenchResult,
  type Event,
  isReport,
  parseReport,
  parseResults,
  type Report,
} from "../../profiles/bench/results.ts";
import { type FileFacts, parseJson, readForeign } from "../../profiles/exchange/files.ts";
import { benchRecordings, resultRecording } from "../../profiles/exchange/futhark-bench.ts";
import { runReport } from "../../profiles/exchange/report/run.ts";
import { plural } from "../../profiles/format.ts";
import { openStore, type Recording, type Store } from "../../profiles/store.ts";
import { warn } from "../report.ts";
import { type Column, formatTable } from "../table.ts";

interface Profile {
  /** The path in the folder that its files' names start with. Empty for a bare report. */
  readonly stem: string;
  readonly report: Report | undefined;
  readonly log?: string | null;
}

const sum = (events: readonly Event[]) => events.reduce((total, { duration }) => total + duration, 0);
const time = (us: number) => `${us.toFixed(2)}μs`;

function summaryText({ events, memory = {} }: Report): string {
  const all = sum(events);
  const figure = (title: string, cell: Column<Event[]>["cell"]) => ({ title, cell, isFigure: true });
  const extreme = (pick: typeof Math.min) => (group: Event[]) =>
    time(group.reduce((best, { duration }) => pick(best, duration), group[0].duration));
  const columns: Column<Event[]>[] = [
    { title: "Cost centre", cell: ([{ name }]) => name },
    figure("count", ({ length }) => length),
    figure("sum", (group) => time(sum(group))),
    figure("avg", (group) => time(sum(group) / group.length)),
    figure("min", extreme(Math.min)),
    figure("max", extreme(Math.max)),
    figure("fraction", (group) => (sum(group) / all || 0).toFixed(4)),
  ];
  const centres = [...Map.groupBy(events, ({ name }) => name).values()].sort((a, b) => sum(b) - sum(a));
  return [
    "Peak memory usage in bytes",
    ...Object.entries(memory).map(([space, bytes]) => `${space}: ${bytes}`),
    "",
    formatTable(columns, centres),
    `${plural(events.length, "event")} with a total runtime of ${time(all)}\n`,
  ].join("\n");
}

const timelineText = ({ events }: Report): string =>
  events
    .map(({ name, duration, provenance = "unknown", description, details }) => {
      const facts = Object.entries(details).map(([what, value]) => `${what}: ${String(value)}\n`);
      return `${name}\nDuration: ${duration} μs\nAt: ${provenance}\n${description && `${description}\n`}${facts.join("")}`;
    })
    .join("\n");

/** One part of a path, whatever the file says. */
const fileName = (text: string) => Buffer.from(text.replace(/[/\p{Cc}]|^\.+$|^$/gu, "_")).toString("utf8", 0, 200);

function profilesOf(results: readonly BenchResult[]): Profile[] {
  const paths = [...new Set(results.map(({ program }) => program))].map((path) => path.split("/"));
  const differing = paths[0].findIndex((part, at) => paths.some((other) => other[at] !== part));
  const taken = new Set<string>();
  return results.map(({ program, entry, dataset, outcome }, at) => {
    const folders = [
      ...(differing < 0 ? [] : program.split("/").slice(differing)),
      ...(entry === "main" ? [] : [entry]),
    ];
    const wanted = join(...[...folders, dataset].map(fileName));
    const stem = taken.has(wanted) ? `${wanted}-${at}` : wanted;
    taken.add(stem);
    return typeof outcome === "string"
      ? { stem, report: undefined }
      : { stem, report: outcome.profiling ?? undefined, log: outcome.stderr };
  });
}

function readProfiles(bytes: Buffer, file: FileFacts): { profiles: Profile[]; recordings: Recording[] } {
  const json = parseJson(bytes) as object;
  if (isReport(json))
    return { profiles: [{ stem: "", report: parseReport(json) }], recordings: benchRecordings(json, file) };
  const results = parseResults(json);
  return { profiles: profilesOf(results), recordings: results.map((result) => resultRecording(result, file)) };
}

function writeFolder(path: string, store: Store): void {
  const { profiles, recordings } = readForeign("profile", path, readProfiles);
  const folder = `${basename(path).replace(/\.json(\.gz)?$/i, "")}.prof`;
  for (const [at, { stem, report, log }] of profiles.entries()) {
    const nameFor = (ending: string) => join(folder, stem ? stem + ending : ending.slice(1));
    mkdirSync(dirname(nameFor(".log")), { recursive: true });
    if (typeof log === "string") writeFileSync(nameFor(".log"), log);
    if (report) writeFileSync(nameFor(".summary"), summaryText(report));
    if (report) writeFileSync(nameFor(".timeline"), timelineText(report));
    writeFileSync(nameFor("-index.html"), runReport(store, store.get(store.add(recordings[at]))!));
    console.log(nameFor("-index.html"));
  }
  const lacking = profiles.filter(({ report }) => !report).length;
  if (lacking > 0)
    warn(
      `${path} has no profile for ${plural(lacking, "dataset")}. \`kenaz bench --profile\` makes one for each that runs.`,
    );
}

export function profileResults(paths: readonly string[]): void {
  // The pages are made from stored runs, but `bench` has put these in the user's store already.
  const store = openStore(":memory:");
  for (const path of paths) writeFolder(path, store);
  store.close();
}
