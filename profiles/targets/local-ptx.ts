/** Compiles CUDA kernels on this machine, for a host that has a driver and no NVRTC. */
import { readFileSync } from "node:fs";
import { emptyProgram, type Device } from "../../compiler/driver/devices.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { cached } from "../build-cache.ts";
import { compilerVersion } from "../compiler-version.ts";
import { explainExit } from "../exit.ts";
import { RunError } from "../failure.ts";
import type { Host } from "./host.ts";
import { thisMachine } from "./machine.ts";

/** Whether an executable's errors say that it stopped for want of NVRTC. */
export const missesNvrtc = (errors: string): boolean => errors.includes("Error: NVRTC (libnvrtc.so) was not found");

/**
 * Gives the options with which the host's executable loads them. PTX for the oldest device suits all. Machine code
 * goes along where all are alike, since a driver takes that from a later NVRTC than it takes PTX from.
 */
export function sendKernels(host: Host, deviceCode: string, devices: readonly Device[]): Promise<string[]> {
  const architectures = new Set(devices.map(({ architecture }) => architecture!));
  const wanted = `--compile-for=${Math.min(...architectures)},${devices[0].driver}`;
  return withScratchFolder(async (scratch) => {
    const key = [compilerVersion(), wanted, deviceCode];
    const { ptx, cubin } = await cached(key, scratch, (output) => compile(host, deviceCode, wanted, output));
    const hasCubin = cubin !== "" && architectures.size === 1;
    return [
      `--load-ptx=${await host.sendBytes(ptx)}`,
      ...(hasCubin ? [`--load-cubin=${await host.sendBytes(Buffer.from(cubin, "base64"))}`] : []),
    ];
  });
}

async function compile(host: Host, deviceCode: string, wanted: string, executable: string) {
  const [{ signal }, file] = [host.control, `${executable}.ptx`];
  host.say(`Compiling kernels here, as ${host.name} has no NVRTC`);
  await thisMachine.link({ backend: "cuda", hostCode: emptyProgram, deviceCode, output: executable, signal });
  const exit = await thisMachine.launch({ executable, args: [wanted, `--dump-ptx=${file}`], signal });
  signal?.throwIfAborted();
  if (exit.status === 0) return { ptx: readFileSync(file, "utf8"), cubin: readFileSync(`${file}.cubin`, "base64") };
  const reason = explainExit(exit, false).message;
  throw new RunError("device", `${host.name} has no NVRTC, and this machine cannot stand in. ${reason}`);
}
