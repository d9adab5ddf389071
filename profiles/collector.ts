/** Sorts any producer's events into the measurements of a run. */
import type { KernelDescription, ProgramMap } from "../compiler/program-map.ts";
import {
  EventKind,
  measurements,
  type DeviceDescription,
  type EventBatch,
  type KernelResources,
  type Measurement,
} from "../native/events.ts";
import { explainKernels } from "./analysis/kernels.ts";
import type { EventTable } from "./event-table.ts";
import type { Run, Trace, TracedMeasurement, TraceFilter } from "./run.ts";
import { medianAndSpread } from "./statistics.ts";
import type { Recording } from "./store.ts";
import { Tally } from "./tally.ts";
import { TraceKeeper } from "./trace-keeper.ts";

export interface CollectorOptions {
  /** Without one, the events name their own kernels and sites. */
  readonly map?: ProgramMap;
  /** The maps of code that may be among what such events name. Their kernels are recognised by name. */
  readonly known?: readonly ProgramMap[];
  /** For events that mark no repetitions: they are all one, which was measured in this way. */
  readonly whole?: TracedMeasurement;
  /** The repetitions whose times are the run's. By default the untraced ones. */
  readonly sampled?: Measurement;
  readonly filter?: TraceFilter;
  readonly onMeasurement?: (measurement: Measurement) => void;
}

/** What events cannot say of a run, and anything that they can but that the caller knows better. */
export type RunFacts = Pick<Run, "path" | "origin"> & Partial<Recording["run"]>;

interface Repetition {
  readonly tally: Tally;
  readonly keeper: TraceKeeper;
}

export class Collector {
  readonly #options: CollectorOptions;
  readonly #startedAt = new Date().toISOString();
  readonly #names = { kernel: [] as string[], site: [] as string[] };
  readonly #queues = new Map<number, Trace["queues"][number]>();
  readonly #resources: KernelResources[] = [];
  readonly #samplesUs: number[] = [];
  readonly #overheads = { compileUs: 0, startUpUs: 0, deviceCompileUs: 0, inputUs: 0 };
  /** The latest repetition of each kind. */
  readonly #traced: Partial<Record<TracedMeasurement, Repetition>> = {};
  #cold: Tally | undefined;
  #current: Repetition | undefined;
  #measurement: Measurement | undefined;
  #device: DeviceDescription | undefined;
  #kernelsUsed = 0;

  constructor(options: CollectorOptions = {}) {
    this.#options = options;
    if (options.whole) this.#begin(options.whole, 0);
  }

  get hasBegun(): boolean {
    return this.#measurement !== undefined;
  }

  add(batch: EventTable & Partial<EventBatch>): void {
    const { names = [], sizes = [], resources = [], devices = [] } = batch;
    for (const { of, number, name } of names) {
      if (of === "kernel" || of === "site") this.#names[of][number] = name;
      else this.#queues.set(number, { queue: number, name, isThread: of === "thread" });
    }
    for (const needs of resources) this.#resources.push(needs);
    this.#device ??= devices.at(0);

    for (let row = 0, sized = 0; row <= batch.count; row++) {
      for (; sized < sizes.length && sizes[sized].row === row; sized++) {
        this.#current?.tally.setSizes(sizes[sized].kernel, sizes[sized].values);
      }
      if (row < batch.count) this.#addRow(batch, row);
    }
  }

