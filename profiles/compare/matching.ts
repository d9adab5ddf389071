/** Gathers the kernels of two runs into groups that compute the same thing, by rules from the surest to the loosest. */
import { extname } from "node:path";
import type { SourceText } from "../../compiler/driver/sources.ts";
import type { KernelStatistics } from "../run.ts";
import { alignSources, leastLikeness, likeness, type Expression, type Locator } from "./source-alignment.ts";

export interface Side {
  /** Costliest first. */
  readonly kernels: readonly KernelStatistics[];
  readonly files: readonly SourceText[];
}

export interface KernelGroup {
  /** Costliest first. One side is empty if the kernel was added or removed. */
  readonly before: readonly KernelStatistics[];
  readonly after: readonly KernelStatistics[];
  readonly isGuess: boolean;
}

interface Place {
  readonly expression: Expression;
  readonly call: Expression;
}

interface Item {
  readonly kernel: KernelStatistics;
  readonly side: "before" | "after";
  /** Each expression, and the outermost call that reaches it: itself, if none does. */
  readonly places: readonly Place[];
  /** Each expression together with the calls that reach it, since a function may become a kernel for each call. */
  readonly work: readonly string[];
  group?: Group;
}

interface Group {
  readonly items: Item[];
  isGuess: boolean;
}

/** A looser overlap than this comes of a compiler charging a kernel to a whole function. */
const leastOverlap = 0.2;

/** Whether a compiler other than Kenaz made it. */
export const isForeign = ({ identity, name }: KernelStatistics) => identity === name;

type Relation = (a: Place, b: Place) => boolean;
const overlap: Relation = (a, b) => likeness(a.expression, b.expression) > 0 && likeness(a.call, b.call) > 0;
const resemble =
  (least: number): Relation =>
  (a, b) =>
    likeness(a.expression, b.expression) > least;
const areRelated = (a: Item, b: Item, relation: Relation) =>
  a.side !== b.side && a.places.some((x) => b.places.some((y) => relation(x, y)));

export function matchKernels(before: Side, after: Side): KernelGroup[] {
  const items = itemsOf(before, after);
  const isSameText = before.files.every(({ text }, at) => text === after.files.at(at)?.text);
  const open = () => items.filter(({ group }) => !group);
  const wholeWork = ({ work }: Item) => work.toSorted().join(" ");
  const role = ({ kernel }: Item) => `${kernel.kind} ${kernel.launches}`;
  const placed = () => open().filter(({ work }) => work.length > 0);

  // A compiler other than Kenaz gives some kernels no place, and an unchanged program's have the same names.
  pair(open(), (it) => `${wholeWork(it)} ${it.kernel.name} ${it.kernel.strategy}`, false);
  pair(placed(), (it) => `${wholeWork(it)} ${it.kernel.kind} ${it.kernel.strategy}`, false);
  connect(placed(), ({ work }) => work, false);
  for (const alike of Map.groupBy(placed(), role).values()) {
    connectPlaces(alike, isSameText ? overlap : resemble(leastLikeness), false);
  }
  joinRelatives(items);
  if (isSameText) joinOverlapping(items);

  connectPlaces(placed(), resemble(leastOverlap), true);
  const hasPlace = new Set(items.filter(({ work }) => work.length > 0).map(({ side }) => side));
  const languages = new Set([before, after].flatMap(({ files }) => files.slice(0, 1).map(({ path }) => extname(path))));
  // Where both compilers gave places in one language, kernels that have one and share nothing are known to differ.
  const unknown = () => open().filter(({ work }) => hasPlace.size < 2 || languages.size > 1 || work.length === 0);
  pair(unknown(), (it) => `${role(it)} ${it.kernel.strategy}`, true);
  pair(unknown(), role, true);
  connect(unknown(), (it) => [role(it)], true);
  pair(unknown(), ({ kernel }) => kernel.kind, true);
  if (languages.size > 1) pair(open(), ({ kernel }) => `${kernel.launches}`, true);
  joinRelatives(items);
  if (isSameText && items.some(({ kernel }) => isForeign(kernel))) joinUnexplained(items);

  const groups = new Set(items.map((item) => item.group ?? { items: [item], isGuess: false }));
  return [...groups].map(({ items, isGuess }) => {
    const on = (wanted: Item["side"]) =>
      items.flatMap(({ side, kernel }) => (side === wanted ? kernel : [])).sort((a, b) => b.totalUs - a.totalUs);
    return { before: on("before"), after: on("after"), isGuess };
  });
}

