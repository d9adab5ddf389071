/** The binary event format that every producer writes. `docs/events.md` gives the layout and each kind's fields. */

const formatVersion = 1;

/** The numbers are part of the format, and match `compiler/runtime/events.h`. */
export const EventKind = {
  /** Opens a stream. Times are given from the first one's start. */
  stream: 0,
  /** Loading the driver and opening the device. */
  startUp: 1,
  /** Compiling device code, or loading it from a cache. `reference` is the kernel that needed it, or -1. */
  deviceCompile: 2,
  input: 3,
  output: 4,
  /** An instant. `detail` is a position in `measurements`, `reference` counts from 0, and `bytes` are those live that no event allocates. */
  beginRepetition: 5,
  /**
   * Spans the repetition, and follows all of its events. As `beginRepetition`, but `bytes` is the most ever live.
   * `start` is later by any time that went on compiling kernels.
   */
  endRepetition: 6,
  /**
   * `reference` is a kernel, `bytes` its run-time sized shared memory, and `address` how many nanoseconds before
   * `start` the host queued it, or 0.
   */
  launch: 7,
  /** A buffer in memory new from the system or driver. `detail` is a position in `spaces`. From here to `wait`, `reference` is a site, or -1. */
  allocate: 8,
  /** A buffer in memory from the pool. */
  reuse: 9,
  /** The end of the buffer at `address`, whose memory goes to the pool. */
  free: 10,
  /** Pooled memory given back to the system or driver. Live bytes do not change. */
  release: 11,
  copyToDevice: 12,
  copyToHost: 13,
  copyOnDevice: 14,
  fill: 15,
  /** The host waits for the device because the program needs it to. */
  wait: 16,
  /** From here to `sizes` they carry a payload, and arrive as fields of a batch and not as rows. */
  device: 17,
  kernelResources: 18,
  kernelSource: 19,
  ptx: 20,
  programBinary: 21,
  cubin: 22,
  /** Gives number `reference` the name in the payload. `detail` is a position in `nameables`. */
  name: 23,
  /** The run-time sizes of kernel `reference` in the launches that follow, as 64-bit integers. */
  sizes: 24,
  /** A span of a host thread that the program marked, named by the site `reference`. Ranges may nest. */
  range: 25,
  /** A CPU thread's share of kernel `reference`. */
  work: 26,
  /** What a tracer has to say, as JSON in the payload. */
  note: 27,
} as const;
export type EventKind = (typeof EventKind)[keyof typeof EventKind];

/** How a repetition is measured. The first two record no events but their own beginning and end. */
export const measurements = ["warmUp", "untraced", "synchronous", "timeline"] as const;
export type Measurement = (typeof measurements)[number];

/** The `detail` of what had not ended when the process did. If it has no length, it may not even have begun. */
export const unfinished = 255;

/** Where a buffer is. The first is the back end's own: the host's memory on the CPU back ends. */
export const spaces = ["device", "pinned", "managed"] as const;

/** Device queues and host threads share the numbers in the `queue` column. */
const nameables = ["kernel", "site", "queue", "thread"] as const;

export interface Name {
  readonly of: (typeof nameables)[number];
  readonly number: number;
  readonly name: string;
}

export interface LaunchSizes {
  /** How many of the batch's rows came before. */
  readonly row: number;
  readonly kernel: number;
  readonly values: readonly number[];
}

export interface DeviceDescription {
  readonly backend: "c" | "multicore" | "opencl" | "cuda";
  readonly name: string;
  readonly kind: "gpu" | "cpu" | "other";
  /** The OpenCL platform's name, "CUDA", or empty. */
  readonly platform: string;
  /** The driver's version, or empty. */
  readonly driver: string;
  /** What to pass to an executable's `-d`. Empty on the C back end. */
  readonly selector: string;
  readonly computeUnits: number;
  readonly memoryBytes: number;
  /** What one multiprocessor of an NVIDIA GPU holds at once. The driver takes `reservedSharedBytes` for each block. */
  readonly unit?: Readonly<Record<"threads" | "blocks" | "registers" | "sharedBytes" | "reservedSharedBytes", number>>;
}

