/** Chrome's trace-event JSON as a run. Device work is known by the conventions of PyTorch, TensorFlow and Kenaz. */
import { dirname } from "node:path";
import * as z from "zod/mini";
import { backends } from "../../compiler/program-map.ts";
import { EventKind } from "../../native/events.ts";
import { foreignKernel } from "../collector.ts";
import type { EventRow } from "../event-table.ts";
import type { Recording } from "../store.ts";
import { kernelNamer } from "../trace/kernel-names.ts";
import type { FileFacts } from "./files.ts";
import { NamedEvents } from "./named-events.ts";
import { parseAs, Refusal } from "./refusal.ts";

const text = z._default(z.coerce.string(), "");
const eventSchema = z.object({
  ...{ ph: text, name: text, cat: text, pid: text, tid: text },
  ts: z._default(z.coerce.number(), 0),
  dur: z._default(z.coerce.number(), 0),
  args: z.catch(z.record(z.string(), z.unknown()), {}),
});
type TraceEvent = z.infer<typeof eventSchema>;

const fileSchema = z.object({
  traceEvents: z.array(z.unknown()),
  deviceProperties: z.catch(z.array(z.object({ name: z.string() })), []),
  otherData: z.catch(z.partial(z.object({ backend: z.enum(backends), device: z.string() })), {}),
});

export const isTrace = (json: unknown): boolean => Array.isArray(json) || "traceEvents" in (json as object);

const trackOf = ({ pid, tid }: TraceEvent) => `${pid}\n${tid}`;
const figure = (value: unknown): number => (Number.isFinite(Number(value)) ? Number(value) : 0);
const triple = (value: unknown) => (Array.isArray(value) ? value.slice(0, 3).map(figure) : undefined);

/** In order of time, with each pair of "B" and "E" as one "X". One that never ends lasts as long as the trace. */
function spansOf(events: readonly TraceEvent[]): TraceEvent[] {
  const timed = events.filter(({ ph }) => /^[XBEiI]$/.test(ph)).sort((a, b) => a.ts - b.ts);
  const open = new Map<string, TraceEvent[]>();
  for (const event of timed) {
    if (event.ph === "B") {
      open
        .set(trackOf(event), open.get(trackOf(event)) ?? [])
        .get(trackOf(event))
        ?.push(event);
      event.dur = timed[timed.length - 1].ts - event.ts;
    }
    const begun = event.ph === "E" && open.get(trackOf(event))?.pop();
    if (begun) Object.assign(begun, { dur: event.ts - begun.ts, args: { ...begun.args, ...event.args } });
  }
  return timed.filter(({ ph }) => ph !== "E");
}

const ownKinds = new Map<string, EventKind>(
  Object.entries(EventKind).filter(([, kind]) => kind >= EventKind.launch && kind <= EventKind.wait),
);

function kindOf({ ph, name, cat, args }: TraceEvent, isOnStream: boolean): EventKind | undefined {
  const own = ownKinds.get(cat);
  if (own !== undefined) return own;
  if (name === "[memory]" && figure(args["Device Type"]) > 0) {
    return figure(args.Bytes) > 0 ? EventKind.allocate : EventKind.free;
  }
  if (/^i$/i.test(ph)) return undefined;
  if (/^kernel$/i.test(cat)) return EventKind.launch;
  if (!isOnStream && !/^(gpu_)?mem(cpy|set)$/i.test(cat)) {
    return /^(cu(da)?\w*Synchronize|clFinish|clWaitForEvents)$/.test(name) ? EventKind.wait : EventKind.range;
  }
  if (/^memset/i.test(name)) return EventKind.fill;
  if (!/^memcpy/i.test(name)) return EventKind.launch;
  return /H(to|2)D/.test(name)
    ? EventKind.copyToDevice
    : /D(to|2)H/.test(name)
      ? EventKind.copyToHost
      : EventKind.copyOnDevice;
}

const deviceWork: readonly EventKind[] = [
  ...[EventKind.launch, EventKind.fill],
  ...[EventKind.copyToDevice, EventKind.copyToHost, EventKind.copyOnDevice],
];

export function traceRecording(json: unknown, facts: FileFacts): Recording {
  const file = parseAs(fileSchema, Array.isArray(json) ? { traceEvents: json } : json);
  const events = file.traceEvents.map((event, at) => parseAs(eventSchema, event, "traceEvents", at));
  const namesOf = (what: string, keyOf: (event: TraceEvent) => string) =>
    new Map(
      events.filter(({ ph, name }) => ph === "M" && name === what).map((it) => [keyOf(it), String(it.args.name)]),
    );
  const [processes, threads] = [namesOf("process_name", ({ pid }) => pid), namesOf("thread_name", trackOf)];

  const spans = spansOf(events);
  const named = new NamedEvents();
  const shortened = kernelNamer();
  const describe = (name: string) => ({ ...foreignKernel(name), name: /[<(]/.test(name) ? shortened(name) : name });
  for (const span of spans) {
    const { name, cat, pid, tid, ts, dur, args } = span;
    const [process = `process ${pid}`, thread = `thread ${tid}`] = [processes.get(pid), threads.get(trackOf(span))];
    const kind = kindOf(span, cat === "" && /device:GPU/.test(process) && /^Stream/.test(thread));
    if (kind === undefined) continue;
    if (dur < 0) throw new Refusal(`it is damaged (the event "${name}" ends before it begins)`);
    const start = 1000 * (ts - spans[0].ts);
    const track = { key: trackOf(span), name: processes.size > 1 ? `${process}: ${thread}` : thread };
    const row: EventRow = {
      ...{ kind, start, end: start + 1000 * dur, blocks: triple(args.grid), threads: triple(args.block) },
      bytes: Math.abs(figure(args.bytes ?? args.Bytes ?? args["shared memory"])),
      address: figure(args.address ?? args.Addr),
      queue: named.queue(track, !deviceWork.includes(kind)),
      reference: kind === EventKind.launch ? named.kernel(name, describe) : named.site(name),
    };
    named.add(row);
  }
  if (named.isEmpty) throw new Refusal("it has no event with a duration");
  const traced = { cwd: dirname(facts.path), output: "", problems: [] };
  const device = file.otherData.device ?? file.deviceProperties.at(0)?.name;
  const backend = file.otherData.backend ?? (named.hasKernels ? "cuda" : "c");
  return named.recording("timeline", { ...facts, origin: "imported", backend, traced, ...(device && { device }) });
}
