/** Names the patterns in the offsets that Oclgrind's plug-in notes. */
import type { AccessPattern } from "./report.ts";

/** One instruction's accesses to one buffer in one launch. */
export interface NotedAccesses extends Pick<
  AccessPattern,
  "kernel" | "buffer" | "kind" | "count" | "bytes" | "bufferBytes" | "offsets"
> {
  readonly launch: number;
  readonly line: number;
}

const sectorBytes = 32;

export function judgeWarp(
  offsets: AccessPattern["offsets"],
  bytes: number,
): Pick<AccessPattern, "shape" | "strideBytes" | "efficiency"> {
  const strides = new Map<number, number>();
  let [used, fetched, pairs] = [0, 0, 0];
  for (let step = 0; offsets.some((own) => step < own.length); step++) {
    const together = offsets.flatMap((own) => own.at(step) ?? []);
    const sectorsOf = (offset: number) => {
      const [first, last] = [offset, offset + bytes - 1].map((byte) => Math.floor(byte / sectorBytes));
      return Array.from({ length: last - first + 1 }, (_, at) => first + at);
    };
    used += new Set(together).size * bytes;
    fetched += new Set(together.flatMap(sectorsOf)).size * sectorBytes;
    for (let lane = 1; lane < together.length; lane++, pairs++) {
      const stride = together[lane] - together[lane - 1];
      strides.set(stride, (strides.get(stride) ?? 0) + 1);
    }
  }
  const efficiency = Math.min(1, used / fetched);
  if (pairs === 0) return { shape: "one thread", efficiency };
  // A warp that spans the end of a row has one other stride in each row.
  const [[stride, count]] = [...strides].sort((a, b) => b[1] - a[1]);
  if (2 * count <= pairs) return { shape: "scattered", efficiency };
  if (stride === 0) return { shape: "same address", efficiency };
  return Math.abs(stride) === bytes
    ? { shape: "consecutive", efficiency }
    : { shape: "strided", strideBytes: stride, efficiency };
}

const total = (noted: readonly NotedAccesses[]) => noted.reduce((sum, { count }) => sum + count, 0);
const busiest = (groups: Iterable<NotedAccesses[]>) => [...groups].reduce((a, b) => (total(b) > total(a) ? b : a));

/** Of each kernel's busiest launch, with the most traffic first. The runtime's own buffers are left out. */
export function accessPatterns(noted: readonly NotedAccesses[]): AccessPattern[] {
  const byKernel = Map.groupBy(
    noted.filter(({ buffer }) => !buffer.startsWith("kz_")),
    ({ kernel }) => kernel,
  );
  return [...byKernel.values()].flatMap((launches) =>
    busiest(Map.groupBy(launches, ({ launch }) => launch).values())
      .map(({ launch: _, line, ...accesses }) => ({
        ...accesses,
        place: { line },
        ...judgeWarp(accesses.offsets, accesses.bytes),
      }))
      .sort((a, b) => b.count * b.bytes - a.count * a.bytes || a.place.line - b.place.line),
  );
}
