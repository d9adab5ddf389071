/** The life of each buffer in a run's events, and the memory that they make up over time. */
import type { ProgramMap } from "../../compiler/program-map.ts";
import { EventKind, spaces } from "../../native/events.ts";
import type { EventTable } from "../event-table.ts";
import type { SiteDescription } from "../run.ts";
import { describeSite, inheritedSite, isArgument } from "../sites.ts";
import { lowerBound } from "./lane.ts";
import type { Allocation, AllocationList, AllocationRequest, Levels, MemoryChart, Span } from "./shapes.ts";
import { rowsWhere } from "./tracks.ts";

/** More layers than this cannot be told apart by colour. */
const mostLayers = 8;
const never = 2 ** 32 - 1;

/** A step is an event that changes how much is live. A buffer goes by the step that allocated it. */
export class Buffers {
  readonly #events: EventTable;
  readonly #map: ProgramMap;
  readonly #isCpu: boolean;
  readonly #rows: Uint32Array;
  readonly #timesUs: Float64Array;
  /** After each step. */
  readonly #levels: Float64Array;
  readonly #sites: Int32Array;
  /** For each buffer the step that frees it, and 0 for the steps that free. */
  readonly #freedAt: Uint32Array;
  readonly #peakStep: number;
  readonly #descriptions = new Map<number, SiteDescription>();