function itemsOf(before: Side, after: Side): Item[] {
  const versionOf = ({ kernels, files }: Side) => ({
    files,
    ranges: kernels.flatMap(({ sources }) => sources.flatMap((source) => [source, ...source.callers])),
  });
  const [locateBefore, locateAfter] = alignSources(versionOf(before), versionOf(after));
  const numbers = new Map<Expression, number>();
  const numberOf = (expression: Expression) =>
    numbers.get(expression) ?? numbers.set(expression, numbers.size).size - 1;
  const listed = (side: Item["side"], { kernels }: Side, locate: Locator) =>
    kernels.toSorted(inProgramOrder).map((kernel) => ({
      kernel,
      side,
      places: kernel.sources.map((source) => ({
        expression: locate(source),
        call: locate(source.callers.at(-1) ?? source),
      })),
      work: kernel.sources.map((source) => [source, ...source.callers].map(locate).map(numberOf).join("<")),
    }));
  return [...listed("before", before, locateBefore), ...listed("after", after, locateAfter)];
}

/** Both compilers end a kernel's name with numbers that grow through the program. */
function inProgramOrder(a: KernelStatistics, b: KernelStatistics): number {
  const ending = ({ name }: KernelStatistics) => (/(\d+)(?:v(\d+))?$/.exec(name) ?? []).slice(1).map((it) => +it || 0);
  const [[major = 0, minor = 0], [otherMajor = 0, otherMinor = 0]] = [ending(a), ending(b)];
  return major - otherMajor || minor - otherMinor;
}

function formGroup(items: Item[], isGuess: boolean): void {
  if (new Set(items.map(({ side }) => side)).size < 2) return;
  const group = { items, isGuess };
  for (const item of items) item.group = group;
}

/** Where both sides have equally many kernels with a key, pairs them in order. */
function pair(items: readonly Item[], keyOf: (item: Item) => string, isGuess: boolean): void {
  for (const alike of Map.groupBy(items, keyOf).values()) {
    const { before = [], after = [] } = Object.groupBy(alike, ({ side }) => side);
    if (before.length === after.length)
      for (const [at, item] of before.entries()) formGroup([item, after[at]], isGuess);
  }
}

/** Groups the kernels that a chain of shared keys leads between. */
function connect(items: readonly Item[], keysOf: (item: Item) => readonly unknown[], isGuess: boolean): void {
  const holders = Map.groupBy(
    items.flatMap((item) => keysOf(item).map((key) => ({ key, item }))),
    ({ key }) => key,
  );
  const neighbours = (item: Item) => keysOf(item).flatMap((key) => holders.get(key)!.map((holder) => holder.item));
  groupComponents(items, neighbours, isGuess);
}

function connectPlaces(items: readonly Item[], relation: Relation, isGuess: boolean): void {
  groupComponents(items, (item) => items.filter((other) => areRelated(item, other, relation)), isGuess);
}

function groupComponents(items: readonly Item[], neighbours: (item: Item) => readonly Item[], isGuess: boolean): void {
  const unvisited = new Set(items);
  for (const first of unvisited) {
    const component = [first];
    unvisited.delete(first);
    for (const item of component)
      for (const other of neighbours(item)) if (unvisited.delete(other)) component.push(other);
    formGroup(component, isGuess);
  }
}

/** A kernel that is left over joins one that does the same work, such as the reduction whose last step it is. */
function joinRelatives(items: readonly Item[]): void {
  const doers = new Map(items.flatMap(({ work, group }) => (group ? work.map((part) => [part, group] as const) : [])));
  for (const item of items.filter(({ group }) => !group)) {
    item.group = item.work.map((part) => doers.get(part)).find(Boolean);
    item.group?.items.push(item);
  }
}

/** The reference compiler places a step of an operation at some part of it, such as a histogram's operator. */
function joinOverlapping(items: readonly Item[]): void {
  const grouped = items.filter(({ group }) => group);
  for (const item of items.filter((it) => !it.group && isForeign(it.kernel))) {
    item.group = grouped.find(
      (other) => other.kernel.launches === item.kernel.launches && areRelated(item, other, overlap),
    )?.group;
    item.group?.items.push(item);
  }
}

/**
 * The reference compiler gives only one place for a fused kernel. The same program cannot have lost work, so what has
 * no counterpart went into a kernel that is launched as often: most likely the one with the most time unaccounted for.
 */
function joinUnexplained(items: readonly Item[]): void {
  const groups = [...new Set(items.flatMap(({ group }) => group ?? []))];
  for (const item of items.filter(({ group, work, kernel }) => !group && work.length > 0 && kernel.kind !== "copy")) {
    const excessUs = (group: Group) =>
      group.items.reduce((sum, { side, kernel }) => sum + (side === item.side ? -1 : 1) * kernel.totalUs, 0);
    const isLaunchedAlike = ({ side, kernel }: Item) => side !== item.side && kernel.launches === item.kernel.launches;
    item.group = groups
      .filter((group) => group.items.some(isLaunchedAlike))
      .sort((a, b) => excessUs(b) - excessUs(a))[0];
    item.group?.items.push(item);
    if (item.group) item.group.isGuess = true;
  }
}
