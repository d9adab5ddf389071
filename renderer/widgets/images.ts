/** A chart as a file that looks the same outside the window. */
import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?inline";

const pngScale = 2;

/** Only the page knows what its variables mean in the present theme. */
function colourOf(variable: string): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = variable;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

export function svgOf(chart: SVGSVGElement): string {
  const text = new XMLSerializer().serializeToString(chart);
  const font = `@font-face{font-family:Inter;font-weight:100 900;src:url(${inter})}`;
  const backdrop = `<style>${font}</style><rect width="100%" height="100%" fill="var(--surface)"/>`;
  const colours = new Map<string, string>();
  const resolve = (variable: string) =>
    colours.get(variable) ?? colours.set(variable, colourOf(variable)).get(variable)!;
  return text
    .replace(/ style="[^"]*"/, "")
    .replace(">", `>${backdrop}`)
    .replace(/<[^>]*>/g, (tag) =>
      tag.replace(/var\(--[\w-]+\)/g, resolve).replace(/Inter(?=;?")/, "Inter, sans-serif"),
    );
}

export async function pngOf(chart: SVGSVGElement | HTMLCanvasElement): Promise<Uint8Array> {
  const isDrawn = chart instanceof HTMLCanvasElement;
  const picture = isDrawn
    ? chart
    : Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svgOf(chart))}` });
  if ("decode" in picture) await picture.decode();
  const [width, height] = [picture.width, picture.height].map((size) => size * (isDrawn ? 1 : pngScale));
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d")!;
  context.fillStyle = colourOf("var(--surface)");
  context.fillRect(0, 0, width, height);
  context.drawImage(picture, 0, 0, width, height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}
