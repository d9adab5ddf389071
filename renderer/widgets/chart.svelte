<script lang="ts">
  import type { EChartsType } from "echarts/core";
  import type { ChartOption } from "./chart-options.ts";
  import SaveImage from "./save-image.svelte";

  interface Props {
    label: string;
    option: ChartOption;
    /** Hears which row of a bar chart was clicked. The whole row counts, since a short bar is hard to hit. */
    onselect?: (row: number) => void;
    /** Hears which point of a scatter chart was clicked. */
    onpoint?: (position: number) => void;
    /** Hears the value of the horizontal axis where the chart was clicked. */
    onvalue?: (x: number) => void;
    /** Hears which point or bar of which series was clicked. */
    onseries?: (series: number, position: number) => void;
  }
  const { label, option, onpoint, onselect, onseries, onvalue }: Props = $props();

  let chart: EChartsType | undefined = $state.raw();
  let width = $state(0);
  let height = $state(0);

  async function create(element: HTMLElement) {
    const [{ init }] = await Promise.all([import("./echarts.ts"), document.fonts.ready]);
    if (!element.isConnected) return;
    const created = init(element, undefined, { renderer: "svg" });
    created.getZr().on("click", ({ offsetY }) => onselect?.(created.convertFromPixel({ yAxisIndex: 0 }, offsetY)));
    created.on("click", "series.scatter", ({ dataIndex }) => onpoint?.(dataIndex));
    created.getZr().on("click", ({ offsetX }) => onvalue?.(created.convertFromPixel({ xAxisIndex: 0 }, offsetX)));
    created.on("click", "series", ({ seriesIndex = 0, dataIndex }) => onseries?.(seriesIndex, dataIndex));
    chart = created;
  }

  function attachChart(element: HTMLElement) {
    void create(element);
    return () => chart?.dispose();
  }

  $effect(() => chart?.resize({ width, height }));
  $effect(() => chart?.setOption({ ...option, animation: false }, { notMerge: true }));
</script>

<div class="frame">
  <div role="figure" aria-label={label} bind:clientWidth={width} bind:clientHeight={height} {@attach attachChart}></div>
  <SaveImage {label} chart={() => chart?.getDom().querySelector("svg")} />
</div>

<style>
  div {
    height: 100%;
    min-height: 0;
    overflow: hidden;
  }
  .frame {
    position: relative;
  }
  /* ECharts writes its own look into the element's style. */
  div :global(.chart-tooltip) {
    padding: 5px 9px !important;
    border: 1px solid var(--line) !important;
    background: var(--raised) !important;
    color: var(--text) !important;
    font: inherit !important;
    white-space: pre !important;
  }
</style>
