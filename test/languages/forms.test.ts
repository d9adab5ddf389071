import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readDiagnostics } from "../../profiles/languages/compiler-messages.ts";
import { evaluate } from "../../profiles/languages/expressions.ts";
import { compilerDiagnostics, outlineOf } from "../../profiles/languages/outline.ts";
import { translate } from "../../profiles/languages/translation.ts";
import { parseSweep } from "../../profiles/matrix/settings.ts";
import { loadSubject } from "../../profiles/subject.ts";
import { folder, write } from "./programs.ts";

const kernelsOf = (name, text, form) => outlineOf(write(name, text, form), {}).outline.kernels;
const typesOf = ({ parameters }) =>
  parameters.map(({ name, kind, value }) => `${name} ${kind}${value ? ` ${value.element}×${value.lanes}` : ""}`);

test("signatures are read through macros, headers, type names and comments", () => {
  write(
    "own/types.h",
    "\uFEFF#pragma once\r\ntypedef double real;\r\ntypedef struct { float x, y; float z; } point;\r\n",
  );
  const [kernel, ...others] = kernelsOf(
    "types.cl",
    `#include "own/types.h" /* twice,
       to no effect */
     #include "own/types.h"
     #define IN(type) __global const type *restrict
     // kernel void commented(int n) {}
     #if 0
     kernel void disabled(int n) {}
     #endif
     kernel void declared(int n);
     float helper(float kernel_size) { return kernel_size; }
     __attribute__((reqd_work_group_size(8, 4, 1))) kernel void
     all(IN(real) a, global float3 b[], constant point *c, local uint *d, unsigned long long e, int2 f, image2d_t g) {}`,
  );
  assert.deepEqual(others, []);
  assert.deepEqual(typesOf(kernel), [
    ...["a array f64×1", "b array f32×4", "c array f32×3", "d local u32×1"],
    ...["e scalar u64×1", "f scalar i32×2", "g unsupported"],
  ]);
  assert.equal(kernel.form.block, "8, 4, 1");
  assert.match(kernel.problem, /cannot make a value of type image2d_t for g/);
});

test("CUDA's templates, namespaces and constants", () => {
  const [kernel] = kernelsOf(
    "template.cu",
    `#include <cuda_runtime.h>
     constexpr int WIDTH = 1 << 6;
     namespace ns { template <typename T, int BLOCK = WIDTH> static __global__ void __launch_bounds__(BLOCK)
     fill(T *__restrict__ xs, float3 step, std::size_t n = 4) { xs[threadIdx.x] = 0; } }`,
    { kernels: { "ns::fill": { block: "BLOCK", arguments: { T: "unsigned short", n: "1e3" } } } },
  );
  assert.equal(kernel.name, "ns::fill");
  assert.deepEqual(typesOf(kernel), [
    "T template type",
    "BLOCK template value",
    "xs array u16×1",
    "step scalar f32×3",
    "n scalar u64×1",
  ]);
  assert.equal(kernel.label, "<unsigned short, 64> step=0.5,0.5,0.5 n=1000 block=64");
  assert.equal(
    kernel.summary,
    "16 blocks of 64 threads, 2.00 kB of arrays. The kernel must skip the 24 threads past the end.",
  );
});

test("a macro takes the place of the source's own, from the form or from its flags", () => {
  const text = "#define W 16\nkernel void k(global int *xs) { local int t[W]; xs[get_local_id(0)] = t[0]; }";
  for (const form of [{ macros: { W: 8 } }, { flags: "-D W=8" }])
    assert.equal(kernelsOf("macro.cl", text, form)[0].label, "W=8 block=8");
});

test("a macro is defined no earlier than the source's own, and also where that is never reached", () => {
  write("library/sizes.h", "template <int N> struct sized {};");
  const definitions = {
    N: ["#define N 1 /* one\n*/", "#ifndef N\n#define N 1\n#endif", "#define N 1\n#undef N\n#define N 2"],
    M: ["", "#ifdef ABSENT\n#define M 1\n#endif", "#ifndef ABSENT\n#define M 1\n#endif"],
  };
  for (const [name, texts] of Object.entries(definitions)) {
    for (const text of texts) {
      const path = write("placed.cpp", `#include <sizes.h>\n${text}\nstatic_assert(${name} == 7);`);
      const input = translate(path, { macros: { [name]: "7" } }).text;
      execFileSync("c++", ["-Werror", "-fsyntax-only", "-I", join(folder, "library"), "-xc++", "-"], { input });
    }
  }
});

