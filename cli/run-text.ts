/** A run, for reading in a terminal. */
import { basename } from "node:path";
import { isCpu } from "../compiler/program-map.ts";
import { formatBytes, formatDuration } from "../profiles/format.ts";
import type { Comparison, KernelStatistics, ResultPreview, Run } from "../profiles/run.ts";
import { formatTable, printable, shortPath, type Column } from "./table.ts";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** `kmeans.fut:12,14 vector.fut:3` */
function sourceLines({ sources }: KernelStatistics): string {
  const linesOf = (within: KernelStatistics["sources"]) =>
    [...new Set(within.map(({ line }) => line))].sort((a, b) => a - b);
  const byFile = [...Map.groupBy(sources, ({ file }) => file)];
  return byFile.map(([file, within]) => `${basename(file)}:${linesOf(within).join()}`).join(" ");
}

const kernelColumns = (isOnDevice: boolean): Column<KernelStatistics>[] => [
  { title: "Kernel", cell: ({ name }) => name },
  { title: "Launches", isFigure: true, cell: ({ launches }) => launches },
  { title: "Total", isFigure: true, cell: ({ totalUs }) => formatDuration(totalUs) },
  { title: "Mean", isFigure: true, cell: ({ meanUs }) => formatDuration(meanUs) },
  { title: "Share", isFigure: true, cell: ({ share }) => percent(share) },
  ...(isOnDevice ? [shapeColumn] : []),
  { title: "Source", cell: sourceLines },
];

const shapeColumn: Column<KernelStatistics> = {
  title: "Shape",
  isFigure: true,
  cell: ({ blocks, threads }) => `${blocks} × ${threads}`,
};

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

export function describeRun(run: Run, comparison: Comparison | undefined): string {
  const { compileUs, startUpUs, deviceCompileUs, inputUs } = run.overheads;
  const overheads = { compiling: compileUs, "start-up": startUpUs, "device code": deviceCompileUs, input: inputUs };
  const sum = (field: "count" | "bytes" | "totalUs") => run.copies.reduce((total, copies) => total + copies[field], 0);
  const facts = {
    Device: [`${run.device} (${run.backend})`],
    Input: [run.inputLabel],
    Result: run.results.map(describeResult),
    Time: [
      `${formatDuration(run.medianUs)} ±${percent(run.spread)}, the median of ${counted(run.samplesUs.length, "repetition")}`,
      ...(comparison ? [describeChange(comparison)] : []),
    ],
    Memory: [`${formatBytes(run.peakBytes)} at the peak`],
    Copies:
      run.copies.length > 0
        ? [
            `${counted(sum("count"), "copy", "copies")} of ${formatBytes(sum("bytes"))} in all, in ${formatDuration(sum("totalUs"))}`,
          ]
        : [],
    Apart: [
      Object.entries(overheads)
        .flatMap(([name, us]) => (us > 0 ? `${name} ${formatDuration(us)}` : []))
        .join(", "),
    ],
  };
  return [
    printable(`Run #${run.id}: ${run.entry} in ${shortPath(run.path)}`),
    "",
    ...Object.entries(facts).flatMap(([name, lines]) =>
      lines.map((line, at) => (at ? "" : name).padEnd(8) + printable(line)),
    ),
    "",
    run.kernels.length > 0 ? formatTable(kernelColumns(!isCpu(run.backend)), run.kernels) : "No kernel was launched.",
  ].join("\n");
}
