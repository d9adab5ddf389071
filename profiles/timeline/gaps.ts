/** Finds when the device did nothing, and what the host was doing then. */
import { EventKind, unfinished } from "../../native/events.ts";
import type { EventTable } from "../event-table.ts";
import { Lane } from "./lane.ts";
import type { Span } from "./shapes.ts";
import type { Subjects } from "./subjects.ts";
import { rowsOfTracks, sortByTime } from "./tracks.ts";

/** A wait may seem to end this much before the work that it waited for, as the two clocks agree only roughly. */
const clockErrorNs = 2000;

/** From then on, nothing is known of what the device did. */
export function firstUntimedUs({ detail, start, end }: EventTable): number {
  let first = Infinity;
  for (let row = detail.indexOf(unfinished); row >= 0; row = detail.indexOf(unfinished, row + 1)) {
    if (start[row] === end[row]) first = Math.min(first, start[row]);
  }
  return first / 1000;
}

export function findGaps(events: EventTable, span: Span, subjects: Subjects, isCpu: boolean): Lane {
  const { kind, reference, start, end, address } = events;
  const work = sortByTime(rowsOfTracks(events, "kernels", "copies"), start);
  const calls = sortByTime(rowsOfTracks(events, "host"), end);
  let firstCall = 0;

  /** A call that fills most of the gap, or else a wait that drained the queue, or else the launch that follows. */
  function causeOf(from: number, to: number, next: number | undefined): number {
    while (firstCall < calls.length && end[calls[firstCall]] < from - clockErrorNs) firstCall++;
    let wait = -1;
    for (let at = firstCall; at < calls.length && end[calls[at]] <= to; at++) {
      const row = calls[at];
      const isMost = 2 * (end[row] - Math.max(start[row], from)) > to - from;
      if (kind[row] !== EventKind.wait && isMost) return subjects.ofEvent(kind[row], reference[row], true);
      if (kind[row] === EventKind.wait && wait < 0) wait = row;
    }
    if (wait >= 0) {
      // One wait drains the queue once.
      while (firstCall < calls.length && end[calls[firstCall]] <= to) firstCall++;
      return subjects.ofEvent(EventKind.wait, reference[wait], true);
    }
    if (isCpu) return subjects.ofIdleness("sequential");
    const isKnown = next !== undefined && kind[next] === EventKind.launch && address[next] > 0;
    const wasQueued = isKnown ? start[next] - address[next] < from : next !== undefined && to - from < 10_000;
    return subjects.ofIdleness(wasQueued ? "latency" : "hostLate");
  }

  const gaps = new Lane(work.length + 1);
  const last = 1000 * span.toUs;
  let busyUntil = 1000 * span.fromUs;
  for (let at = 0; at <= work.length; at++) {
    const next = work.at(at);
    const to = Math.min(next === undefined ? last : start[next], last);
    if (to - busyUntil >= 0.5) gaps.push(busyUntil / 1000, to / 1000, causeOf(busyUntil, to, next), -1);
    if (next !== undefined) busyUntil = Math.max(busyUntil, end[next]);
  }
  return gaps.close();
}
