/** The rule about kernels that leave most of the device idle. */
import { formatCount, plural } from "../../format.ts";
import { gap, isProcessor, type KernelRule, launchUsOf, type Subject } from "./subject.ts";

/** A GPU's unit is busy from about this many threads on, and with fewer than a quarter of them it mostly waits. */
const threadsPerUnit = 1024;

/** What part of the device the kernel's parallelism can keep busy. */
export function useOf({ kernel: { blocks, threads, kind, work }, run }: Subject) {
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

export const parallelism: KernelRule = (subject) => {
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
        "Write the sequential `loop` as a `map`, `reduce` or `scan`, so that its iterations can be shared out, " +
        "or give the program more independent work at a time.",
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
