/** A run's events as Chrome's trace-event JSON, which Perfetto opens. */
import { basename } from "node:path";
import { EventKind } from "../../native/events.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import { describedEvents, type DescribedEvent } from "./described-events.ts";

const liveChange: Readonly<Record<number, number | undefined>> = {
  [EventKind.beginRepetition]: 1,
  [EventKind.allocate]: 1,
  [EventKind.reuse]: 1,
  [EventKind.free]: -1,
};

/** Perfetto drops a slice that overlaps another of its thread without nesting, so a queue may need several threads. */
class Threads {
  /** For each queue's threads, the ends of the slices that are open, innermost last. */
  readonly #byQueue = new Map<number, { readonly tid: number; readonly endsNs: number[] }[]>();
  count = 0;

  /** Events must come in order of time. Threads count from 1, since 0 is the idle task to Perfetto. */
  of({ queue, startUs, durationUs }: DescribedEvent): number {
    const [startNs, endNs] = [Math.round(1000 * startUs), Math.round(1000 * (startUs + durationUs))];
    const threads = this.#byQueue.get(queue) ?? [];
    this.#byQueue.set(queue, threads);
    for (const { tid, endsNs } of threads) {
      while (endsNs[endsNs.length - 1] <= startNs) endsNs.pop();
      if (endsNs[endsNs.length - 1] < endNs) continue;
      endsNs.push(endNs);
      return tid;
    }
    threads.push({ tid: ++this.count, endsNs: [endNs] });
    return this.count;
  }
}

function argumentsOf({ kind, bytes, address, grid, block, source }: DescribedEvent): object {
  if (kind === EventKind.launch) return { grid, block, "shared memory": bytes, source };
  return { bytes: bytes || undefined, address: address || undefined, source };
}

function* traceEvents(store: Store, run: Run): Iterable<object> {
  yield { ph: "M", name: "process_name", pid: 1, args: { name: `${basename(run.path)} ${run.entry}`.trim() } };
  const threads = new Threads();
  let liveBytes = 0;
  for (const event of describedEvents(run, store)) {
    const { kind, kindName, queueName, startUs: ts, durationUs: dur } = event;
    const change = liveChange[kind];
    if (change)
      yield { ph: "C", name: "Live memory", pid: 1, ts, args: { bytes: (liveBytes += change * event.bytes) } };
    if (kind < EventKind.launch && !(change && event.bytes > 0)) continue;
    // What is live when the repetition begins is shown as allocated then.
    const [name, cat] =
      kind === EventKind.beginRepetition
        ? ["arguments", "reuse"]
        : [event.name, kind === EventKind.launch ? "kernel" : kindName];
    const [known, tid] = [threads.count, threads.of(event)];
    if (tid > known) yield { ph: "M", name: "thread_name", pid: 1, tid, args: { name: queueName } };
    const args = argumentsOf(event);
    yield change && dur === 0
      ? { ph: "i", s: "t", name, cat, pid: 1, tid, ts, args }
      : { ph: "X", name, cat, pid: 1, tid, ts, dur, args };
  }
}

export function* traceJson(store: Store, run: Run): Iterable<string> {
  const { backend, device, path, entry, inputLabel: input, startedAt, trace } = run;
  const otherData = { backend, device, path, entry, input, startedAt, measurement: trace.measurement };
  let separator = `{"displayTimeUnit":"ns","otherData":${JSON.stringify(otherData)},"traceEvents":[\n`;
  for (const event of traceEvents(store, run)) {
    yield separator + JSON.stringify(event);
    separator = ",\n";
  }
  yield "\n]}\n";
}
