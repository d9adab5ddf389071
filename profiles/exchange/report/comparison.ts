/** Two runs as a page. */
import { structuredPatch } from "diff";
import { compareRuns } from "../../compare/comparison.ts";
import { diffRuns } from "../../compare/diffs.ts";
import type { Comparison, Figure, KernelMatch, TextPair } from "../../compare/shapes.ts";
import {
  describeMatch,
  figureFormats,
  formatChange,
  formatInterval,
  formatSigned,
  formatVerdict,
} from "../../compare/words.ts";
import { formatDuration } from "../../format.ts";
import type { Run } from "../../run.ts";
import type { Store } from "../../store.ts";
import { barChart, samplesChart, type Bar } from "./charts.ts";
import { factTable, nameOf, titleOf } from "./facts.ts";
import { markup, type Content } from "./markup.ts";
import { cards, cautions, colourOf, figure, note, page, section, swatch, table, type Column } from "./page.ts";

const mostPairs = 12;

const ifRun = (us: number, kernels: readonly string[]) => (kernels.length > 0 ? formatDuration(us) : "–");

function waterfall({ before, after, waterfall: steps }: Comparison): Bar[] {
  const total = (name: string, toUs: number) => ({ name, toUs, colour: colourOf(-1), text: formatDuration(toUs) });
  let us = before.medianUs;
  const bars = steps.map(({ name, changeUs }) => ({
    name,
    fromUs: us,
    toUs: (us += changeUs),
    text: formatSigned(changeUs),
    colour: changeUs < 0 ? "var(--good)" : "var(--error)",
  }));
  return [total("Before", before.medianUs), ...bars, total("After", after.medianUs)];
}

const pairOfBars = ({ name, before, after, beforeUs, afterUs }: KernelMatch, rank: number): Bar[] => [
  { name, toUs: beforeUs, colour: colourOf(rank), isPale: true, text: ifRun(beforeUs, before) },
  { name: "", toUs: afterUs, colour: colourOf(rank), text: ifRun(afterUs, after) },
];

const kernelColumns: Column<KernelMatch>[] = [
  { title: "Kernels before", cell: ({ before }, rank) => [swatch(rank), before.join(" + ")] },
  { title: "Kernels after", cell: ({ after }) => after.join(" + ") },
  figure("Before", ({ beforeUs, before }) => ifRun(beforeUs, before)),
  figure("After", ({ afterUs, after }) => ifRun(afterUs, after)),
  figure("Change", ({ beforeUs, afterUs }) => formatSigned(afterUs - beforeUs)),
  { title: "", cell: (match) => [describeMatch(match), ...match.notes].filter(Boolean).join("; ") },
];

const figureColumns: Column<Figure>[] = [
  { title: "", cell: ({ name }) => name },
  figure("Before", ({ unit, before }) => figureFormats[unit](before)),
  figure("After", ({ unit, after }) => figureFormats[unit](after)),
  figure("Change", formatChange),
];

function changes({ title, before, after }: TextPair): Content {
  const tones: Record<string, string | undefined> = { "+": "added", "-": "removed" };
  const hunks = structuredPatch("", "", before, after).hunks.map(
    ({ lines }) =>
      markup`<pre class="listing">${lines.filter((line) => line[0] !== "\\").map((line) => markup`<span class="${tones[line[0]]}">${line}</span>`)}</pre>`,
  );
  return hunks.length > 0 && section(`Changes to ${title}`, hunks);
}

export function comparisonReport(store: Store, before: Run, after: Run): string {
  const comparison = compareRuns(before, after, store);
  const { verdict, kernels } = comparison;
  const sources = diffRuns(before, after, store, { subject: "source", kernels });
  const hasSources = "pairs" in sources && before.sources.length > 0 && after.sources.length > 0;
  const series = [
    { name: "Before", samplesUs: before.samplesUs },
    { name: "After", samplesUs: after.samplesUs },
  ];
  return page(titleOf(after), `${nameOf(after)} compared with ${nameOf(before)}`, [
    cautions(comparison.cautions),
    cards([
      { title: "Verdict", figure: formatVerdict(comparison), detail: formatInterval(comparison), tone: verdict },
      { title: "Before", figure: formatDuration(before.medianUs), detail: nameOf(before) },
      { title: "After", figure: formatDuration(after.medianUs), detail: nameOf(after) },
    ]),
    section("Where the difference came from", barChart("Waterfall", waterfall(comparison))),
    kernels.length > 0 &&
      section("Kernels", [
        note("Pale bars are before."),
        barChart("Each kernel before and after", kernels.slice(0, mostPairs).flatMap(pairOfBars)),
        table(kernelColumns, kernels),
      ]),
    series.every(({ samplesUs }) => samplesUs.length > 1) && section("Repetitions", samplesChart(series)),
    section("Totals", table(figureColumns, comparison.figures)),
    hasSources && sources.pairs.map(changes),
    section("The runs", factTable(before, after)),
  ]);
}
