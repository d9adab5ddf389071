/** Sums the events of one traced repetition as they arrive, in memory that does not grow with their number. */
import type { ProgramMap } from "../compiler/program-map.ts";
import { EventKind, unfinished, type KernelResources } from "../native/events.ts";
import type { EventTable } from "./event-table.ts";
import { keptLaunchTimes, mostLaunchTimes, mostWorkloads } from "./limits.ts";
import type { AllocationStatistics, CopyStatistics, KernelStatistics, WaitStatistics, Workload } from "./run.ts";
import { describeSite, inheritedSite } from "./sites.ts";
import { medianAndSpread } from "./statistics.ts";

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** The store's integers hold no more, and only a damaged trace does. */
const bounded = (count: number) => Math.min(count, Number.MAX_SAFE_INTEGER);

const volume = (sizes: ArrayLike<number>, row: number) =>
  bounded(sizes[3 * row] * (sizes[3 * row + 1] || 1) * (sizes[3 * row + 2] || 1));

class Launches {
  count = 0;
  totalUs = 0;
  minUs = Infinity;
  maxUs = -Infinity;
  shape = { blocks: 0, threads: 0, sharedBytes: 0 };
  /** The time of every `stride`th launch. */
  timesUs: number[] = [];
  stride = 1;
  readonly workloads = new Map<string, Mutable<Workload>>();
  workload: Mutable<Workload> | undefined;

  setSizes(sizes: readonly number[]): void {
    const key = sizes.join();
    if (this.workloads.size < mostWorkloads) entryOf(this.workloads, key, () => ({ sizes, launches: 0, totalUs: 0 }));
    this.workload = this.workloads.get(key);
  }

  add(events: EventTable, row: number, us: number): void {
    if (this.count++ % this.stride === 0 && this.timesUs.push(us) > mostLaunchTimes) {
      this.timesUs = this.timesUs.filter((_, index) => index % 2 === 0);
      this.stride *= 2;
    }
    if (this.workload) {
      this.workload.launches++;
      this.workload.totalUs += us;
    }
    this.totalUs += us;
    this.minUs = Math.min(this.minUs, us);
    if (us <= this.maxUs) return;
    this.maxUs = us;
    const [blocks, threads] = [volume(events.blocks, row), volume(events.threads, row)];
    this.shape = { blocks, threads, sharedBytes: events.bytes[row] };
  }

  get times() {
    const { count, totalUs, minUs, maxUs, timesUs } = this;
    const kept = Math.min(timesUs.length, keptLaunchTimes);
    return {
      launches: count,
      totalUs,
      meanUs: totalUs / count,
      minUs,
      maxUs,
      ...medianAndSpread(timesUs),
      timesUs: Array.from({ length: kept }, (_, at) => timesUs[Math.floor((at * timesUs.length) / kept)]),
    };
  }
}

class SiteMemory {
  count = 0;
  totalBytes = 0;
  largestBytes = 0;
  bytesAtPeak = 0;
  liveBytes = 0;
  readonly fresh = { count: 0, bytes: 0, totalUs: 0 };
}

const directions = {
  [EventKind.copyToDevice]: "to-device",
  [EventKind.copyToHost]: "from-device",
  [EventKind.copyOnDevice]: "on-device",
} as const;
type CopyKind = keyof typeof directions;

export class Tally {
  peakBytes = 0;
  readonly #launches = new Map<number, Launches>();
  readonly #copies = new Map<number, { kind: CopyKind; site: number; count: number; bytes: number; totalUs: number }>();
  readonly #waits = new Map<number, { count: number; totalUs: number }>();
  readonly #sites = new Map<number, SiteMemory>();
  readonly #owners = new Map<number, SiteMemory>();
  #liveBytes = 0;
  #isAtNewPeak = false;

