import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { quote } from "shlex";
import { addToolchain } from "../../profiles/toolchains/registry.ts";
import { lacksCuda, mockCuda } from "../runtime/harness.ts";
import { attempt, folder, linesBehind, run, store, write } from "./programs.ts";

const lacksNvcc = lacksCuda || (!existsSync("/usr/local/cuda/bin/nvcc") && "needs the CUDA toolkit's nvcc");
if (!lacksCuda) Object.assign(process.env, mockCuda());

test("the example's tiles give the product on an emulated GPU", { skip: lacksCuda }, async () => {
  const [library, nvcc] = [join(folder, "matmul.so"), join(import.meta.dirname, "emulated-nvcc")].map(quote);
  await addToolchain(store, "emulated", `KERNEL=matmul LIBRARY=${library} ${nvcc}`);
  const path = join(import.meta.dirname, "../../examples/languages/matmul.cu");
  const input = { kind: "values", text: "[[1, 2, 3], [4, 5, 6], [7, 8, 9]] [[1, 0, 0], [0, 0, 1], [0, 2, 0]]" };
  const { results, kernels } = await run(path, { toolchain: "emulated", input, settings: { n: "3", TILE: "2" } });
  assert.equal(results[0].text.replace(/\.0f32|\s/g, ""), "[[1,6,2],[4,12,5],[7,18,8]]");
  assert.deepEqual([kernels[0].blocks, kernels[0].threads], [4, 4]);
  assert.match(
    (await attempt(write("a.fut", "def main = 1"), { toolchain: "emulated" })).failure.message,
    /cannot compile Futhark/,
  );
});

// The mock driver has a kernel of this name and signature, which it runs in place of the real code.
const add = write(
  "add.cu",
  `#include <cstdio>
#include <cuda_runtime.h>
__device__ int shifted(int x) {
  return __popc(x);
}
extern "C" __global__ void add(int *xs, long n, char step, long unused) {
  long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) xs[i] += step + shifted(xs[i]);
}
void launch(int *xs) { add<<<1, 1>>>(xs, 1, 1, 0); }`,
  { flags: "-arch=sm_90", kernels: { add: { arguments: { n: 4, unused: 0 } } } },
);

test("nvcc's PTX and machine code lead back to the source", { skip: lacksNvcc }, async () => {
  const made = await run(add);
  assert.match(made.compilerVersion, /^nvcc \d+\.[\d.]+ -arch=sm_90$/);
  assert.deepEqual(await linesBehind(made, "ptx", /popc/), [4]);
  assert.deepEqual(await linesBehind(made, "machine", /POPC/), [4]);
  assert.deepEqual(await linesBehind(made, "machine", /STG/), [8]);
});

test("one instance of a template is chosen among several", { skip: lacksNvcc }, async () => {
  const text = "template <class T> __global__ void fill(T *xs) { xs[0] = 1; }\ntemplate __global__ void fill(int *);";
  const { failure } = await attempt(write("fill.cu", text), {
    settings: { T: "double", threads: "1", flags: "-arch=sm_90" },
  });
  // The mock driver lacks it, and so names it.
  assert.match(failure.message, /no kernel _Z4fillIdEvPT_/);
});

test("nvcc's errors come to their lines", { skip: lacksNvcc }, async () => {
  const { failure } = await attempt(write("broken.cu", "__global__ void k(int *xs) {\n  xs[0] = nope;\n}"));
  assert.deepEqual([failure.kind, failure.place.line, failure.place.column], ["program", 2, 11]);
});
