/** Draws the pieces that are in sight. */
import { formatInstant } from "../../profiles/format.ts";
import type { Levels, Pieces, View } from "../../profiles/timeline/shapes.ts";
import { fitted, SvgPen, type Pen } from "../widgets/svg-pen.ts";
import type { Band, Layout } from "./layout.ts";
import type { Palette } from "./palette.svelte.ts";
import type { TimelineState } from "./timeline-state.svelte.ts";

export interface Scene {
  readonly timeline: TimelineState;
  readonly layout: Layout;
  readonly view: View | undefined;
  readonly palette: Palette;
}

export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const sizes = [scene.timeline.viewport.width, scene.layout.height];
  const [width, height] = sizes.map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d")!;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.font = "500 11px Inter";
  pen.textBaseline = "middle";
  paintTracks(pen, scene);
}

/** With the ruler and the names of the tracks, which the window shows as elements. */
export function pictureOf(scene: Scene): SVGSVGElement {
  const { timeline, layout } = scene;
  const { viewport } = timeline;
  const [left, top] = [128, 22];
  const pen = new SvgPen(left + viewport.width, top + layout.height);
  for (const track of layout.tracks) pen.fillText(fitted(track.name, left - 12), 8, top + track.top + track.height / 2);
  pen.moveOrigin(left, 0);
  const { stepUs, timesUs } = viewport.ticks;
  for (const us of timesUs) pen.fillText(formatInstant(us, stepUs, viewport.toUs), viewport.pixelOf(us) + 3, top / 2);
  pen.moveOrigin(0, top);
  paintTracks(pen, scene);
  return pen.svg;
}

function paintTracks(pen: Pen, scene: Scene): void {
  const { timeline, layout, view, palette } = scene;
  const { viewport } = timeline;
  pen.globalAlpha = 1;
  pen.fillStyle = palette("var(--surface)");
  pen.fillRect(0, 0, viewport.width, layout.height);
  pen.fillStyle = palette("var(--line-soft)");
  for (const timeUs of viewport.ticks.timesUs) pen.fillRect(Math.round(viewport.pixelOf(timeUs)), 0, 1, layout.height);
  for (const { top, height } of layout.tracks) pen.fillRect(0, top + height - 1, viewport.width, 1);
  if (!view) return;

  view.lanes.forEach((pieces, lane) => paintLane(pen, scene, layout.lanes[lane], pieces));
  if (layout.memory) paintMemory(pen, scene, layout.memory, view.memory);
}

function paintLane(pen: Pen, { timeline, palette }: Scene, { top, height }: Band, pieces: Pieces) {
  const { fromUs, usPerPixel, width } = timeline.viewport;
  const snap = (timeUs: number) => Math.round(((timeUs - fromUs) / usPerPixel) * devicePixelRatio) / devicePixelRatio;
  const { lit, isLit } = timeline;
  let inked = -1;
  for (let at = 0; at < pieces.count.length; at++) {
    const [left, right] = [Math.max(snap(pieces.fromUs[at]), -2), Math.min(snap(pieces.toUs[at]), width + 2)];
    if (right < 0 || left > width) continue;
    const number = pieces.subject[at];
    const subject = timeline.outline.subjects[number];
    if (number !== inked) pen.fillStyle = palette(timeline.colourOf(subject));
    inked = number;

    const isOne = pieces.count[at] === 1;
    const isSolid = subject.activity === "kernel";
    const isDimmed = lit.length > 0 && !isLit[number];
    const length = Math.max(right - left - (isOne && right - left > 4 ? 1 : 0), 1);
    const isTall = height >= 16;
    pen.globalAlpha = (isSolid ? 1 : isOne && length > 4 ? 0.26 : 0.55) * (isDimmed ? 0.38 : 1);
    // A crowd is as tall as it is dense.
    const busyPixels = (pieces.density[at] * (pieces.toUs[at] - pieces.fromUs[at])) / usPerPixel;
    const share = isOne || !isTall || isLit[number] ? 1 : Math.min(busyPixels / Math.max(length - 1, 1), 1);
    const filled = Math.max(Math.round(share * height), 3);
    pen.fillRect(left, top + height - filled, length, filled);

    const label = isOne && isTall && fitted(subject.name, right - Math.max(left, 0) - 8);
    if (!label) continue;
    pen.globalAlpha = isDimmed ? 0.6 : 1;
    if (isSolid) pen.fillStyle = palette(isDimmed ? "var(--text)" : "var(--surface)");
    pen.fillText(label, Math.max(left, 0) + 5, top + height / 2 + 0.5);
    inked = -1;
  }
}

function paintMemory(pen: Pen, { timeline, palette }: Scene, { top, height }: Band, { timesUs, bytes }: Levels): void {
  const { viewport, outline } = timeline;
  const xOf = (timeUs: number) =>
    Math.round(Math.min(Math.max(viewport.pixelOf(Math.max(timeUs, outline.span.fromUs)), 0), viewport.width));
  pen.fillStyle = palette("var(--accent)");
  // Steps that share a pixel are drawn once, as the highest of them.
  for (let at = 0, highest = 0; at < timesUs.length; at++) {
    const [left, right] = [xOf(timesUs[at]), xOf(Math.min(timesUs.at(at + 1) ?? Infinity, outline.span.toUs))];
    const level = Math.round((bytes[at] / outline.peakBytes) * height);
    if (left > 0) highest = Math.max(highest, level);
    if (right <= left) continue;
    pen.globalAlpha = 0.2;
    pen.fillRect(left, top + height - level, right - left, level);
    pen.globalAlpha = 0.9;
    pen.fillRect(left, top + height - level - 1, right - left, 1);
    if (highest > level) pen.fillRect(left, top + height - highest - 1, 1, highest - level);
    highest = 0;
  }
}
