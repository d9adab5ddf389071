<!-- A slice as pixels: through a scale of colours, or as the picture that it holds. -->
<script lang="ts">
  import type { StoredArray, Viewed } from "../../profiles/values/shapes.ts";
  import { request } from "../bridge.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import { brief } from "./figures.ts";
  import { type Extent, overview } from "./slicing.ts";

  const {
    viewed,
    slice,
    array,
    isPicture,
  }: { viewed: Viewed; slice: readonly Extent[]; array: StoredArray; isPicture: boolean } = $props();

  const mostPixels = 600;
  /** From dark to light, so that it reads without colour too. */
  const ramp = [
    [30, 20, 80],
    [50, 90, 150],
    [35, 150, 140],
    [120, 205, 85],
    [250, 230, 50],
  ];
  const notFinite = [255, 0, 200];

  const samples = new Answer(async () => {
    const window = overview(slice, mostPixels, mostPixels);
    const channels = isPicture
      ? slice.findLastIndex(({ isRange }, axis) => !isRange && [3, 4].includes(array.shape[axis]))
      : -1;
    const corners = channels < 0 ? [window.corner] : [0, 1, 2].map((channel) => window.corner.with(channels, channel));
    const planes = await Promise.all(corners.map((corner) => request("windowNumbers", viewed, { ...window, corner })));
    return { window, planes };
  });

  const range = $derived.by(() => {
    let [least, greatest] = [Infinity, -Infinity];
    for (const row of samples.value?.planes.flat() ?? []) {
      for (const x of row) if (Number.isFinite(x)) [least, greatest] = [Math.min(least, x), Math.max(greatest, x)];
    }
    if (!isPicture || least < 0) return { least, greatest };
    return { least: 0, greatest: greatest <= 1 ? 1 : array.element === "u8" ? 255 : greatest };
  });

  /** As Futhark's programs pack a pixel into 32 bits. */
  const isPacked = $derived(
    isPicture &&
      /^[iu]32$/.test(array.element) &&
      !viewed.minus &&
      (range.least < -(2 ** 16) || range.greatest > 2 ** 16),
  );

  function colourOf(channels: readonly number[]): readonly number[] {
    const [first] = channels;
    if (!channels.every(Number.isFinite)) return notFinite;
    if (isPacked) return [(first >> 16) & 255, (first >> 8) & 255, first & 255];
    const share = (x: number) => (x - range.least) / (range.greatest - range.least || 1);
    if (isPicture) return [0, 1, 2].map((at) => 255 * share(channels[at] ?? first));
    const place = share(first) * (ramp.length - 1);
    const below = Math.min(Math.floor(place), ramp.length - 2);
    return ramp[below].map((part, at) => part + (ramp[below + 1][at] - part) * (place - below));
  }

  function paint(canvas: HTMLCanvasElement) {
    const planes = samples.value?.planes;
    if (!planes?.[0][0]?.length) return;
    const image = new ImageData(planes[0][0].length, planes[0].length);
    image.data.fill(255);
    planes[0].forEach((row, y) =>
      row.forEach((_, x) => image.data.set(colourOf(planes.map((plane) => plane[y][x])), 4 * (y * row.length + x))),
    );
    Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d")?.putImageData(image, 0, 0);
  }

  const spacing = $derived(Math.max(samples.value?.window.rows.step ?? 1, samples.value?.window.columns.step ?? 1));
</script>

<div class="picture">
  <div role="img" aria-label={isPicture ? "The slice as an image" : "Heat map of the slice"}>
    <canvas style:object-fit={isPicture ? "contain" : "fill"} {@attach paint}></canvas>
  </div>
  {#if !isPacked && range.least <= range.greatest}
    <aside aria-label="Scale">
      {brief(range.greatest)}
      <i
        style:background="linear-gradient(to top, {isPicture
          ? 'black, white'
          : ramp.map((rgb) => `rgb(${rgb.join()})`).join()})"
      ></i>
      {brief(range.least)}
      {#if spacing > 1}<small>1 in {spacing}</small>{/if}
    </aside>
  {/if}
</div>

<style>
  .picture {
    position: absolute;
    inset: 8px 12px;
    display: flex;
    gap: 10px;
  }
  [role="img"] {
    flex: 1;
    min-width: 0;
  }
  canvas {
    display: block;
    width: 100%;
    height: 100%;
    image-rendering: pixelated;
  }
  aside {
    display: flex;
    flex-direction: column;
    gap: 3px;
    color: var(--text-dim);
    font-size: 11px;
  }
  i {
    flex: 1;
    width: 12px;
    border-radius: 2px;
  }
</style>
