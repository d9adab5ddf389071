/** Checks an OpenCL program by simulating it. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "../trace/request.ts";
import { accessPatterns, type NotedAccesses } from "./access-patterns.ts";
import { accessPlugin } from "./oclgrind-plugin.ts";
import { mergeFindings, type Finding, type Observations } from "./report.ts";
import { runUnder, type CheckControl } from "./run-under.ts";

const mostReports = 50_000;

/** Oclgrind knows nothing of locks and flags, which threads share through atomic or volatile accesses. */
function isMeant(report: string): boolean {
  const shared = report.match(/(load|store) volatile|call .*@_Z\d+atom/g)?.length ?? 0;
  return shared === 2 || (report.includes("cmpxchg") && report.includes("= load i32,"));
}

function findingIn(report: string): Finding[] {
  const [heading] = report.split("\n", 1);
  const kind = heading.includes("data race")
    ? "race"
    : /^Invalid (read|write)/.test(heading)
      ? "invalid access"
      : "other";
  if (kind === "race" && isMeant(report)) return [];
  const threads = [...report.matchAll(/ntity: +Global(\([\d,]+\))/g)].map(([, id]) =>
    id.replace(/(,0)+\)/, ")").replace(/^\((\d+)\)$/, "$1"),
  );
  const lines = [...report.matchAll(/At line (\d+)(?:.*? of (.*):)?.*\n\s*(.*)/g)];
  return [
    {
      kind,
      message: heading.replace(/ at (\w+) memory address.*/, " in $1 memory").replace(/:$/, ""),
      kernel: /Kernel: +(\w+)/.exec(report)?.[1] ?? "",
      example: threads.length > 0 ? `thread${threads.length > 1 ? "s" : ""} ${threads.join(" and ")}` : "",
      count: 1,
      places: lines.map(([, line, file, code]) => ({
        line: +line,
        code,
        ...(file && !file.endsWith("input.cl") && { file }),
      })),
    },
  ];
}

/** Each report starts in the first column, and goes on in lines that start with a tab. */
function readOclgrindLog(log: string): Pick<Observations, "findings" | "notes"> {
  const reports = log.split(/^(?=\S)/m).filter((report) => report.trim());
  const isLast = (report: string) => report.includes("suppressing further errors");
  return {
    findings: mergeFindings(reports.flatMap((report) => (isLast(report) ? [] : findingIn(report)))),
    notes: reports.some(isLast)
      ? ["Oclgrind reached its limit of reports, so there may be more. Try a smaller input."]
      : [],
  };
}

export async function checkWithOclgrind(
  command: Command,
  scratch: string,
  control: CheckControl,
): Promise<Observations> {
  const { signal, onProgress, isSampled } = control;
  onProgress?.({ stage: "preparing", message: "Preparing Oclgrind" });
  const plugin = await accessPlugin(scratch, signal);
  const [log, accesses] = [join(scratch, "oclgrind"), join(scratch, "accesses")];
  const options = [
    // Optimised code may hold 65-bit integers, which Oclgrind refuses.
    ...["--build-options", "-cl-opt-disable", "--data-races", "--max-errors", `${mostReports}`, "--log", log],
    ...(isSampled ? ["--quick"] : []),
    ...("path" in plugin ? ["--plugins", plugin.path] : []),
  ];
  onProgress?.({ stage: "tracing", message: "Simulating every thread" });
  const env = { ...command.env, KENAZ_ACCESSES_FILE: accesses };
  const stop = await runUnder("oclgrind", options, { ...command, env }, scratch, control);
  const read = (file: string) => (existsSync(file) ? readFileSync(file, "utf8") : "");
  const { findings, notes } = readOclgrindLog(read(log));
  // A line that lacks its end was being written when the program died.
  const noted = read(accesses)
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line) as NotedAccesses);
  const lacks = "lack" in plugin ? [plugin.lack] : [];
  if (isSampled) lacks.unshift("Only the first and the last group were simulated. With smaller arrays, all are.");
  const idle = existsSync(log) || stop ? [] : ["The program did not use OpenCL, so nothing was checked."];
  return { tool: "Oclgrind", findings, patterns: accessPatterns(noted), stop, notes: [...idle, ...notes, ...lacks] };
}
