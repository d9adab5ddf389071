import assert from "node:assert/strict";
import { test } from "node:test";
import { compiled } from "./compile.ts";

const remarks = (text) =>
  compiled(text, "c")
    .map.remarks.map(({ message }) => message)
    .join("\n");
const code = (text) => compiled(text, "c").hostCode;

test("a sum of floats is kept in lanes, but a loop's order is not changed", () => {
  assert.match(remarks("def main (xs: []f32) = f32.sum xs"), /16 iterations at once/);
  assert.doesNotMatch(remarks("def main (xs: []f32) = loop s = 0 for x in xs do s + x"), /at once/);
});

test("lanes go through a while loop together, unless it can fail", () => {
  const nest = (step) => `def main (xs: []i64) = map (\\x -> loop x while x < 100 do ${step}) xs`;
  assert.match(remarks(nest("x * 2 + 1")), /16 iterations at once/);
  assert.doesNotMatch(remarks(nest("xs[x]")), /at once/);
});

test("a contraction runs in panels", () => {
  const text = "def main [k] (a: [][k]i32) (b: [][k]i32) = map (\\x -> map (\\y -> i32.maximum (map2 (^) x y)) b) a";
  assert.match(remarks(text), /in panels/);
});

test("a stencil's edges run apart", () => {
  assert.match(remarks("def main [n] (xs: [n]f32) = tabulate n (\\i -> xs[(i - 1) % n] + xs[i])"), /edges run apart/);
});

test("a read that is in bounds in any case leaves its branch", () => {
  const isEarly = (index) => {
    const text = code(
      `def main [n] (xs: [n]i8) (ys: [n]i8) = tabulate n (\\i -> xs[i] == 2 && #[unsafe] ys[${index}] == 1)`,
    );
    return !/if \([^]*= ys_\d+\[/.test(text.slice(text.indexOf("for (")));
  };
  assert.ok(isEarly("i"));
  assert.ok(!isEarly("i + 1"));
});

test("a filter stores without a branch", () => {
  assert.match(code("def main (xs: []i32) = filter (> 0) xs"), /kz_store_if/);
});

test("functions for vectors are used only where a loop can be a vector", () => {
  assert.match(code("def main (xs: []f32) = map f32.exp xs"), /kz_vector_exp/);
  assert.doesNotMatch(
    code("def main (xs: []f32) = scan (\\x y -> f32.log (f32.exp x + f32.exp y)) (-f32.inf) xs"),
    /kz_vector/,
  );
});

test("a vector takes both sides of a branch that only computes", () => {
  const choice = (other) => code(`def main (xs: []f32) i = map (\\x -> if x > 0 then f32.log x else ${other}) xs`);
  assert.match(choice("f32.sqrt (-x) + f32.i64 i"), /kz_vector_log/);
  assert.doesNotMatch(choice("xs[i + i64.f32 x]"), /kz_vector_log/);
});

test("an unsigned division by an invariant is a multiplication", () => {
  assert.match(remarks("def main (xs: []u32) d = map (% d) xs"), /reciprocal/);
});
