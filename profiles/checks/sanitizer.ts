/** Checks a CUDA program on the GPU, with NVIDIA's compute-sanitizer. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RunError } from "../failure.ts";
import { shortName } from "../trace/kernel-names.ts";
import type { Command } from "../trace/request.ts";
import { mergeFindings, type Finding, type Observations, type Place } from "./report.ts";
import { runUnder, type CheckControl } from "./run-under.ts";

/** `scale(float *, int)+0x70 in scale.cu:6`, with no file if the code has no line numbers. */
const frame = /(?:\bat|Device Frame:) +(.+?)\+0x[\da-f]+(?: in (.+?):(\d+))?(?: \[\d+ hazards\])?$/gm;

function findingIn(report: string): Finding[] {
  const frames = [...report.matchAll(frame)];
  if (frames.length === 0) return [];
  const places = frames.map(([, , file, line = 0]): Place => ({ line: +line, file }));
  const [heading] = report.split("\n", 1);
  const isRace = heading.includes("Race reported");
  const accesses = [...new Set(report.match(/(Read|Write)(?= access)/g))].join("-").toLowerCase();
  const hazards = [...report.matchAll(/\[(\d+) hazards\]/g)].reduce((sum, [, count]) => sum + +count, 0);
  const thread = /by (thread .*)/.exec(report)?.[1];
  const distance = /and (is .* the nearest allocation)/.exec(report)?.[1];
  return [
    {
      kind: isRace ? "race" : heading.startsWith("Invalid") ? "invalid access" : "other",
      message: isRace
        ? `A ${accesses.includes("-") ? accesses : "write-write"} race in shared memory`
        : heading.replace(/__(\w+)__ (.*) bytes?$/, "$2 in $1 memory"),
      kernel: shortName(frames[isRace ? 0 : frames.length - 1][1]),
      example: [thread, distance].filter(Boolean).join(", which "),
      count: hazards || 1,
      // The outermost frame is the kernel's own line, and the others lie in what it calls.
      places: isRace ? places : places.slice(-1),
    },
  ];
}

export function readSanitizerLog(log: string): Finding[] {
  const text = log.replace(/^========= ?/gm, "");
  const refusal = /^Error: (Device not supported|Failed to initialize).*/m.exec(text);
  if (refusal) throw new RunError("device", `compute-sanitizer cannot check this GPU. ${refusal[0]}`);
  return mergeFindings(text.split(/^(?=\S)/m).flatMap(findingIn));
}

const tools = { memcheck: "Looking for invalid accesses", racecheck: "Looking for races" };

export async function checkWithSanitizer(
  command: Command,
  scratch: string,
  control: CheckControl,
): Promise<Observations> {
  const { onProgress } = control;
  const findings: Finding[] = [];
  let stop: string | undefined;
  for (const [tool, message] of Object.entries(tools)) {
    onProgress?.({ stage: "tracing", message });
    const log = join(scratch, tool);
    writeFileSync(log, "");
    const options = ["--tool", tool, "--log-file", log, "--show-backtrace", "device", "--print-limit", "1000"];
    const own = tool === "memcheck" ? ["--padding", "256", "--report-api-errors", "no"] : [];
    const ending = await runUnder("compute-sanitizer", [...options, ...own], command, scratch, control);
    stop ??= ending;
    findings.push(...readSanitizerLog(readFileSync(log, "utf8")));
  }
  const notes = [
    "compute-sanitizer looks for races only in shared memory. On OpenCL, Check looks in all, and shows access patterns.",
  ];
  return { tool: "compute-sanitizer", findings, patterns: [], stop, notes };
}
