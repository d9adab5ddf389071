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

export async function pngOf(chart: SVGSVGElement): Promise<Uint8Array> {
  const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svgOf(chart))}` });
  await picture.decode();
  const canvas = new OffscreenCanvas(pngScale * picture.width, pngScale * picture.height);
  canvas.getContext("2d")!.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}
