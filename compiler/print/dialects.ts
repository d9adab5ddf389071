/** How C, OpenCL C and CUDA differ, as far as the printer is concerned. The rest is in the runtime's headers. */
import { type Backend, isCpu } from "../program-map.ts";
import type { LoopHint, Memory } from "../imp/code.ts";

export interface Dialect {
  readonly isHost: boolean;
  /** Whether the code can reach the elements of global memory. */
  readonly seesMemory: boolean;
  readonly spaces: Readonly<Record<Memory["space"], string>>;
  readonly function: string;
  readonly kernel: string;
  readonly restrict: string;
  /** A kernel's parameter for shared memory, if it needs one. */
  readonly sharedParameter?: string;
  /** What every kernel does before all else. */
  readonly opening?: string;
  /** The last parameters, and the first and last statements, with which every kernel times itself for a timeline. */
  readonly stopwatch?: { readonly parameters: string; start(isEven: boolean): string; readonly stop?: string };
  readonly longSuffix: string;
  readonly pragmas: Readonly<Partial<Record<LoopHint, string>>>;
}

const flat = { global: "", shared: "", private: "" };
const unrolling = { unroll: "unroll", rolled: "unroll 1" };

export const hostDialect = (backend: Backend): Dialect => ({
  isHost: true,
  seesMemory: isCpu(backend),
  spaces: flat,
  function: "static void",
  kernel: "",
  restrict: "restrict",
  longSuffix: "L",
  pragmas: { independent: "GCC ivdep", lanes: "omp simd", unroll: "GCC unroll 16", rolled: "GCC unroll 1" },
});

export const deviceDialects: Readonly<Record<"opencl" | "cuda", Dialect>> = {
  opencl: {
    isHost: false,
    seesMemory: true,
    spaces: { global: "__global ", shared: "__local ", private: "" },
    function: "void",
    kernel: "__kernel void",
    restrict: "restrict",
    sharedParameter: "__local ulong2 *kz_shared",
    stopwatch: {
      parameters: "__global u64 *kz_stamps, const i32 kz_column",
      start: (isEven) => `KZ_START_STOPWATCH(${isEven});`,
      stop: "kz_stop_stopwatch(kz_timed);",
    },
    longSuffix: "L",
    pragmas: unrolling,
  },
  cuda: {
    isHost: false,
    seesMemory: true,
    spaces: flat,
    function: "static __device__ void",
    kernel: 'extern "C" __global__ void __launch_bounds__(256)',
    restrict: "__restrict__",
    stopwatch: {
      parameters: "u64 *kz_stamps",
      start: (isEven) => `const kz_stopwatch kz_timed(kz_stamps, ${isEven});`,
    },
    opening: "if (kz_begin()) return;",
    longSuffix: "LL",
    pragmas: unrolling,
  },
};
