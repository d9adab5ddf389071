/** Slices of time that do not overlap, in order, and what a view of some width can show of them. */
import type { Pieces, Span } from "./shapes.ts";

/** The first position from `low` on whose value is at least `wanted`, or the length. */
export function lowerBound(sorted: ArrayLike<number>, wanted: number, low = 0): number {
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The longest of a crowded bucket's first slices stands for it. So many span a turn of most loops. */
const slicesCompared = 32;

export class Lane {
  fromUs: Float64Array;
  toUs: Float64Array;
  subject: Uint32Array;
  /** Each slice's event, or -1. */
  row: Int32Array;
  count = 0;
  /** The time that the slices before each position take. */
  #before = new Float64Array();

  constructor(capacity: number) {
    this.fromUs = new Float64Array(capacity);
    this.toUs = new Float64Array(capacity);
    this.subject = new Uint32Array(capacity);
    this.row = new Int32Array(capacity);
  }

  push(fromUs: number, toUs: number, subject: number, row: number): void {
    const at = this.count++;
    this.fromUs[at] = fromUs;
    this.toUs[at] = toUs;
    this.subject[at] = subject;
    this.row[at] = row;
  }

  /** After the last `push`. */
  close(): this {
    const { count } = this;
    this.fromUs = this.fromUs.subarray(0, count);
    this.toUs = this.toUs.subarray(0, count);
    this.#before = new Float64Array(count + 1);
    for (let at = 0; at < count; at++) this.#before[at + 1] = this.#before[at] + (this.toUs[at] - this.fromUs[at]);
    return this;
  }

  /** The positions of the slices that reach into a span, as a half-open range. */
  within({ fromUs, toUs }: Span): [first: number, end: number] {
    const next = lowerBound(this.fromUs, fromUs);
    const first = next > 0 && this.toUs[next - 1] > fromUs ? next - 1 : next;
    let end = lowerBound(this.fromUs, toUs, first);
    while (end < this.count && this.toUs[end] === toUs) end++;
    return [first, end];
  }

  positionsOf(subjects: ReadonlySet<number>): Uint32Array {
    const positions = new Uint32Array(subjects.size > 0 ? this.count : 0);
    let found = 0;
    for (let at = 0; at < positions.length; at++) if (subjects.has(this.subject[at])) positions[found++] = at;
    return positions.slice(0, found);
  }

  /** At most two for each bucket. Buckets lie at multiples of their width, so that panning does not regroup them. */
  pieces(span: Span, bucketUs: number, lit: Uint32Array): Pieces {
    const pieces = new PieceList();
    const length = (at: number) => this.toUs[at] - this.fromUs[at];
    const [first, end] = this.within(span);
    for (let at = first, next; at < end; at = next) {
      const edge = (Math.floor(this.fromUs[at] / bucketUs) + 1) * bucketUs;
      next = length(at) >= bucketUs ? at + 1 : lowerBound(this.fromUs, edge, at + 1);
      if (next > at + 1 && length(next - 1) >= bucketUs) next--;
      let shown = lit.at(lowerBound(lit, at)) ?? next;
      if (shown >= next) {
        shown = at;
        for (let other = at + 1; other < Math.min(next, at + slicesCompared); other++) {
          if (length(other) > length(shown)) shown = other;
        }
      }
      const busyUs = this.#before[next] - this.#before[at];
      pieces.add(this.fromUs[at], this.toUs[next - 1], next - at, busyUs, this.subject[shown], shown, bucketUs);
    }
    return pieces.columns;
  }
}

class PieceList {
  readonly #fromUs: number[] = [];
  readonly #toUs: number[] = [];
  readonly #count: number[] = [];
  readonly #busyUs: number[] = [];
  readonly #subject: number[] = [];
  readonly #position: number[] = [];

  /** Crowded neighbours that would look alike become one piece. */
  add(fromUs: number, toUs: number, count: number, busyUs: number, subject: number, position: number, bucket: number) {
    const last = this.#count.length - 1;
    const isAlike = count > 1 && this.#count[last] > 1 && this.#subject[last] === subject;
    if (isAlike && fromUs - this.#toUs[last] < bucket && Math.abs(busyUs / bucket - this.#density(last)) < 0.25) {
      this.#toUs[last] = toUs;
      this.#count[last] += count;
      this.#busyUs[last] += busyUs;
      return;
    }
    this.#fromUs.push(fromUs);
    this.#toUs.push(toUs);
    this.#count.push(count);
    this.#busyUs.push(busyUs);
    this.#subject.push(subject);
    this.#position.push(position);
  }

  #density(at: number): number {
    return Math.min(this.#busyUs[at] / (this.#toUs[at] - this.#fromUs[at]) || 0, 1);
  }

  get columns(): Pieces {
    return {
      fromUs: new Float64Array(this.#fromUs),
      toUs: new Float64Array(this.#toUs),
      count: new Uint32Array(this.#count),
      density: new Float32Array(this.#count.map((_, at) => this.#density(at))),
      subject: new Uint32Array(this.#subject),
      position: new Uint32Array(this.#position),
    };
  }
}
