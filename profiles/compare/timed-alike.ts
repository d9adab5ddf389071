/**
 * A traced executable's kernels are timed as they follow each other, and Kenaz's with a wait after each, which adds
 * microseconds to a launch. Beside such a run, the others' times are therefore taken from their timelines too.
 */
import { EventKind } from "../../native/events.ts";
import { unpackEvents } from "../event-table.ts";
import type { CopyStatistics, Run } from "../run.ts";
import type { Store } from "../store.ts";

const copyKinds: Readonly<Record<CopyStatistics["direction"], EventKind>> = {
  "to-device": EventKind.copyToDevice,
  "from-device": EventKind.copyToHost,
  "on-device": EventKind.copyOnDevice,
};

const hasWholeTimeline = ({ trace }: Run) =>
  trace.measurement === "timeline" && !trace.filter && trace.cutUs === undefined;

/** Only the totals of kernels and copies change, and `timedBy`. */
export function timedAlike(runs: readonly Run[], store: Pick<Store, "events">): Run[] {
  const isMixed = runs.some(({ timedBy, kernels }) => timedBy === "timeline" && kernels.length > 0);
  return runs.map((run) =>
    isMixed && run.timedBy !== "timeline" && hasWholeTimeline(run) ? byTimeline(run, store) : run,
  );
}

function byTimeline(run: Run, store: Pick<Store, "events">): Run {
  const { count, kind, reference, start, end } = unpackEvents(store.events(run.id));
  const totalsUs = new Map<number, number>();
  const keyOf = (kind: number, reference: number) => 256 * reference + kind;
  const totalOf = (kind: number, reference: number) => totalsUs.get(keyOf(kind, reference)) ?? 0;
  for (let row = 0; row < count; row++) {
    totalsUs.set(keyOf(kind[row], reference[row]), totalOf(kind[row], reference[row]) + (end[row] - start[row]) / 1000);
  }
  return {
    ...run,
    timedBy: "timeline",
    kernels: run.kernels
      .map((it) => ({ ...it, totalUs: totalOf(EventKind.launch, it.position) }))
      .sort((a, b) => b.totalUs - a.totalUs),
    copies: run.copies.map((it) => ({ ...it, totalUs: totalOf(copyKinds[it.direction], it.site) })),
  };
}
