/** Words for slices and allocations, which the window and the terminal share. */
import { formatBytes, formatCount, formatDuration, formatInstant } from "./format.ts";
import type { AllocationStatistics, Run } from "./run.ts";
import { isArgument } from "./sites.ts";
import type { Allocation, Slice, Subject } from "./timeline/shapes.ts";

/** Whether its name, or its place as `file.fut:12`, has the text in it. */
export function matchesSearch({ name, source }: Subject, text: string): boolean {
  const wanted = text.trim().toLowerCase();
  const place = source ? `${source.file.split("/").at(-1)}:${source.line}`.toLowerCase() : "";
  return (
    name.toLowerCase().includes(wanted) || (/:\d+$/.test(wanted) ? place.endsWith(wanted) : place.includes(wanted))
  );
}

/** `4×8 blocks`, without the axes that have only one. */
function extent(sizes: readonly number[], noun: string): string {
  const axes = sizes.slice(0, sizes.findLastIndex((size) => size > 1) + 1);
  return axes.length === 0 ? `1 ${noun}` : `${axes.map(formatCount).join("×")} ${noun}s`;
}

/** All that is known of a slice but its subject and its time. */
export function sliceFacts({ fromUs, toUs, bytes, blocks, threads, queuedUs, isUnfinished }: Slice): string[] {
  const rate = bytes && !blocks && toUs > fromUs && bytes >= 2 ** 16;
  return [
    blocks && threads && `${extent(blocks, "block")} of ${extent(threads, "thread")}`,
    bytes && `${formatBytes(bytes)}${blocks ? " shared" : ""}`,
    rate && `${formatBytes(Math.round((1e6 * bytes) / (toUs - fromUs)))}/s`,
    queuedUs !== undefined && queuedUs < fromUs && `queued ${formatDuration(fromUs - queuedUs)} earlier`,
    isUnfinished && (toUs > fromUs ? "still running at the end" : "queued, and not timed"),
  ].filter((fact) => typeof fact === "string");
}

export function describeSlice(slice: Slice): string[] {
  const us = slice.toUs - slice.fromUs;
  return [
    `${us > 0 ? `${formatDuration(us)} from` : "At"} ${formatInstant(slice.fromUs, us / 100 || 0.1)}`,
    ...sliceFacts(slice),
  ];
}

export const allocationSources: Readonly<Record<Allocation["from"], string>> = {
  system: "the system",
  pool: "the pool",
  before: "the caller",
};

export const lifetimeUs = ({ allocatedUs, freedUs = Infinity }: Allocation): number => freedUs - allocatedUs;

export const formatLifetime = (us: number): string => (us === Infinity ? "to the end" : formatDuration(us));

/** Those that the pool served in the first call. */
export const reusedOf = ({ site, count, totalBytes, fresh }: AllocationStatistics) =>
  isArgument(site)
    ? { count: 0, bytes: 0 }
    : { count: Math.max(count - fresh.count, 0), bytes: Math.max(totalBytes - fresh.bytes, 0) };

/** How the system and the pool shared the first call's allocations. */
export function describePool({ allocations, origin }: Run): string {
  const sum = (figure: (of: AllocationStatistics) => number) => allocations.reduce((all, it) => all + figure(it), 0);
  const [fresh, reused] = [(it: AllocationStatistics) => it.fresh, reusedOf].map((part) => ({
    count: formatCount(sum((it) => part(it).count)),
    bytes: formatBytes(sum((it) => part(it).bytes)),
  }));
  const us = sum((it) => it.fresh.totalUs);
  const system = `${fresh.count} from the system (${fresh.bytes}${us > 0 ? `, in ${formatDuration(us)}` : ""})`;
  return origin === "compiled" ? `First call: ${system}, ${reused.count} from the pool (${reused.bytes})` : system;
}