/** What the driver says a kernel needs. */
export interface KernelResources {
  /** A position in the program map's `kernels`. */
  readonly kernel: number;
  /** Its name in compiled code, which only tracers give. */
  readonly symbol?: string;
  /** For each thread. 0 if the driver does not say. */
  readonly registers: number;
  readonly staticSharedBytes: number;
  /** Stack and spills, for each thread. */
  readonly privateBytes: number;
}

/** Either a sentence for the user, or the hardware counters of one launch. */
export interface TracerNote {
  readonly problem?: string;
  readonly symbol?: string;
  readonly metrics?: Readonly<Record<string, number>>;
}

export interface CodeDump {
  /** `kernelSource` and `ptx` are UTF-8. `programBinary` is OpenCL's, which on NVIDIA's driver is PTX. */
  readonly kind: "kernelSource" | "ptx" | "programBinary" | "cubin";
  readonly bytes: Uint8Array;
}

/** Events in the order written, as columns of `count` rows. */
export interface EventBatch {
  readonly count: number;
  readonly kind: Uint8Array;
  readonly detail: Uint8Array;
  readonly queue: Uint16Array;
  readonly reference: Int32Array;
  /** Nanoseconds since the stream opened. */
  readonly start: Float64Array;
  readonly end: Float64Array;
  readonly bytes: Float64Array;
  /** Tells apart the buffers that are live together. */
  readonly address: Float64Array;
  /** A launch's shape. Three numbers a row: x, y and z. */
  readonly blocks: Uint32Array;
  readonly threads: Uint16Array;
  readonly devices: readonly DeviceDescription[];
  readonly resources: readonly KernelResources[];
  readonly dumps: readonly CodeDump[];
  readonly names: readonly Name[];
  readonly sizes: readonly LaunchSizes[];
  readonly notes: readonly TracerNote[];
}

const recordBytes = 64;
const streamMagic = 0x5a414e454b; // "KENAZ"

const dumpKinds: Readonly<Record<number, CodeDump["kind"]>> = {
  [EventKind.kernelSource]: "kernelSource",
  [EventKind.ptx]: "ptx",
  [EventKind.programBinary]: "programBinary",
  [EventKind.cubin]: "cubin",
};

const readLong = (view: DataView, at: number): number =>
  view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);

/** The bytes are not events that this release can read. */
export class EventsError extends Error {
  override readonly name = "EventsError";
}

/** A program can write over its own trace, or to its descriptor. */
const damaged = (what: string) => new EventsError(`The program's events are damaged: ${what}.`);

/** Of kernels, of sites, or of queues. */
const mostNamed = 2 ** 20;

function checkedNumber(number: number): number {
  if (number >= 0 && number < mostNamed) return number;
  throw damaged(`one refers to number ${number}`);
}

const utf8 = new TextDecoder();

function readJson<T>(payload: Uint8Array): T {
  try {
    return { ...JSON.parse(utf8.decode(payload)) } as T;
  } catch {
    throw damaged("a description is not JSON");
  }
}

/** Turns a stream of bytes, cut anywhere, into batches. */
export class EventDecoder {
  #waiting: Uint8Array[] = [];
  #waitingBytes = 0;
  #neededBytes = recordBytes;
  #origin: readonly [high: number, low: number] | undefined;

