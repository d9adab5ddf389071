/** Events in columns, and the compact form in which they are stored. `docs/events.md` describes that form. */
import { emptyColumns, type EventBatch, type EventKind } from "../native/events.ts";
import { mostStoredEvents } from "./limits.ts";

type Column = "kind" | "detail" | "queue" | "reference" | "start" | "end" | "bytes" | "address" | "blocks" | "threads";
export type EventTable = Pick<EventBatch, Column | "count">;

/** One event, for code that makes them a few at a time. */
export interface EventRow extends Partial<Record<Exclude<Column, "kind" | "blocks" | "threads">, number>> {
  readonly kind: EventKind;
  readonly blocks?: readonly number[];
  readonly threads?: readonly number[];
}

export function eventTable(rows: readonly EventRow[]): EventTable {
  const table = emptyColumns(rows.length);
  rows.forEach((event, row) => {
    table.kind[row] = event.kind;
    table.detail[row] = event.detail ?? 0;
    table.queue[row] = event.queue ?? 0;
    table.reference[row] = event.reference ?? 0;
    table.start[row] = event.start ?? 0;
    table.bytes[row] = event.bytes ?? 0;
    table.address[row] = event.address ?? 0;
    table.end[row] = event.end ?? table.start[row];
    if (event.blocks) table.blocks.set(event.blocks, 3 * row);
    if (event.threads) table.threads.set(event.threads, 3 * row);
  });
  return table;
}

/** The numbers of a stored event, those that change most often first. */
const fieldCount = 13;
const kindCount = 256;
const headerBytes = 4;
const mostEventBytes = 3 + 10 * fieldCount;

/** Writes each event as its differences from the last one of its kind. */
export class EventPacker {
  count = 0;
  #bytes = new Uint8Array(2 ** 12);
  #length = headerBytes;
  readonly #fields = new Float64Array(fieldCount);
  readonly #previous = new Float64Array(kindCount * fieldCount);

  /** Times are stored as whole nanoseconds since `origin`. */
  add(events: EventTable, row: number, origin = 0): void {
    const fields = this.#fields;
    const start = Math.round(events.start[row]);
    fields[0] = start - Math.round(origin);
    fields[1] = Math.round(events.end[row]) - start;
    fields[2] = events.reference[row];
    fields[3] = Math.round(events.address[row]);
    fields[4] = Math.round(events.bytes[row]);
    fields[5] = events.queue[row];
    for (let axis = 0; axis < 3; axis++) {
      fields[6 + 2 * axis] = events.blocks[3 * row + axis];
      fields[7 + 2 * axis] = events.threads[3 * row + axis];
    }
    fields[12] = events.detail[row];

    if (this.#length + mostEventBytes > this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#bytes.length);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    const previous = this.#previous;
    const base = events.kind[row] * fieldCount;
    let changed = 0;
    for (let field = 0; field < fieldCount; field++)
      if (fields[field] !== previous[base + field]) changed |= 1 << field;
    this.#bytes[this.#length++] = events.kind[row];
    this.#write(changed);
    for (let field = 0; changed !== 0; field++, changed >>= 1) {
      if ((changed & 1) === 0) continue;
      this.#write(fields[field] - previous[base + field]);
      previous[base + field] = fields[field];
    }
    this.count++;
  }

  /** The first byte has a sign and six bits, and the rest seven each. A set top bit means that more follow. */
  #write(value: number): void {
    let rest = Math.abs(value);
    let byte = (rest & 63) | (value < 0 ? 64 : 0);
    for (rest = Math.floor(rest / 64); rest > 0; rest = Math.floor(rest / 128)) {
      this.#bytes[this.#length++] = byte | 128;
      byte = rest & 127;
    }
    this.#bytes[this.#length++] = byte;
  }

  get packed(): Buffer {
    const packed = Buffer.from(this.#bytes.buffer, 0, this.#length);
    packed.writeUInt32LE(this.count);
    return packed;
  }
}

/** Throws if the bytes are not what an `EventPacker` wrote. */
export function unpackEvents(packed: Uint8Array): EventTable {
  const damaged = () => new Error("The run's events are damaged.");
  if (packed.length < headerBytes) throw damaged();
  const count = new DataView(packed.buffer, packed.byteOffset).getUint32(0, true);
  if (count > Math.min(packed.length / 2, mostStoredEvents)) throw damaged();

  let at = headerBytes;
  function read(): number {
    const first = packed[at++];
    let value = first & 63;
    for (let byte = first, scale = 64; byte >= 128; scale *= 128) value += ((byte = packed[at++]) & 127) * scale;
    return first & 64 ? -value : value;
  }

  const table = emptyColumns(count);
  const { kind, start, end, reference, address, bytes, queue, blocks, threads, detail } = table;
  const fields = new Float64Array(kindCount * fieldCount);
  for (let row = 0; row < count; row++) {
    const base = (kind[row] = packed[at++]) * fieldCount;
    for (let field = base, changed = read(); changed > 0; field++, changed >>= 1) {
      if (changed & 1) fields[field] += read();
    }
    start[row] = fields[base];
    end[row] = fields[base] + fields[base + 1];
    reference[row] = fields[base + 2];
    address[row] = fields[base + 3];
    bytes[row] = fields[base + 4];
    queue[row] = fields[base + 5];
    for (let axis = 0; axis < 3; axis++) {
      blocks[3 * row + axis] = fields[base + 6 + 2 * axis];
      threads[3 * row + axis] = fields[base + 7 + 2 * axis];
    }
    detail[row] = fields[base + 12];
  }
  if (at !== packed.length || !fields.every(Number.isFinite)) throw damaged();
  return table;
}
