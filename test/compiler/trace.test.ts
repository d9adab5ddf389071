import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { temporaryFolder } from "../profiles/samples.ts";

const text = `def main (xs: []i32) =
  let ys = #[trace] reverse (map (\\x -> #[trace(inner)] x + 1) xs)
  in #[trace(total)] i32.sum ys`;

for (const backend of ["c", "multicore", "opencl"]) {
  test(`#[trace] prints on standard error on ${backend}, but not from a device`, async () => {
    const output = join(temporaryFolder(), "traced");
    await buildExecutable({ path: "traced.fut", overlay: { "traced.fut": text }, backend, output });
    const { stdout, stderr } = spawnSync(output, { input: "[1, 2]", encoding: "utf8" });
    const inner = backend === "opencl" ? "" : "inner: 2i32\ninner: 3i32\n";
    assert.deepEqual([stdout, stderr], ["5i32\n", `${inner}traced.fut:2:12-67: [3i32, 2i32]\ntotal: 5i32\n`]);
  });
}
