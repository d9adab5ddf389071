/** Deals a run's events into tracks, by queue and by kind, and those that overlap into lanes. */
import { isCpu } from "../../compiler/program-map.ts";
import { EventKind } from "../../native/events.ts";
import type { EventTable } from "../event-table.ts";
import type { Run } from "../run.ts";
import { Lane } from "./lane.ts";
import type { TrackKind } from "./shapes.ts";
import type { Subjects } from "./subjects.ts";

export interface Track {
  readonly name: string;
  readonly kind: TrackKind;
  readonly lanes: readonly Lane[];
}

/** From the top of the view down. */
export const trackKinds: readonly TrackKind[] = ["ranges", "host", "calls", "kernels", "copies", "idle", "thread"];

const eventsOfTrack: Partial<Record<TrackKind, readonly (keyof typeof EventKind)[]>> = {
  ranges: ["range"],
  host: ["startUp", "deviceCompile", "input", "output", "allocate", "release", "wait"],
  kernels: ["launch"],
  copies: ["copyToDevice", "copyToHost", "copyOnDevice", "fill"],
  thread: ["work"],
};

const trackOfEvent = new Int8Array(256).fill(-1);
trackKinds.forEach((kind, at) => eventsOfTrack[kind]?.forEach((name) => (trackOfEvent[EventKind[name]] = at)));

/** Deeper overlaps share the last lane. */
const mostLanes = 16;

/** In order of start, and of those that start together the longest first, so that ranges nest. */
export function sortByTime(rows: Uint32Array, start: Float64Array, end = start): Uint32Array {
  const order = (a: number, b: number) => start[a] - start[b] || end[b] - end[a];
  for (let at = 1; at < rows.length; at++) if (order(rows[at - 1], rows[at]) > 0) return rows.sort(order);
  return rows;
}

/** The rows for which `wanted` holds. */
export function rowsWhere(count: number, wanted: (row: number) => boolean): Uint32Array {
  const rows = new Uint32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (wanted(row)) rows[found++] = row;
  return rows.subarray(0, found);
}

export const rowsOfTracks = ({ count, kind }: EventTable, ...kinds: TrackKind[]): Uint32Array => {
  const isWanted = trackKinds.map((it) => kinds.includes(it));
  return rowsWhere(count, (row) => trackOfEvent[kind[row]] >= 0 && isWanted[trackOfEvent[kind[row]]]);
};

export function eventTracks(run: Run, events: EventTable, subjects: Subjects): Track[] {
  const groups = groupRows(events);
  const queuesOf = (...kinds: TrackKind[]) =>
    new Set(groups.flatMap(({ kind, queue }) => (kinds.includes(kind) ? queue : []))).size;
  const named = new Map(run.trace.queues.map(({ queue, name }) => [queue, name]));
  const tracks = groups.map(({ kind, queue, rows }): Track => {
    const isThread = kind !== "kernels" && kind !== "copies";
    const owner = named.get(queue) ?? (queue === 0 ? "Host" : `${isThread ? "Thread" : "Queue"} ${queue}`);
    const title = kind[0].toUpperCase() + kind.slice(1);
    const isShared = isThread ? queuesOf(kind) > 1 : queuesOf("kernels", "copies") > 1;
    const name = kind === "host" || kind === "thread" ? owner : isShared ? `${title}, ${owner}` : title;
    return { name, kind, lanes: intoLanes(sortByTime(rows, events.start, events.end), events, subjects) };
  });
  return isCpu(run.backend) ? tracks : [...tracks, ...callTrack(events, subjects)];
}

function groupRows({ count, kind, queue }: EventTable) {
  let queues = 1;
  for (let row = 0; row < count; row++) queues = Math.max(queues, queue[row] + 1);
  const keyOf = (row: number) => trackOfEvent[kind[row]] * queues + queue[row];
  const sizes = new Uint32Array(trackKinds.length * queues);
  for (let row = 0; row < count; row++) if (keyOf(row) >= 0) sizes[keyOf(row)]++;
  const groups = new Map(
    [...rowsWhere(sizes.length, (key) => sizes[key] > 0)].map((key) => [key, new Uint32Array(sizes[key])]),
  );
  for (let row = count - 1; row >= 0; row--) if (keyOf(row) >= 0) groups.get(keyOf(row))![--sizes[keyOf(row)]] = row;
  return [...groups].map(([key, rows]) => ({ kind: trackKinds[Math.floor(key / queues)], queue: key % queues, rows }));
}

function intoLanes(rows: Uint32Array, { start, end, kind, reference }: EventTable, subjects: Subjects): Lane[] {
  const laneOf = new Uint8Array(rows.length);
  const [sizes, busyUntil] = [[], []] as number[][];
  for (let at = 0; at < rows.length; at++) {
    let lane = 0;
    while (lane < busyUntil.length && lane < mostLanes - 1 && busyUntil[lane] > start[rows[at]]) lane++;
    laneOf[at] = lane;
    busyUntil[lane] = end[rows[at]];
    sizes[lane] = (sizes.at(lane) ?? 0) + 1;
  }
  const lanes = sizes.map((size) => new Lane(size));
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    lanes[laneOf[at]].push(start[row] / 1000, end[row] / 1000, subjects.ofEvent(kind[row], reference[row]), row);
  }
  return lanes.map((lane) => lane.close());
}

/** The instants at which the host queued kernels. */
function callTrack({ count, kind, start, address, reference }: EventTable, subjects: Subjects): Track[] {
  const rows = rowsWhere(count, (row) => kind[row] === EventKind.launch && address[row] > 0);
  if (rows.length === 0) return [];
  const queuedUs = start.map((time, row) => (time - address[row]) / 1000);
  const lane = new Lane(rows.length);
  for (const row of sortByTime(rows, queuedUs)) {
    lane.push(queuedUs[row], queuedUs[row], subjects.ofEvent(EventKind.launch, reference[row]), row);
  }
  return [{ name: "Launch calls", kind: "calls", lanes: [lane.close()] }];
}
