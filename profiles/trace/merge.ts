/** Joins the events of a program's processes, each of which numbers its own kernels, sites and queues. */
import { EventKind, type EventBatch, type Name } from "../../native/events.ts";
import { readTraceFile, type TraceFile } from "../../native/tracers/trace-files.ts";
import { eventTable, type EventRow, type EventTable } from "../event-table.ts";
import { kernelNamer } from "./kernel-names.ts";

export type MergedBatch = EventTable & Partial<EventBatch>;

/** Times are given from the earliest event. Kernels and sites of the same name are the same. */
export function* mergeProcesses(files: readonly TraceFile[]): Generator<MergedBatch> {
  const numbers = { kernel: new Map<string, number>(), site: new Map<string, number>() };
  const nameKernel = kernelNamer();
  let lastQueue = 0;

  for (const [process, file] of files.entries()) {
    const [kernels, sites, queues] = [[] as number[], [] as number[], [0]];
    const live = new Map<number, number>();
    let lastTime = 0;

    const renumber = ({ of, number, name }: Name): Name[] => {
      if (of === "queue" || of === "thread") {
        const label = files.length > 1 ? `${name} of process ${process + 1}` : name;
        return [{ of, number: (queues[number] = ++lastQueue), name: label }];
      }
      const [known, own] = [numbers[of], of === "kernel" ? kernels : sites];
      own[number] = known.get(name) ?? known.size;
      if (known.has(name)) return [];
      known.set(name, own[number]);
      return [{ of, number: own[number], name: of === "kernel" ? nameKernel(name) : name }];
    };

    for (const batch of readTraceFile(file, files[0].start)) {
      const names = batch.names.flatMap(renumber);
      const { kind, reference, queue, address, bytes, end } = batch;
      for (let row = 0; row < batch.count; row++) {
        queue[row] = queues[queue[row]];
        lastTime = Math.max(lastTime, end[row]);
        if (kind[row] === EventKind.launch) reference[row] = kernels[reference[row]];
        else if (kind[row] === EventKind.range) reference[row] = sites[reference[row]];
        else if (kind[row] === EventKind.allocate) live.set(address[row], bytes[row]);
        else if (kind[row] === EventKind.free) live.delete(address[row]);
      }
      const resources = batch.resources.map((needs) => ({ ...needs, kernel: kernels[needs.kernel] }));
      yield { ...batch, names, resources };
    }

    // A process's memory goes with it, and the next may use the same addresses.
    const freed = ([address, bytes]: [number, number]): EventRow => ({
      ...{ kind: EventKind.free, reference: -1 },
      ...{ start: lastTime, address, bytes },
    });
    if (process < files.length - 1) yield eventTable([...live].map(freed));
  }
}
