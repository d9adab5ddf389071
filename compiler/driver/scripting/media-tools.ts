/** Runs the programs that make plots, films, sounds and the rarer formats of images. */
import { spawn } from "node:child_process";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { BuildError } from "../../build-error.ts";

const packages = { convert: "imagemagick", ffmpeg: "ffmpeg", ffprobe: "ffmpeg", gnuplot: "gnuplot-nox" };

type Input = Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>;

/** Gives its standard output. */
export async function runMediaTool(
  tool: keyof typeof packages,
  args: readonly string[],
  input: Input = [],
  cwd?: string,
) {
  const child = spawn(tool, args, { cwd });
  const status = new Promise<number | null>((resolve) => child.on("error", () => {}).on("close", resolve));
  const [fed, output, messages] = await Promise.allSettled([
    pipeline(Readable.from(input), child.stdin),
    buffer(child.stdout),
    text(child.stderr),
  ]);
  if (child.pid === undefined)
    throw new BuildError(`This needs ${tool}. On Debian or Ubuntu: sudo apt-get install ${packages[tool]}`);
  if (fed.status === "rejected" && fed.reason instanceof BuildError) throw fed.reason;
  if ((await status) === 0 && output.status === "fulfilled") return output.value;
  throw new BuildError(`${tool} failed:\n${messages.status === "fulfilled" ? messages.value.trim().slice(-2000) : ""}`);
}
