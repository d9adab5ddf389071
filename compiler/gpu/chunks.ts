/** Cutting a range of iterations into chunks. */
import { type Atom, i64 } from "../core/ir.ts";
import type { Host } from "./host.ts";

export interface Chunks {
  readonly count: Atom;
  rangeOf(chunk: Atom): { start: Atom; width: Atom };
}

/** Keeps every chunk's start aligned for vector loads. */
const granule = i64(16);

export function chunksOfSize(host: Host, total: Atom, size: Atom): Chunks {
  const { b } = host;
  return {
    count: b.name(b.divideUp(total, size), "chunks"),
    rangeOf(chunk) {
      const start = b.name(b.multiply(chunk, size), "start");
      return { start, width: b.primitive("min", size, b.subtract(total, start)) };
    },
  };
}

/** No more than `most` chunks, of at least `least` iterations each. */
export function chunksOf(host: Host, total: Atom, least: Atom, most: Atom): Chunks {
  const { b } = host;
  const size = b.primitive("max", least, b.divideUp(total, b.primitive("max", most, i64(1))));
  return chunksOfSize(host, total, b.name(b.multiply(b.divideUp(size, granule), granule), "chunk_size"));
}
