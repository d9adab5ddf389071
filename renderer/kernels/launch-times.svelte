<!-- How the selected kernel's time varies: its launches in order, and beside them a histogram on the same axis. -->
<script lang="ts">
  import { formatCount, formatDuration, formatShare, plural } from "../../profiles/format.ts";
  import type { KernelRow } from "../../profiles/kernel-text.ts";
  import { chartText, pointTooltip, valueAxis, type ChartOption } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import Empty from "../widgets/empty.svelte";
  import type { KernelView } from "./kernel-view.ts";

  const { view }: { view: KernelView } = $props();

  const bins = 24;
  const row = $derived(view.selected ?? view.rows.find(({ launches }) => launches > 1) ?? view.rows[0]);

  function optionFor({ name, timesUs, launches, medianUs }: KernelRow, color: string): ChartOption {
    const top = 1.08 * Math.max(...timesUs) || 1;
    const counts = Array<number>(bins).fill(0);
    for (const us of timesUs) counts[Math.floor((bins * us) / top)]++;
    const points = timesUs.map((us, at) => [1 + Math.floor((at * launches) / timesUs.length), us]);
    const edge = (bin: number) => formatDuration((bin * top) / bins);
    const frame = { top: 30, bottom: 26, outerBoundsMode: "none" } as const;
    const sample = timesUs.length < launches ? `, of which ${timesUs.length} are drawn` : "";
    const time = valueAxis(formatDuration);
    return {
      title: {
        text: `${name}: ${plural(launches, "launch", "launches")}${sample}`,
        left: 8,
        top: 3,
        textStyle: { ...chartText, fontWeight: 400 },
      },
      grid: [
        { ...frame, left: 60, right: "26%" },
        { ...frame, left: "77%", right: 12 },
      ],
      xAxis: [
        {
          ...valueAxis(formatCount),
          min: 0,
          max: launches + 1,
          minInterval: 1,
          splitLine: { show: false },
          axisLabel: { ...chartText, showMinLabel: false, showMaxLabel: false, hideOverlap: true },
        },
        { type: "value", gridIndex: 1, show: false, max: "dataMax" },
      ],
      yAxis: [
        { ...time, min: 0, max: top, axisLabel: { ...time.axisLabel, showMaxLabel: false } },
        {
          type: "category",
          gridIndex: 1,
          data: counts.map(String),
          axisLabel: { show: false },
          axisLine: { lineStyle: { color: "var(--line)" } },
        },
      ],
      tooltip: pointTooltip((series, at) =>
        series === 0
          ? `Launch ${formatCount(points[at][0])}: ${formatDuration(timesUs[at])}`
          : `${formatShare(counts[at] / timesUs.length)} take ${edge(at)} to ${edge(at + 1)}`,
      ),
      series: [
        {
          type: "scatter",
          data: points,
          symbolSize: points.length > 60 ? 4 : 7,
          itemStyle: { color, opacity: 0.85 },
          emphasis: { disabled: true },
          markLine: {
            silent: true,
            symbol: "none",
            precision: 6,
            data: [{ yAxis: medianUs }],
            lineStyle: { color: "var(--text-faint)" },
            label: {
              ...chartText,
              position: "insideEndBottom",
              distance: [0, 8],
              formatter: `median ${formatDuration(medianUs)}`,
            },
          },
        },
        {
          type: "bar",
          xAxisIndex: 1,
          yAxisIndex: 1,
          data: counts,
          barCategoryGap: "12%",
          itemStyle: { color },
          emphasis: { disabled: true },
        },
      ],
    };
  }
</script>

{#if row.launches > 1}
  <Chart label="Time of each launch" option={optionFor(row, view.shown.colourOf(row))} />
{:else}
  <Empty title="{row.name} was launched once">Choose a kernel that runs in a loop to see how its time varies.</Empty>
{/if}
