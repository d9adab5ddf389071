/** The look of the charts. They are SVG, so their colours can be the page's variables and follow its theme. */
import type { BarSeriesOption, LineSeriesOption, ScatterSeriesOption } from "echarts/charts";
import type {
  GridComponentOption,
  MarkLineComponentOption,
  TitleComponentOption,
  TooltipComponentOption,
} from "echarts/components";
import type { ComposeOption } from "echarts/core";
import { formatDuration } from "../../profiles/format.ts";

export type ChartOption = ComposeOption<
  | BarSeriesOption
  | LineSeriesOption
  | ScatterSeriesOption
  | TitleComponentOption
  | GridComponentOption
  | MarkLineComponentOption
  | TooltipComponentOption
>;

export const chartText = { color: "var(--text-dim)", fontFamily: "Inter", fontSize: 11 };

/** Axis ticks are round numbers, which need no trailing zeros. */
export const valueAxis = (format: (value: number) => string) => ({
  type: "value" as const,
  splitNumber: 4,
  axisLine: { show: false },
  axisTick: { show: false },
  axisLabel: {
    ...chartText,
    hideOverlap: true,
    formatter: (value: number) => (value === 0 ? "0" : format(value).replace(/\.0+ |(\.\d*[1-9])0+ /, "$1 ")),
  },
  splitLine: { lineStyle: { color: "var(--line-soft)" } },
});

/** The content is an element rather than markup, so that names from the user's program stay text. */
export const tooltip = (textAt: (position: number) => string): TooltipComponentOption => ({
  trigger: "axis",
  confine: true,
  transitionDuration: 0,
  axisPointer: { lineStyle: { color: "var(--text-faint)" } },
  className: "chart-tooltip",
  formatter: (points) =>
    Object.assign(document.createElement("div"), { textContent: textAt([points].flat()[0].dataIndex) }),
});

/** For the one point or bar under the pointer. */
export const pointTooltip = (textAt: (series: number, position: number) => string): TooltipComponentOption => ({
  ...tooltip(String),
  trigger: "item",
  formatter(points) {
    const [{ seriesIndex = 0, dataIndex }] = [points].flat();
    return Object.assign(document.createElement("div"), { textContent: textAt(seriesIndex, dataIndex) });
  },
});

export interface BarRow {
  readonly name: string;
  readonly colour: string;
  /** One for each bar of the row. All but the last are drawn pale. */
  readonly timesUs: readonly (number | undefined)[];
  readonly isSelected: boolean;
  readonly hint: string;
}

/** Horizontal bars of time, from the top down. */
export function barChart(rows: readonly BarRow[]): ChartOption {
  const seriesOf = (_: unknown, bar: number, bars: readonly unknown[]): BarSeriesOption => ({
    type: "bar",
    barMaxWidth: bars.length > 1 ? 13 : 18,
    barMinHeight: 1,
    barGap: "15%",
    barCategoryGap: "28%",
    emphasis: { disabled: true },
    data: rows.map(({ colour, timesUs, isSelected }) => ({
      value: timesUs[bar],
      itemStyle: {
        color: colour,
        borderRadius: [0, 2, 2, 0],
        borderColor: "var(--text)",
        borderWidth: isSelected ? 1.5 : 0,
        opacity: bar < bars.length - 1 ? 0.4 : 1,
      },
      label: { ...chartText, show: true, position: "right", opacity: 1, formatter: formatDuration(timesUs[bar] ?? 0) },
    })),
  });
  return {
    grid: { left: 12, right: 58, top: 8, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
    xAxis: { ...valueAxis(formatDuration), splitNumber: 2 },
    yAxis: {
      type: "category",
      inverse: true,
      data: rows.map(({ name, isSelected }) => ({
        value: name,
        textStyle: isSelected ? { color: "var(--text)" } : {},
      })),
      axisLine: { lineStyle: { color: "var(--line)" } },
      axisLabel: { ...chartText, interval: 0, width: 130, overflow: "truncate" },
    },
    tooltip: {
      ...tooltip((position) => rows[position].hint),
      axisPointer: { type: "shadow", shadowStyle: { color: "var(--hover)" } },
    },
    series: rows.at(0)?.timesUs.map(seriesOf),
  };
}
