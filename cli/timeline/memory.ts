/** `kenaz memory`. */
import { formatBytes, formatCount, formatDuration, plural } from "../../profiles/format.ts";
import type { AllocationStatistics } from "../../profiles/run.ts";
import { allocationSources, describePool, formatLifetime, lifetimeUs, reusedOf } from "../../profiles/timeline-text.ts";
import type { Allocation } from "../../profiles/timeline/shapes.ts";
import type { ProfileOptions } from "../profile.ts";
import { formatTable, printable, type Column } from "../table.ts";
import { drawMemory } from "./drawing.ts";
import { jsonLines, openRun, placeOf, printLines, titleOf } from "./opening.ts";

export interface MemoryOptions extends ProfileOptions {
  readonly at?: number;
  readonly all?: true;
}

/** Unless all are asked for. */
const mostRows = 20;
const chartBuckets = 200;

const arrayColumns: Column<AllocationStatistics>[] = [
  { title: "Array", cell: ({ name }) => name },
  { title: "Count", isFigure: true, cell: ({ count }) => formatCount(count) },
  { title: "New", isFigure: true, cell: ({ fresh }) => formatCount(fresh.count) },
  { title: "Reused", isFigure: true, cell: (row) => formatCount(reusedOf(row).count) },
  { title: "Largest", isFigure: true, cell: ({ largestBytes }) => formatBytes(largestBytes) },
  { title: "Total", isFigure: true, cell: ({ totalBytes }) => formatBytes(totalBytes) },
  { title: "At peak", isFigure: true, cell: ({ bytesAtPeak }) => formatBytes(bytesAtPeak) },
  { title: "Source", cell: placeOf },
];

const allocationColumns: Column<Allocation>[] = [
  { title: "Array", cell: ({ name }) => name },
  { title: "Size", isFigure: true, cell: ({ bytes }) => formatBytes(bytes) },
  { title: "Space", cell: ({ space }) => space },
  { title: "From", cell: ({ from }) => allocationSources[from] },
  { title: "Allocated", isFigure: true, cell: ({ allocatedUs }) => formatDuration(allocatedUs) },
  { title: "Lifetime", isFigure: true, cell: (row) => formatLifetime(lifetimeUs(row)) },
  { title: "Source", cell: placeOf },
];

export async function memory(word: string, options: MemoryOptions): Promise<void> {
  const opened = await openRun(word, options);
  if (!opened) return;
  const [run, timeline] = opened;
  const { buffers, outline } = timeline;
  const { at, all, json } = options;
  const { peakUs, timesUs, layers } = buffers.chart(outline.span, chartBuckets);
  const live = buffers.list({ liveAt: at ?? "peak", limit: all || json ? undefined : mostRows });

  if (json) {
    const { id, status, peakBytes } = run;
    const arrays = run.allocations.map((array) => ({ ...array, reused: reusedOf(array) }));
    const head = { id, status, peakBytes, peakUs, notes: outline.notes, arrays, live: { atUs: at ?? peakUs, ...live } };
    return printLines(jsonLines({ ...head, chart: { timesUs, layers } }, "allocations", buffers.all()));
  }
  if (run.peakBytes === 0) return printLines([titleOf(run), "It allocated no memory."]);
  await printLines([
    titleOf(run),
    `${formatBytes(run.peakBytes)} at the peak. ${describePool(run)}.`,
    ...outline.notes.map(printable),
    "",
    ...drawMemory(timeline),
    "",
    formatTable(arrayColumns, run.allocations),
    "",
    `Live at ${at === undefined ? "the peak, at " : ""}${formatDuration(at ?? peakUs)}: ${formatBytes(live.bytes)} in ${plural(live.count, "allocation")}`,
    formatTable(allocationColumns, live.allocations),
    ...(live.count > live.allocations.length ? ["… and more, which --all shows"] : []),
  ]);
  if (!all) return;
  await printLines(["", "Every allocation:"]);
  await printLines(pagesOf(buffers.all()));
}

/** A table for each so many, as millions would not fit in one. */
function* pagesOf(allocations: IteratorObject<Allocation>): Generator<string> {
  for (;;) {
    const page = Array.from({ length: 1000 }, () => allocations.next().value as Allocation | undefined).filter(
      (it) => !!it,
    );
    if (page.length === 0) return;
    yield formatTable(allocationColumns, page);
  }
}
