/** How the reference compiler builds for CUDA 13, which it predates. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const shim = `#define _GNU_SOURCE
#include <cuda.h>
#if CUDA_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate(context, flags, device) cuCtxCreate_v4(context, 0, flags, device)
#endif`;

/** For the C compiler. They name a header that this writes in `folder`. */
export function cudaFlags(folder) {
  const [header, libraries] = [join(folder, "shim.h"), "/usr/local/cuda/lib64"];
  writeFileSync(header, shim);
  return `-include ${header} -I/usr/local/cuda/include -L${libraries} -L${libraries}/stubs -Wl,-rpath,${libraries}`;
}

/** Its command and environment, and the options that its executables need. */
export function referenceFor(backend, folder) {
  if (backend !== "cuda") return { command: "futhark", env: process.env, args: [] };
  const env = { ...process.env, CFLAGS: `-O -std=c99 ${cudaFlags(folder)}` };
  return { command: "futhark", env, args: ["--unified-memory=0"] };
}
