/** Chrome's trace-event JSON as a run. Device work is known by the conventions of PyTorch, TensorFlow and Kenaz. */
import { dirname } from "node:path";
import * as z from "zod/mini";
import { backends } from "../../compiler/program-map.ts";
import { EventKind } from "../../native/events.ts";
import { foreignKernel } from "../collector.ts";
import type { EventRow } from "../event-table.ts";
import { formatCount } from "../format.ts";
import { mostImportedEvents } from "../limits.ts";
import type { Recording } from "../store.ts";
import { kernelNamer } from "../trace/kernel-names.ts";
import type { FileFacts } from "./files.ts";
import { NamedEvents } from "./named-events.ts";
import { parseAs, Refusal } from "./refusal.ts";

interface TraceEvent {
  readonly ph: string;
  readonly name: string;
  readonly cat: string;
  readonly pid: string;
  readonly tid: string;
  readonly ts: number;
  dur: number;
  args: Readonly<Record<string, unknown>>;
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
const numberOf = (value: unknown): number => (value instanceof Object ? NaN : Number(value));

/** Writers leave fields out, and give numbers as text. A schema would take most of the time of a long trace. */
function eventOf(json: unknown, at: number): TraceEvent {
  const { ph, name = "", cat = "", pid = "", tid = "", ts = 0, dur = 0, args } = Object(json) as Partial<TraceEvent>;
  const event = {
    ph: textOf(ph),
    name: textOf(name),
    cat: textOf(cat),
    pid: textOf(pid),
    tid: textOf(tid),
    ts: numberOf(ts),
    dur: numberOf(dur),
    args: args ?? {},
  };
  if (ph !== undefined && Number.isFinite(event.ts + event.dur)) return event;
  throw new Refusal(`it is damaged (event ${at + 1} has no phase, or a time that is not a number)`);
}

const fileSchema = z.object({
  traceEvents: z.custom<unknown[]>(Array.isArray),
  deviceProperties: z.catch(z.array(z.object({ name: z.string() })), []),
  otherData: z.catch(z.partial(z.object({ backend: z.enum(backends), device: z.string() })), {}),
});

export const isTrace = (json: unknown): boolean => Array.isArray(json) || "traceEvents" in (json as object);

const trackOf = ({ pid, tid }: TraceEvent) => `${pid}\n${tid}`;
const figure = (value: unknown): number => (Number.isFinite(numberOf(value)) ? numberOf(value) : 0);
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
  // PyTorch repeats the host's annotations on the device.
  if (/^i$/i.test(ph) || cat === "gpu_user_annotation") return undefined;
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
  if (file.traceEvents.length > mostImportedEvents) {
    throw new Refusal(`it has more than the ${formatCount(mostImportedEvents)} events that Kenaz reads`);
  }
  const events = file.traceEvents.map(eventOf);
  const namesOf = (what: string, keyOf: (event: TraceEvent) => string) =>
    new Map(
      events.filter(({ ph, name }) => ph === "M" && name === what).map((it) => [keyOf(it), textOf(it.args.name)]),
    );
  const [processes, threads] = [namesOf("process_name", ({ pid }) => pid), namesOf("thread_name", trackOf)];

  const hasManyProcesses = new Set(processes.values()).size > 1;
  const spans = spansOf(events);
  const named = new NamedEvents();
  const shortened = kernelNamer();
  const describe = (name: string) => ({ ...foreignKernel(name), name: /[<(]/.test(name) ? shortened(name) : name });
  for (const span of spans) {
    const { name, cat, pid, tid, ts, dur, args } = span;
    const key = trackOf(span);
    const [process = `process ${pid}`, thread = `thread ${tid}`] = [processes.get(pid), threads.get(key)];
    const kind = kindOf(span, cat === "" && /device:GPU/.test(process) && /^Stream/.test(thread));
    if (kind === undefined) continue;
    if (dur < 0) throw new Refusal(`it is damaged (the event "${name}" ends before it begins)`);
    const start = 1000 * (ts - spans[0].ts);
    const track = { key, name: hasManyProcesses ? `${process}: ${thread}` : thread };
    const row: EventRow = {
      kind,
      start,
      end: start + 1000 * dur,
      blocks: triple(args.grid),
      threads: triple(args.block),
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
