import assert from "node:assert/strict";
import { test } from "node:test";
import { compiled } from "./compile.ts";

const strategies = (text, backend) => compiled(text, backend).map.kernels.map(({ strategy }) => strategy);
const waits = (text) => compiled(text).hostCode.match(/kz_read\(/g)?.length ?? 0;

test("a plain map moves its elements by vectors", () => {
  assert.deepEqual(strategies("def main (xs: []f32) ys = map2 (+) xs ys"), ["4 elements per thread, by vectors"]);
});

test("only CUDA relies on progress between blocks", () => {
  const scan = "def main (xs: []i32) = scan (+) 0 xs";
  assert.match(strategies(scan, "cuda").join(), /look-back/);
  assert.doesNotMatch(strategies(scan, "opencl").join(), /look-back/);
});

test("a contraction is tiled whatever its operators", () => {
  const text = `def main [k] (a: [][k]i32) (b: [][k]i32) =
    map (\\x -> map (\\y -> i32.maximum (map2 (^) x y)) b) a`;
  assert.ok(strategies(text).includes("tiles of 128 by 128"));
});

test("scalars that only kernels need stay on the device", () => {
  const scaled = "let top = f32.maximum xs let scale = if top > xs[0] then 1 / top else 1";
  assert.equal(waits(`def main (xs: []f32) = ${scaled} in map (* scale) xs`), 0);
  assert.equal(waits("def main [n] (xs: *[n]i64) = loop xs for i < n do xs with [i] = xs[xs[i] % n]"), 0);
  assert.equal(waits("def main (xs: []i64) = iota (i64.sum xs)"), 1);
});

test("an irregular nest is flattened, and does not fall back on the host", () => {
  const { remarks } = compiled("def main ns = map (\\n -> i64.sum (reverse (scan (+) 0 (iota n)))) ns").map;
  assert.ok(remarks.some(({ message }) => message.startsWith("flattened")));
  assert.ok(!remarks.some(({ message }) => message.includes("on the host")));
});

test("attributes choose among the versions of a nest", () => {
  const nest = (attribute) =>
    strategies(`def main (a: [][]f32) = ${attribute} map (\\row -> let s = f32.sum row in map (/ s) row) a`);
  const all = nest("");
  assert.equal(all[0], "one thread per iteration");
  assert.deepEqual(nest("#[flattening(no_outer)]"), all.slice(1));
  assert.deepEqual(nest("#[flattening(no_intra)]"), all.toSpliced(1, 1));
  assert.deepEqual(nest("#[flattening(only_inner)]"), all.slice(2));
});

test("attributes warn of checks and loops that are left", () => {
  const warnings = (text) => compiled(text, "c").warnings.map(({ message, range }) => [message, range.column]);
  assert.deepEqual(warnings("def main (xs: []i32) i = #[warn(safety_checks)] xs[i]"), [
    ["this needs a safety check at run time", 49],
  ]);
  assert.deepEqual(warnings("def main (xs: []i32) = #[warn(safety_checks)] map (\\i -> xs[i]) (indices xs)"), []);
  assert.deepEqual(warnings("def main (n: i32) = #[unroll] loop x = 1 for i < n do x * 3 + i"), [
    ["this loop cannot be unrolled", 31],
  ]);
  assert.deepEqual(warnings("def main (n: i32) = #[unroll] loop x = n for i < 3 do x * 3 + i"), []);
});
