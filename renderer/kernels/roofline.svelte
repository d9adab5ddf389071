<!-- Each kernel's rate of operations against its operations for each byte, under the device's ceilings. -->
<script lang="ts">
  import type { LineSeriesOption } from "echarts/charts";
  import { formatAmount, formatRate, formatShare, roughly } from "../../profiles/format.ts";
  import { formatIntensity, type KernelRow } from "../../profiles/kernel-text.ts";
  import { chartText, pointTooltip, type ChartOption } from "../widgets/chart-options.ts";
  import Chart from "../widgets/chart.svelte";
  import Empty from "../widgets/empty.svelte";
  import type { KernelView } from "./kernel-view.ts";

  const { view }: { view: KernelView } = $props();

  const { ceilings, origin } = $derived(view.shown.run);
  const placed = $derived(view.rows.flatMap((row) => (row.rates.point ? [{ row, ...row.rates.point }] : [])));

  const isEstimate = ({ work }: KernelRow) => work?.areBytesEstimated || work?.operations?.areEstimated;

  const chosen = $derived(placed.find(({ row }) => view.isSelected(row)));

  const nearness = ({ rates: { roof, bytesPerSecond = 0 } }: KernelRow) =>
    roof ? `${formatShare(roof.share)} of the ${roof.bound} ceiling` : formatRate(bytesPerSecond, "B");

  function hint({ row, perByte, perSecond, isInteger }: (typeof placed)[number]): string {
    const unit = isInteger ? "op" : "FLOP";
    return [
      `${row.name}, ${formatShare(row.share)} of the time`,
      roughly(`${formatRate(perSecond, unit)} at ${formatIntensity(perByte)} ${unit}/B`, isEstimate(row)) +
        (isInteger ? ", on integers" : ""),
      nearness(row),
    ].join("\n");
  }

  /** From the power of ten below the values to the one above. */
  const logAxis = (name: string, values: number[], format: (value: number) => string) => ({
    type: "log" as const,
    name,
    nameLocation: "middle" as const,
    nameTextStyle: chartText,
    min: 10 ** Math.floor(Math.log10(Math.min(...values) / 1.5)),
    max: 10 ** Math.ceil(Math.log10(Math.max(...values) * 1.5)),
    axisLine: { show: false, onZero: false },
    axisTick: { show: false },
    axisLabel: { ...chartText, hideOverlap: true, formatter: format },
    splitLine: { lineStyle: { color: "var(--line-soft)" } },
  });

  const line = (
    from: number[],
    to: number[],
    text: string,
    position: "insideEndTop" | "insideEndBottom" | "insideMiddleTop",
  ): LineSeriesOption => ({
    type: "line",
    markLine: {
      silent: true,
      symbol: "none",
      lineStyle: { color: "var(--text-dim)", width: 1.25, type: position === "insideEndBottom" ? "dashed" : "solid" },
      label: { ...chartText, position, formatter: text },
      data: [[{ coord: from }, { coord: to }]],
    },
  });

  const option = $derived.by((): ChartOption => {
    const { bytesPerSecond: slope = 0, f32PerSecond: top = 0, f64PerSecond: wide } = ceilings ?? {};
    const intensities = [
      ...placed.map(({ perByte }) => perByte),
      ...(ceilings ? [top / slope / 10, (4 * top) / slope] : []),
    ];
    const rates = [...placed.map(({ perSecond }) => perSecond), ...(ceilings ? [top, top / 20] : [])];
    const xAxis = {
      ...logAxis("operations per byte", intensities, (value) => `${+value.toPrecision(1)}`),
      nameGap: 20,
    };
    const yAxis = {
      ...logAxis("operations per second", rates, (value) => formatAmount(value, "").replace(/\.0+/, "")),
      nameGap: 42,
    };
    const start = Math.max(xAxis.min, yAxis.min / slope) * 1.0001;
    const flat = (rate: number, name: string, position: "insideEndTop" | "insideEndBottom") =>
      line([Math.max(start, rate / slope), rate], [xAxis.max, rate], `${name} ${formatRate(rate, "FLOP")}`, position);
    const roofs = ceilings
      ? [
          line([start, start * slope], [top / slope, top], formatRate(slope, "B"), "insideMiddleTop"),
          flat(top, "f32", "insideEndTop"),
          ...(wide && view.rows.some(({ work }) => work?.operations?.f64)
            ? [flat(wide, "f64", "insideEndBottom")]
            : []),
        ]
      : [];
    const data = placed.map(({ row, perByte, perSecond, isInteger }) => ({
      value: [perByte, perSecond],
      symbol: isInteger ? "diamond" : "circle",
      symbolSize: (isInteger ? 9 : 7) + 13 * Math.sqrt(row.share),
      itemStyle: {
        color: isEstimate(row) ? "var(--surface)" : view.shown.colourOf(row),
        borderColor: view.isSelected(row) ? "var(--text)" : view.shown.colourOf(row),
        borderWidth: 2,
        opacity: 0.9,
      },
    }));
    return {
      grid: { left: 62, right: 20, top: 14, bottom: 38, outerBoundsMode: "none" },
      xAxis,
      yAxis,
      tooltip: pointTooltip((_, at) => hint(placed[at])),
      series: [{ type: "scatter", data, z: 10, emphasis: { disabled: true } }, ...roofs],
    };
  });

  const notes = $derived(
    [
      placed.some(({ row }) => isEstimate(row)) && "Hollow: estimated",
      placed.some(({ isInteger }) => isInteger) && "Diamonds: integer operations",
      placed.length < view.rows.length && `${view.rows.length - placed.length} not drawn`,
      !ceilings && "No ceilings were measured",
    ].filter(Boolean),
  );
</script>

{#if placed.length > 0}
  <div class="roofline">
    <Chart label="Roofline" {option} onpoint={(at) => view.select(placed[at].row)} />
    <p>
      <span>{chosen ? `${chosen.row.name}: ${nearness(chosen.row)}` : ""}</span>
      <span title="A kernel is not drawn if it computes nothing, or if the length of its loops depends on data">
        {notes.join(" · ")}
      </span>
    </p>
  </div>
{:else if origin === "compiled" && view.rows.some(({ work }) => work)}
  <Empty title="No kernel has a count of operations">
    They only move data, or their loops' lengths depend on it. The Throughput columns give their bandwidth.
  </Empty>
{:else}
  <Empty title="This run has no counts of work">
    They come from Kenaz's compiler: run the program from its Futhark source.
  </Empty>
{/if}

<style>
  .roofline {
    display: grid;
    grid-template: minmax(0, 1fr) auto / minmax(0, 1fr);
    height: 100%;
  }
  p {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    column-gap: 12px;
    min-height: 16px;
    margin: 0 12px 4px;
    color: var(--text-faint);
    font-size: 11px;
  }
  span:first-child {
    color: var(--text);
  }
</style>
