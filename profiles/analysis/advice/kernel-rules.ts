/**
 * The rules that look at one kernel. Each needs a cause, from the compiler or the driver, and a measured time well
 * above what the kernel's work would take at the device's ceilings. The difference bounds the saving.
 */
import {
  formatAmount,
  formatBytes,
  formatCount,
  formatDuration,
  formatShare,
  formatRate,
  plural,
} from "../../format.ts";
import type { KernelStatistics, Run } from "../../run.ts";
import { floorsOf } from "../rates.ts";
import type { Ceilings } from "../shapes.ts";
import { greatest } from "../sums.ts";
import type { Finding } from "./budget.ts";

interface Subject {
  readonly kernel: KernelStatistics;
  readonly run: Run;
  readonly ceilings: Ceilings | undefined;
  /** The least that the kernel could take, and how much more it took. Nothing is spare if it is near that. */
  readonly floorUs: number;
  readonly spareUs: number;
}

type KernelRule = (subject: Subject) => Omit<Finding, "kernels"> | undefined;

/** Well-written kernels take up to about this many times their floor. */
const nearFloor = 2;
/** Where the ceilings were not measured: what a launch takes on most GPUs. */
const typicalLaunchUs = 4;

export const launchUsOf = ({ ceilings }: Run): number => ceilings?.launchUs ?? typicalLaunchUs;

export function subjectOf(kernel: KernelStatistics, run: Run): Subject {
  const { ceilings } = run;
  const { memoryUs = 0, narrowUs = 0, wideUs = 0 } = ceilings ? floorsOf(kernel, ceilings) : {};
  const floorUs = kernel.launches * launchUsOf(run) + Math.max(memoryUs, narrowUs + wideUs);
  return {
    kernel,
    run,
    ceilings,
    floorUs,
    spareUs: kernel.totalUs > nearFloor * floorUs ? kernel.totalUs - floorUs : 0,
  };
}

const isProcessor = ({ deviceDescription }: Run) => deviceDescription?.kind === "cpu";

const named = (array: string) => (array ? `\`${array}\`` : "an array");

const gap = ({ kernel, ceilings, floorUs }: Subject) =>
  ceilings && kernel.work?.operations
    ? ` The kernel takes ${formatDuration(kernel.totalUs)}, and its work would take ${formatDuration(floorUs)} at the device's ceilings.`
    : "";

/** A GPU's unit is busy from about this many threads on, and with fewer than a quarter of them it mostly waits. */
const threadsPerUnit = 1024;

/** What part of the device the kernel's parallelism can keep busy. */
function useOf({ kernel: { blocks, threads, kind, work }, run }: Subject) {
  const units = run.deviceDescription?.computeUnits ?? 1;
  const isSingle = kind === "sequential" || work?.serial?.isWhole;
  if (!isProcessor(run)) {
    const share = Math.min(blocks / units, (blocks * threads) / (units * threadsPerUnit));
    const launched = isSingle ? "in one thread" : `${plural(blocks * threads, "thread")} in ${plural(blocks, "block")}`;
    const facts = `${launched}, on a device with ${units} multiprocessors`;
    return { share, isLow: units > 1 && threads > 0 && share < 0.25, facts };
  }
  const cores = threads > 0 ? blocks : isSingle ? 1 : units;
  return { share: cores / units, isLow: cores <= units / 2, facts: `on ${cores} of ${units} cores` };
}

const parallelism: KernelRule = (subject) => {
  const { kernel, run, spareUs } = subject;
  const { share, isLow, facts } = useOf(subject);
  if (!isLow || spareUs === 0 || kernel.meanUs < 5 * launchUsOf(run)) return undefined;
  const finding = { rule: "parallelism", savingUs: Math.min(spareUs, kernel.totalUs * (1 - share)) } as const;
  const evidence = `${kernel.name} runs ${facts}.${gap(subject)}`;
  const serial = kernel.work?.serial;
  if (!serial || serial.width < 32) {
    return {
      ...finding,
      title: "Too little parallelism",
      evidence,
      remedy:
        "Write the sequential `loop` as a `map`, `reduce` or `scan`, so that its iterations can be shared out, or give the program more independent work at a time.",
    };
  }
  const { source, width } = serial;
  const declined = run.remarks.find(
    (remark) =>
      remark.message.startsWith("runs as a loop:") &&
      remark.source.file === source.file &&
      remark.source.line === source.line,
  );
  return {
    ...finding,
    source,
    title: declined ? "Too little parallelism" : "#[sequential] leaves the device idle",
    evidence: `An operation of ${formatCount(width)} parallel iterations ${declined?.message ?? "runs as a loop"}. ${evidence}`,
    remedy: declined
      ? "Write the operator element by element, with `map2`, or make it an operator on tuples of scalars."
      : "Remove the `#[sequential]` attribute here, and let the compiler choose by the sizes.",
  };
};

