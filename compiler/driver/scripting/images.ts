/** Arrays as images and films. PNG needs no other program. */
import { readFileSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { PNG } from "pngjs";
import { BuildError } from "../../build-error.ts";
import { type DataValue, elementsOf, typeName } from "../../testing/values.ts";
import { runMediaTool } from "./media-tools.ts";

/** What white is, in the types that stand for grey. */
const whites: Partial<Record<DataValue["element"], number>> = { f32: 1, f64: 1, u8: 255, bool: 1 };

/** Red, green and blue for each pixel. Alpha is ignored, as programs often leave it 0. */
function pixelsOf(image: DataValue): Buffer {
  const { element, shape } = image;
  const white = whites[element];
  if (shape.length !== 2 || !(white || element === "i32" || element === "u32"))
    throw new BuildError(`An image is a matrix of i32, u32, f32, f64, u8 or bool, and not ${typeName(image)}.`);
  if (shape.includes(0)) throw new BuildError("An image cannot be empty.");
  const values = elementsOf(element, image.bytes);
  const pixels = new Uint8ClampedArray(3 * values.length);
  for (let at = 0; at < values.length; at++) {
    const value = Number(values[at]);
    for (let colour = 0; colour < 3; colour++)
      pixels[3 * at + colour] = white ? (255 * value) / white : (value >> (16 - 8 * colour)) & 255;
  }
  return Buffer.from(pixels.buffer);
}

export async function saveImage(image: DataValue, path: string): Promise<void> {
  const [data, [height, width]] = [pixelsOf(image), image.shape];
  const options = { colorType: 2, inputColorType: 2, inputHasAlpha: false, filterType: 2, deflateLevel: 3 } as const;
  const png = PNG.sync.write({ width, height, data } as PNG, options);
  if (extname(path).toLowerCase() === ".png") writeFileSync(path, png);
  else await runMediaTool("convert", ["png:-", path], [png]);
}

/** Each pixel is alpha, red, green and blue, from the highest byte down. */
export async function loadImage(path: string): Promise<DataValue> {
  const bytes = readFileSync(path);
  const isPng = bytes.toString("latin1", 1, 4) === "PNG";
  const { width, height, data } = decoded(
    isPng ? bytes : await runMediaTool("convert", ["-[0]", "png:-"], [bytes]),
    path,
  );
  for (let at = 0; at < data.length; at += 4) [data[at], data[at + 2]] = [data[at + 2], data[at]];
  return { element: "u32", shape: [height, width], bytes: data };
}

function decoded(png: Buffer, path: string): PNG {
  try {
    return PNG.sync.read(png);
  } catch (error) {
    throw new BuildError(`${path} is damaged: ${(error as Error).message}.`);
  }
}

export interface FilmOptions {
  readonly fps: number;
  readonly repeats: boolean;
}

/** The frames need not be in memory together. */
export async function saveFilm(frames: AsyncIterableIterator<DataValue>, path: string, { fps, repeats }: FilmOptions) {
  const first = await frames.next();
  if (first.done) throw new BuildError("A film needs at least one frame.");
  const [start, { shape }] = [pixelsOf(first.value), first.value];
  async function* pixels() {
    yield start;
    for await (const frame of frames) {
      if (frame.shape.join() !== shape.join()) throw new BuildError("The frames of a film must have one size.");
      yield pixelsOf(frame);
    }
  }
  const source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", `${shape[1]}x${shape[0]}`, "-r", `${fps}`, "-i", "-"];
  const gif = ["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse", "-loop", repeats ? "0" : "-1"];
  const coding = extname(path) === ".gif" ? gif : ["-pix_fmt", "yuv420p", "-b:v", "2M"];
  await runMediaTool("ffmpeg", ["-v", "error", "-y", ...source, ...coding, path], pixels());
}
