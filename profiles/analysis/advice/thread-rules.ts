/** The rules about what each thread of a kernel holds and computes. */
import { formatBytes, formatRate, formatShare, plural } from "../../format.ts";
import { floorsOf } from "../rates.ts";
import { greatest } from "../sums.ts";
import { gap, type KernelRule, subjectOf } from "./subject.ts";

const spills: KernelRule = (subject) => {
  const { kernel, spareUs } = subject;
  const { privateBytes = 0, registers } = kernel.resources ?? {};
  // Trigonometric functions keep a few words on the stack, for arguments that hardly ever occur.
  if (privateBytes <= 48 || spareUs === 0) return undefined;
  // An array that leaves memory takes the arithmetic on its indices with it.
  const work = kernel.work && {
    ...kernel.work,
    effort: Math.max(0, kernel.work.effort - (kernel.work.operations?.integer ?? 0)),
  };
  return {
    rule: "spills",
    title: "Values spill from registers to memory",
    evidence:
      `Each thread of ${kernel.name} keeps ${formatBytes(privateBytes)} ` +
      `in local memory${registers ? `, beside ${registers} registers` : ""}.${gap(subject)}`,
    remedy:
      "Keep fewer values alive in a thread. A small array stays in registers " +
      "only if its indices are constants: use a tuple, or `#[unroll]` " +
      "the loops over it.",
    savingUs: subjectOf({ ...kernel, work }, subject.run).spareUs,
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

export const threadRules = [spills, occupancy, wideFloats];
