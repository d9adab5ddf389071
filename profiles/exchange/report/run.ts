/** One run as a page. */
import { basename } from "node:path";
import type { SourceExpression } from "../../../compiler/program-map.ts";
import { analyse } from "../../analysis/analyse.ts";
import type { Advice, LineCost } from "../../analysis/shapes.ts";
import { total } from "../../analysis/sums.ts";
import { formatBytes, formatCount, formatDuration, formatShare, plural, roughly } from "../../format.ts";
import { fieldSets, fieldsFor, type Field, type KernelRow } from "../../kernel-text.ts";
import type { AllocationStatistics, CopyStatistics, Run, SiteDescription } from "../../run.ts";
import type { Recording, Store } from "../../store.ts";
import { openTimeline } from "../../timeline/timeline.ts";
import { barChart, samplesChart, timelineChart } from "./charts.ts";
import { factTable, nameOf, titleOf } from "./facts.ts";
import { markup, type Content } from "./markup.ts";
import { cards, cautions, colourOf, figure, note, page, section, swatch, table, type Column } from "./page.ts";

const mostBars = 20;

const placeOf = (source?: SourceExpression) => source && `${basename(source.file)}:${source.line}`;

function headline({ status, medianUs, spread, samplesUs, kernels, copies, peakBytes }: Run): Content {
  const repetitions = `±${formatShare(spread)} over ${plural(samplesUs.length, "repetition")}`;
  const time = (parts: readonly { totalUs: number }[]) => formatDuration(total(parts, ({ totalUs }) => totalUs));
  const launches = plural(
    total(kernels, ({ launches }) => launches),
    "launch",
    "launches",
  );
  return cards([
    {
      title: "Time",
      figure: status === "finished" ? formatDuration(medianUs) : status,
      detail: samplesUs.length > 1 ? repetitions : "",
    },
    { title: "In kernels", figure: time(kernels), detail: `${launches} of ${plural(kernels.length, "kernel")}` },
    { title: "In copies", figure: time(copies), detail: formatBytes(total(copies, ({ bytes }) => bytes)) },
    { title: "Peak memory", figure: formatBytes(peakBytes) },
  ]);
}

function kernelTable(fields: readonly Field[], rows: readonly KernelRow[]): Content {
  const known = fieldsFor(fields, rows);
  const columns: Column<KernelRow>[] = [
    { title: "Kernel", cell: ({ name }, rank) => [swatch(rank), name] },
    ...known.map(({ title, text, figure }) => ({
      title,
      isFigure: !!figure,
      cell: (row: KernelRow) => text(row) ?? "–",
    })),
    { title: "Source", cell: ({ sources }) => placeOf(sources.at(0)) },
  ];
  return known.length > 1 && table(columns, rows);
}

function kernels({ timedBy }: Run, rows: readonly KernelRow[]): Content {
  const bars = rows
    .slice(0, mostBars)
    .map(({ name, totalUs }, rank) => ({ name, toUs: totalUs, colour: colourOf(rank), text: formatDuration(totalUs) }));
  return [
    timedBy === "synchronous" && note("Each launch was timed alone, so these need not add up to the run's time."),
    barChart("Time in each kernel", bars),
    Object.values(fieldSets).map((fields) => kernelTable(fields, rows)),
  ];
}

const advice = ({ title, source, savingUs, evidence, remedy }: Advice) =>
  markup`<article><h3>${title} <span class="dim">${placeOf(source)} · saves up to ${formatDuration(savingUs)}</span></h3>
<p>${evidence}</p><p>${remedy}</p></article>`;

const site = (title: string): Column<SiteDescription & { readonly count: number }>[] => [
  { title, cell: ({ name }) => name },
  { title: "Source", cell: ({ source }) => placeOf(source) },
  figure("Count", ({ count }) => formatCount(count)),
];
const allocationColumns: Column<AllocationStatistics>[] = [
  ...site("Allocation"),
  figure("Total", ({ totalBytes }) => formatBytes(totalBytes)),
  figure("At the peak", ({ bytesAtPeak }) => formatBytes(bytesAtPeak)),
];
const copyColumns: Column<CopyStatistics>[] = [
  ...site("Copy"),
  figure("Size", ({ bytes }) => formatBytes(bytes)),
  figure("Time", ({ totalUs }) => formatDuration(totalUs)),
  { title: "Direction", cell: ({ direction }) => direction.replace("-", " ") },
];

function listing(text: string, costs: readonly LineCost[], allUs: number): Content {
  const costOf = new Map(costs.map((cost) => [cost.source.line, cost]));
  const lines = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line, at) => {
      const { selfUs = 0, isEstimate } = costOf.get(at + 1) ?? {};
      const cost =
        selfUs > 0 &&
        markup`<b style="--share:${formatShare(selfUs / allUs).replace("<", "")}">${roughly(formatDuration(selfUs), isEstimate)}</b>`;
      return markup`<span>${cost || markup`<b></b>`}<u>${at + 1}</u>${line}</span>`;
    });
  return markup`<pre class="listing">${lines}</pre>`;
}

/** For a recording that is in no store. */
export function recordingReport({ run, sources, map, events }: Recording): string {
  const parts = { map: () => map, events: () => events, text: (hash: string) => sources[Number(hash)].text };
  return runReport(parts, {
    ...run,
    id: 0,
    sources: sources.map(({ path }, at) => ({ path, hash: `${at}` })),
    code: [],
  });
}

export function runReport(store: Pick<Store, "map" | "events" | "text">, run: Run): string {
  const analysis = analyse(run);
  const timeline = openTimeline(store, run);
  const rows = run.kernels.map((kernel, at) => ({ ...kernel, rates: analysis.rates[at] }));
  const ranks = new Map(run.kernels.map(({ position }, rank) => [position, rank]));
  const sources = run.sources.flatMap(({ path, hash }, at) => {
    const costs = analysis.lines.filter(({ source }) => source.file === path);
    return at === 0 || costs.length > 0
      ? section(basename(path), listing(store.text(hash), costs, analysis.flame.us))
      : [];
  });
  return page(titleOf(run), `${run.id ? nameOf(run) : "Measured"} on ${run.device}`, [
    run.failure && markup`<pre class="caution">${run.failure.message}</pre>`,
    cautions(analysis.cautions),
    headline(run),
    analysis.advice.length > 0 && section("Advice", analysis.advice.map(advice)),
    rows.length > 0 && section("Kernels", kernels(run, rows)),
    timeline.outline.tracks.length > 0 &&
      section("Timeline", [
        timelineChart(timeline, (kernel) => colourOf(ranks.get(kernel) ?? -1)),
        timeline.outline.notes.map(note),
      ]),
    run.samplesUs.length > 1 && section("Repetitions", samplesChart([{ name: "Untraced", samplesUs: run.samplesUs }])),
    run.allocations.length > 0 && section("Memory", table(allocationColumns, run.allocations)),
    run.copies.length > 0 && section("Copies", table(copyColumns, run.copies)),
    sources,
    section("The run", factTable(run)),
  ]);
}