  /** The events that `chunk` completes, if any. Throws if the bytes are not an event stream. */
  decode(chunk: Uint8Array): EventBatch | undefined {
    this.#waiting.push(chunk);
    this.#waitingBytes += chunk.length;
    if (this.#waitingBytes < this.#neededBytes) return undefined;

    const data = this.#waiting.length === 1 ? chunk : Buffer.concat(this.#waiting);
    const view = new DataView(data.buffer, data.byteOffset, data.length);
    this.#origin ??= readOrigin(view);

    const rows: number[] = [];
    const devices: DeviceDescription[] = [];
    const resources: KernelResources[] = [];
    const dumps: CodeDump[] = [];
    const names: Name[] = [];
    const sizes: LaunchSizes[] = [];
    const notes: TracerNote[] = [];
    let at = 0;
    for (;;) {
      const left = data.length - at;
      this.#neededBytes = recordBytes + (left < recordBytes ? 0 : view.getUint32(at + 60, true));
      if (left < this.#neededBytes) break;
      const kind = data[at];
      if (kind < EventKind.device || kind === EventKind.range || kind === EventKind.work) rows.push(at);
      else {
        const payload = data.subarray(at + recordBytes, at + this.#neededBytes);
        const number = view.getInt32(at + 4, true);
        if (kind === EventKind.sizes) {
          const values = [];
          for (let byte = 8; byte <= payload.length; byte += 8)
            values.push(readLong(view, at + recordBytes + byte - 8));
          sizes.push({ row: rows.length, kernel: number, values });
        } else if (kind === EventKind.name)
          names.push({ of: nameables[data[at + 1]], number: checkedNumber(number), name: utf8.decode(payload) });
        else if (kind === EventKind.device) devices.push(readJson(payload));
        else if (kind === EventKind.kernelResources) resources.push(readJson(payload));
        else if (kind === EventKind.note) notes.push(readJson(payload));
        else if (kind in dumpKinds) dumps.push({ kind: dumpKinds[kind], bytes: new Uint8Array(payload) });
      }
      at += this.#neededBytes;
    }
    this.#waitingBytes = data.length - at;
    this.#waiting = this.#waitingBytes > 0 ? [data.subarray(at)] : [];
    return { ...readColumns(view, rows, this.#origin), devices, resources, dumps, names, sizes, notes };
  }
}

function readOrigin(view: DataView): [high: number, low: number] {
  if (view.getUint8(0) !== EventKind.stream || readLong(view, 32) !== streamMagic) {
    throw new EventsError("This is not a Kenaz event stream.");
  }
  const version = view.getInt32(4, true);
  if (version > formatVersion) throw new EventsError(`The events have format ${version}, which needs a newer Kenaz.`);
  return [view.getInt32(12, true), view.getUint32(8, true)];
}

export const emptyColumns = (count: number) => ({
  count,
  kind: new Uint8Array(count),
  detail: new Uint8Array(count),
  queue: new Uint16Array(count),
  reference: new Int32Array(count),
  start: new Float64Array(count),
  end: new Float64Array(count),
  bytes: new Float64Array(count),
  address: new Float64Array(count),
  blocks: new Uint32Array(3 * count),
  threads: new Uint16Array(3 * count),
});

function readColumns(view: DataView, rows: readonly number[], [high, low]: readonly [number, number]) {
  // A clock that has run for months exceeds a double's integers, so the origin is taken off each half.
  const readTime = (at: number) => (view.getInt32(at + 4, true) - high) * 2 ** 32 + (view.getUint32(at, true) - low);
  const count = rows.length;
  const columns = emptyColumns(count);
  for (let row = 0; row < count; row++) {
    const at = rows[row];
    columns.kind[row] = view.getUint8(at);
    columns.detail[row] = view.getUint8(at + 1);
    columns.queue[row] = view.getUint16(at + 2, true);
    columns.reference[row] = view.getInt32(at + 4, true);
    columns.start[row] = readTime(at + 8);
    columns.end[row] = Math.max(readTime(at + 16), columns.start[row]);
    if (columns.kind[row] === EventKind.launch) checkedNumber(columns.reference[row]);
    columns.bytes[row] = readLong(view, at + 24);
    columns.address[row] = readLong(view, at + 32);
    for (let axis = 0; axis < 3; axis++) {
      columns.blocks[3 * row + axis] = view.getUint32(at + 40 + 4 * axis, true);
      columns.threads[3 * row + axis] = view.getUint16(at + 52 + 2 * axis, true);
    }
  }
  return columns;
}
