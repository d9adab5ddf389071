/** The main facts of a run, for reading in a terminal. */
import type { Comparison } from "../profiles/compare/shapes.ts";
import { describeCompiler } from "../profiles/compare/words.ts";
import { formatBytes, formatDuration, plural } from "../profiles/format.ts";
import { describeCeilings, describeConditions } from "../profiles/kernel-text.ts";
import type { ResultPreview, Run } from "../profiles/run.ts";
import { printable, shortPath } from "./table.ts";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function describeChange({ before, speedup, verdict, differences }: Comparison): string {
  const factor = (verdict === "slower" ? 1 / speedup : speedup).toFixed(2);
  const change = verdict === "same" ? "within noise of" : `${factor}× ${verdict} than`;
  const aspects = new Intl.ListFormat("en").format(differences.map((name) => name.replace("backend", "back end")));
  return `${change} #${before.id} (${formatDuration(before.medianUs)})${aspects && `, which had another ${aspects}`}`;
}

const resultWidth = 80;

function describeResult({ type, text }: ResultPreview): string {
  const line = text.replace(/\n */g, " ");
  return `${type}  ${line.length > resultWidth ? `${line.slice(0, line.lastIndexOf(" ", resultWidth))} …` : line}`;
}

const mostPrintedLines = 12;

function lastLines(text: string): string[] {
  const lines = text.trim() ? text.trimEnd().split(/\r?\n/) : [];
  return lines.length > mostPrintedLines ? ["…", ...lines.slice(-mostPrintedLines)] : lines;
}

export function describeRun(run: Run, comparison: Comparison | undefined, cautions: readonly string[]): string {
  const { compileUs, startUpUs, deviceCompileUs, inputUs } = run.overheads;
  const overheads = { compiling: compileUs, "start-up": startUpUs, "device code": deviceCompileUs, input: inputUs };
  const sum = (field: "count" | "bytes" | "totalUs") => run.copies.reduce((total, copies) => total + copies[field], 0);
  const facts = {
    Status: run.failure ? [`${run.status}: ${run.failure.message.split("\n")[0]}`] : [],
    Device: [run.origin === "imported" ? run.device : `${run.device} (${run.backend})`],
    Tuning: Object.entries(run.tuning ?? {}).map((setting) => setting.join("=")),
    Built:
      run.language || (run.origin === "compiled" && run.toolchain !== "kenaz") ? [`by ${describeCompiler(run)}`] : [],
    Clocks: run.conditions ? [describeConditions(run.conditions)] : [],
    Limits: run.ceilings ? [describeCeilings(run.ceilings)] : [],
    Caution: [
      ...cautions,
      ...(run.traced?.problems ?? []),
      ...(run.counters && "refusal" in run.counters ? [run.counters.refusal] : []),
    ],
    Input: run.inputLabel ? [run.inputLabel] : [],
    Printed: run.language ? lastLines(run.printed ?? run.traced?.output ?? "") : [],
    Result: run.results.map(describeResult),
    Time:
      run.samplesUs.length === 0
        ? []
        : [
            run.traced
              ? `${formatDuration(run.medianUs)} from the first operation to the end of the last, while traced`
              : `${formatDuration(run.medianUs)} ±${percent(run.spread)}, the median of ${plural(run.samplesUs.length, "repetition")}`,
            ...(comparison ? [describeChange(comparison)] : []),
          ],
    Memory: [`${formatBytes(run.peakBytes)} at the peak`],
    Events:
      run.trace.cutUs === undefined
        ? []
        : [
            `the timeline is cut at ${formatDuration(run.trace.cutUs)}; totals count all ${plural(run.trace.eventCount, "event")}`,
          ],
    Copies:
      run.copies.length > 0
        ? [
            `${plural(sum("count"), "copy", "copies")} of ${formatBytes(sum("bytes"))} in all, in ${formatDuration(sum("totalUs"))}`,
          ]
        : [],
    Apart: [
      Object.entries(overheads)
        .flatMap(([name, us]) => (us > 0 ? `${name} ${formatDuration(us)}` : []))
        .join(", "),
    ].filter(Boolean),
  };
  return [
    printable(`Run #${run.id}: ${run.entry && `${run.entry} in `}${shortPath(run.path)}`),
    "",
    ...Object.entries(facts).flatMap(([name, lines]) =>
      lines.map((line, at) => (at ? "" : name).padEnd(8) + printable(line)),
    ),
  ].join("\n");
}
