/** A timeline's tracks and memory as rows of block characters. */
import { formatBytes, formatInstant } from "../../profiles/format.ts";
import type { Levels, Pieces, Span } from "../../profiles/timeline/shapes.ts";
import type { Timeline } from "../../profiles/timeline/timeline.ts";
import { printable } from "../table.ts";

const labelWidth = 20;
const shades = "░▒▓█";
const heights = " ▁▂▃▄▅▆▇█";

/** Pieces are asked for at a finer grain than columns, so that each column's share comes out nearly exact. */
const bucketsPerColumn = 16;

const row = (label: string, cells: string) =>
  `${printable(label)
    .slice(0, labelWidth - 1)
    .padEnd(labelWidth)}${cells}`.trimEnd();

class Grid {
  readonly columns = Math.max((process.stdout.columns || 100) - labelWidth, 30);
  readonly span: Span;
  readonly columnUs: number;

  constructor(span: Span) {
    this.span = span;
    this.columnUs = (span.toUs - span.fromUs) / this.columns || 1;
  }

  /** Tells each column that a span touches how much of it is covered. */
  visit(fromUs: number, toUs: number, cover: (column: number, share: number) => void): void {
    const [from, to] = [fromUs, toUs].map((us) => (us - this.span.fromUs) / this.columnUs);
    const end = Math.min(Math.max(Math.ceil(to), Math.floor(from) + 1), this.columns);
    for (let at = Math.max(Math.floor(from), 0); at < end; at++) cover(at, Math.min(to, at + 1) - Math.max(from, at));
  }

  shaded({ fromUs, toUs, density }: Pieces): string {
    const shares = Array<number | undefined>(this.columns).fill(undefined);
    fromUs.forEach((us, at) =>
      this.visit(us, toUs[at], (column, share) => (shares[column] = (shares[column] ?? 0) + share * density[at])),
    );
    return shares
      .map((share) => (share === undefined ? " " : share < 0.05 ? "·" : shades[Math.min(Math.floor(4 * share), 3)]))
      .join("");
  }

  /** From the top down. Each column shows the most that was live in it. */
  levels({ timesUs, bytes }: Levels, peakBytes: number, rows: number): string[] {
    const most = Array<number>(this.columns).fill(0);
    timesUs.forEach((us, at) =>
      this.visit(
        us,
        timesUs.at(at + 1) ?? this.span.toUs,
        (column) => (most[column] = Math.max(most[column], bytes[at])),
      ),
    );
    const eighths = most.map((level) => Math.ceil((8 * rows * level) / peakBytes));
    const line = (above: number) =>
      eighths.map((count) => heights[Math.min(Math.max(count - 8 * above, 0), 8)]).join("");
    return Array.from({ length: rows }, (_, at) => line(rows - 1 - at));
  }

  get ruler(): string {
    const { fromUs, toUs } = this.span;
    const [first, middle, last] = [fromUs, (fromUs + toUs) / 2, toUs].map((us) =>
      formatInstant(us, this.columnUs, toUs),
    );
    return row(
      "",
      `${`${first.padEnd((this.columns - middle.length) / 2)}${middle}`.padEnd(this.columns - last.length)}${last}`,
    );
  }
}

export function drawTracks(timeline: Timeline, span: Span): string[] {
  const grid = new Grid(span);
  const { lanes, memory } = timeline.view({ ...span, bucketUs: grid.columnUs / bucketsPerColumn, lit: [] });
  const { tracks, peakBytes } = timeline.outline;
  return [
    grid.ruler,
    ...tracks.flatMap(({ name, lanes: numbers }) =>
      numbers.map((lane, at) => row(at ? "" : name, grid.shaded(lanes[lane]))),
    ),
    ...(peakBytes > 0 ? [row("Live memory", grid.levels(memory, peakBytes, 1)[0])] : []),
  ];
}

export function drawMemory({ outline: { span, peakBytes }, buffers }: Timeline): string[] {
  const grid = new Grid(span);
  const lines = grid.levels(buffers.levels(span, grid.columnUs / bucketsPerColumn), peakBytes, 6);
  return [...lines.map((line, at) => row(at ? "" : formatBytes(peakBytes), line)), grid.ruler];
}
