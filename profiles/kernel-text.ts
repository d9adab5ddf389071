/** How a kernel's figures are written, in the app and in the terminal alike. */
import type { KernelCounters } from "./trace/counters.ts";
import type { Ceilings, Conditions, Rates } from "./analysis/shapes.ts";
import {
  formatAmount,
  formatBytes,
  formatCount,
  formatDuration,
  formatRate,
  formatShare,
  plural,
  roughly,
} from "./format.ts";
import type { KernelStatistics } from "./run.ts";

export interface KernelRow extends KernelStatistics {
  readonly rates: Rates;
}

/** Something that is said of every kernel that has it. */
export interface Field {
  readonly title: string;
  readonly hint?: string;
  readonly text: (row: KernelRow) => string | undefined;
  /** What it is sorted by, if it is a figure. */
  readonly figure?: (row: KernelRow) => number | undefined;
}

function figure(
  title: string,
  value: (row: KernelRow) => number | undefined,
  format: (value: number, row: KernelRow) => string,
  hint?: string,
): Field {
  const text = (row: KernelRow) => {
    const known = value(row);
    return known === undefined ? undefined : format(known, row);
  };
  return { title, hint, figure: value, text };
}

const ofLaunch = (value: (row: KernelRow) => number | undefined) => (row: KernelRow) =>
  row.threads > 0 ? value(row) : undefined;
const ofBytes =
  (format: (value: number) => string) =>
  (value: number, { work }: KernelRow) =>
    roughly(format(value), work?.areBytesEstimated);
const ofOperations =
  (format: (value: number) => string) =>
  (value: number, { work }: KernelRow) =>
    roughly(format(value), work?.operations?.areEstimated);

const total = figure("Total", (row) => row.totalUs, formatDuration, "By the device's clock");

export const fieldSets = {
  Time: [
    figure("Launches", (row) => row.launches, formatCount),
    total,
    figure("Share", (row) => row.share, formatShare, "Of all kernels' time"),
    figure("Mean", (row) => row.meanUs, formatDuration),
    figure("Median", (row) => row.medianUs, formatDuration),
    figure("Min", (row) => row.minUs, formatDuration),
    figure("Max", (row) => row.maxUs, formatDuration),
    figure(
      "Spread",
      (row) => (row.launches > 1 ? row.spread : undefined),
      (spread) => `±${(100 * spread).toFixed(1)}%`,
      "Half the interquartile range of the launches, over their median",
    ),
  ],
  Launch: [
    total,
    figure(
      "Grid",
      ofLaunch((row) => row.blocks),
      formatCount,
      "Blocks, in the longest launch",
    ),
    figure(
      "Block",
      ofLaunch((row) => row.threads),
      formatCount,
      "Threads in a block",
    ),
    figure("Registers", (row) => row.resources?.registers || undefined, formatCount, "For each thread"),
    figure(
      "Shared",
      ofLaunch((row) => row.sharedBytes + (row.resources?.staticSharedBytes ?? 0)),
      formatBytes,
      "Shared memory for each block",
    ),
    figure(
      "Spills",
      (row) => row.resources?.privateBytes,
      formatBytes,
      "Spilled registers and arrays on the stack, for each thread",
    ),
    figure(
      "Occupancy",
      (row) => row.occupancy?.share,
      formatShare,
      "The share of the device's threads that can be resident",
    ),
    { title: "Limiter", hint: "What keeps occupancy below 100%", text: (row) => row.occupancy?.limiter },
    { title: "Version", hint: "How the code that ran spreads its work", text: (row) => row.strategy || undefined },
  ],
  Throughput: [
    total,
    figure(
      "Bytes",
      ({ work }) => work && work.readBytes + work.writtenBytes,
      ofBytes((bytes) => formatBytes(Math.round(bytes))),
      "Read and written, with each element counted once in a launch",
    ),
    figure(
      "Bandwidth",
      (row) => row.rates.bytesPerSecond,
      ofBytes((rate) => formatRate(rate, "B")),
    ),
    figure(
      "Arithmetic",
      (row) => row.rates.flopsPerSecond,
      ofOperations((rate) => formatRate(rate, "FLOP")),
      "Left out if a loop's length depends on data",
    ),
    figure(
      "FLOP/B",
      ({ rates: { point } }) => (point?.isInteger ? undefined : point?.perByte),
      ofOperations(formatIntensity),
      "Operations for each byte",
    ),
    figure(
      "Of ceiling",
      (row) => row.rates.roof?.share,
      formatShare,
      "How near the nearest ceiling is. Caches can take it above 100%",
    ),
    { title: "Ceiling", text: (row) => row.rates.roof?.bound },
  ],
} satisfies Record<string, Field[]>;

