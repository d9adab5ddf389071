/** Events as they are stored: each column whole, one after another, which compresses far better than rows. */
import type { EventBatch } from "../native/events.ts";

/** A column's array type, and how many of its numbers make a row. The order is part of the store's format. */
const layout = {
  start: [Float64Array, 1],
  end: [Float64Array, 1],
  bytes: [Float64Array, 1],
  address: [Float64Array, 1],
  reference: [Int32Array, 1],
  blocks: [Uint32Array, 3],
  threads: [Uint16Array, 3],
  queue: [Uint16Array, 1],
  kind: [Uint8Array, 1],
  detail: [Uint8Array, 1],
} as const;

type Column = keyof typeof layout;
export type EventTable = Pick<EventBatch, Column | "count">;

const columns = Object.keys(layout) as Column[];
const widthOf = (column: Column): number => layout[column][0].BYTES_PER_ELEMENT * layout[column][1];
const rowBytes = columns.reduce((sum, column) => sum + widthOf(column), 0);

/** Rows `from` up to `to` of a table. */
export interface Rows {
  readonly table: EventTable;
  readonly from: number;
  readonly to: number;
}

export function packEvents(pieces: readonly Rows[]): Uint8Array {
  const bytesOf = (column: Column, { table, from, to }: Rows) =>
    new Uint8Array(
      table[column].buffer,
      table[column].byteOffset + from * widthOf(column),
      (to - from) * widthOf(column),
    );
  return Buffer.concat(columns.flatMap((column) => pieces.map((rows) => bytesOf(column, rows))));
}

export function unpackEvents(packed: Uint8Array): EventTable {
  const { buffer } = new Uint8Array(packed);
  const count = packed.length / rowBytes;
  let offset = 0;
  const arrays = columns.map((column) => {
    const [ArrayType, perRow] = layout[column];
    const array = new ArrayType(buffer, offset, count * perRow);
    offset += array.byteLength;
    return [column, array] as const;
  });
  return { count, ...Object.fromEntries(arrays) } as EventTable;
}
