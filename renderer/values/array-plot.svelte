<!-- A line for each of a slice's first rows, or the histogram of the whole array. -->
<script lang="ts">
  import type { ArrayStatistics, Viewed } from "../../profiles/values/shapes.ts";
  import { request } from "../bridge.ts";
  import { formatCount } from "../labels.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import { type ChartOption, chartText, tooltip, valueAxis } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import { brief } from "./figures.ts";
  import { type Extent, overview } from "./slicing.ts";

  interface Props {
    viewed: Viewed;
    slice: readonly Extent[];
    isHistogram: boolean;
    histogram: ArrayStatistics | undefined;
  }
  const { viewed, slice, isHistogram, histogram }: Props = $props();

  const [mostLines, mostPoints] = [8, 2000];
  const grid = {
    left: 12,
    right: 24,
    top: 24,
    bottom: 6,
    outerBoundsMode: "same",
    outerBoundsContain: "axisLabel",
  } as const;

  const lines = new Answer(() => {
    const window = overview(slice, mostLines, mostPoints);
    return isHistogram ? undefined : request("windowNumbers", viewed, window).then((rows) => ({ window, rows }));
  });

  function linesOption({
    window: { corner, columns, rows: down },
    rows,
  }: NonNullable<typeof lines.value>): ChartOption {
    const indexAt = (at: number) => (corner[columns.axis ?? -1] ?? 0) + at * columns.step;
    const sampled = [
      down.step > 1 && `one row in ${formatCount(down.step)}`,
      columns.step > 1 && `one element in ${formatCount(columns.step)}`,
    ];
    return {
      grid,
      title: { text: sampled.filter(Boolean).join(", "), textStyle: { ...chartText, fontWeight: "normal" }, top: 0 },
      xAxis: { ...valueAxis(brief), min: "dataMin", max: "dataMax", minInterval: 1 },
      yAxis: { ...valueAxis(brief), scale: true },
      tooltip: tooltip((at) => `[${indexAt(at)}]\n${rows.map((row) => brief(row[at])).join("\n")}`),
      series: rows.map((row, line) => ({
        ...{
          type: "line",
          showSymbol: row.length < 50,
          color: `var(--kernel-${line})`,
          lineStyle: { width: 1.2 },
          emphasis: { disabled: true },
        },
        data: Array.from(row, (y, at) => [indexAt(at), Number.isFinite(y) ? y : NaN]),
      })),
    };
  }

  function histogramOption({ least, greatest, bins }: ArrayStatistics): ChartOption {
    const edge = (at: number) => brief(least + ((greatest - least) * at) / bins.length);
    return {
      grid,
      xAxis: {
        type: "category",
        data: bins.map((_, at) => edge(at)),
        axisLabel: chartText,
        axisLine: { lineStyle: { color: "var(--line)" } },
      },
      yAxis: { ...valueAxis(formatCount), minInterval: 1 },
      tooltip: tooltip((at) => `${edge(at)} to ${edge(at + 1)}: ${formatCount(bins[at])}`),
      series: {
        type: "bar",
        data: [...bins],
        barCategoryGap: 1,
        color: "var(--kernel-0)",
        emphasis: { disabled: true },
      },
    };
  }

  const option = $derived(
    isHistogram ? histogram && histogramOption(histogram) : lines.value && linesOption(lines.value),
  );
</script>

{#if option}<Chart label={isHistogram ? "Histogram of all elements" : "Line plot of the slice"} {option} />{/if}