test("uses, shapes and threads are guessed from the body", () => {
  const [saxpy, matvec, image, histogram] = kernelsOf(
    "guessed.cu",
    `__global__ void saxpy(int n, float a, float *x, float *y) {
       int i = blockIdx.x * blockDim.x + threadIdx.x;
       if (i < n) y[i] += a * x[i];
     }
     __global__ void matvec(const float *m, const float *v, float *out, int cols, int rows) {
       int r = blockIdx.x * blockDim.x + threadIdx.x;
       if (r >= rows) return;
       const float *line = m + r * cols;
       float sum = 0;
       for (int j = 0; j < cols; j++) sum += line[j] * v[j];
       out[r] = sum;
     }
     __global__ void image(uchar4 *pixels, int height, int width, int seed) {
       int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
       int at = y * width + x;
       if (x < width && y < height) pixels[at].x = seed;
     }
     __global__ void histogram(const int *keys, int *bins, int count) { atomicAdd(&bins[keys[threadIdx.x]], 1); }`,
  ).map(({ form }) => [
    form.threads,
    ...Object.values(form.arguments).map((it) => (it.use ? `${it.use} ${it.shape}` : it)),
  ]);
  assert.deepEqual(saxpy, ["n", "1048576", "0.5", "input n", "both n"]);
  assert.deepEqual(matvec, ["rows", "input rows, cols", "input cols", "output rows", "512", "512"]);
  assert.deepEqual(image, ["width, height", "output height, width", "512", "512", "1"]);
  assert.deepEqual(histogram, ["count", "input count", "output count", "1048576"]);
});

test("expressions are C's, and lists are read as people write them", () => {
  const scope = (name) => ({ n: 100n, "block.x": 16n, x: 3n })[name];
  const values = (text) => evaluate(text, scope);
  assert.deepEqual(values("(n + block.x - 1) / block.x, 1 << 2 + 1, -7 % 4, 0x10u, 1e-3f, 1.0 / 4"), [
    7n,
    8n,
    -3n,
    16n,
    0.001,
    0.25,
  ]);
  for (const text of ["10x16", "10 x 16", "10×16", "[10][16]", " 10,16 "]) assert.deepEqual(values(text), [10n, 16n]);
  assert.deepEqual(values("n * x"), [300n]);
  for (const text of ["1 +", "(1", "1 2", "1 / 0", "1,", "1 << 999"]) assert.throws(() => values(text), SyntaxError);
});

test("a form that no device could launch is refused, with the field at fault", async () => {
  const path = write(
    "refused.cu",
    "#define TILE 4\n__global__ void k(int *xs, int n, char c) { xs[threadIdx.x] = n; }",
  );
  const refusals = [
    [{ block: "0" }, /"0" for the block: it comes to 0/],
    [{ block: "2, 2" }, /block has 2 dimensions, and the threads have 1/],
    [{ threads: "1, 1e6", block: "1" }, /grid is 1,000,000 along y, and can be at most 65,535/],
    [{ threads: "m" }, /m is neither a scalar parameter nor a macro/],
    [{ n: "block.x", block: "n" }, /depends on itself/],
    [{ c: "300" }, /"300" for c: 300 does not fit in i8/],
    [{ n: "2.5" }, /not a whole number/],
    [{ TLIE: "8" }, /Nothing in refused.cu or its form is named "TLIE"/],
    [{ xs: "8" }, /no scalar parameter "xs"/],
  ];
  for (const [settings, message] of refusals) await assert.rejects(loadSubject({ path, settings }), { message });
  writeFileSync(`${path}.launch.json`, '\uFEFF{ "kernels": { "k": { "block": [32], "grid": 4 } } }');
  await assert.rejects(loadSubject({ path }), { message: /a form has no field "kernels.k.grid"/ });
  await assert.rejects(loadSubject({ path: write("a.fut", "def main = 1"), settings: { n: "1" } }), /no launch form/);
});

test("sweeps take lists, doubling ranges and flags with spaces", () => {
  assert.deepEqual(parseSweep("block=32..128 T = 1,2").map(Object.values).join(" "), "32,1 32,2 64,1 64,2 128,1 128,2");
  assert.deepEqual(parseSweep("block=8x8,4x16"), [{ block: "8x8" }, { block: "4x16" }]);
  assert.deepEqual(parseSweep("flags=,-O3 -DA=1"), [{ flags: "" }, { flags: "-O3 -DA=1" }]);
  assert.throws(() => parseSweep("32,64"), /Write it as/);
});

test("each compiler's errors come to their lines", async () => {
  const sources = [{ path: "/p/a.cu", text: "int a;\n  /* é */ b = nope + 1;\n" }];
  const logs = [
    "/p/a.cu:2:16: error: use of undeclared identifier 'nope'",
    "error: a.cu:2:16: use of undeclared identifier 'nope'",
    '/p/a.cu(2): error: identifier "nope" is undefined',
  ];
  for (const log of logs) {
    const [{ range, message }] = readDiagnostics(log, sources, "/p");
    assert.deepEqual([range.line, range.column, range.endColumn, message.includes("`nope`")], [2, 15, 19, true]);
  }

  write("lines.h", "\n\n\n\nint f(void) { return inHeader; }\n");
  const text =
    '#if 0\n#include "lines.h"\n#endif\nint g(void) { return early; }\n#include "lines.h"\nint main(void) { return late; }';
  const path = write("lines.c", "");
  const found = await compilerDiagnostics(path, { [path]: text });
  assert.deepEqual(
    found.map(({ range }) => `${range.file.slice(folder.length)}:${range.line}`),
    ["/lines.c:4", "/lines.h:5", "/lines.c:6"],
  );
});
