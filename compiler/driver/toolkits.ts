/** Where other makers' toolkits may be installed. */
import { globSync } from "node:fs";

export const newestFirst = (paths: readonly string[]): string[] =>
  paths.toSorted((a, b) => b.localeCompare(a, "en", { numeric: true }));

/** In the order in which the runtime looks for NVRTC. */
export function cudaToolkits(
  env = process.env,
  versioned: readonly string[] = globSync("/usr/local/cuda-*"),
): string[] {
  const { CUDA_HOME, CUDA_ROOT, CUDA_PATH, CONDA_PREFIX } = env;
  const system = ["/usr/local/cuda", ...newestFirst(versioned), "/opt/cuda"];
  return [CUDA_HOME, CUDA_ROOT, CUDA_PATH, ...system, CONDA_PREFIX].flatMap((folder) => folder || []);
}
