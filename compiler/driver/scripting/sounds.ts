/** Arrays as sounds, through FFmpeg. An array has a row for each channel, and FFmpeg has them side by side. */
import { BuildError } from "../../build-error.ts";
import { byteSize } from "../../syntax/primitive-types.ts";
import { type DataValue, typeName } from "../../testing/values.ts";
import { runMediaTool } from "./media-tools.ts";

const formats: Partial<Record<DataValue["element"], string>> = {
  ...{ i8: "s8", u8: "u8", i16: "s16le", u16: "u16le" },
  ...{ i32: "s32le", u32: "u32le", f32: "f32le", f64: "f64le" },
};

function transposed(bytes: Uint8Array, rows: number, size: number): Uint8Array {
  const [result, columns] = [new Uint8Array(bytes.length), bytes.length / size / rows];
  for (let row = 0, from = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      for (let byte = 0; byte < size; byte++) result[(column * rows + row) * size + byte] = bytes[from++];
  return result;
}

export async function saveSound(sound: DataValue, path: string, frequency: number): Promise<void> {
  const { element, shape, bytes } = sound;
  const format = formats[element];
  if (!format || (shape.length !== 1 && shape.length !== 2))
    throw new BuildError(
      `A sound is a vector or matrix of ${Object.keys(formats).join(", ")}, and not ${typeName(sound)}.`,
    );
  const channels = shape.length === 2 ? shape[0] : 1;
  const source = ["-f", format, "-ar", `${frequency}`, "-ac", `${channels}`, "-i", "-"];
  await runMediaTool(
    "ffmpeg",
    ["-v", "error", "-y", ...source, path],
    [transposed(bytes, channels, byteSize[element])],
  );
}

export async function loadSound(path: string): Promise<DataValue> {
  const question = ["-select_streams", "a:0", "-show_entries", "stream=channels", "-of", "csv=p=0"];
  const channels = parseInt(String(await runMediaTool("ffprobe", ["-v", "error", ...question, path])));
  if (!channels) throw new BuildError(`${path} holds no sound.`);
  const bytes = await runMediaTool("ffmpeg", ["-v", "error", "-i", path, "-map", "a:0", "-f", "f64le", "-"]);
  const length = bytes.length / byteSize.f64 / channels;
  return { element: "f64", shape: [channels, length], bytes: transposed(bytes, length, byteSize.f64) };
}
