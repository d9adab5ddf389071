/** A stored run's events, indexed so that a question costs about what its answer shows. */
import { isCpu, type ProgramMap } from "../../compiler/program-map.ts";
import { EventKind, unfinished } from "../../native/events.ts";
import { unpackEvents, type EventTable } from "../event-table.ts";
import { formatCount, formatDuration } from "../format.ts";
import { mostStoredEvents } from "../limits.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import { Buffers } from "./buffers.ts";
import { findGaps, firstUntimedUs } from "./gaps.ts";
import { lowerBound, type Lane } from "./lane.ts";
import type { Outline, Slice, SlicePlace, Span, SpanStatistics, View, ViewRequest } from "./shapes.ts";
import { Subjects } from "./subjects.ts";
import { eventTracks, trackKinds, type Track } from "./tracks.ts";

export const openTimeline = (store: Pick<Store, "map" | "events">, run: Run): Timeline =>
  new Timeline(run, store.map(run.id), unpackEvents(store.events(run.id)));

export class Timeline {
  readonly outline: Outline;
  readonly buffers: Buffers;
  readonly #events: EventTable;
  readonly #lanes: readonly Lane[];
  /** The lanes in which each thing that happened appears once. */
  readonly #counted: readonly number[];
  readonly #gaps: Lane | undefined;
  readonly #gapsUntilUs: number = -1;
  #lit = { key: "", positions: [] as Uint32Array[] };