  /** They hold for the kernel's launches from now on. */
  setSizes(kernel: number, sizes: readonly number[]): void {
    entryOf(this.#launches, kernel, () => new Launches()).setSizes(sizes);
  }

  add(events: EventTable, row: number): void {
    const kind = events.kind[row];
    const reference = events.reference[row];
    const bytes = events.bytes[row];
    const us = (events.end[row] - events.start[row]) / 1000;
    if (us === 0 && events.detail[row] === unfinished) return;
    switch (kind) {
      case EventKind.beginRepetition:
        if (bytes > 0) this.#allocate(inheritedSite, bytes);
        return;
      case EventKind.launch:
        return entryOf(this.#launches, reference, () => new Launches()).add(events, row, us);
      case EventKind.allocate:
      case EventKind.reuse: {
        const memory = this.#allocate(reference, bytes);
        this.#owners.set(events.address[row], memory);
        if (kind === EventKind.reuse) return;
        memory.fresh.count++;
        memory.fresh.bytes += bytes;
        memory.fresh.totalUs += us;
        return;
      }
      case EventKind.free: {
        const memory = this.#owners.get(events.address[row]) ?? this.#sites.get(inheritedSite);
        if (!memory) return;
        this.#notePeak();
        this.#owners.delete(events.address[row]);
        memory.liveBytes -= bytes;
        this.#liveBytes -= bytes;
        return;
      }
      case EventKind.copyToDevice:
      case EventKind.copyToHost:
      case EventKind.copyOnDevice: {
        const first = () => ({ kind, site: reference, count: 0, bytes: 0, totalUs: 0 });
        const copies = entryOf(this.#copies, 256 * reference + kind, first);
        copies.count++;
        copies.bytes += bytes;
        copies.totalUs += us;
        return;
      }
      case EventKind.wait: {
        const waits = entryOf(this.#waits, reference, () => ({ count: 0, totalUs: 0 }));
        waits.count++;
        waits.totalUs += us;
      }
    }
  }

  kernels(map: ProgramMap, resources: readonly KernelResources[] = []): KernelStatistics[] {
    const launched = [...this.#launches].filter(([, { count }]) => count > 0);
    const allUs = launched.reduce((sum, [, { totalUs }]) => sum + totalUs, 0);
    const needs = new Map(resources.map(({ kernel, ...rest }) => [kernel, rest]));
    const kernels = launched.map(([position, launches]): KernelStatistics => {
      const { name, identity, kind, strategy, sources } = map.kernels[position];
      return {
        name,
        position,
        identity,
        kind,
        strategy,
        ...launches.times,
        share: launches.totalUs / allUs || 0,
        ...launches.shape,
        ...(needs.has(position) && { resources: needs.get(position) }),
        workloads: [...launches.workloads.values()].filter((workload) => workload.launches > 0),
        sources,
      };
    });
    return kernels.sort(costliestFirst);
  }

  copies(map: ProgramMap): CopyStatistics[] {
    return [...this.#copies.values()]
      .map(({ kind, site, ...sums }) => ({ ...describeSite(map, site), direction: directions[kind], ...sums }))
      .sort(costliestFirst);
  }

  waits(map: ProgramMap): WaitStatistics[] {
    return [...this.#waits]
      .map(([site, sums]) => ({ ...describeSite(map, site, EventKind.wait), ...sums }))
      .sort(costliestFirst);
  }

  /** `cold` is the first call's tally, which alone finds the pool empty. */
  allocations(map: ProgramMap, cold: Tally = this): AllocationStatistics[] {
    this.#notePeak();
    return [...this.#sites]
      .map(([site, { count, totalBytes, largestBytes, bytesAtPeak, fresh }]) => ({
        ...describeSite(map, site),
        count,
        totalBytes,
        largestBytes,
        bytesAtPeak,
        fresh: cold.#sites.get(site)?.fresh ?? fresh,
      }))
      .sort((a, b) => b.bytesAtPeak - a.bytesAtPeak || b.totalBytes - a.totalBytes);
  }

  #allocate(site: number, bytes: number): SiteMemory {
    const memory = entryOf(this.#sites, site, () => new SiteMemory());
    memory.count++;
    memory.totalBytes += bytes;
    memory.largestBytes = Math.max(memory.largestBytes, bytes);
    memory.liveBytes += bytes;
    this.#liveBytes += bytes;
    this.#isAtNewPeak ||= this.#liveBytes > this.peakBytes;
    this.peakBytes = bounded(Math.max(this.peakBytes, this.#liveBytes));
    return memory;
  }

  /** Put off until memory next falls, so that a long climb visits the sites only once. */
  #notePeak(): void {
    if (!this.#isAtNewPeak) return;
    this.#isAtNewPeak = false;
    for (const memory of this.#sites.values()) memory.bytesAtPeak = memory.liveBytes;
  }
}

const costliestFirst = (a: { totalUs: number }, b: { totalUs: number }) => b.totalUs - a.totalUs;

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
