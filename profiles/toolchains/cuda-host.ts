/** What the reference compiler needs in order to build for CUDA, which its manual leaves to the user. */
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cudaToolkits } from "../../compiler/driver/toolkits.ts";

/** CUDA 13 gave `cuCtxCreate` a parameter, and releases from before it call the function without. */
const header = `#define _GNU_SOURCE
#include <cuda.h>
#if CUDA_VERSION >= 13000
#define kz_fourth(a, b, c, d, e, ...) e
#define kz_create_as_before(context, flags, device) cuCtxCreate_v4(context, 0, flags, device)
#undef cuCtxCreate
#define cuCtxCreate(...) kz_fourth(__VA_ARGS__, cuCtxCreate_v4, kz_create_as_before, )(__VA_ARGS__)
#endif
`;

function findToolkit(env: NodeJS.ProcessEnv): string | undefined {
  const compilers = (env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "nvcc"))
    .filter(existsSync);
  const conda = env.CONDA_PREFIX ? [join(env.CONDA_PREFIX, "targets/x86_64-linux")] : [];
  const others = [...compilers.map((nvcc) => join(realpathSync(nvcc), "../..")), ...conda];
  return [...cudaToolkits(env, []), ...others].find((root) => existsSync(join(root, "include/cuda.h")));
}

/** Variables to add to `env`, for a compiler that runs in `folder`. `CFLAGS` cannot hold a path with spaces. */
export function cudaEnvironment(env: NodeJS.ProcessEnv, folder: string): Record<string, string> {
  writeFileSync(join(folder, "cuda-13.h"), header);
  const CFLAGS = `${env.CFLAGS ?? "-O -std=c99"} -include cuda-13.h`;
  const root = findToolkit(env);
  if (!root) return { CFLAGS };
  const extended = (variable: string, ...folders: string[]) =>
    [env[variable], ...folders.map((name) => join(root, name))].filter(Boolean).join(delimiter);
  return {
    CFLAGS,
    CUDA_HOME: root,
    CPATH: extended("CPATH", "include"),
    LIBRARY_PATH: extended("LIBRARY_PATH", "lib64", "lib", "lib64/stubs", "lib/stubs"),
    LD_RUN_PATH: extended("LD_RUN_PATH", "lib64", "lib"),
  };
}