  constructor(events: EventTable, map: ProgramMap, isCpu: boolean) {
    const { kind, bytes, address, start, reference } = events;
    const changesMemory = (row: number) =>
      (kind[row] >= EventKind.allocate && kind[row] <= EventKind.free) ||
      (kind[row] === EventKind.beginRepetition && bytes[row] > 0);
    const rows = rowsWhere(events.count, changesMemory);
    [this.#events, this.#map, this.#isCpu, this.#rows] = [events, map, isCpu, rows];
    this.#timesUs = new Float64Array(rows.length);
    this.#levels = new Float64Array(rows.length);
    this.#sites = new Int32Array(rows.length).fill(inheritedSite);
    this.#freedAt = new Uint32Array(rows.length);

    const live = new Map<number, number>();
    let [level, inherited, timeUs] = [0, 0, 0];
    for (let step = 0; step < rows.length; step++) {
      const row = rows[step];
      const buffer = kind[row] === EventKind.free ? live.get(address[row]) : undefined;
      if (buffer !== undefined) {
        live.delete(address[row]);
        this.#freedAt[buffer] = step;
        this.#sites[step] = this.#sites[buffer];
        level -= bytes[row];
      } else if (kind[row] === EventKind.free) {
        const freed = Math.min(bytes[row], inherited);
        level -= freed;
        inherited -= freed;
        if (freed > 0 && inherited === 0) this.#freedAt[0] = step;
      } else {
        if (kind[row] === EventKind.beginRepetition) inherited = bytes[row];
        else {
          live.set(address[row], step);
          this.#sites[step] = reference[row];
        }
        this.#freedAt[step] = never;
        level += bytes[row];
      }
      this.#timesUs[step] = timeUs = Math.max(timeUs, start[row] / 1000);
      this.#levels[step] = level;
    }
    this.#peakStep = this.#highest(0, rows.length);
  }

  peakWithin(span: Span): number {
    return this.#levels.at(this.#highest(...this.#stepsWithin(span))) ?? 0;
  }

  levels(span: Span, bucketUs: number): Levels {
    const steps = this.#shownSteps(span, bucketUs);
    return {
      timesUs: Float64Array.from(steps, (step) => this.#timesUs[step]),
      bytes: Float64Array.from(steps, (step) => this.#levels[step]),
    };
  }

  chart(span: Span, buckets: number): MemoryChart {
    const steps = this.#shownSteps(span, (span.toUs - span.fromUs) / buckets || 1);
    const largest = this.#largestSites();
    const sites = largest.length > mostLayers ? largest.slice(0, mostLayers - 1) : largest;
    const layerOf = new Map(sites.map((site, layer) => [site, layer]));
    const names = sites.map((site) => ({ name: describeSite(this.#map, site).name, site }));
    const others = largest.length > sites.length ? [{ name: `${largest.length - sites.length} others` }] : [];
    const layers = [...names, ...others].map((layer) => ({ ...layer, bytes: [] as number[] }));
    const live = layers.map(() => 0);
    let step = 0;
    for (const shown of steps) {
      for (; step <= shown; step++) live[layerOf.get(this.#sites[step]) ?? sites.length] += this.#change(step);
      layers.forEach(({ bytes }, layer) => bytes.push(live[layer]));
    }
    const [peakBytes = 0, peakUs = 0] = [this.#levels.at(this.#peakStep), this.#timesUs.at(this.#peakStep)];
    const timesUs = steps.map((shown) => Math.max(this.#timesUs[shown], span.fromUs));
    return { fromUs: span.fromUs, toUs: span.toUs, peakBytes, peakUs, timesUs, layers };
  }

  list({ liveAt, site, limit = Infinity }: AllocationRequest): AllocationList {
    const moment = liveAt === "peak" ? this.#peakStep : liveAt === undefined ? undefined : this.#stepAt(liveAt);
    const buffers = rowsWhere(
      moment === undefined ? this.#rows.length : Math.min(moment + 1, this.#rows.length),
      (step) => this.#freedAt[step] > (moment ?? 0) && (site === undefined || this.#sites[step] === site),
    );
    const sizeOf = (buffer: number) => this.#change(buffer) + (buffer === 0 ? this.#inheritedChange(moment ?? 0) : 0);
    if (moment !== undefined) buffers.sort((a, b) => sizeOf(b) - sizeOf(a));
    return {
      count: buffers.length,
      bytes: buffers.reduce((sum, buffer) => sum + sizeOf(buffer), 0),
      allocations: Array.from(buffers.subarray(0, limit), (buffer) => this.#describe(buffer, sizeOf(buffer))),
    };
  }

  /** In order of time. */
  *all(): Generator<Allocation> {
    for (let step = 0; step < this.#rows.length; step++) {
      if (this.#freedAt[step] > 0) yield this.#describe(step, this.#change(step));
    }
  }

  #describe(buffer: number, bytes: number): Allocation {
    const kind = this.#events.kind[this.#rows[buffer]];
    const space = kind === EventKind.beginRepetition ? 0 : this.#events.detail[this.#rows[buffer]];
    return {
      ...this.#describeSite(this.#sites[buffer]),
      bytes,
      space: space === 0 && this.#isCpu ? "host" : (spaces.at(space) ?? "device"),
      from: isArgument(this.#sites[buffer]) ? "before" : kind === EventKind.allocate ? "system" : "pool",
      allocatedUs: this.#timesUs[buffer],
      ...(this.#freedAt[buffer] !== never && { freedUs: this.#timesUs[this.#freedAt[buffer]] }),
    };
  }

  #describeSite(site: number): SiteDescription {
    return this.#descriptions.get(site) ?? this.#descriptions.set(site, describeSite(this.#map, site)).get(site)!;
  }

  #change(step: number): number {
    return this.#levels[step] - (step > 0 ? this.#levels[step - 1] : 0);
  }

  /** What was inherited is one buffer here, but may be freed in parts. */
  #inheritedChange(until: number): number {
    let change = 0;
    for (let step = 1; step <= until; step++) if (this.#sites[step] === inheritedSite) change += this.#change(step);
    return change;
  }

  /** By the most that each ever has live. */
  #largestSites(): number[] {
    const sites = new Map<number, { live: number; most: number }>();
    this.#sites.forEach((site, step) => {
      const sizes = sites.get(site) ?? sites.set(site, { live: 0, most: 0 }).get(site)!;
      sizes.most = Math.max(sizes.most, (sizes.live += this.#change(step)));
    });
    return [...sites].sort(([, a], [, b]) => b.most - a.most).map(([site]) => site);
  }

  /** The last step at or before a time, or -1. */
  #stepAt(timeUs: number): number {
    return lowerBound(this.#timesUs, timeUs + 1e-4) - 1;
  }

  /** With the one that is in force as the span begins. */
  #stepsWithin({ fromUs, toUs }: Span): [first: number, end: number] {
    return [Math.max(this.#stepAt(fromUs), 0), this.#stepAt(toUs) + 1];
  }

  /** Past the last step if the range is empty. */
  #highest(first: number, end: number): number {
    let best = first < end ? first : this.#rows.length;
    for (let step = first + 1; step < end; step++) if (this.#levels[step] > this.#levels[best]) best = step;
    return best;
  }

  /** Of each bucket, its highest step and its last, so that no spike is lost. */
  #shownSteps(span: Span, bucketUs: number): number[] {
    const steps: number[] = [];
    const [first, end] = this.#stepsWithin(span);
    for (let step = first, next; step < end; step = next) {
      const edge = (Math.floor(this.#timesUs[step] / bucketUs) + 1) * bucketUs;
      next = Math.min(lowerBound(this.#timesUs, edge, step + 1), end);
      const highest = this.#highest(step, next);
      steps.push(highest);
      if (highest < next - 1) steps.push(next - 1);
    }
    return steps;
  }
}
