/** Keeps the events of one traced repetition that a filter and the limit admit. */
import { EventKind } from "../native/events.ts";
import { EventPacker, eventTable, type EventRow, type EventTable } from "./event-table.ts";
import { mostStoredEvents } from "./limits.ts";
import type { TraceFilter } from "./run.ts";

export class TraceKeeper {
  /** All that were offered. */
  eventCount = 0;
  /** When the last of them ended. */
  durationNs = 0;
  /** The start of the earliest event that the limit refused. */
  cutNs: number | undefined;
  readonly #packer = new EventPacker();
  readonly #origin: number;
  readonly #fromNs: number;
  readonly #toNs: number;
  readonly #wantsKernel: (kernel: number) => boolean;
  readonly #limit: number;
  /** The buffers that are live as the window nears, by address. They are kept once it opens. */
  readonly #early = new Map<number, EventRow>();

  constructor(origin: number, filter: TraceFilter, wantsKernel: (kernel: number) => boolean, limit = mostStoredEvents) {
    this.#origin = origin;
    this.#fromNs = 1000 * (filter.fromUs ?? -Infinity);
    this.#toNs = 1000 * (filter.toUs ?? Infinity);
    this.#wantsKernel = wantsKernel;
    this.#limit = limit;
  }

  add(events: EventTable, row: number): void {
    const kind = events.kind[row] as EventKind;
    if (kind === EventKind.beginRepetition) return this.#packer.add(events, row, this.#origin);
    const end = events.end[row] - this.#origin;
    if (end > this.durationNs) this.durationNs = end;
    if (kind === EventKind.endRepetition || kind === EventKind.stream) return;
    this.eventCount++;
    if (events.start[row] - this.#origin > this.#toNs) return;
    if ((kind === EventKind.launch || kind === EventKind.work) && !this.#wantsKernel(events.reference[row])) return;
    const isMemory = kind === EventKind.allocate || kind === EventKind.reuse || kind === EventKind.free;
    if (end < this.#fromNs) return isMemory ? this.#followMemory(events, row) : undefined;
    if (isMemory && this.#early.size > 0) this.#keepEarly();
    this.#keep(events, row);
  }

  get packed(): Buffer {
    this.#keepEarly();
    return this.#packer.packed;
  }

  #keep(events: EventTable, row: number): void {
    if (this.#packer.count < this.#limit) this.#packer.add(events, row, this.#origin);
    else this.cutNs = Math.min(this.cutNs ?? Infinity, events.start[row] - this.#origin);
  }

  #followMemory(events: EventTable, row: number): void {
    const [kind, address] = [events.kind[row] as EventKind, events.address[row]];
    if (kind === EventKind.free) return this.#early.delete(address) ? undefined : this.#keep(events, row);
    const { start, end, bytes, reference, detail } = events;
    const fields = { start: start[row], end: end[row], bytes: bytes[row], reference: reference[row] };
    this.#early.set(address, { kind, address, detail: detail[row], ...fields });
  }

  #keepEarly(): void {
    const early = eventTable([...this.#early.values()]);
    for (let row = 0; row < early.count; row++) this.#keep(early, row);
    this.#early.clear();
  }
}
