/** Live memory over time, with a layer for each of the largest arrays. */
import { formatBytes, formatDuration } from "../../profiles/format.ts";
import type { MemoryChart } from "../../profiles/timeline/shapes.ts";
import { chartText, tooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";

export function colourOfSite(chart: MemoryChart | undefined, site: number | undefined): string {
  const layer = site === undefined ? undefined : chart?.layers.findIndex((it) => it.site === site);
  return `var(--kernel-${layer === undefined || layer < 0 ? "none" : layer})`;
}

export function stackedChart(
  chart: MemoryChart,
  litSite: number | undefined,
  markedUs: number | undefined,
): ChartOption {
  const { fromUs, toUs, peakBytes, timesUs, layers } = chart;
  const describe = (point: number) => {
    const at = Math.min(point, timesUs.length - 1);
    const live = layers.filter(({ bytes }) => bytes[at] > 0).reverse();
    const total = live.reduce((sum, { bytes }) => sum + bytes[at], 0);
    const lines = live.map(({ name, bytes }) => `${formatBytes(bytes[at])}\t${name}`);
    return [`${formatBytes(total)} live at ${formatDuration(timesUs[at])}`, ...lines].join("\n");
  };

  const isAnyLit = litSite !== undefined && layers.some(({ site }) => site === litSite);
  // Each layer is drawn from the axis up to its sum with those below, which then cover their part.
  let sums = timesUs.map(() => 0);
  const areas = layers.map(({ site, bytes }) => {
    sums = sums.map((sum, at) => sum + bytes[at]);
    const strength = !isAnyLit ? 72 : litSite === site ? 100 : 28;
    return {
      ...({
        type: "line",
        step: "end",
        symbol: "none",
        emphasis: { disabled: true },
        lineStyle: { width: 0 },
      } as const),
      data: [...timesUs.map((timeUs, at) => [timeUs, sums[at]]), [toUs, sums.at(-1) ?? 0]],
      areaStyle: { color: `color-mix(in srgb, ${colourOfSite(chart, site)} ${strength}%, var(--surface))`, opacity: 1 },
    };
  });
  const peakLabel = { ...chartText, position: "insideEndTop", formatter: `peak ${formatBytes(peakBytes)}` } as const;
  const marks = [
    { yAxis: peakBytes, label: peakLabel },
    ...(markedUs === undefined
      ? []
      : [{ xAxis: markedUs, label: { show: false }, lineStyle: { color: "var(--text)" } }]),
  ];
  const markLine = {
    silent: true,
    symbol: "none",
    precision: 3,
    data: marks,
    lineStyle: { color: "var(--text-faint)" },
  };
  // The outline shows the spikes that are too narrow to fill.
  const outline = { color: "var(--text-dim)", width: 1 };
  const time = valueAxis(formatDuration);
  return {
    grid: { left: 12, right: 20, top: 24, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
    xAxis: { ...time, min: fromUs, max: toUs, axisLabel: { ...time.axisLabel, showMaxLabel: false } },
    yAxis: valueAxis((bytes) => formatBytes(Math.round(bytes))),
    tooltip: tooltip(describe),
    series: [
      ...areas.toReversed(),
      { ...areas.at(-1), type: "line", areaStyle: undefined, lineStyle: outline, markLine },
    ],
  };
}
