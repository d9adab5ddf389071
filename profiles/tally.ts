/** Sums the events of one traced repetition as they arrive, in memory that does not grow with their number. */
import type { ProgramMap } from "../compiler/program-map.ts";
import { EventKind } from "../native/events.ts";
import type { EventTable } from "./event-table.ts";
import { mostLaunchTimes, storedMemoryBuckets } from "./limits.ts";
import { mergeSteps } from "./memory-chart.ts";
import type { AllocationStatistics, CopyStatistics, KernelStatistics, MemoryChart, SiteDescription } from "./run.ts";
import { quartiles } from "./statistics.ts";

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

class Launches {
  count = 0;
  totalUs = 0;
  minUs = Infinity;
  maxUs = -Infinity;
  shape = { blocks: 0, threads: 0, sharedBytes: 0 };
  /** The time of every `stride`th launch. */
  timesUs: number[] = [];
  stride = 1;

  add(events: EventTable, row: number, us: number): void {
    if (this.count++ % this.stride === 0 && this.timesUs.push(us) > mostLaunchTimes) {
      this.timesUs = this.timesUs.filter((_, index) => index % 2 === 0);
      this.stride *= 2;
    }
    this.totalUs += us;
    this.minUs = Math.min(this.minUs, us);
    if (us <= this.maxUs) return;
    this.maxUs = us;
    const volume = (sizes: ArrayLike<number>) => sizes[3 * row] * (sizes[3 * row + 1] || 1) * (sizes[3 * row + 2] || 1);
    this.shape = { blocks: volume(events.blocks), threads: volume(events.threads), sharedBytes: events.bytes[row] };
  }
}

interface SiteMemory extends Mutable<AllocationStatistics> {
  liveBytes: number;
}

/** The site of what was live before the repetition began. */
const inherited = -2;

export class Tally {
  readonly #map: ProgramMap;
  readonly #launches = new Map<number, Launches>();
  readonly #copies = new Map<string, Mutable<CopyStatistics>>();
  readonly #sites = new Map<number, SiteMemory>();
  readonly #owners = new Map<number, SiteMemory>();
  #steps: MemoryChart["points"][number][] = [];
  #startNs = 0;
  #durationUs = 0;
  #liveBytes = 0;
  #peakBytes = 0;
  #isAtNewPeak = false;

  constructor(map: ProgramMap) {
    this.#map = map;
  }

  /** The first event must begin the repetition, and the last end it. */
  add(events: EventTable, row: number): void {
    const reference = events.reference[row];
    const bytes = events.bytes[row];
    const us = (events.end[row] - events.start[row]) / 1000;
    switch (events.kind[row]) {
      case EventKind.beginRepetition:
        this.#startNs = events.start[row];
        this.#allocate(inherited, bytes, this.#startNs);
        break;
      case EventKind.endRepetition:
        this.#durationUs = us;
        this.#notePeak();
        break;
      case EventKind.launch:
        entryOf(this.#launches, reference, () => new Launches()).add(events, row, us);
        break;
      case EventKind.allocate:
      case EventKind.reuse:
        this.#owners.set(events.address[row], this.#allocate(reference, bytes, events.start[row]));
        break;
      case EventKind.free:
        this.#notePeak();
        (this.#owners.get(events.address[row]) ?? this.#memoryOf(inherited)).liveBytes -= bytes;
        this.#owners.delete(events.address[row]);
        this.#step(-bytes, events.start[row]);
        break;
      case EventKind.copyToDevice:
        return this.#copy("to-device", reference, bytes, us);
      case EventKind.copyToHost:
        return this.#copy("from-device", reference, bytes, us);
      case EventKind.copyOnDevice:
        return this.#copy("on-device", reference, bytes, us);
    }
  }

  get kernels(): KernelStatistics[] {
    const allUs = [...this.#launches.values()].reduce((sum, { totalUs }) => sum + totalUs, 0);
    const kernels = [...this.#launches].map(([kernel, { count, totalUs, minUs, maxUs, timesUs, shape }]) => {
      const { name, identity, kind, strategy, sources } = this.#map.kernels[kernel];
      const times = { totalUs, meanUs: totalUs / count, medianUs: quartiles(timesUs).median, minUs, maxUs };
      return {
        name,
        identity,
        kind,
        strategy,
        launches: count,
        ...times,
        share: totalUs / allUs || 0,
        ...shape,
        sources,
      };
    });
    return kernels.sort((a, b) => b.totalUs - a.totalUs);
  }

  get copies(): CopyStatistics[] {
    return [...this.#copies.values()].sort((a, b) => b.totalUs - a.totalUs);
  }

  get allocations(): AllocationStatistics[] {
    return [...this.#sites]
      .filter(([site, { totalBytes }]) => site !== inherited || totalBytes > 0)
      .map(([, { liveBytes: _, ...statistics }]) => statistics)
      .sort((a, b) => b.bytesAtPeak - a.bytesAtPeak || b.totalBytes - a.totalBytes);
  }

  get memory(): MemoryChart {
    const points = mergeSteps(this.#steps, storedMemoryBuckets);
    return { durationUs: this.#durationUs, peakBytes: this.#peakBytes, points };
  }

  #describe(site: number): SiteDescription {
    if (site < 0) return { name: site === inherited ? "arguments" : "the runtime's own" };
    const { name, reason, source } = this.#map.sites[site];
    return {
      name: name && reason ? `${name} (${reason})` : name || reason || "unnamed array",
      ...(source && { source }),
    };
  }

  #copy(direction: CopyStatistics["direction"], site: number, bytes: number, us: number): void {
    const first = () => ({ ...this.#describe(site), direction, count: 0, bytes: 0, totalUs: 0 });
    const copies = entryOf(this.#copies, direction + site, first);
    copies.count++;
    copies.bytes += bytes;
    copies.totalUs += us;
  }

  #memoryOf(site: number): SiteMemory {
    const first = () => ({
      ...this.#describe(site),
      count: 0,
      totalBytes: 0,
      largestBytes: 0,
      bytesAtPeak: 0,
      liveBytes: 0,
    });
    return entryOf(this.#sites, site, first);
  }

  #allocate(site: number, bytes: number, timeNs: number): SiteMemory {
    const memory = this.#memoryOf(site);
    memory.count++;
    memory.totalBytes += bytes;
    memory.largestBytes = Math.max(memory.largestBytes, bytes);
    memory.liveBytes += bytes;
    this.#step(bytes, timeNs);
    return memory;
  }

  #step(change: number, timeNs: number): void {
    this.#liveBytes += change;
    this.#isAtNewPeak ||= this.#liveBytes > this.#peakBytes;
    this.#peakBytes = Math.max(this.#peakBytes, this.#liveBytes);
    const steps = this.#steps.push({ timeUs: (timeNs - this.#startNs) / 1000, bytes: this.#liveBytes });
    if (steps > 16 * storedMemoryBuckets) this.#steps = [...mergeSteps(this.#steps, storedMemoryBuckets)];
  }

  /** Put off until memory next falls, so that a long climb visits the sites only once. */
  #notePeak(): void {
    if (!this.#isAtNewPeak) return;
    this.#isAtNewPeak = false;
    for (const memory of this.#sites.values()) memory.bytesAtPeak = memory.liveBytes;
  }
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
