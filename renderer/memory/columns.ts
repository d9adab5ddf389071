/** The columns of the Memory view's tables. */
import { formatBytes, formatCount, formatDuration } from "../../profiles/format.ts";
import type { AllocationStatistics, CopyStatistics, SiteDescription } from "../../profiles/run.ts";
import { allocationSources, formatLifetime, lifetimeUs, reusedOf } from "../../profiles/timeline-text.ts";
import type { Allocation } from "../../profiles/timeline/shapes.ts";
import { placeName } from "../labels.ts";
import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";

const siteColumns = (title: string): Column<SiteDescription>[] => [
  { title, text: ({ name }) => name },
  noteColumn("Source", ({ source }) => (source ? placeName(source) : "")),
];

export const arrayColumns: Column<AllocationStatistics>[] = [
  ...siteColumns("Array"),
  figureColumn("Count", ({ count }) => count, formatCount),
  figureColumn("New", ({ fresh }) => fresh.count, formatCount, "Those that the system served, in the first call"),
  figureColumn("Reused", (row) => reusedOf(row).count, formatCount, "Those that the pool served, in the first call"),
  figureColumn("Largest", ({ largestBytes }) => largestBytes, formatBytes),
  figureColumn("Total", ({ totalBytes }) => totalBytes, formatBytes),
  figureColumn("At peak", ({ bytesAtPeak }) => bytesAtPeak, formatBytes, "How much was live when memory peaked"),
];

export const allocationColumns: Column<Allocation>[] = [
  ...siteColumns("Array"),
  figureColumn("Size", ({ bytes }) => bytes, formatBytes),
  noteColumn("Space", ({ space }) => space),
  noteColumn("From", ({ from }) => allocationSources[from]),
  { title: "Allocated", text: (it) => formatDuration(it.allocatedUs), figure: (it) => it.allocatedUs, isRising: true },
  figureColumn("Lifetime", lifetimeUs, formatLifetime),
];

export const copyColumns: Column<CopyStatistics>[] = [
  ...siteColumns("Copy"),
  noteColumn("Direction", ({ direction }) => direction.replace("-", " ")),
  figureColumn("Count", ({ count }) => count, formatCount),
  figureColumn("Size", ({ bytes }) => bytes, formatBytes, "Of all the copies together"),
  figureColumn("Time", ({ totalUs }) => totalUs, formatDuration),
];
