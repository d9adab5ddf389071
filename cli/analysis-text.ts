/** The views of a run's analysis, for reading in a terminal. */
import { basename } from "node:path";
import type { SourceExpression } from "../compiler/program-map.ts";
import type { Advice, Analysis, Frame, Group, LineCost } from "../profiles/analysis/shapes.ts";
import { formatCount, formatDuration, formatShare, roughly } from "../profiles/format.ts";
import { factsOf, fieldSets, fieldsFor, type Field, type KernelRow } from "../profiles/kernel-text.ts";
import type { Run } from "../profiles/run.ts";
import type { View } from "./commands/views.ts";
import { formatTable, printable, type Column } from "./table.ts";

interface Subject {
  readonly run: Run;
  readonly analysis: Analysis;
  readonly rows: readonly KernelRow[];
}

const place = (source: SourceExpression | undefined) => (source ? `${basename(source.file)}:${source.line}` : "");

/** `kmeans.fut:12,14 vector.fut:3` */
function sourceLines({ sources }: KernelRow): string {
  const linesOf = (within: KernelRow["sources"]) => [...new Set(within.map(({ line }) => line))].sort((a, b) => a - b);
  const byFile = [...Map.groupBy(sources, ({ file }) => file)];
  return byFile.map(([file, within]) => `${basename(file)}:${linesOf(within).join()}`).join(" ");
}

const kernelTable =
  (fields: readonly Field[]) =>
  ({ rows }: Subject) =>
    formatTable<KernelRow>(
      [
        { title: "Kernel", cell: ({ name }) => name },
        ...fieldsFor(fields, rows).map(({ title, text, figure }) => ({
          title,
          isFigure: figure !== undefined,
          cell: (row: KernelRow) => text(row) ?? "–",
        })),
      ],
      rows,
    );

const source: Field = { title: "Source", text: (row) => sourceLines(row) || undefined };
const everyField: Field[] = Object.values(fieldSets).flat();
const brief = ["Launches", "Total", "Share", "Mean", "Grid", "Block", "Bandwidth", "Arithmetic"].flatMap(
  (wanted) => everyField.find(({ title }) => title === wanted) ?? [],
);

const groupColumns = (title: string): Column<Group>[] => [
  { title, cell: ({ name }) => name },
  { title: "Kernels", isFigure: true, cell: ({ kernels }) => kernels.length },
  { title: "Launches", isFigure: true, cell: ({ launches }) => formatCount(launches) },
  { title: "Total", isFigure: true, cell: ({ totalUs, isEstimate }) => roughly(formatDuration(totalUs), isEstimate) },
  { title: "Share", isFigure: true, cell: ({ share }) => formatShare(share) },
  { title: "Costliest line", cell: ({ source }) => place(source) },
];

const lineColumns = ({ run, analysis }: Subject): Column<LineCost>[] => [
  { title: "Line", cell: ({ source }) => place(source) },
  {
    title: "Own",
    isFigure: true,
    cell: ({ selfUs, isEstimate }) => (selfUs ? roughly(formatDuration(selfUs), isEstimate) : "–"),
  },
  { title: "Share", isFigure: true, cell: ({ selfUs }) => (selfUs ? formatShare(selfUs / analysis.flame.us) : "–") },
  {
    title: "With calls",
    isFigure: true,
    cell: ({ totalUs, isEstimate }) => (totalUs ? roughly(formatDuration(totalUs), isEstimate) : "–"),
  },
  { title: "Operations", isFigure: true, cell: ({ operations }) => (operations ? formatCount(operations) : "–") },
  { title: "Kernels", cell: ({ kernels }) => kernels.map(({ kernel }) => run.kernels[kernel].name).join(" ") },
];

const barWidth = 30;

function flame({ analysis: { flame: root } }: Subject): string {
  const flatten = (frame: Frame, depth: number): Frame[] => [
    { ...frame, name: "  ".repeat(depth) + frame.name },
    ...frame.children.flatMap((child) => flatten(child, depth + 1)),
  ];
  const columns: Column<Frame>[] = [
    { title: "Call", cell: ({ name }) => name },
    { title: "Time", isFigure: true, cell: ({ us, isEstimate }) => roughly(formatDuration(us), isEstimate) },
    { title: "Source", cell: ({ source }) => place(source) },
    { title: "", cell: ({ us }) => "█".repeat(Math.round((barWidth * us) / root.us)) },
  ];
  return formatTable(columns, flatten(root, 0));
}

/** Launches in order, each drawn as high as its time. */
function sparkline({ timesUs, maxUs }: KernelRow): string {
  const step = Math.ceil(timesUs.length / 64);
  return timesUs
    .flatMap((us, at) => (at % step === 0 ? "▁▂▃▄▅▆▇█".charAt(Math.floor((7.99 * us) / maxUs)) : []))
    .join("");
}

function details({ run, analysis, rows }: Subject): string {
  const counters = run.counters && "kernels" in run.counters ? run.counters.kernels : {};
  const describe = (row: KernelRow, at: number) => {
    const lines = analysis.kernelLines[at].map(({ source, share }, _, all) =>
      all.length > 1 && share > 0 ? `${place(source)} ≈${formatShare(share)}` : place(source),
    );
    const sections = [
      ...factsOf(row, counters[row.name]).map(([title, facts]) => [
        title,
        facts.map((fact) => fact.join(": ")).join(", "),
      ]),
      ["Launches", row.launches > 1 ? sparkline(row) : ""],
      ["Source", lines.join(", ")],
    ];
    const text = sections.flatMap(([title, facts]) => (facts ? `  ${title.padEnd(10)}${facts}` : []));
    return [row.name, ...text].map(printable).join("\n");
  };
  return rows.map(describe).join("\n\n");
}

const wrapped = (text: string) => (printable(text).match(/\S.{0,99}(?=\s|$)|\S+/g) ?? []).map((line) => `   ${line}`);

function describeAdvice({ title, source, savingUs, share, evidence, remedy }: Advice, rank: number): string {
  const saving = `saves up to ${formatDuration(savingUs)} (${formatShare(share)})`;
  const head = printable(`${rank + 1}. ${title}${source ? `, at ${place(source)}` : ""}: ${saving}`);
  return [head, ...wrapped(evidence), ...wrapped(remedy)].join("\n");
}

const views: Record<View, (subject: Subject) => string> = {
  kernels: kernelTable([...brief, source]),
  time: kernelTable([...fieldSets.Time, source]),
  launch: kernelTable(fieldSets.Launch),
  throughput: kernelTable(fieldSets.Throughput),
  details,
  functions: ({ analysis }) => formatTable(groupColumns("Function"), analysis.groups.function),
  kinds: ({ analysis }) => formatTable(groupColumns("Kind"), analysis.groups.kind),
  lines: (subject) => formatTable(lineColumns(subject), subject.analysis.lines),
  flame,
  advice: ({ analysis }) =>
    analysis.advice.map(describeAdvice).join("\n\n") || "No rule finds a way to save 5% of the time.",
};

export function describeViews(run: Run, analysis: Analysis, wanted: readonly View[]): string {
  if (run.kernels.length === 0) return "No kernel was launched.";
  const rows = run.kernels.map((kernel, at) => ({ ...kernel, rates: analysis.rates[at] }));
  const text = wanted.map((view) => views[view]({ run, analysis, rows })).join("\n\n");
  return text.includes("≈") ? `${text}\n\n≈ marks an estimate.` : text;
}
