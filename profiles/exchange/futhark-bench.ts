/** The JSON of `futhark bench`, with or without profiles, and a bare report of `futhark_context_report`, as runs. */
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { SourceText } from "../../compiler/driver/sources.ts";
import { EventKind } from "../../native/events.ts";
import {
  areSizes,
  type BenchResult,
  type Event,
  isReport,
  isSize,
  parseReport,
  parseResults,
} from "../bench/results.ts";
import type { RunFacts } from "../collector.ts";
import { hashOf } from "../parts.ts";
import type { Recording } from "../store.ts";
import { describeKernel } from "../toolchains/futhark-report.ts";
import type { FileFacts } from "./files.ts";
import { NamedEvents } from "./named-events.ts";

function shapeOf({ description, details }: Event) {
  const figures = (pattern: RegExp) =>
    pattern
      .exec(description ?? "")?.[1]
      .split(",")
      .map(Number);
  const { grid, block, "shared memory": shared, bytes = shared } = details ?? {};
  return {
    blocks: (areSizes(grid) ? grid : figures(/grid=\(?([\d,]+)/))?.slice(0, 3),
    threads: (areSizes(block) ? block : figures(/block=\(?([\d,]+)/))?.slice(0, 3),
    bytes: isSize(bytes) ? bytes : figures(/shared memory=\(?([\d,]+)/)?.[0],
  };
}

function copyKindOf(name: string): EventKind | undefined {
  if (!/^copy[_ ]/.test(name)) return undefined;
  if (/from.dev|to.host/.test(name)) return EventKind.copyToHost;
  return /dev.to.dev|on.dev/.test(name) ? EventKind.copyOnDevice : EventKind.copyToDevice;
}

/** Only if it has not changed since the results were written, as their lines would be another text's. */
function sourceAt(path: string, { startedAt }: FileFacts): SourceText[] {
  const status = path.endsWith(".fut") ? statSync(path, { throwIfNoEntry: false }) : undefined;
  const isAsItWas = status?.isFile() && status.mtime.toISOString() <= startedAt;
  return isAsItWas ? [{ path, text: new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n") }] : [];
}

const device = { key: "", name: "Device" };

/** A report has durations and no starts, so its events are laid end to end. */
function recordingOf(
  events: readonly Event[],
  memory: Record<string, number>,
  file: FileFacts,
  facts: Partial<RunFacts>,
): Recording {
  const folder = dirname(file.path);
  const places = [...new Set(events.map(({ provenance }) => provenance))];
  const files = places.flatMap((place) =>
    describeKernel("", place, folder).sources.flatMap((it) => [it, ...it.callers]),
  );
  const sources = [...new Set([facts.path ?? [], files.map(({ file }) => file)].flat())].flatMap((path) =>
    sourceAt(path, file),
  );
  const named = new NamedEvents();
  let start = 0;
  let queue: number | undefined;
  for (const event of events) {
    // The multicore back end reports each task, and then its loops again.
    if (/^futhark_mc_.*_parloop_\d/.test(event.name)) continue;
    const describe = (name: string) => describeKernel(name, event.provenance, folder, sources);
    const { blocks, threads, bytes } = shapeOf(event);
    const copyKind = blocks ? undefined : copyKindOf(event.name);
    const reference = copyKind
      ? named.site(event.name, describe("").sources.at(0))
      : named.kernel(event.name, describe);
    const end = start + 1000 * event.duration;
    named.add({
      kind: copyKind ?? EventKind.launch,
      reference,
      queue: (queue ??= named.queue(device, false)),
      start,
      end,
      blocks,
      threads,
      bytes,
    });
    start = end;
  }
  const onDevice = Object.entries(memory).filter(([space]) => space.includes("device"));
  const peakBytes = Math.round(
    Math.max(0, ...(onDevice.length > 0 ? onDevice : Object.entries(memory)).map(([, bytes]) => bytes)),
  );
  const backend = onDevice.length > 0 ? "cuda" : named.hasKernels ? "multicore" : "c";
  return { ...named.recording("synchronous", { ...file, origin: "imported", backend, peakBytes, ...facts }), sources };
}

/** Paths are taken from the folder of the results' file. */
export function resultRecording({ program, entry, dataset, outcome }: BenchResult, file: FileFacts): Recording {
  const facts = { path: resolve(dirname(file.path), program), entry, inputLabel: dataset, inputHash: hashOf(dataset) };
  if (typeof outcome === "string") {
    const failure = { kind: "run", message: outcome.trim().replace(/^Error: /, "") } as const;
    return recordingOf([], {}, file, { ...facts, samplesUs: [], status: "crashed", failure });
  }
  const { runtimes, bytes, profiling } = outcome;
  return recordingOf(profiling?.events ?? [], bytes ?? profiling?.memory ?? {}, file, {
    ...facts,
    samplesUs: runtimes,
  });
}

/** A run for each data set of each entry point. */
export function benchRecordings(json: unknown, file: FileFacts): Recording[] {
  if (!isReport(json as object)) return parseResults(json).map((result) => resultRecording(result, file));
  const { events, memory = {} } = parseReport(json);
  return [recordingOf(events, memory, file, {})];
}
