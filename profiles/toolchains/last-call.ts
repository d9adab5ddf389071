/** Cuts the last call of an entry point from the trace of a whole process, which marks no calls. */
import { EventKind, measurements } from "../../native/events.ts";
import { eventTable, type EventRow, type EventTable } from "../event-table.ts";

/** Copies to the device are no guide: they bring the arguments, and the first call also tests new memory with them. */
const deviceWork: readonly number[] = [EventKind.launch, EventKind.fill, EventKind.copyToHost, EventKind.copyOnDevice];

/** The most operations that a process may spend on setting up. */
const mostSetUp = 3000;

/**
 * The process set up, and then made `calls` calls that each did the same work. So a call is the
 * longest run of operations that the trace ends with that many times. If the calls differed, it is an equal share.
 */
function callLength(operations: readonly string[], calls: number): number {
  const longest = Math.floor(operations.length / calls);
  const repeats = (length: number) => {
    for (let at = operations.length - 1; at >= operations.length - (calls - 1) * length; at--) {
      if (operations[at] !== operations[at - length]) return false;
    }
    return true;
  };
  const least = Math.max(1, longest - mostSetUp / calls);
  for (let length = longest; length >= least; length--) if (repeats(length)) return length;
  return longest;
}

/** The call as a timeline repetition, without the sending of its arguments. */
export function lastCall(events: EventTable, calls: number): EventTable {
  const { kind, start, end, reference, bytes } = events;
  const rows = Array.from({ length: events.count }, (_, row) => row).sort((a, b) => start[a] - start[b]);
  const is = (wanted: EventKind) => (row: number) => kind[row] === wanted;
  const work = rows.filter((row) => deviceWork.includes(kind[row]));
  const length = callLength(
    work.map((row) => `${kind[row]} ${is(EventKind.launch)(row) ? reference[row] : bytes[row]}`),
    calls,
  );
  const call = work.slice(work.length - length);

  const from = call.length > 0 ? start[call[0]] : Infinity;
  const workEnd = call.reduce((latest, row) => Math.max(latest, end[row]), 0);
  const lastWait = rows.find((row) => is(EventKind.wait)(row) && end[row] >= workEnd);
  const to = lastWait === undefined ? workEnd : end[lastWait];
  const within = rows.filter((row) => start[row] >= from && end[row] <= to);

  const change = (row: number) =>
    is(EventKind.allocate)(row) ? bytes[row] : is(EventKind.free)(row) ? -bytes[row] : 0;
  const liveBytes = rows.reduce((sum, row) => sum + (start[row] < from ? change(row) : 0), 0);
  const mark = { detail: measurements.indexOf("timeline"), start: Math.min(from, to), bytes: liveBytes };
  return eventTable([
    { kind: EventKind.beginRepetition, ...mark },
    ...within.map((row) => rowOf(events, row)),
    { kind: EventKind.endRepetition, ...mark, end: to },
  ]);
}

const rowOf = (events: EventTable, row: number): EventRow => ({
  kind: events.kind[row] as EventKind,
  detail: events.detail[row],
  queue: events.queue[row],
  reference: events.reference[row],
  start: events.start[row],
  end: events.end[row],
  bytes: events.bytes[row],
  address: events.address[row],
  blocks: [...events.blocks.subarray(3 * row, 3 * row + 3)],
  threads: [...events.threads.subarray(3 * row, 3 * row + 3)],
});
