/** Evaluates a kernel's formulas at the sizes that its launches had. */
import { evaluate, type Formula } from "../../compiler/costs/formula.ts";
import type { Access, KernelCosts, Operations, Part } from "../../compiler/costs/model.ts";
import type { KernelStatistics } from "../run.ts";
import { patternOf } from "./coalescing.ts";
import type { Work } from "./shapes.ts";
import { greatest, total } from "./sums.ts";

/** A count with no more doubt in it than this is given as exact. */
const tolerance = 0.02;
/** Devices run about this many instructions in the time that memory takes to move a byte. */
const effortPerByte = 8;

type Count = (formula: Formula) => number;

/** Those of the launches that took most of the kernel's time. */
export const typicalSizes = ({ workloads }: KernelStatistics): readonly number[] =>
  (greatest(workloads, ({ totalUs }) => totalUs) ?? workloads[0]).sizes;

export function workOf(costs: KernelCosts, kernel: KernelStatistics, isProcessor: boolean): Work {
  const { workloads } = kernel;
  // Where there were too many different sizes to keep, the other launches are taken to have worked at the same rate.
  const isSample = total(workloads, ({ launches }) => launches) < kernel.launches;
  const scale = isSample ? kernel.totalUs / total(workloads, ({ totalUs }) => totalUs) : 1;
  const overLaunches = (figure: (count: Count) => number, cut?: number) =>
    scale * total(workloads, ({ sizes, launches }) => launches * figure(countAt(sizes, cut)));
  const launches = overLaunches(() => 1);
  const all: Count = (formula) => overLaunches((count) => count(formula));
  /** A sum that changes with the way it is sampled is only an estimate. */
  const isDoubtful = (figure: (count: Count) => number, certain: (count: Count) => number) => {
    const value = overLaunches(figure);
    return isSample || Math.abs(value - overLaunches(certain, 0.47)) > tolerance * value;
  };

  const bytes = (accesses: readonly Access[]) => (count: Count) => leastBytes(costs, accesses, count);
  const reads = costs.accesses.filter(({ kind }) => kind === "read");
  const writes = costs.accesses.filter(({ kind }) => kind !== "read");
  const both = (only: (access: Access) => boolean) => (count: Count) =>
    bytes(reads.filter(only))(count) + bytes(writes.filter(only))(count);

  const known = costs.parts.filter(({ certainty }) => certainty !== "unknown");
  const operations = (parts: readonly Part[], figure: (part: Operations) => number) => (count: Count) =>
    total(parts, (part) => figure(part) && figure(part) * count(part.times));
  const sum = (field: keyof Operations) => overLaunches(operations(known, (part) => part[field]));
  const hasFloats = costs.parts.some(({ f32, f64 }) => f32 + f64 > 0);
  const counted = ({ f32, f64, integer }: Operations) => (hasFloats ? f32 + f64 : integer);
  const isKnown = costs.parts.every((part) => part.certainty !== "unknown" || !counted(part) || !all(part.times));
  const exact = known.filter(({ certainty }) => certainty === "exact");

  return {
    readBytes: overLaunches(bytes(reads)),
    writtenBytes: overLaunches(bytes(writes)),
    areBytesEstimated: isDoubtful(
      both(() => true),
      both(({ isExact }) => isExact),
    ),
    operations: isKnown
      ? {
          f32: sum("f32"),
          f64: sum("f64"),
          integer: sum("integer"),
          areEstimated: isDoubtful(operations(known, counted), operations(exact, counted)),
        }
      : undefined,
    wideEffort: sum("wideEffort"),
    effort: sum("effort"),
    lines: linesOf(costs, all),
    scattered: scatteredOf(costs, all, typicalSizes(kernel), isProcessor),
    atomics: atomicsOf(costs, all, launches),
    serial: serialOf(costs, all, launches),
    inserted: costs.inserted,
  };
}

const countAt =
  (sizes: readonly number[], cut?: number): Count =>
  (formula) =>
    Math.max(0, evaluate(formula, sizes, [], cut));

function leastBytes({ arrays }: KernelCosts, accesses: readonly Access[], count: Count): number {
  return total(
    Map.groupBy(accesses, ({ array }) => arrays[array]),
    ([{ elementBytes, length }, own]) => {
      const touched = total(own, ({ distinct, times }) => (count(times) > 0 ? count(distinct) : 0));
      return elementBytes * Math.min(touched, count(length));
    },
  );
}

function linesOf({ places, parts, accesses, arrays }: KernelCosts, all: Count): Work["lines"] {
  const weights = places.map(() => 0);
  const operations = places.map(() => 0);
  const unknown = new Set(parts.flatMap(({ certainty, place }) => (certainty === "unknown" ? [place] : [])));
  for (const { place, times, effort, wideEffort, f32, f64, integer } of parts) {
    const count = all(times);
    weights[place] += (effort + 2 * wideEffort) * count;
    operations[place] += (f32 + f64 + integer) * count;
  }
  for (const { place, array, distinct } of accesses) {
    const { elementBytes, length } = arrays[array];
    weights[place] += effortPerByte * elementBytes * Math.min(all(distinct), all(length));
  }
  const whole = total(weights, (weight) => weight);
  return places
    .map((source, at) => ({
      source,
      share: weights[at] / whole,
      ...(!unknown.has(at) && { operations: operations[at] }),
    }))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share);
}

function scatteredOf(
  costs: KernelCosts,
  all: Count,
  sizes: readonly number[],
  isProcessor: boolean,
): Work["scattered"] {
  const found = costs.accesses.flatMap((access) => {
    const { name, elementBytes, length } = costs.arrays[access.array];
    const pattern = patternOf(access, elementBytes, evaluate(length, sizes), sizes, isProcessor);
    if (!pattern) return [];
    const wastedBytes = all(access.times) * elementBytes * (1 / pattern.usedShare - 1);
    return [
      { array: name, source: costs.places[access.place], isWrite: access.kind !== "read", ...pattern, wastedBytes },
    ];
  });
  return greatest(found, ({ wastedBytes }) => wastedBytes);
}

function atomicsOf({ accesses, arrays, places }: KernelCosts, all: Count, launches: number): Work["atomics"] {
  const busiest = greatest(accesses, ({ kind, times }) => (kind === "combine" ? all(times) : 0));
  if (!busiest) return undefined;
  const { name, length } = arrays[busiest.array];
  return { array: name, source: places[busiest.place], updates: all(busiest.times), elements: all(length) / launches };
}

function serialOf({ serial, places }: KernelCosts, all: Count, launches: number): Work["serial"] {
  const widest = greatest(serial, ({ iterations, starts }) => all(iterations) / (all(starts) || 1));
  if (!widest) return undefined;
  const starts = all(widest.starts);
  const isWhole = !widest.holdsParallelism && starts < 2 * launches;
  return { source: places[widest.place], width: all(widest.iterations) / starts, isWhole };
}
