/** Hardware counters of CUDA kernels, read in a process of their own since reading them replays launches. */
import { total } from "../analysis/sums.ts";
import type { Run } from "../run.ts";
import type { Control } from "../trial.ts";
import { describeEnding } from "./command.ts";
import type { Command } from "./request.ts";
import { traceProcess, type Placed } from "./traced-process.ts";

/** Means over the launches that were sampled. Rates go from 0 to 1, and are weighted by the launches' times. */
export interface KernelCounters {
  readonly launches: number;
  readonly durationUs: number;
  /** By one launch. */
  readonly dramReadBytes: number;
  readonly dramWrittenBytes: number;
  readonly l1HitRate: number;
  readonly l2HitRate: number;
  readonly achievedOccupancy: number;
  /** What resident warps were doing, the commonest first. */
  readonly stalls: readonly { readonly reason: string; readonly share: number }[];
}

const figures = {
  nanoseconds: "gpu__time_duration.sum",
  read: "dram__bytes_read.sum",
  written: "dram__bytes_write.sum",
  l1: "l1tex__t_sector_hit_rate.pct",
  l2: "lts__t_sector_hit_rate.pct",
  occupancy: "sm__warps_active.avg.pct_of_peak_sustained_active",
};

/** NVIDIA's names for the states of a warp. */
const stallReasons = {
  "waiting for global memory": ["long_scoreboard"],
  "waiting for shared memory or special functions": ["short_scoreboard"],
  "memory queues full": ["lg_throttle", "mio_throttle", "tex_throttle"],
  "waiting at a barrier": ["barrier"],
  "waiting for writes to land": ["membar", "drain"],
  "arithmetic units busy": ["math_pipe_throttle"],
  "waiting for an earlier result": ["wait"],
  "waiting for instructions or constants": ["no_instruction", "imc_miss", "branch_resolving"],
  "ready, behind another warp": ["not_selected"],
  issuing: ["selected"],
  other: ["dispatch_stall", "sleeping", "misc", "gmma"],
};
const stallMetric = (state: string) => `smsp__warps_issue_stalled_${state}.sum`;

export const metrics = [...Object.values(figures), ...Object.values(stallReasons).flat().map(stallMetric)];

type Sample = Readonly<Partial<Record<string, number>>>;

function summariseCounters(samples: readonly Sample[]): KernelCounters {
  const sumOf = (metric: string) => total(samples, (sample) => sample[metric] ?? 0);
  const nanoseconds = sumOf(figures.nanoseconds);
  // A rate comes from counts made in different replays, so it can pass 100% by a little.
  const rate = (metric: string) =>
    Math.min(1, total(samples, (it) => (it[metric] ?? 0) * (it[figures.nanoseconds] ?? 0)) / nanoseconds / 100 || 0);
  const cycles = Object.entries(stallReasons).map(([reason, states]) => ({
    reason,
    count: total(states, (state) => sumOf(stallMetric(state))),
  }));
  const allCycles = total(cycles, ({ count }) => count);
  return {
    launches: samples.length,
    durationUs: nanoseconds / samples.length / 1000,
    dramReadBytes: Math.round(sumOf(figures.read) / samples.length),
    dramWrittenBytes: Math.round(sumOf(figures.written) / samples.length),
    l1HitRate: rate(figures.l1),
    l2HitRate: rate(figures.l2),
    achievedOccupancy: rate(figures.occupancy),
    stalls: cycles
      .flatMap(({ reason, count }) => (count > 0 ? { reason, share: count / allCycles } : []))
      .sort((a, b) => b.share - a.share),
  };
}

/** By kernel's name, or else a sentence on why there are none. */
export type Counters = { readonly kernels: Readonly<Record<string, KernelCounters>> } | { readonly refusal: string };

/** Runs the command again. */
export async function readCounters(
  { backend, kernels }: Pick<Run, "backend" | "kernels">,
  command: Command,
  scratch: string,
  { signal, onProgress, machine }: Control & Placed,
): Promise<Counters> {
  if (backend !== "cuda") return { refusal: "Hardware counters can be read only on CUDA." };
  onProgress?.({ stage: "tracing", message: "Reading hardware counters" });
  const request = { ...command, outputFile: "/dev/null", withoutCode: true };
  const traced = await traceProcess(request, scratch, { signal, machine }, metrics);
  const notes = [...traced.batches].flatMap((batch) => batch.notes ?? []);
  const samples = Map.groupBy(notes, ({ symbol }) => symbol);
  const counted = kernels.flatMap(({ name, resources }) => {
    const own = samples.get(resources?.symbol ?? name);
    return own ? [[name, summariseCounters(own.map((note) => note.metrics ?? {}))] as const] : [];
  });
  const problem = notes.find((note) => note.problem)?.problem;
  const ending = signal?.aborted ? "Reading them was cancelled." : describeEnding(traced);
  if (counted.length > 0 && !problem && !ending) return { kernels: Object.fromEntries(counted) };
  return { refusal: problem ?? `There are no hardware counters. ${ending ?? "Launches in CUDA graphs are left out."}` };
}
