/** Answers the window from the events of one run at a time, so that the window never holds them. */
import { findRun } from "../../profiles/history/references.ts";
import type { Store } from "../../profiles/store.ts";
import type { AllocationRequest, SlicePlace, Span, ViewRequest } from "../../profiles/timeline/shapes.ts";
import { openTimeline, type Timeline } from "../../profiles/timeline/timeline.ts";

const chartBuckets = 500;

let open: { readonly id: number; readonly timeline: Timeline } | undefined;

export function timelineJobs(store: () => Store) {
  function of(id: number): Timeline {
    if (open?.id !== id) {
      // Two large runs are never held together.
      open = undefined;
      open = { id, timeline: openTimeline(store(), findRun(store(), id)) };
    }
    return open.timeline;
  }
  return {
    timelineOutline: (id: number) => of(id).outline,
    timelineView: (id: number, request: ViewRequest) => of(id).view(request),
    timelineStatistics: (id: number, span: Span) => of(id).statistics(span),
    timelineSlice: (id: number, place: SlicePlace) => of(id).slice(place),
    findSlice: (id: number, subjects: readonly number[], timeUs: number, isBackward: boolean) =>
      of(id).find(subjects, timeUs, isBackward),
    memoryChart: (id: number) => of(id).buffers.chart(of(id).outline.span, chartBuckets),
    allocations: (id: number, request: AllocationRequest & { readonly limit: number }) => of(id).buffers.list(request),
  };
}

export type TimelineJobs = ReturnType<typeof timelineJobs>;
