/** Live memory over time, at a resolution that a chart can show. */
import type { MemoryChart } from "./run.ts";

type Points = MemoryChart["points"];

/** Keeps, for each of `buckets` equal spans of time, its highest step and the level that it ends on. */
export function mergeSteps(points: Points, buckets: number): Points {
  if (points.length <= 2 * buckets) return points;
  const width = points[points.length - 1].timeUs / buckets || 1;
  const spans = Map.groupBy(points, ({ timeUs }) => Math.min(Math.floor(timeUs / width), buckets - 1));
  return [...spans.values()].flatMap((steps) => {
    const highest = steps.reduce((best, step) => (step.bytes > best.bytes ? step : best));
    const last = steps[steps.length - 1];
    return highest === last ? [last] : [highest, last];
  });
}
