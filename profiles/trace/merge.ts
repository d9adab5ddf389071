/** Joins the events of a program's processes, each of which numbers its own kernels, sites and queues. */
import { EventKind, type EventBatch, type Name } from "../../native/events.ts";
import { readTraceFile, type TraceFile } from "../../native/tracers/trace-files.ts";
import { eventTable, type EventRow, type EventTable } from "../event-table.ts";
import { formatBytes } from "../format.ts";
import { kernelNamer } from "./kernel-names.ts";

export type MergedBatch = EventTable & Partial<EventBatch>;

/** All that is known of a buffer is its size, and in most programs that tells the arrays apart. */
function siteName(kind: number, bytes: number): string {
  if (kind === EventKind.wait) return "the device";
  return kind === EventKind.allocate || kind === EventKind.free ? `a buffer of ${formatBytes(bytes)}` : "data";
}

/** Times are given from the earliest event. Kernels and sites of the same name are the same. */
export function* mergeProcesses(files: readonly TraceFile[]): Generator<MergedBatch> {
  const numbers = { kernel: new Map<string, number>(), site: new Map<string, number>() };
  const nameKernel = kernelNamer();
  let lastQueue = 0;
  let newNames: Name[] = [];

  function numberOf(of: "kernel" | "site", name: string): number {
    const known = numbers[of];
    const number = known.get(name) ?? known.size;
    if (number === known.size) newNames.push({ of, number, name: of === "kernel" ? nameKernel(name) : name });
    known.set(name, number);
    return number;
  }

  for (const [process, file] of files.entries()) {
    const [kernels, sites, queues] = [[] as number[], [] as number[], [0]];
    const live = new Map<number, number>();
    const ofProcess = files.length > 1 ? ` of process ${process + 1}` : "";
    let lastTime = 0;

    for (const batch of readTraceFile(file, files[0].start)) {
      newNames = [];
      for (const { of, number, name } of batch.names) {
        if (of === "kernel" || of === "site") (of === "kernel" ? kernels : sites)[number] = numberOf(of, name);
        else newNames.push({ of, number: (queues[number] = ++lastQueue), name: name + ofProcess });
      }
      const { kind, reference, queue, address, bytes, end } = batch;
      for (let row = 0; row < batch.count; row++) {
        queue[row] = queues[queue[row]];
        lastTime = Math.max(lastTime, end[row]);
        if (kind[row] === EventKind.launch) reference[row] = kernels[reference[row]];
        else if (kind[row] === EventKind.range) reference[row] = sites[reference[row]];
        else if (kind[row] >= EventKind.allocate) reference[row] = numberOf("site", siteName(kind[row], bytes[row]));
        if (kind[row] === EventKind.allocate) live.set(address[row], bytes[row]);
        else if (kind[row] === EventKind.free) live.delete(address[row]);
      }
      const resources = batch.resources.map((needs) => ({ ...needs, kernel: kernels[needs.kernel] }));
      yield { ...batch, names: newNames, resources };
    }

    // A process's memory goes with it, and the next may use the same addresses.
    const freed = ([address, bytes]: [number, number]): EventRow => ({
      kind: EventKind.free,
      reference: -1,
      start: lastTime,
      address,
      bytes,
    });
    if (process < files.length - 1) yield eventTable([...live].map(freed));
  }
}
