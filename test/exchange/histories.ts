/** Made-up histories of a recorded run, for tests and the benchmark. */
import { recordedRun } from "../fixtures/recorded-runs.ts";

/** The same numbers in [-1, 1) every time. */
export function noise(seed = 1) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) | 0) / 2 ** 31;
}

/** Each version has a source and a commit of its own, and its costliest kernel is another for each `factor`, and takes that many times as long. */
export function addHistory(store, versions, folder = undefined) {
  const { run, sources, ...rest } = recordedRun("kmeans-h100-cuda", folder);
  const next = noise();
  store.atomically(() => {
    for (const [version, { runs, factor, ...facts }] of versions.entries()) {
      const text = sources[0].text + "\n".repeat(facts.toolchain ? 0 : version);
      for (let at = 0; at < runs; at++) {
        const jitter = 1 + 0.01 * next();
        const kernels = run.kernels.map((it, rank) => ({
          ...it,
          totalUs: it.totalUs * jitter * (rank ? 1 : factor),
          identity: rank ? it.identity : `${it.identity} ${factor}`,
        }));
        const medianUs = jitter * (run.medianUs + (factor - 1) * run.kernels[0].totalUs);
        const samplesUs = run.samplesUs.map((us) => (us * medianUs) / run.medianUs);
        const commit = `${version}`.padStart(7, "c").padEnd(40, "0");
        const changed = { ...run, kernels, medianUs, samplesUs, processes: undefined, commit, ...facts };
        store.add({ ...rest, sources: [{ ...sources[0], text }], run: changed });
      }
    }
  });
  return { ...run, text: sources[0].text };
}
