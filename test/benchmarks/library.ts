/**
 * Times a library and a server beside the reference's, with one host program for both. Each figure is the least of five
 * rounds. It needs the built CLI and `futhark` on PATH.
 *
 *   node test/benchmarks/library.ts [c|multicore|opencl|cuda]
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cudaFlags } from "./reference.ts";
import { record } from "./figures.ts";

const [backend = "c"] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "kenaz-library-"));

const program = `
def table = scan (+) 0 (map (\\i -> f32.sin (f32.i64 i)) (iota 1000000))
entry add (x: i32) (y: i32) = x + y
entry scale (xs: []f32) = map (* 2) xs
entry look (i: i64) = table[i]
`;

const host = `
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "p.h"
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e6 + t.tv_nsec / 1e3; }
#define TIME(name, count, ...) { double least = 1e30; for (int round = 0; round < 5; round++) { double start = now(); \\
  for (int i = 0; i < count; i++) { __VA_ARGS__; } if (futhark_context_sync(ctx)) abort(); \\
  if (now() - start < least) least = now() - start; } printf("%s (us):%.3f\\n", name, least / count); }
int main(void) {
  struct futhark_context_config *cfg = futhark_context_config_new();
#ifdef FUTHARK_BACKEND_cuda
  futhark_context_config_set_unified_memory(cfg, 0);
#endif
  struct futhark_context *ctx = futhark_context_new(cfg);
  enum { LARGE = 25000000 };
  float *data = memset(malloc(4 * LARGE), 1, 4 * LARGE), found;
  struct futhark_f32_1d *small = futhark_new_f32_1d(ctx, data, 100), *large = futhark_new_f32_1d(ctx, data, LARGE), *out;
  int sum;
  TIME("A call on scalars", 100000, futhark_entry_add(ctx, &sum, i, 1));
  TIME("A map of 100, and a wait", 2000,
       futhark_entry_scale(ctx, &out, small); futhark_context_sync(ctx); futhark_free_f32_1d(ctx, out));
  TIME("An element of a constant", 200, futhark_entry_look(ctx, &found, i); futhark_context_sync(ctx));
  TIME("100 MB in", 1, futhark_free_f32_1d(ctx, futhark_new_f32_1d(ctx, data, LARGE)));
  TIME("100 MB out", 1, futhark_values_f32_1d(ctx, large, data));
}`;

const drivers = { opencl: "-lOpenCL", cuda: `${cudaFlags(scratch)} -lcuda -lcudart -lnvrtc` };

function measure(name, compiler, flags = "") {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  const shell = (line, input) =>
    execFileSync("sh", ["-c", line], { cwd, input, encoding: "utf8", maxBuffer: Infinity });
  function milliseconds(line, rounds, input) {
    const times = Array.from({ length: rounds }, () => {
      const start = performance.now();
      shell(line, input);
      return performance.now() - start;
    });
    return Math.min(...times);
  }
  writeFileSync(join(cwd, "p.fut"), program);
  writeFileSync(join(cwd, "host.c"), host);
  writeFileSync(join(cwd, "two"), "1 2");
  const figures = {
    "--library (ms)": milliseconds(`${compiler} ${backend} --library p.fut`, 2),
    "cc -O2 (ms)": milliseconds(`cc -O2 -w host.c p.c ${flags} -lm -lpthread`, 1),
    ...Object.fromEntries(
      shell("./a.out")
        .trim()
        .split("\n")
        .map((line) => line.split(":")),
    ),
  };
  if (backend !== "c") return figures;
  const calls = `restore two a i32 b i32\n${"call add c a b\nfree c\n".repeat(100_000)}`;
  figures["--server (ms)"] = milliseconds(`${compiler} c --server p.fut`, 2);
  figures["100,000 calls to it (ms)"] = milliseconds("./p > /dev/null", 5, calls);
  return figures;
}

try {
  const ours = measure("kenaz", join(import.meta.dirname, "../../dist/kenaz"));
  const theirs = measure("reference", "futhark", drivers[backend]);
  const row = (name) => [
    name,
    {
      reference: +(+theirs[name]).toFixed(3),
      kenaz: +(+ours[name]).toFixed(3),
      ratio: +(theirs[name] / ours[name]).toFixed(2),
    },
  ];
  for (const name of Object.keys(ours)) {
    const [, title, unit] = /(.*) \((.s)\)$/.exec(name);
    const toMs = unit === "us" ? 0.001 : 1;
    record(`Library: ${title}`, backend, toMs * ours[name], toMs * theirs[name]);
  }
  console.table(Object.fromEntries(Object.keys(ours).map(row)));
} finally {
  rmSync(scratch, { recursive: true });
}
