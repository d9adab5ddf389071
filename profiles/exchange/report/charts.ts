/** A report's charts, as SVG that needs no script. */
import { formatBytes, formatDuration } from "../../format.ts";
import type { Timeline } from "../../timeline/timeline.ts";
import { markup, type Content, type Markup } from "./markup.ts";

/** In the drawing's own units, which are pixels at the page's full width. */
const [width, margin, axisHeight] = [1100, { left: 190, right: 80 }, 22];
const plotWidth = width - margin.left - margin.right;

const short = (name: string) => (name.length > 28 ? `${name.slice(0, 27)}…` : name);
const rounded = (value: number) => Math.round(10 * value) / 10;

const label = (text: string, x: number, y: number, anchor: "start" | "middle" | "end") =>
  markup`<text x="${rounded(x)}" y="${y}" text-anchor="${anchor}">${text}</text>`;

const rowLabel = (name: string, y: number) => label(short(name), margin.left - 10, y, "end");

/** A horizontal scale of time, with a tick at each round number. */
class TimeAxis {
  readonly #from: number;
  readonly #length: number;

  constructor(fromUs: number, toUs: number) {
    [this.#from, this.#length] = [fromUs, toUs - fromUs || 1];
  }

  x(us: number): number {
    return margin.left + plotWidth * Math.min(1, Math.max(0, (us - this.#from) / this.#length));
  }

  box(fromUs: number, toUs: number, y: number, height: number, style: string, hint: string): Markup {
    const [left, right] = [this.x(Math.min(fromUs, toUs)), this.x(Math.max(fromUs, toUs))];
    const size = markup`x="${rounded(left)}" y="${y}" width="${rounded(Math.max(1, right - left))}" height="${height}"`;
    return markup`<rect ${size} style="${style}"><title>${hint}</title></rect>`;
  }

  chart(title: string, height: number, body: Content): Markup {
    const power = 10 ** Math.floor(Math.log10(this.#length / 4));
    const step = power * ([1, 2, 5].find((factor) => this.#length / (factor * power) <= 8) ?? 10);
    const ticks: Content[] = [];
    for (let count = Math.ceil(this.#from / step); count * step <= this.#from + this.#length; count++) {
      const x = this.x(count * step);
      const text = formatDuration(count * step).replace(/\.0+ |(\.\d*[1-9])0+ /, "$1 ");
      ticks.push(
        markup`<path class="grid" d="M${rounded(x)} 0v${height}"/>`,
        label(count ? text : "0", x, height + 15, "middle"),
      );
    }
    return markup`<svg role="img" aria-label="${title}" viewBox="0 0 ${width} ${height + axisHeight}">${ticks}${body}</svg>`;
  }
}

export interface Bar {
  readonly name: string;
  readonly fromUs?: number;
  readonly toUs: number;
  readonly colour: string;
  readonly isPale?: boolean;
  readonly text: string;
}

/** From the top down. A bar need not start at 0, so this draws waterfalls too. */
export function barChart(title: string, bars: readonly Bar[]): Markup {
  const pitch = 24;
  const axis = new TimeAxis(0, Math.max(...bars.flatMap(({ fromUs = 0, toUs }) => [fromUs, toUs])));
  const rows = bars.map(({ name, fromUs = 0, toUs, colour, isPale, text }, row) => [
    rowLabel(name, pitch * row + 16),
    axis.box(fromUs, toUs, pitch * row + 4, 16, `fill:${colour};opacity:${isPale ? 0.4 : 1}`, `${name} ${text}`),
    label(text, axis.x(Math.max(fromUs, toUs)) + 6, pitch * row + 16, "start"),
  ]);
  return axis.chart(title, pitch * bars.length, rows);
}

/** A histogram for each series, on one scale, which leaves out the slowest hundredth. */
export function samplesChart(
  series: readonly { readonly name: string; readonly samplesUs: readonly number[] }[],
): Markup {
  const [pitch, binCount] = [64, 100];
  const bounds = series.flatMap(({ samplesUs }) => {
    const sorted = Float64Array.from(samplesUs).sort();
    return [sorted[0], sorted[Math.floor(0.99 * sorted.length)]];
  });
  const [fromUs, toUs] = [0.98 * Math.min(...bounds), 1.02 * Math.max(...bounds) || 1];
  const [axis, binUs] = [new TimeAxis(fromUs, toUs), (toUs - fromUs) / binCount];
  const rows = series.map(({ name, samplesUs }, row) => {
    const counts = new Uint32Array(binCount);
    for (const us of samplesUs) counts[Math.floor((us - fromUs) / binUs)]++;
    const most = Math.max(...counts);
    const style = `fill:var(--accent);opacity:${row < series.length - 1 ? 0.4 : 1}`;
    const boxes = Array.from(counts, (length, bin) => {
      if (length === 0) return false;
      const [us, height] = [fromUs + bin * binUs, Math.ceil(((pitch - 8) * length) / most)];
      return axis.box(
        us,
        us + 0.88 * binUs,
        pitch * (row + 1) - height,
        height,
        style,
        `${length} at ${formatDuration(us)}`,
      );
    });
    return [rowLabel(name, pitch * (row + 1) - 4), boxes];
  });
  return axis.chart("The times of the repetitions", pitch * series.length, rows);
}

/** Each track's slices, and under them the live memory. */
export function timelineChart(timeline: Timeline, colourOfKernel: (kernel: number) => string): Markup {
  const [pitch, mostLanes, memoryHeight] = [20, 40, 70];
  const { span, tracks, subjects, peakBytes } = timeline.outline;
  const axis = new TimeAxis(span.fromUs, span.toUs);
  const view = timeline.view({ ...span, bucketUs: (2 * (span.toUs - span.fromUs)) / plotWidth, lit: [] });
  const lanes = tracks.flatMap(({ name, lanes }) =>
    lanes.map((lane, at) => ({ name: at ? "" : name, pieces: view.lanes[lane] })),
  );
  const rows = lanes.slice(0, mostLanes).map(({ name, pieces }, row) => {
    const boxes = Array.from(pieces.subject, (position, at) => {
      const [subject, from, to, count] = [subjects[position], pieces.fromUs[at], pieces.toUs[at], pieces.count[at]];
      const colour =
        subject.kernel === undefined
          ? `var(--${subject.activity}, var(--kernel-none))`
          : colourOfKernel(subject.kernel);
      const hint = `${subject.name}${count > 1 ? ` and ${count - 1} more` : ""}: ${formatDuration(to - from)}`;
      return axis.box(from, to, pitch * row + 3, pitch - 5, `fill:${colour}`, hint);
    });
    return [rowLabel(name, pitch * row + 14), boxes];
  });
  const floor = pitch * rows.length + (peakBytes > 0 ? memoryHeight : 0);
  const yOf = (bytes: number) => rounded(floor - ((memoryHeight - 10) * bytes) / peakBytes);
  const steps = Array.from(view.memory.timesUs, (us, at) => `H${rounded(axis.x(us))}V${yOf(view.memory.bytes[at])}`);
  const memory = peakBytes > 0 && [
    rowLabel("Live memory", floor - 4),
    markup`<path class="area" d="M${margin.left} ${floor}${steps}H${margin.left + plotWidth}V${floor}"/>`,
    label(formatBytes(peakBytes), margin.left + plotWidth + 6, yOf(peakBytes) + 4, "start"),
  ];
  return axis.chart("Timeline", floor, [rows, memory]);
}
