/** Watches NVIDIA's GPUs through NVML while a program runs. */
import { setTimeout } from "node:timers/promises";
import { type GpuSample, loadAddon } from "../../native/addon.ts";
import { releaseWarmDevice } from "../warm-device.ts";
import type { Conditions } from "./shapes.ts";
import { greatest } from "./sums.ts";

const intervalMs = 50;

/** NVML's bits. Idleness and settings that the user chose are no throttling. */
const throttles: readonly (readonly [number, string])[] = [
  [0x4, "its power limit"],
  [0x20 | 0x40, "heat"],
  [0x80, "its power supply"],
  [0x8, "a hardware slowdown"],
];

/** Gives what `work` gives, and a way to learn the conditions of the device that it turned out to use. */
export async function watchingGpus<Result>(
  work: () => Promise<Result>,
): Promise<[Result, (device: string) => Conditions | undefined]> {
  await releaseWarmDevice(); // It would count as another user.
  const rounds: GpuSample[][] = [];
  const done = new AbortController();
  const watching = (async () => {
    while (!done.signal.aborted) {
      const round = await loadAddon().sampleGpus();
      if (round.length === 0) return;
      rounds.push(round);
      await setTimeout(intervalMs, undefined, done).catch(() => {});
    }
  })();
  const result = await work().finally(() => done.abort());
  await watching;
  // Clocks stay up for a while after work, so even the shortest run gets a sample.
  if (rounds.length > 0) rounds.push(await loadAddon().sampleGpus());
  return [result, (device) => conditionsOf(rounds, device)];
}

/** The last round was taken after the program ended. */
export function conditionsOf(rounds: readonly (readonly GpuSample[])[], device: string): Conditions | undefined {
  const histories = (rounds.at(0) ?? []).flatMap(({ name }, gpu) =>
    name === device ? [rounds.map((round) => round[gpu])] : [],
  );
  const most = (samples: readonly GpuSample[], field: "processes" | "celsius" | "clockMHz") =>
    samples.reduce((highest, sample) => Math.max(highest, sample[field]), 0);
  // Among cards of one model, it is the one that lost a process at the end.
  const samples =
    greatest(histories, (history) => most(history, "processes") - history.at(-1)!.processes) ?? histories.at(0);
  const last = samples?.at(-1);
  if (!samples || !last) return undefined;
  const isIdle = ({ throttleReasons }: GpuSample) => (throttleReasons & 1) !== 0;
  const busy = samples.every(isIdle) ? [last] : samples.filter((sample) => !isIdle(sample));
  const reasons = busy.reduce((all, { throttleReasons }) => all | throttleReasons, 0);
  const clocks = busy.map(({ clockMHz }) => clockMHz).sort((a, b) => a - b);
  return {
    leastClockMHz: clocks[0],
    clockMHz: clocks[clocks.length >> 1],
    topClockMHz: last.topClockMHz,
    memoryClockMHz: busy[busy.length - 1].memoryClockMHz,
    celsius: most(samples, "celsius"),
    throttledBy: throttles.flatMap(([bits, cause]) => (reasons & bits ? [cause] : [])),
    otherProcesses: Math.max(0, most(samples, "processes") - 1, Math.min(samples[0].processes, last.processes)),
  };
}
