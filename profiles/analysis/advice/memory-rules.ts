/** The rules about how a kernel goes through memory. */
import { formatAmount, formatBytes, formatCount, formatShare, plural } from "../../format.ts";
import type { KernelStatistics } from "../../run.ts";
import { useOf } from "./parallelism.ts";
import { gap, isProcessor, type KernelRule, nearFloor, type Subject } from "./subject.ts";

/** A gather computes nothing either, but its addresses depend on data. */
const onlyCopies = ({ kind, work }: KernelStatistics) => kind === "copy" && work?.areBytesEstimated === false;

const named = (array: string) => (array ? `\`${array}\`` : "an array");

const coalescing: KernelRule = (subject) => {
  const { kernel, run, ceilings, spareUs } = subject;
  const access = kernel.work?.scattered;
  if (!access || onlyCopies(kernel) || !ceilings || spareUs === 0 || useOf(subject).share < 0.02) return undefined;
  const wastedUs = (1e6 * access.wastedBytes) / ceilings.bytesPerSecond;
  // Updates that collide are slow wherever they land.
  if (wastedUs < 0.15 * kernel.totalUs || isContended(subject)) return undefined;
  const { array, isWrite, strideBytes, usedShare, source } = access;
  const who = isProcessor(run) ? "successive iterations" : "neighbouring threads";
  const how = `In ${kernel.name}, ${who} ${isWrite ? "write" : "read"} ${named(array)}`;
  const finding = { rule: "coalescing", source, savingUs: spareUs } as const;
  if (strideBytes === undefined) {
    return {
      ...finding,
      title: "Access by indices from data may be scattered",
      evidence: `${how} at computed places, and may use only ${formatShare(usedShare)} of what memory moves.${gap(subject)}`,
      remedy: "Order the indices, or the data, so that neighbours go to nearby elements.",
    };
  }
  return {
    ...finding,
    title: isProcessor(run) ? "Strided access" : "Uncoalesced access",
    evidence: `${how} ${formatBytes(strideBytes)} apart, and use ${formatShare(usedShare)} of what memory moves.${gap(subject)}`,
    remedy:
      "Lay the array out so that the innermost loop or `map` steps along its last dimension: swap the maps, or keep the array transposed." +
      (isProcessor(run)
        ? ""
        : " With a two-dimensional array in place of computed indices, the compiler can do this itself."),
  };
};

/** An update that meets no other takes at worst as long as moving this many bytes does. */
const bytesPerUpdate = 256;

/** Which elements are updated depends on data, so it is the slowness of the updates that shows contention. */
function isContended({ kernel: { work, totalUs }, run, ceilings, floorUs }: Subject): boolean {
  if (!work?.atomics || !work.operations || !ceilings || isProcessor(run)) return false;
  const apartUs = (1e6 * work.atomics.updates * bytesPerUpdate) / ceilings.bytesPerSecond;
  return apartUs > floorUs && totalUs > nearFloor * apartUs;
}

const atomics: KernelRule = (subject) => {
  const { kernel, spareUs } = subject;
  if (!kernel.work?.atomics || !isContended(subject)) return undefined;
  const { array, source, updates, elements } = kernel.work.atomics;
  const rate = formatAmount((1e6 * updates) / kernel.totalUs, "");
  return {
    rule: "atomics",
    title: "Contended atomic updates",
    source,
    evidence:
      `The threads of ${kernel.name} make ${formatCount(updates)} updates ` +
      `to the ${plural(elements, "element")} of ${named(array)}, at only ` +
      `${rate} a second, so they wait for each other.${gap(subject)}`,
    remedy:
      "Combine the commonest key with a `reduce`, and give it the index " +
      "-1 in the `hist`. With few enough bins and an operator on one number, " +
      "each block counts in private bins.",
    savingUs: spareUs,
  };
};

const copies: KernelRule = ({ kernel }) => {
  const { work, totalUs, name } = kernel;
  if (!work || !onlyCopies(kernel)) return undefined;
  return {
    rule: "copies",
    title: work.inserted ? "The compiler inserted a copy" : "A kernel only copies an array",
    evidence: `${name} moves ${formatBytes(work.writtenBytes)} and computes nothing${work.inserted ? `, to make ${work.inserted}` : ""}.`,
    remedy:
      "Keep the array in the layout in which it is used. A `transpose`, " +
      "`reverse` or strided slice is free until it is flattened, returned " +
      "or carried round a loop; rows that each thread walks along are " +
      "transposed for it.",
    savingUs: totalUs,
  };
};

export const memoryRules = [coalescing, atomics, copies];
