/** Measures what a device can do at best, once, and keeps that in the cache folder. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { cacheFolder, makeFolder } from "../../compiler/driver/folders.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { type DeviceDescription, EventKind, type Measurement } from "../../native/index.ts";
import { Collector } from "../collector.ts";
import { hashOf } from "../parts.ts";
import type { Recording } from "../store.ts";
import { thisMachine, type Machine } from "../targets/machine.ts";
import type { Control } from "../trial.ts";
import type { Ceilings, Work } from "./shapes.ts";

const program = join(import.meta.dirname, "ceilings.fut");
const repetitions = 5;
const mostCrowding = 1.25;

interface Cached {
  readonly ceilings: Ceilings;
  /** Whether the run before the measurement had the device to itself. If not, the first that does measures again. */
  readonly isCalm: boolean;
}

/** Only a finished run whose kernels have counts of work has a use for them. */
export async function withCeilings(recording: Recording, control: Control, machine = thisMachine): Promise<Recording> {
  const { run } = recording;
  if (!run.deviceDescription || run.failure || !run.kernels.some(({ work }) => work)) return recording;
  const isCrowded =
    run.deviceDescription.kind === "cpu" && run.processes?.some(({ crowding }) => crowding > mostCrowding);
  const isCalm = !isCrowded && !run.conditions?.otherProcesses;
  return { ...recording, run: { ...run, ceilings: await ceilingsOf(run.deviceDescription, isCalm, control, machine) } };
}

/** Nothing if they cannot be measured, which takes nothing else from a run. */
async function ceilingsOf(
  device: DeviceDescription,
  isCalm: boolean,
  control: Control,
  machine: Machine,
): Promise<Ceilings | undefined> {
  const wish = process.env.KENAZ_CEILINGS;
  const { backend, name, platform, driver, computeUnits } = device;
  const text = readFileSync(program, "utf8");
  const key = JSON.stringify([
    backend,
    name,
    platform,
    driver,
    computeUnits,
    process.env.CC,
    process.env.CFLAGS,
    text,
    machine.target,
  ]);
  const file = join(dirname(cacheFolder()), "ceilings", hashOf(key).slice(0, 32));
  const known = wish === "new" ? undefined : attempt(() => JSON.parse(readFileSync(file, "utf8")) as Cached);
  if (wish === "skip" || (known && (known.isCalm || !isCalm))) return known?.ceilings;
  control.onProgress?.({ stage: "timing", message: "Measuring the device's ceilings, once" });
  const measured = (source: string) => measure(source, device, machine, control.signal).catch(() => undefined);
  // Not every OpenCL device has f64.
  const ceilings = (await measured(text)) ?? (await measured(text.replaceAll("f64", "f32")));
  if (ceilings) {
    attempt(() => makeFolder(dirname(file), 0o700));
    attempt(() => writeFileSync(file, JSON.stringify({ ceilings, isCalm } satisfies Cached)));
  }
  return ceilings;
}

/** The cache may be absent, damaged or read-only. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function measure(
  text: string,
  device: DeviceDescription,
  machine: Machine,
  signal?: AbortSignal,
): Promise<Ceilings | undefined> {
  const { backend, kind, selector, memoryBytes, computeUnits } = device;
  // The arrays must be several times the size of the device's caches.
  const length = Math.min(kind === "cpu" ? 2 ** 25 : 2 ** 27, Math.floor(memoryBytes / 64));
  const count = computeUnits * 2 ** 18;
  return withScratchFolder(async (scratch) => {
    const executable = join(scratch, "ceilings");
    const options = { path: program, overlay: { [program]: text }, backend, output: executable, signal };
    const { map } = await buildExecutable({ ...options, countsCosts: true, link: machine.link });
    const collector = new Collector({ map });
    const leastUs = map.kernels.map(() => Infinity);
    const { status } = await machine.launch({
      executable,
      args: selector ? ["-d", selector] : [],
      stdin: new TextEncoder().encode(`${length}i64 ${count}i64 0.5f32`),
      repetitions: ["warmUp", ...Array<Measurement>(repetitions).fill("synchronous")],
      signal,
      onEvents(batch) {
        collector.add(batch);
        for (const [row, kernel] of batch.reference.entries()) {
          if (batch.kind[row] !== EventKind.launch) continue;
          leastUs[kernel] = Math.min(leastUs[kernel], (batch.end[row] - batch.start[row]) / 1000);
        }
      },
    });
    if (status !== 0) return undefined;
    const { kernels } = collector.recording({ path: program, origin: "compiled" }).run;
    const best = (figure: (work: Work) => number | undefined) =>
      Math.max(
        ...kernels.map(({ work, position }) => (1e6 * ((work && figure(work)) ?? 0)) / (leastUs[position] || Infinity)),
      );
    return {
      bytesPerSecond: best((work) =>
        work.readBytes + work.writtenBytes >= 4 * length ? work.readBytes + work.writtenBytes : 0,
      ),
      f32PerSecond: best(({ operations }) => operations?.f32),
      f64PerSecond: best(({ operations }) => operations?.f64) || undefined,
      launchUs: Math.min(...leastUs),
    };
  });
}
