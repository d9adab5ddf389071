/** The places where test programs run, as options of `testProgram`. `skip` is a reason not to, or false. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const through = (runner) => ({ mode: "run", backend: "opencl", runner: join(import.meta.dirname, runner) });

export const targets = {
  interpreter: { options: { mode: "interpret", backend: "c" }, skip: false },
  c: { options: { mode: "run", backend: "c" }, skip: false },
  multicore: {
    options: { mode: "run", backend: "multicore", passOptions: ["--num-threads=3", "--chunk-work=1"] },
    skip: false,
  },
  opencl: { options: { mode: "run", backend: "opencl" }, skip: false },
  "gpu-shapes": {
    options: through("gpu-shapes"),
    skip: !process.env.KENAZ_TEST_POCL7 && "needs PoCL 7.1: set KENAZ_TEST_POCL7",
  },
  oclgrind: {
    options: { ...through("../../cli/kenaz-oclgrind"), exclude: ["no_oclgrind"] },
    skip: spawnSync("oclgrind", ["--version"]).status !== 0 && "needs oclgrind",
  },
  "emulated-cuda": {
    options: { ...through("emulated-cuda"), backend: "cuda" },
    skip: !process.env.KENAZ_TEST_CUDA && "needs CUDA's headers: set KENAZ_TEST_CUDA",
  },
  "cuda-code": { options: { mode: "generate", backend: "cuda" }, skip: false },
};
