/** Lists the devices that executables can run on, by asking an executable that has no entry points. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { backends, type Backend } from "../program-map.ts";
import { cacheFolder } from "./folders.ts";
import { linkExecutable } from "./link.ts";
import { cacheName, keepInCache } from "./runtime.ts";
import { withScratchFolder } from "./scratch.ts";

export interface Device {
  readonly backend: Backend;
  readonly name: string;
  readonly kind: "gpu" | "cpu" | "other";
  /** The OpenCL platform's name, "CUDA", or empty. */
  readonly platform: string;
  /** The driver's version, or empty. */
  readonly driver: string;
  /** What to pass to an executable's `-d`. Empty on the CPU back ends. */
  readonly selector: string;
  readonly computeUnits: number;
  readonly memoryBytes: number;
  /** On CUDA, its compute capability: 90 is 9.0. */
  readonly architecture?: number;
}

export interface DeviceListing {
  readonly devices: readonly Device[];
  /** The back ends that cannot run here, each with a message that says why. */
  readonly missing: readonly { readonly backend: Backend; readonly reason: string }[];
}

export const emptyProgram = '#include "kenaz.h"\nconst kz_program kz_the_program = {0};\n';
const patienceMs = 30_000;

async function ask(executable: string): Promise<Device[]> {
  const { stdout } = await promisify(execFile)(executable, ["--list-devices=json"], { timeout: patienceMs });
  return devicesIn(stdout);
}

/** Drivers may print lines of their own. */
export function devicesIn(listing: string): Device[] {
  const lines = listing.split("\n").filter((line) => line.startsWith('{"backend"'));
  return lines.map((line) => JSON.parse(line) as Device);
}

const complaint = (error: unknown): string | undefined =>
  /^Error: (.*)/ms.exec((error as { stderr?: string }).stderr ?? "")?.[1].trim();

export async function devicesOf(backend: Backend): Promise<Device[]> {
  const name = `${cacheName(backend)}-devices`;
  const cached = join(cacheFolder(), name);
  try {
    if (existsSync(cached)) return await ask(cached);
  } catch (error) {
    // An executable that fails without saying why may be damaged, so it is built again.
    if (complaint(error)) throw error;
  }
  return withScratchFolder(async (scratch) => {
    const output = join(scratch, name);
    await linkExecutable({ backend, hostCode: emptyProgram, deviceCode: "", output });
    keepInCache(output, name);
    return ask(output);
  });
}

export async function listDevices(wanted: readonly Backend[] = backends, find = devicesOf): Promise<DeviceListing> {
  const answers = await Promise.allSettled(wanted.map((backend) => find(backend)));
  return {
    devices: answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : [])),
    missing: answers.flatMap((answer, index) =>
      answer.status === "rejected"
        ? { backend: wanted[index], reason: complaint(answer.reason) ?? (answer.reason as Error).message }
        : [],
    ),
  };
}
