/** A search as a chart: each trial's speed-up in turn, and the best so far. */
import type { Search, Trial } from "../../profiles/tuning/shapes.ts";
import { chartText, pointTooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";

export const colourOf = ({ parameters }: Search, parameter: string): string =>
  `var(--kernel-${parameters.findIndex(({ name }) => name === parameter) % 10})`;

export const formatSpeedup = (speedup: number): string => `${speedup.toFixed(2)}×`;

/** The extremes of a threshold are too long to write out. */
export const formatValue = (value: number): string =>
  value > 2 ** 20 && Number.isInteger(Math.log2(value)) ? `2^${Math.log2(value)}` : value.toLocaleString("en");

const cross = "path://M0 1 1 0 4 3 7 0 8 1 5 4 8 7 7 8 4 5 1 8 0 7 3 4Z";

export function searchChart(search: Search, chosen: string | undefined): ChartOption {
  const { trials } = search;
  let best = 1;
  const bests = [1, ...trials.map(({ speedup = 1, isKept }) => (best = isKept ? speedup : best))];
  const pointOf = ({ parameter, speedup, isKept }: Trial, at: number) => ({
    value: [at + 1, speedup ?? 0],
    symbol: speedup === undefined ? cross : "circle",
    symbolSize: isKept ? 12 : 8,
    itemStyle: {
      color: colourOf(search, parameter),
      opacity: parameter === (chosen ?? parameter) ? 1 : 0.25,
      ...(isKept && { borderColor: "var(--text)", borderWidth: 1.5 }),
    },
  });
  const hint = ({ parameter, value, speedup, problem, isKept }: Trial) =>
    `${parameter} = ${formatValue(value)}\n${speedup === undefined ? problem : formatSpeedup(speedup)}${isKept ? ", kept" : ""}`;
  return {
    title: { text: "Speed-up over the defaults", left: 8, top: 2, textStyle: { ...chartText, fontWeight: 500 } },
    grid: { left: 12, right: 20, top: 34, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
    xAxis: {
      type: "category",
      data: ["default", ...trials.map(({ value }) => formatValue(value))],
      axisLine: { lineStyle: { color: "var(--line)" } },
      axisLabel: { ...chartText, hideOverlap: true },
    },
    yAxis: { ...valueAxis((speedup) => `${speedup}×`), min: 0 },
    tooltip: pointTooltip((_, at) => hint(trials[at])),
    series: [
      {
        type: "line",
        step: "end",
        symbol: "circle",
        symbolSize: (_, { dataIndex }) => (dataIndex === 0 ? 8 : 0),
        itemStyle: { color: "var(--text-faint)" },
        silent: true,
        data: bests,
        lineStyle: { color: "var(--text-faint)", width: 1.5 },
      },
      { type: "scatter", z: 4, emphasis: { disabled: true }, data: trials.map(pointOf) },
    ],
  };
}
