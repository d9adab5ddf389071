/** A run's stored events in order of time, with names in place of numbers. */
import { isCpu } from "../../compiler/program-map.ts";
import { EventKind } from "../../native/events.ts";
import { unpackEvents } from "../event-table.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import { sortByTime } from "../timeline/tracks.ts";

export interface DescribedEvent {
  readonly kind: number;
  readonly kindName: string;
  readonly name: string;
  /** `file:line` */
  readonly source: string | undefined;
  readonly queue: number;
  readonly queueName: string;
  readonly startUs: number;
  readonly durationUs: number;
  readonly bytes: number;
  readonly address: number;
  readonly grid: readonly number[];
  readonly block: readonly number[];
}

const kindNames = new Map<number, string>(Object.entries(EventKind).map(([name, kind]) => [kind, name]));

export const placeOf = (source?: { readonly file: string; readonly line: number }): string | undefined =>
  source && `${source.file}:${source.line}`;

export function* describedEvents(run: Run, store: Store): Iterable<DescribedEvent> {
  const map = store.map(run.id);
  const kernels = map.kernels.map(({ name, sources }) => ({ name, source: placeOf(sources.at(0)) }));
  const sites = map.sites.map(({ name, reason, source }) => ({ name: name || reason, source: placeOf(source) }));
  const queueNames = new Map(run.trace.queues.map(({ queue, name }) => [queue, name]));
  const unnamed = isCpu(run.backend) ? "Thread" : "Queue";
  const events = unpackEvents(store.events(run.id));
  const { reference, start, end, bytes, address, blocks, threads } = events;
  const tripleAt = (column: ArrayLike<number>, at: number) => [column[at], column[at + 1], column[at + 2]];
  for (const row of sortByTime(
    new Uint32Array(events.count).map((_, row) => row),
    start,
    end,
  )) {
    const [kind, queue] = [events.kind[row], events.queue[row]];
    const kindName = kindNames.get(kind) ?? `kind ${kind}`;
    const subjects =
      kind === EventKind.launch || kind === EventKind.work ? kernels : kind > EventKind.launch ? sites : [];
    const subject = reference[row] < 0 ? undefined : subjects.at(reference[row]);
    yield {
      kind,
      kindName,
      name: subject?.name || kindName,
      source: subject?.source,
      queue,
      queueName: queueNames.get(queue) ?? (queue === 0 ? "Host" : `${unnamed} ${queue}`),
      startUs: start[row] / 1000,
      durationUs: (end[row] - start[row]) / 1000,
      bytes: bytes[row],
      address: address[row],
      grid: tripleAt(blocks, 3 * row),
      block: tripleAt(threads, 3 * row),
    };
  }
}
