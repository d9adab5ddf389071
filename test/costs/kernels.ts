/** Made-up kernels and runs. */
import { sampleRecording, sourceAt } from "../profiles/samples.ts";

export const sampleKernel = (name, totalUs, rest = {}) => ({
  ...{ name, position: 0, identity: name, kind: "map", strategy: "", launches: 1, share: 0, spread: 0 },
  ...{ totalUs, meanUs: totalUs, medianUs: totalUs, minUs: totalUs, maxUs: totalUs, timesUs: [totalUs] },
  ...{ blocks: 10_000, threads: 256, sharedBytes: 0, workloads: [], sources: [sourceAt(1)] },
  ...rest,
});

export const sampleWork = (rest = {}) => ({
  ...{ readBytes: 0, writtenBytes: 0, areBytesEstimated: false, wideEffort: 0, effort: 0, lines: [] },
  operations: { f32: 0, f64: 0, integer: 0, areEstimated: false },
  ...rest,
});

export const sampleRun = (kernels, rest = {}) => ({ id: 1, ...sampleRecording({ kernels, ...rest }).run });
