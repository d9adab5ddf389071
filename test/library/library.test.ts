import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { traceProgram } from "../../profiles/trace/trace.ts";
import { lacksCuda, scratch } from "../runtime/harness.ts";

const run = promisify(execFile);
const here = (name) => join(import.meta.dirname, name);

/** Builds a library and a host program as a user's Makefile would, in a folder of their own. */
async function build(label, backend, path, host, flags) {
  const folder = join(scratch, label);
  mkdirSync(folder);
  await buildExecutable({ path, backend, output: join(folder, "shapes"), product: "library" });
  copyFileSync(host, join(folder, "host.c"));
  const command = ["-std=c99", "-Wall", "-Wextra", "-Werror", ...flags, "host.c", "shapes.c", "-lm", "-lpthread"];
  await run("cc", command, { cwd: folder });
  return { folder, program: join(folder, "a.out") };
}

const built = {};
const sanitised = (backend) =>
  (built[backend] ??= build(backend, backend, here("shapes.fut"), here("host.c"), ["-fsanitize=address"]));

// PoCL's compiler never frees its own state.
const suppressions = join(scratch, "suppressions");
writeFileSync(suppressions, "leak:libLLVM\nleak:libclang\nleak:libpocl\n");
const env = { ...process.env, LSAN_OPTIONS: `suppressions=${suppressions}:print_suppressions=0` };

for (const backend of ["c", "multicore", "opencl"]) {
  test(`the C API works and leaks nothing: ${backend}`, async () => {
    const { status, stderr } = spawnSync((await sanitised(backend)).program, { env, encoding: "utf8" });
    assert.deepEqual([status, stderr], [0, ""]);
  });
}

test("the C API works on an emulated GPU", { skip: lacksCuda }, async () => {
  const { program } = await build("cuda", "cuda", here("shapes.fut"), here("host.c"), []);
  const { status, stderr } = spawnSync(here("../runners/emulated-cuda"), [program], { encoding: "utf8" });
  assert.deepEqual([status, stderr], [0, ""]);
});

test("the manifest describes entry points and types, and C++ can read the header", async () => {
  const { folder } = await sanitised("c");
  const { entry_points: entries, types } = JSON.parse(readFileSync(join(folder, "shapes.json"), "utf8"));
  assert.deepEqual(entries.shift, {
    cfun: "futhark_entry_shift",
    inputs: [
      { name: "by", type: "point", unique: false },
      { name: "c", type: "cloud", unique: false },
    ],
    output: { type: "cloud", unique: false },
    attributes: ["note(kept)"],
    doc: "Moves every point.",
    tuning_params: [],
  });
  assert.deepEqual([entries.tuned.tuning_params, entries.bump.inputs[0].unique], [["step"], true]);
  assert.deepEqual(types.figure.sum.variants[0].payload, ["point"]);
  assert.equal(types["[]point"].record_array.fields[1].project, "futhark_project_opaque_arr1d_point_y");
  await run("c++", ["-fsyntax-only", "-xc++", "-include", join(folder, "shapes.h"), "/dev/null"]);
});

test("a constant that fails does so when the context is made", async () => {
  const [path, host] = [join(scratch, "constant.fut"), join(scratch, "constant.c")];
  writeFileSync(path, "def table = map (\\i -> 10 / (i - 3)) (iota 5)\ndef main (i: i64) = table[i]");
  const error = "futhark_context_get_error(futhark_context_new(futhark_context_config_new()))";
  writeFileSync(host, `#include "shapes.h"\nint main(void) { return puts(${error}) < 0; }`);
  assert.match((await run((await build("constant", "c", path, host, [])).program)).stdout, /^Error: division by zero/);
});

test("an optimised shared library links, and exports only the API", async () => {
  const [path, output] = [join(scratch, "waves.fut"), join(scratch, "waves")];
  writeFileSync(path, "def main (xs: []f32) = f32.sum (map f32.sin xs)");
  await buildExecutable({ path, backend: "c", output, product: "library" });
  const flags = ["-O3", "-fopenmp-simd", "-shared", "-fPIC", "-Wall", "-Werror", "-Wl,--no-undefined"];
  await run("cc", [...flags, `${output}.c`, "-o", `${output}.so`, "-lm", "-lpthread"]);
  const { stdout } = await run("nm", ["-D", "--defined-only", `${output}.so`]);
  assert.match(stdout, /futhark_entry_main/);
  assert.doesNotMatch(stdout, /kz_/);
});

for (const backend of ["multicore", "opencl"]) {
  test(`a trace of a host program leads to the library's source: ${backend}`, async () => {
    const { program } = await sanitised(backend);
    const { run, sources } = await traceProgram({
      program,
      args: [],
      env: { ASAN_OPTIONS: "detect_leaks=0:malloc_context_size=0" },
    });
    assert.deepEqual(
      [run.status, run.backend, sources.map(({ path }) => path)],
      ["finished", backend, [here("shapes.fut")]],
    );
    const linesOf = (places) => places.filter((place) => place?.file === here("shapes.fut")).map(({ line }) => line);
    assert.ok(linesOf(run.kernels.flatMap((kernel) => kernel.sources)).includes(12));
    assert.ok(linesOf(run.allocations.map(({ source }) => source)).includes(21));
  });
}
