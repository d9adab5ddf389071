/** Batches, graphs and kernels compiled for their sizes, in a compiled program on the emulated device. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { kenaz } from "../cli/kenaz.ts";
import { targets } from "../runners/targets.ts";
import { scratch } from "./harness.ts";

const { options, skip } = targets["emulated-cuda"];
const program = `
entry stepped (steps: i32) (xs: []i32) = iterate steps (\\ys -> map2 (+) ys (rotate 1 ys)) xs

#[noinline]
def total (n: i64) = opaque (map (* n) (iota n))
entry growing (most: i64) = loop sum = 0 for n < most do sum + (total (n + 1))[n]

entry failing (bad: i32) (xs: []i64) =
  loop xs for step < 200 do map (\\x -> xs[if step == bad then 99 else x]) xs`;

describe("CUDA launches", { skip }, () => {
  const [source, executable] = ["launches.fut", "launches"].map((name) => join(scratch, name));
  writeFileSync(source, program);
  assert.equal(kenaz(["cuda", source, "-o", executable]).status, 0);
  const run = (entry, input, ...args) =>
    spawnSync(options.runner, [executable, "-e", entry, ...args], {
      input,
      encoding: "utf8",
      env: { ...process.env, MOCK_LOG_GRAPHS: "1", KENAZ_SPECIALISE: "1" },
    });

  test("a loop's launches become graphs within one call, and give the same result", () => {
    let expected = [1, 2, 4];
    for (let step = 0; step < 250; step++) expected = expected.map((x, at, all) => (x + all[(at + 1) % 3]) | 0);
    const { stdout, stderr } = run("stepped", "250 [1, 2, 4]");
    assert.equal(stdout, `[${expected.join("i32, ")}i32]\n`);
    assert.match(stderr, /a graph of 60 launches/);
  });

  test("a kernel whose size keeps changing is compiled only a few times, and each is cached", () => {
    const cache = join(scratch, "launches.cache");
    const sum = "2660i64\n";
    assert.equal(run("growing", "20", "--cache-file", cache).stdout, sum);
    const contents = readFileSync(cache);
    const { stdout, stderr } = run("growing", "20", "-L", "--cache-file", cache);
    assert.equal(stdout, sum);
    assert.ok(stderr.match(/^Took kernels/gm).length <= 5);
    assert.ok(readFileSync(cache).equals(contents));
  });

  test("the first failure is reported, whichever launch of a batch it is in", () => {
    for (const bad of [0, 59, 60, 121])
      assert.match(run("failing", `${bad} [1, 0]`).stderr, /Index \[99\] out of bounds/);
    assert.equal(run("failing", "-1 [1, 0]").status, 0);
  });
});
