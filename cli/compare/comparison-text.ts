/** A comparison, for reading. */
import type { Comparison, Figure, KernelMatch, WaterfallStep } from "../../profiles/compare/shapes.ts";
import { confidence } from "../../profiles/compare/significance.ts";
import * as words from "../../profiles/compare/words.ts";
import { formatDuration } from "../../profiles/format.ts";
import type { RunSummary } from "../../profiles/run.ts";
import { shortPath, type Column } from "../table.ts";
import type { Page } from "./page.ts";

const figureColumns: readonly Column<Figure>[] = [
  { title: "", cell: ({ name }) => name },
  { title: "Before", isFigure: true, cell: ({ unit, before }) => words.figureFormats[unit](before) },
  { title: "After", isFigure: true, cell: ({ unit, after }) => words.figureFormats[unit](after) },
  { title: "Change", isFigure: true, cell: words.formatChange },
];

const kernelColumns: readonly Column<KernelMatch>[] = [
  { title: "Kernel before", cell: ({ before }) => words.listKernels(before) },
  { title: "Kernel after", cell: ({ after }) => words.listKernels(after) },
  { title: "Launches", isFigure: true, cell: words.formatLaunches },
  {
    title: "Before",
    isFigure: true,
    cell: ({ before, beforeUs }) => (before.length > 0 ? formatDuration(beforeUs) : "–"),
  },
  { title: "After", isFigure: true, cell: ({ after, afterUs }) => (after.length > 0 ? formatDuration(afterUs) : "–") },
  { title: "What changed", cell: (match) => [words.describeMatch(match) || [], match.notes].flat().join("; ") },
];

const barWidth = 40;

function waterfallText({ before, after, waterfall }: Comparison, page: Page): string {
  let level = before.medianUs;
  const steps = waterfall.map(({ name, changeUs }: WaterfallStep) => {
    return {
      name,
      text: words.formatSigned(changeUs),
      from: level,
      to: (level += changeUs),
      mark: changeUs < 0 ? "-" : "+",
    };
  });
  const total = (name: string, us: number) => ({ name, text: formatDuration(us), from: 0, to: us, mark: "█" });
  const rows = [total("Before", before.medianUs), ...steps, total("After", after.medianUs)];
  const levels = rows.flatMap(({ from, to }) => [from, to]);
  const [lowest, highest] = [Math.min(...levels), Math.max(...levels)];
  const place = (us: number) => Math.round((barWidth * (us - lowest)) / (highest - lowest) || 0);
  const bar = ({ from, to, mark }: (typeof rows)[number]) =>
    " ".repeat(place(Math.min(from, to))) + (mark.repeat(Math.abs(place(to) - place(from))) || "·");
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "Where the difference came from", cell: ({ name }) => name },
    { title: "Time", isFigure: true, cell: ({ text }) => text },
  ];
  return page.table(page.isAligned ? [...columns, { title: "", cell: bar }] : columns, rows);
}

const describeSide = (title: string, run: RunSummary) =>
  `${title} #${run.id}, ${shortPath(run.path)}: ` +
  [words.describeCompiler(run), `${run.backend} on ${run.device}`, run.inputLabel].filter(Boolean).join(", ");

export function comparisonText(comparison: Comparison, page: Page): string {
  const { before, after, cautions, figures, kernels } = comparison;
  const interval = `${100 * confidence}% interval ${words.formatInterval(comparison)}`;
  return [
    page.heading(`#${after.id} against #${before.id}: ${words.formatVerdict(comparison)} (${interval})`),
    page.lines(cautions.map((caution) => `Caution: ${caution}`)),
    page.lines([describeSide("Before:", before), describeSide("After: ", after)]),
    page.table(
      figureColumns,
      figures.filter((figure) => figure.before > 0 || figure.after > 0),
    ),
    kernels.length > 0 && page.table(kernelColumns, kernels),
    kernels.length > 0 && waterfallText(comparison, page),
  ]
    .filter(Boolean)
    .join("\n\n");
}