const coalescing: KernelRule = (subject) => {
  const { kernel, run, ceilings, spareUs } = subject;
  const access = kernel.work?.scattered;
  if (
    !access ||
    (kernel.work.inserted && kernel.kind === "copy") ||
    !ceilings ||
    spareUs === 0 ||
    useOf(subject).share < 0.02
  )
    return undefined;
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

const spills: KernelRule = (subject) => {
  const { kernel, spareUs } = subject;
  const { privateBytes = 0, registers } = kernel.resources ?? {};
  // Trigonometric functions keep a few words on the stack, for arguments that hardly ever occur.
  if (privateBytes <= 48 || spareUs === 0) return undefined;
  return {
    rule: "spills",
    title: "Values spill from registers to memory",
    evidence: `Each thread of ${kernel.name} keeps ${formatBytes(privateBytes)} in local memory${registers ? `, beside ${registers} registers` : ""}.${gap(subject)}`,
    remedy:
      "Keep fewer values alive in a thread. A small array stays in registers only if its indices are constants: use a tuple, or `#[unroll]` the loops over it.",
    savingUs: spareUs,
  };
};

const occupancy: KernelRule = (subject) => {
  const { kernel, spareUs } = subject;
  const { share = 1, limiter } = kernel.occupancy ?? {};
  const { registers, staticSharedBytes = 0 } = kernel.resources ?? {};
  const sharedBytes = staticSharedBytes + kernel.sharedBytes;
  // Many fast kernels have low occupancy by design, and only counts of work tell them from slow ones.
  if (share > 0.25 || !limiter || limiter === "grid" || spareUs === 0 || !kernel.work) return undefined;
  // The threads of a scan or a tile hold many values on purpose.
  if (limiter === "registers" && sharedBytes > 0) return undefined;
  const [cause, remedy] = {
    registers: [
      `each thread has ${registers} registers`,
      "Keep fewer values alive at once: unroll less, or split the work in two.",
    ],
    "shared memory": [
      `each block has ${formatBytes(sharedBytes)} of shared memory`,
      "Make the inner arrays fewer or shorter, or try `#[flattening(no_intra)]`, which keeps them out of shared memory.",
    ],
    "block size": [`each block has only ${plural(kernel.threads, "thread")}`, "Launch larger blocks."],
  }[limiter];
  return {
    rule: "occupancy",
    title: `Low occupancy, limited by ${limiter}`,
    evidence: `${kernel.name} can keep ${formatShare(share)} of the device's threads resident, as ${cause}.${gap(subject)}`,
    remedy,
    savingUs: Math.min(spareUs, kernel.totalUs * (1 - share)),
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
    evidence: `The threads of ${kernel.name} make ${formatCount(updates)} updates to the ${plural(elements, "element")} of ${named(array)}, at only ${rate} a second, so they wait for each other.${gap(subject)}`,
    remedy:
      "Combine the commonest key with a `reduce`, and give it the index -1 in the `hist`. With few enough bins and an operator on one number, each block counts in private bins.",
    savingUs: spareUs,
  };
};

const wideFloats: KernelRule = ({ kernel, ceilings }) => {
  if (!ceilings?.f64PerSecond || !kernel.work) return undefined;
  const { memoryUs, narrowUs, wideUs, launchUs } = floorsOf(kernel, ceilings);
  const ratio = ceilings.f32PerSecond / ceilings.f64PerSecond;
  if (ratio < 1.5 || wideUs < Math.max(memoryUs, narrowUs, launchUs, 0.1 * kernel.totalUs)) return undefined;
  const [narrow, wide] = [ceilings.f32PerSecond, ceilings.f64PerSecond].map((rate) => formatRate(rate, "FLOP"));
  return {
    rule: "f64",
    title: "f64 arithmetic bounds this kernel",
    source: greatest(kernel.work.lines, ({ share }) => share)?.source,
    evidence: `${kernel.name} spends its time on f64 operations, of which this device does ${wide}, against ${narrow} of f32.`,
    remedy: "Use `f32` where its precision is enough, and check the results.",
    savingUs: kernel.totalUs * (1 - 1 / ratio),
  };
};

const insertedCopy: KernelRule = ({ kernel }) => {
  const { kind, work, totalUs, name } = kernel;
  if (kind !== "copy" || !work?.inserted) return undefined;
  return {
    rule: "copies",
    title: "The compiler inserted a copy",
    evidence: `${name} only moves ${formatBytes(work.writtenBytes)}, to make ${work.inserted}.`,
    remedy:
      "Keep the array in the layout in which it is used. A `transpose`, `reverse` or strided slice is free until it is flattened, returned or carried round a loop; rows that each thread walks along are transposed for it.",
    savingUs: totalUs,
  };
};

export const kernelRules = [parallelism, coalescing, spills, occupancy, atomics, wideFloats, insertedCopy];
