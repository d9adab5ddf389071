/** Which part of a span of time is in sight, and where times lie on the screen. */
import type { Span } from "../../profiles/timeline/shapes.ts";

const shortestUs = 0.05;

/** The whole span has this share of room at each end. */
const margin = 0.01;

export class Viewport {
  /** In pixels. */
  width = $state(1);
  fromUs = $state(0);
  lengthUs = $state(1);
  readonly #whole: Span;

  constructor(whole: Span) {
    const room = Math.max(margin * (whole.toUs - whole.fromUs), shortestUs);
    this.#whole = { fromUs: whole.fromUs - room, toUs: whole.toUs + room };
    this.fit();
  }

  get toUs(): number {
    return this.fromUs + this.lengthUs;
  }

  get usPerPixel(): number {
    return this.lengthUs / Math.max(this.width, 1);
  }

  get isWhole(): boolean {
    return this.lengthUs >= this.#whole.toUs - this.#whole.fromUs;
  }

  /** The round times to mark, and the step between them. */
  get ticks(): { stepUs: number; timesUs: number[] } {
    const least = 96 * this.usPerPixel;
    const power = 10 ** Math.floor(Math.log10(least));
    const stepUs = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
    const first = Math.max(Math.ceil(this.fromUs / stepUs), 0);
    const count = Math.floor(this.toUs / stepUs) - first + 1;
    return { stepUs, timesUs: Array.from({ length: count }, (_, at) => (first + at) * stepUs) };
  }

  pixelOf(timeUs: number): number {
    return (timeUs - this.fromUs) / this.usPerPixel;
  }

  timeAt(pixel: number): number {
    return this.fromUs + pixel * this.usPerPixel;
  }

  /** Where a span lies, cut off just out of sight. */
  place({ fromUs, toUs }: Span): { left: number; width: number } {
    const [left, right] = [fromUs, toUs].map((us) => Math.min(Math.max(this.pixelOf(us), -4), this.width + 4));
    return { left, width: Math.max(right - left, 1) };
  }

  fit(): void {
    this.#show(this.#whole.fromUs, Infinity);
  }

  pan(pixels: number): void {
    this.#show(this.fromUs + pixels * this.usPerPixel, this.lengthUs);
  }

  /** A factor above 1 zooms in. The time at `pixel` stays there. */
  zoom(factor: number, pixel = this.width / 2): void {
    const lengthUs = Math.max(this.lengthUs / factor, shortestUs);
    this.#show(this.timeAt(pixel) - (pixel / this.width) * lengthUs, lengthUs);
  }

  /** Centres a span, so that it fills this share of the width. */
  frame({ fromUs, toUs }: Span, share: number): void {
    const lengthUs = Math.max((toUs - fromUs) / share, shortestUs);
    this.#show((fromUs + toUs - lengthUs) / 2, lengthUs);
  }

  /** Moves as little as will let a span be seen. */
  reveal(span: Span): void {
    const share = (span.toUs - span.fromUs) / this.lengthUs;
    if (share > 0 && share * this.width < 2) this.frame(span, 0.04);
    else if (span.toUs < this.fromUs || span.fromUs > this.toUs)
      this.#show(span.fromUs - this.lengthUs / 3, this.lengthUs);
  }

  #show(fromUs: number, lengthUs: number): void {
    const whole = this.#whole;
    this.lengthUs = Math.min(lengthUs, whole.toUs - whole.fromUs);
    this.fromUs = Math.max(Math.min(fromUs, whole.toUs - this.lengthUs), whole.fromUs);
  }
}
