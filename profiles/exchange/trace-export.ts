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

/** Thread 0 is the idle task to Perfetto, so none has that number. */
const placeOf = (queue: number) => ({ pid: 1, tid: queue + 1 });

function argumentsOf({ kind, bytes, address, grid, block, source }: DescribedEvent): object {
  if (kind === EventKind.launch) return { grid, block, "shared memory": bytes, source };
  return { bytes: bytes || undefined, address: address || undefined, source };
}

function* traceEvents(store: Store, run: Run): Iterable<object> {
  yield { ph: "M", name: "process_name", pid: 1, args: { name: `${basename(run.path)} ${run.entry}`.trim() } };
  const seen = new Set<number>();
  let liveBytes = 0;
  for (const event of describedEvents(run, store)) {
    const { kind, kindName, queue, queueName, startUs: ts, durationUs: dur } = event;
    if (!seen.has(queue)) yield { ph: "M", name: "thread_name", ...placeOf(queue), args: { name: queueName } };
    seen.add(queue);
    const change = liveChange[kind];
    if (change)
      yield { ph: "C", name: "Live memory", pid: 1, ts, args: { bytes: (liveBytes += change * event.bytes) } };
    if (kind < EventKind.launch && !(change && event.bytes > 0)) continue;
    // What is live when the repetition begins is shown as allocated then.
    const [name, cat] =
      kind === EventKind.beginRepetition
        ? ["arguments", "reuse"]
        : [event.name, kind === EventKind.launch ? "kernel" : kindName];
    const span = change && dur === 0 ? { ph: "i", s: "t", ts } : { ph: "X", ts, dur };
    yield { name, cat, ...span, ...placeOf(queue), args: argumentsOf(event) };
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
