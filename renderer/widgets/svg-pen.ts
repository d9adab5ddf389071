/** As much of a canvas as the app's own charts use, so that they can also be drawn as SVG. */

export type Pen = Pick<CanvasRenderingContext2D, "fillStyle" | "globalAlpha" | "fillRect" | "fillText">;

/** Wider than most letters of the labels' font, so that text can be cut without being measured. */
const letterWidth = 6.3;

/** A name as far as it fits in that many pixels, or nothing if that is too little to read. */
export function fitted(name: string, width: number): string {
  const room = Math.floor(width / letterWidth);
  return room < 4 ? "" : name.length > room ? `${name.slice(0, room - 1)}…` : name;
}

function shape<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: object): SVGElementTagNameMap[Tag] {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

export class SvgPen implements Pen {
  fillStyle: Pen["fillStyle"] = "var(--text)";
  globalAlpha = 1;
  readonly svg: SVGSVGElement;
  #area: SVGSVGElement;

  constructor(width: number, height: number) {
    const font = { "font-size": 11, "font-weight": 500, "font-family": "Inter, sans-serif" };
    this.svg = this.#area = shape("svg", { width, height, ...font });
  }

  /** From here on, draws from this corner, and cuts off what lies above or left of it. */
  moveOrigin(x: number, y: number): void {
    this.#area = this.#area.appendChild(shape("svg", { x, y }));
  }

  fillRect(x: number, y: number, width: number, height: number): void {
    this.#area.append(shape("rect", { x, y, width, height, ...this.#ink }));
  }

  fillText(text: string, x: number, y: number): void {
    this.#area.appendChild(shape("text", { x, y, "dominant-baseline": "central", ...this.#ink })).textContent = text;
  }

  get #ink() {
    return { fill: this.fillStyle, opacity: this.globalAlpha };
  }
}