  /** The run so far, without sources or code. */
  recording(facts: RunFacts): Recording {
    const map = this.#map();
    const { synchronous, timeline } = this.#traced;
    const nothing = this.#repetition(0);
    const [timed, shown] = [synchronous ?? timeline ?? nothing, timeline ?? synchronous ?? nothing];
    const { keeper } = shown;
    const events = keeper.packed;
    const { filter, whole } = this.#options;
    const samplesUs = facts.samplesUs ?? (whole ? [keeper.durationNs / 1000] : this.#samplesUs);
    const run: Recording["run"] = {
      startedAt: this.#startedAt,
      status: "finished",
      entry: "",
      toolchain: "",
      compilerVersion: "",
      backend: this.#device?.backend ?? "c",
      device: this.#device?.name ?? "",
      ...(this.#device && { deviceDescription: this.#device }),
      input: { kind: "values", text: "" },
      inputLabel: "",
      inputHash: "",
      inputBytes: 0,
      results: [],
      resultHash: "",
      samplesUs,
      ...medianAndSpread(samplesUs),
      overheads: this.#overheads,
      timedBy: synchronous ? "synchronous" : "timeline",
      kernels: explainKernels(timed.tally.kernels(map, this.#resources), map, this.#device),
      copies: timed.tally.copies(map),
      waits: shown.tally.waits(map),
      allocations: shown.tally.allocations(map, this.#cold),
      peakBytes: shown.tally.peakBytes,
      trace: {
        measurement: shown === synchronous ? "synchronous" : "timeline",
        durationUs: keeper.durationNs / 1000,
        eventCount: keeper.eventCount,
        ...(filter && { filter }),
        ...(keeper.cutNs !== undefined && { cutUs: keeper.cutNs / 1000 }),
        queues: [...this.#queues.values()],
      },
      remarks: map.remarks,
      ...facts,
    };
    return { run, sources: [], code: [], map, events };
  }

  #addRow(events: EventTable, row: number): void {
    const kind = events.kind[row];
    const us = (events.end[row] - events.start[row]) / 1000;
    if (kind === EventKind.launch) this.#kernelsUsed = Math.max(this.#kernelsUsed, events.reference[row] + 1);
    else if (kind === EventKind.beginRepetition) this.#begin(measurements[events.detail[row]], events.start[row]);
    else if (kind === EventKind.startUp) this.#overheads.startUpUs += us;
    else if (kind === EventKind.deviceCompile) this.#overheads.deviceCompileUs += us;
    else if (kind === EventKind.input) this.#overheads.inputUs += us;
    this.#current?.tally.add(events, row);
    // Of a synchronous repetition only the sums are needed, if there is a timeline.
    if (this.#measurement === "timeline" || !this.#traced.timeline) this.#current?.keeper.add(events, row);
    if (kind !== EventKind.endRepetition) return;
    if (this.#measurement === (this.#options.sampled ?? "untraced")) this.#samplesUs.push(us);
    this.#current = undefined;
  }

  #begin(measurement: Measurement, origin: number): void {
    if (measurement !== this.#measurement) this.#options.onMeasurement?.(measurement);
    this.#measurement = measurement;
    if (measurement !== "synchronous" && measurement !== "timeline") return;
    this.#current = this.#traced[measurement] = this.#repetition(origin);
    this.#cold ??= this.#current.tally;
  }

  #repetition(origin: number): Repetition {
    const { filter = {}, map } = this.#options;
    const wanted = filter.kernel;
    const nameOf = (kernel: number) => map?.kernels.at(kernel)?.name ?? this.#names.kernel.at(kernel) ?? "";
    const wantsKernel = (kernel: number) => !wanted || nameOf(kernel).includes(wanted);
    return { tally: new Tally(), keeper: new TraceKeeper(origin, filter, wantsKernel) };
  }

  #map(): ProgramMap {
    if (this.#options.map) return this.#options.map;
    const { kernel: kernelNames, site: siteNames } = this.#names;
    const { known = [] } = this.#options;
    const described = new Map(known.flatMap(({ kernels }) => kernels).map((kernel) => [kernel.name, kernel]));
    const kernels = Array.from({ length: Math.max(kernelNames.length, this.#kernelsUsed) }, (_, at) => {
      const name = kernelNames.at(at) ?? `kernel ${at}`;
      return described.get(name) ?? foreignKernel(name);
    });
    const sites = Array.from(siteNames, (name = "") => ({ name }));
    return { entryPoints: [], kernels, sites, remarks: known.flatMap(({ remarks }) => remarks) };
  }
}

export const foreignKernel = (name: string): KernelDescription => ({
  name,
  identity: name,
  kind: "other",
  strategy: "",
  sources: [],
  tunables: [],
});
