/**
 * A tiled matrix product in C++ AMP, beside the same kernel in CUDA. It needs an NVIDIA GPU, nvcc and a built dist/kenaz.
 * Where there is no clang, give it amp-matmul.cpp as `kenaz amp` built it elsewhere.
 *
 *   node test/benchmarks/amp.ts [EXECUTABLE]
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "kenaz-amp-"));
const here = (name) => join(import.meta.dirname, name);
const [amp, cuda] = [process.argv[2] ?? join(folder, "amp"), join(folder, "cuda")];
if (!process.argv[2]) execFileSync(here("../../dist/kenaz"), ["amp", here("amp-matmul.cpp"), "-o", amp]);
execFileSync("nvcc", ["-O3", "-arch=native", here("amp-matmul.cu"), "-o", cuda]);

function measure(program, n, env = {}) {
  const output = execFileSync(program, [String(n), "20"], { env: { ...process.env, ...env }, encoding: "utf8" });
  const [us, sum] = output.split(" ").map(Number);
  return { us, sum };
}

for (const n of [1024, 4096]) {
  const reference = measure(cuda, n);
  for (const runtime of ["CUDA", "CL12"]) {
    const { us, sum } = measure(amp, n, { CLAMP_RUNTIME: runtime, CLAMP_NOSPIR: "1" });
    assert.equal(sum, reference.sum);
    console.log(
      `${n} × ${n} on ${runtime}: ${us.toFixed(0)} µs, ${(us / reference.us).toFixed(3)}× the time of CUDA's kernel`,
    );
  }
}
rmSync(folder, { recursive: true });