  constructor(run: Run, map: ProgramMap, events: EventTable) {
    const { measurement, durationUs, filter = {}, cutUs = Infinity } = run.trace;
    const toUs = Math.min(durationUs, cutUs, filter.toUs ?? Infinity);
    const span = { fromUs: Math.min(filter.fromUs ?? 0, toUs), toUs };
    const subjects = new Subjects(map);
    const tracks: Track[] = eventTracks(run, events, subjects);
    const isOnHost = isCpu(run.backend);
    const hasWork = tracks.some(({ kind }) => kind === "kernels" || kind === "copies");
    if (hasWork && measurement === "timeline" && !filter.kernel) {
      this.#gapsUntilUs = Math.min(firstUntimedUs(events), toUs);
      this.#gaps = findGaps(events, { ...span, toUs: this.#gapsUntilUs }, subjects, isOnHost);
      tracks.push({ name: isOnHost ? "Sequential" : "Device idle", kind: "idle", lanes: [this.#gaps] });
    }
    tracks.sort((a, b) => trackKinds.indexOf(a.kind) - trackKinds.indexOf(b.kind));

    this.#events = events;
    this.#lanes = tracks.flatMap(({ lanes }) => lanes);
    this.buffers = new Buffers(events, map, isOnHost);
    let laneCount = 0;
    this.outline = {
      span,
      tracks: tracks.map(({ name, kind, lanes }) => ({ name, kind, lanes: lanes.map(() => laneCount++) })),
      subjects: subjects.all,
      peakBytes: this.buffers.peakWithin(span),
      notes: notesOn(run),
    };
    this.#counted = this.outline.tracks.flatMap(({ kind, lanes }) =>
      kind === "calls" || kind === "thread" ? [] : lanes,
    );
  }

  view(request: ViewRequest): View {
    const lit = this.#positionsOf(request.lit);
    return {
      lanes: this.#lanes.map((lane, at) => lane.pieces(request, request.bucketUs, lit[at])),
      memory: this.buffers.levels(request, request.bucketUs),
    };
  }

  statistics({ fromUs, toUs }: Span): SpanStatistics {
    const totals = this.outline.subjects.map((_, subject) => ({ subject, count: 0, totalUs: 0, longestUs: 0 }));
    let idleUs = 0;
    for (const lane of this.#counted.map((at) => this.#lanes[at])) {
      const [first, end] = lane.within({ fromUs, toUs });
      for (let at = first; at < end; at++) {
        const total = totals[lane.subject[at]];
        const us = Math.max(Math.min(lane.toUs[at], toUs) - Math.max(lane.fromUs[at], fromUs), 0);
        total.count++;
        total.totalUs += us;
        if (us > total.longestUs) total.longestUs = us;
        if (lane === this.#gaps) idleUs += us;
      }
    }
    const { span } = this.outline;
    const coveredUs = Math.min(toUs, span.toUs) - Math.max(fromUs, span.fromUs);
    const knowsGaps = Math.min(toUs, span.toUs) <= this.#gapsUntilUs;
    return {
      fromUs,
      toUs,
      ...(knowsGaps && { busyUs: Math.max(coveredUs - idleUs, 0) }),
      peakBytes: this.buffers.peakWithin({ fromUs, toUs }),
      totals: totals.filter(({ count }) => count > 0).sort((a, b) => b.totalUs - a.totalUs),
    };
  }

  /** Nothing if there is no such place. */
  slice({ lane, position }: SlicePlace): Slice | undefined {
    const slices = this.#lanes.at(lane);
    if (!slices || position < 0 || position >= slices.count) return undefined;
    const [fromUs, toUs, subject] = [slices.fromUs[position], slices.toUs[position], slices.subject[position]];
    const row = slices.row[position];
    return { lane, position, subject, fromUs, toUs, ...(row >= 0 && detailsOf(this.#events, row)) };
  }

  /** In order of time. `isWanted` is by subject. */
  *slices(span: Span, isWanted: readonly boolean[]): Generator<Slice> {
    const cursors = this.#counted.map((lane) => {
      const [position, end] = this.#lanes[lane].within(span);
      return { lane, position, end, startsUs: this.#lanes[lane].fromUs };
    });
    for (;;) {
      let next: (typeof cursors)[number] | undefined;
      for (const cursor of cursors) {
        const { position, end, startsUs } = cursor;
        if (position < end && (!next || startsUs[position] < next.startsUs[next.position])) next = cursor;
      }
      if (!next) return;
      if (isWanted[this.#lanes[next.lane].subject[next.position]]) yield this.slice(next)!;
      next.position++;
    }
  }

  /** The nearest slice of these subjects that begins after a time, or before it. The search wraps round. */
  find(subjects: readonly number[], timeUs: number, isBackward: boolean): Slice | undefined {
    const positions = this.#positionsOf(subjects);
    const nearest = (fromUs: number) =>
      this.#counted
        .flatMap((lane) => {
          const edge = lowerBound(this.#lanes[lane].fromUs, isBackward ? fromUs : fromUs + 1e-4);
          const at = lowerBound(positions[lane], edge) - Number(isBackward);
          return at in positions[lane] ? [this.slice({ lane, position: positions[lane][at] })!] : [];
        })
        .sort((a, b) => a.fromUs - b.fromUs)
        .at(isBackward ? -1 : 0);
    return nearest(timeUs) ?? nearest(isBackward ? Infinity : -Infinity);
  }

  /** Kept, since a view asks with the same subjects all the while that it pans. */
  #positionsOf(subjects: readonly number[]): Uint32Array[] {
    const key = `of ${subjects.join()}`;
    const wanted = new Set(subjects);
    if (this.#lit.key !== key) this.#lit = { key, positions: this.#lanes.map((lane) => lane.positionsOf(wanted)) };
    return this.#lit.positions;
  }
}

function detailsOf(events: EventTable, row: number): Partial<Slice> {
  const { kind, detail, bytes, address, start, blocks, threads } = events;
  const isLaunch = kind[row] === EventKind.launch;
  const axes = (sizes: Uint16Array | Uint32Array) => [...sizes.subarray(3 * row, 3 * row + 3)];
  return {
    ...(bytes[row] > 0 && { bytes: bytes[row] }),
    ...(isLaunch && threads[3 * row] > 0 && { blocks: axes(blocks), threads: axes(threads) }),
    ...(isLaunch && address[row] > 0 && { queuedUs: (start[row] - address[row]) / 1000 }),
    ...(detail[row] === unfinished && { isUnfinished: true }),
  };
}

function notesOn({ status, trace }: Run): string[] {
  const { measurement, durationUs, eventCount, filter = {}, cutUs } = trace;
  const [from, to] = [filter.fromUs ?? 0, Math.min(filter.toUs ?? Infinity, durationUs)].map(formatDuration);
  return [
    status !== "finished" &&
      `The program ${status === "crashed" ? "crashed" : `was ${status}`}: these are its events until then.`,
    measurement === "synchronous" && "The host waited after each operation, so the gaps are not the program's own.",
    (filter.fromUs ?? filter.toUs) !== undefined && `Recorded from ${from} to ${to} of ${formatDuration(durationUs)}.`,
    filter.kernel && `Only kernels with "${filter.kernel}" in their names were recorded.`,
    cutUs !== undefined &&
      `The timeline is cut at ${formatDuration(cutUs)} of ${formatDuration(durationUs)}: ` +
        `${formatCount(mostStoredEvents)} of ${formatCount(eventCount)} events are stored. ` +
        "The kernels' and the memory's totals count them all.",
  ].filter((note): note is string => !!note);
}
