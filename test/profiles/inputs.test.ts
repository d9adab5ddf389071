import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkFile } from "../../compiler/driver/sources.ts";
import { offeredInputs } from "../../profiles/inputs.ts";
import { temporaryFolder } from "./samples.ts";

const folder = temporaryFolder();
const path = join(folder, "program.fut");
const offersFor = (text) => offeredInputs(path, text, checkFile(path, { [path]: text }).entryPoints[0]);

test("the input offered for a type has sizes that agree and small positive scalars", () => {
  for (const [parameters, shapes] of [
    ["(xs: []f32) (ys: []u32)", "[10000]f32 [10000]u32"],
    ["[n] (a: [n][n]f64) (x: [n]f64) (scale: f32) (fast: bool)", "[256][256]f64 [256]f64 0.5f32 true"],
    ["(points: [][3]f32) (steps: i32)", "[10000][3]f32 10i32"],
    ["(n: i64) (k: i64) (xs: [n]i32)", "10000i64 10i64 [10000]i32:1..99"],
    ["(indices: [][][]i64)", "[32][32][32]i64:1..31"],
    ["(n: i64)", "10i64"],
  ]) {
    assert.deepEqual(offersFor(`def main ${parameters} = 0i32`)[0].input, { kind: "random", shapes });
  }
});

test("a test block's usable inputs come first, with those too small to time last", () => {
  writeFileSync(join(folder, "here.in"), "[1]");
  const offers = offersFor(`-- ==
-- nobench input { [1] }
-- input { empty([0]i32) } error: bounds
-- input @ absent.in
-- script input { make 3 }
-- "from disk" input @ here.in
-- random input { [50]i32 }
-- entry: other
-- input { [2] }
def main (xs: []i32) = xs[0]`);
  assert.deepEqual(
    offers.map(({ origin, label }) => `${origin} ${label}`),
    ["test make 3", "test from disk", "test [50]i32", "test [1]", "type [10000]i32:1..99", "type [1000000]i32:1..99"],
  );
  assert.deepEqual(offers[1].input, { kind: "file", path: join(folder, "here.in") });
});

test("nothing is offered for an opaque parameter", () => {
  assert.deepEqual(offersFor("type shape = #dot | #disc f32\ndef main (_: shape) = 0i32"), []);
});