export type FieldSet = keyof typeof fieldSets;

/** Leaves out what no kernel of the run has. */
export const fieldsFor = (fields: readonly Field[], rows: readonly KernelRow[]): Field[] =>
  fields.filter(({ text }) => rows.some((row) => text(row) !== undefined));

export function formatIntensity(perByte: number): string {
  return perByte >= 100 ? formatCount(perByte) : perByte.toPrecision(2).replace(/^(\d)\.(\d)e\+1$/, "$1$2");
}

export type Facts = readonly (readonly [title: string, text: string])[];

const known = (facts: readonly (readonly [string, string | false | undefined])[]): Facts =>
  facts.flatMap(([title, text]) => (text ? [[title, text] as const] : []));

/** All that is known of one kernel, by section. */
export function factsOf(row: KernelRow, counters: KernelCounters | undefined): [string, Facts][] {
  const of = (fields: readonly Field[], ...without: string[]) =>
    known(fields.flatMap(({ title, text }) => (without.includes(title) ? [] : [[title, text(row)] as const])));
  const { work, thresholds = [], otherVersions, strategy, launches } = row;
  const { operations } = work ?? {};
  const count = (amount: number | undefined, unit: string) =>
    !!amount && roughly(formatAmount(amount, unit), operations?.areEstimated);
  const bytes = (amount: number | undefined) =>
    amount !== undefined && roughly(formatBytes(Math.round(amount)), work?.areBytesEstimated);
  const sections: [string, Facts][] = [
    [
      "Work",
      [
        ...known([
          ["Read", bytes(work?.readBytes)],
          ["Written", bytes(work?.writtenBytes)],
          ["f32", count(operations?.f32, "FLOP")],
          ["f64", count(operations?.f64, "FLOP")],
          ["Integer", count(operations?.integer, "op")],
          ["Operations", work && !operations && "depend on data"],
        ]),
        ...of(fieldSets.Throughput, "Total", "Bytes"),
      ],
    ],
    ["Launch", of(fieldSets.Launch, "Total", "Version")],
    ["Time", of(fieldSets.Time, ...(launches > 1 ? [] : ["Mean", "Median", "Min", "Max"]))],
    ["Counters", counters ? counterFacts(counters) : []],
    [
      "Version",
      known([
        ["Ran", strategy],
        ...thresholds.map(
          ({ name, value, size }) =>
            [name, `size ${formatCount(size)} ${size < value ? "<" : "≥"} threshold ${formatCount(value)}`] as const,
        ),
        ["Chosen by", otherVersions && thresholds.length === 0 && "fixed rules on the sizes and the device"],
        ["Others", otherVersions?.join("; ")],
      ]),
    ],
  ];
  return sections.filter(([, facts]) => facts.length > 0);
}

const counterFacts = (counters: KernelCounters): Facts => [
  ["DRAM read", `${formatBytes(Math.round(counters.dramReadBytes))} a launch`],
  ["DRAM written", `${formatBytes(Math.round(counters.dramWrittenBytes))} a launch`],
  ["L1 hits", formatShare(counters.l1HitRate)],
  ["L2 hits", formatShare(counters.l2HitRate)],
  ["Achieved occupancy", formatShare(counters.achievedOccupancy)],
  ...counters.stalls.slice(0, 4).map(({ reason, share }) => [`Stall: ${reason}`, formatShare(share)] as const),
];

export const describeCeilings = ({ bytesPerSecond, f32PerSecond, f64PerSecond }: Ceilings): string =>
  [
    formatRate(bytesPerSecond, "B"),
    `${formatRate(f32PerSecond, "FLOP")} of f32`,
    ...(f64PerSecond ? [`${formatRate(f64PerSecond, "FLOP")} of f64`] : []),
  ].join(", ");

export function describeConditions({
  clockMHz,
  topClockMHz,
  memoryClockMHz,
  celsius,
  otherProcesses,
}: Conditions): string {
  const sharing = otherProcesses ? plural(otherProcesses, "other process", "other processes") : "not shared";
  return `${clockMHz} of ${topClockMHz} MHz, memory ${memoryClockMHz} MHz, ${celsius ? `${celsius} °C, ` : ""}${sharing}`;
}
