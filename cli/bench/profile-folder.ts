/** `kenaz profile FILE.json`: a folder of readable files from the results of `bench --profile`, or from a bare report. */
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { makeFolder } from "../../compiler/driver/folders.ts";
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
import { recordingReport } from "../../profiles/exchange/report/run.ts";
import { plural } from "../../profiles/format.ts";
import type { Recording } from "../../profiles/store.ts";
import { warn } from "../report.ts";
import { type Column, formatTable } from "../table.ts";

interface Profile {
  /** The path in the folder that its files' names start with. Empty for a bare report. */
  readonly stem: string;
  readonly report: Report | undefined;
  readonly log?: string | null;
}

interface Centre {
  readonly group: readonly Event[];
  readonly total: number;
}

const sum = (events: readonly Event[]) => events.reduce((total, { duration }) => total + duration, 0);
const time = (us: number) => `${us.toFixed(2)}μs`;

function summaryText({ events, memory = {} }: Report): string {
  const all = sum(events);
  const figure = (title: string, cell: Column<Centre>["cell"]) => ({ title, cell, isFigure: true });
  const extreme =
    (pick: typeof Math.min) =>
    ({ group }: Centre) =>
      time(group.reduce((best, { duration }) => pick(best, duration), group[0].duration));
  const columns: Column<Centre>[] = [
    { title: "Cost centre", cell: ({ group }) => group[0].name },
    figure("count", ({ group }) => group.length),
    figure("sum", ({ total }) => time(total)),
    figure("avg", ({ group, total }) => time(total / group.length)),
    figure("min", extreme(Math.min)),
    figure("max", extreme(Math.max)),
    figure("fraction", ({ total }) => (total / all || 0).toFixed(4)),
  ];
  const centres = [...Map.groupBy(events, ({ name }) => name).values()].map((group) => ({ group, total: sum(group) }));
  centres.sort((a, b) => b.total - a.total);
  return [
    "Peak memory usage in bytes",
    ...Object.entries(memory).map(([space, bytes]) => `${space}: ${bytes}`),
    "",
    formatTable(columns, centres),
    `${plural(events.length, "event")} with a total runtime of ${time(all)}\n`,
  ].join("\n");
}

function eventText({ name, duration, provenance = "unknown", description, details }: Event): string {
  let text = `${name}\nDuration: ${duration} μs\nAt: ${provenance}\n${description ? `${description}\n` : ""}`;
  for (const what in details) text += `${what}: ${String(details[what])}\n`;
  return text;
}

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

function writeFolder(path: string): void {
  const { profiles, recordings } = readForeign("profile", path, readProfiles);
  const folder = `${basename(path).replace(/\.json(\.gz)?$/i, "")}.prof`;
  for (const [at, { stem, report, log }] of profiles.entries()) {
    const nameFor = (ending: string) => join(folder, stem ? stem + ending : ending.slice(1));
    makeFolder(dirname(nameFor(".log")));
    if (typeof log === "string") writeFileSync(nameFor(".log"), log);
    if (report) writeFileSync(nameFor(".summary"), summaryText(report));
    if (report) writeFileSync(nameFor(".timeline"), report.events.map(eventText).join("\n"));
    writeFileSync(nameFor("-index.html"), recordingReport(recordings[at]));
    console.log(nameFor("-index.html"));
  }
  const lacking = profiles.filter(({ report }) => !report).length;
  if (lacking > 0)
    warn(
      `${path} has no profile for ${plural(lacking, "dataset")}. \`kenaz bench --profile\` makes one for each that runs.`,
    );
}

export const profileResults = (paths: readonly string[]): void => paths.forEach(writeFolder);
