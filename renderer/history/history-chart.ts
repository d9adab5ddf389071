/** A history as a chart: of the whole time, or of each kernel's. */
import type { LineSeriesOption } from "echarts/charts";
import { formatDuration, plural } from "../../profiles/format.ts";
import type { History, KernelHistory, Step } from "../../profiles/history/shapes.ts";
import { describeChange, describeStep } from "../../profiles/history-text.ts";
import { formatMoment } from "../labels.ts";
import { chartText, tooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";

/** More labels than this would cover each other. */
const mostLabelledSteps = 6;
const mostPointsWithSymbols = 80;

const sizeOf = ({ speedup }: Step) => Math.abs(Math.log(speedup));

function stepMarks(steps: readonly Step[], pointCount: number) {
  const labelled = steps.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, mostLabelledSteps);
  return steps.map((step) => {
    const color = step.speedup > 1 ? "var(--good)" : "var(--error)";
    const isCrowded = labelled.some(
      (other) => sizeOf(other) > sizeOf(step) && Math.abs(other.at - step.at) < pointCount / 9,
    );
    const label = {
      ...chartText,
      color,
      opacity: 1,
      show: labelled.includes(step) && !isCrowded,
      formatter: describeChange(step.speedup),
    };
    return { xAxis: step.at, lineStyle: { color, opacity: 0.7 }, label };
  });
}

function line(timesUs: readonly (number | null)[], color: string, marked: number): LineSeriesOption {
  const current = {
    symbol: "circle",
    symbolSize: 9,
    itemStyle: { color: "var(--surface)", borderColor: color, borderWidth: 2.5 },
  };
  return {
    type: "line",
    symbol: timesUs.length > mostPointsWithSymbols ? "none" : "circle",
    symbolSize: 5,
    showAllSymbol: true,
    itemStyle: { color, opacity: 1 },
    lineStyle: { color, width: 1.5 },
    emphasis: { disabled: true },
    data: timesUs.map((value, at) => (at === marked && value !== null ? { value, ...current } : value)),
  };
}

function frame({ points }: History, details: (at: number) => readonly (string | undefined)[]): ChartOption {
  const hint = (at: number) => {
    const { label, name, startedAt, runCount } = points[at];
    const heading = [label, name, runCount > 1 && plural(runCount, "run"), formatMoment(startedAt)];
    return [heading.filter(Boolean).join(" · "), ...details(at)].filter(Boolean).join("\n");
  };
  return {
    grid: { left: 12, right: 24, top: 28, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
    xAxis: {
      type: "category",
      data: points.map(({ label }) => label.replace(/–.*/, "")),
      axisLine: { lineStyle: { color: "var(--line)" } },
      axisLabel: { ...chartText, hideOverlap: true, interval: Math.ceil(points.length / 10) - 1 },
    },
    yAxis: valueAxis(formatDuration),
    tooltip: tooltip(hint),
  };
}

const marks = (data: NonNullable<LineSeriesOption["markLine"]>["data"]) => ({ silent: true, symbol: "none", data });

/** `marked` is the point of the run on show. */
export function totalChart(history: History, marked: number): ChartOption {
  const { points, steps, baseline } = history;
  const band = {
    type: "line",
    stack: "band",
    symbol: "none",
    silent: true,
    lineStyle: { opacity: 0 },
    emphasis: { disabled: true },
  } as const;
  const pinned = baseline && {
    yAxis: baseline.medianUs,
    lineStyle: { color: "var(--text-faint)" },
    label: { ...chartText, position: "insideStartBottom" as const, formatter: `baseline #${baseline.run}` },
  };
  const details = (at: number) => {
    const [{ medianUs, lowUs, highUs }, step] = [points[at], steps.find((step) => step.at === at)];
    return [
      `${formatDuration(medianUs)} (${formatDuration(lowUs)} to ${formatDuration(highUs)})`,
      step && describeStep(step),
    ];
  };
  return {
    ...frame(history, details),
    series: [
      { ...band, data: points.map(({ lowUs }) => lowUs) },
      {
        ...band,
        data: points.map(({ lowUs, highUs }) => highUs - lowUs),
        areaStyle: { color: "var(--accent)", opacity: 0.14 },
      },
      {
        ...line(
          points.map(({ medianUs }) => medianUs),
          "var(--accent)",
          marked,
        ),
        markLine: marks([...stepMarks(steps, points.length), ...(pinned ? [pinned] : [])]),
      },
    ],
  };
}

export interface KernelLine extends KernelHistory {
  readonly colour: string;
}

/** The steps are those of the chosen kernel, or else of the whole. */
export function kernelChart(
  history: History,
  marked: number,
  lines: readonly KernelLine[],
  chosen?: KernelLine,
): ChartOption {
  const details = (at: number) =>
    lines.map(({ name, timesUs }) => (timesUs[at] === null ? undefined : `${formatDuration(timesUs[at])}\t${name}`));
  const seriesOf = (kernel: KernelLine, rank: number): LineSeriesOption => {
    const [series, opacity] = [line(kernel.timesUs, kernel.colour, marked), chosen && kernel !== chosen ? 0.25 : 1];
    return {
      ...series,
      itemStyle: { ...series.itemStyle, opacity },
      lineStyle: { ...series.lineStyle, opacity },
      ...(rank === 0 && { markLine: marks(stepMarks((chosen ?? history).steps, history.points.length)) }),
    };
  };
  return { ...frame(history, details), series: lines.map(seriesOf) };
}
