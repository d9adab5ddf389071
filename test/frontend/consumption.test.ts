import assert from "node:assert/strict";
import { test } from "node:test";
import { formatDiagnostic } from "../../compiler/syntax/diagnostics.ts";
import { errorsIn, infers, rejects } from "./checking.ts";

infers([
  ["def f (a: [2]u8) = (copy a, a)", "[2]u8 -> (*[2]u8, [2]u8)"],
  ["def f (a: [2]u8) = let b = copy a in (b, b)", "[2]u8 -> ([2]u8, [2]u8)"],
  ["def f (a: *[2]u8) = a with [0] = a[1] with [1] = a[0]", "*[2]u8 -> *[2]u8"],
  ["def f c (a: *[2]u8) = if c then a else a with [0] = 1", "bool -> *[2]u8 -> *[2]u8"],
  ["def f (p: *([2]u8, [2]u8)) = (p.0 with [0] = 1, p.1)", "*([2]u8, [2]u8) -> (*[2]u8, *[2]u8)"],
  ["def f (a: *[2]u8) = loop a for i < length a do a with [i] = 0", "*[2]u8 -> *[2]u8"],
  ["def f (a: *[2]u8) = (loop (x, y) = (a, copy a) for i < 2 do (y, x with [i] = y[0])).0", "*[2]u8 -> *[2]u8"],
  ["def f (a: [2]u8) = let g (b: [2]u8) = map (+ 1) b in g a with [0] = 0", "[2]u8 -> *[2]u8"],
]);

rejects([
  ["def f (a: []u8) = a with [0] = 1", "a parameter without `*`"],
  ["def f (a: []u8) = let g (x: u8) = x in a with [0] = g 1", "a parameter without `*`"],
  ["def table = [1u8] def f (i: i64) = table with [i] = 0", "it is a constant"],
  ["def table = [1u8] def f (i: i64) = table[i:]", "cannot return the constant `table`"],
  ["def f (a: *[]u8) = map (\\i -> (a with [i] = 0)[0]) (iota 2)", "outside this function"],
  ["def f (a: *[]u8) = loop s = 0 for i < 2 do s + (a with [i] = 0)[0]", "outside this loop"],
  ["def f (a: *[]u8) = (a, a with [0] = 1)", "used after it was consumed"],
  ["def f c (a: *[]u8) = (if c then a with [0] = 1 else copy a, a[0])", "used after it was consumed"],
  ["def f (a: *[]u8) = let g i = a[i] let a[0] = 1 in g 0i64", "`g` may share memory with `a`"],
  ["def f (a: *[]i64) = scatter a a [1]", "by the same call"],
  ["def f (a: *[]u8) = a with [:1] = a[1:2]", "written to in place"],
  ["def f (a: []u8) : *[]u8 = reverse a", "declared with `*`"],
  ["def f (a: *[]u8) : (*[]u8, []u8) = (a, a)", "another part of the result"],
  ["def g (_: *([]u8, []u8)) = true def f (a: *[]u8) = g (a, a)", "two parts of this value"],
  ["def f (a: *[]u8) = loop b = a for x in a do b with [0] = x", "in a loop that consumes it"],
  ["def f (a: *[2]u8) (c: [2]u8) = loop a for i < 2 do let a[i] = 0 in c", "its next value may share memory with `c`"],
  ["def f (a: *[2]u8) (c: [2]u8) = loop (a, c) for i < 2 do (c, a with [i] = 0)", "`c` cannot be consumed"],
  ["def f (is: [][1]i64) = map (\\i -> i) (map (flip (scatter [0u8]) [1]) is)", "must not consume anything"],
  ["def g (a: *[2]u8) = a def f (b: *[][2]u8) = map g b", "consumes its argument"],
]);

test("shows the use, the consumption, the alias between them, and the fix", () => {
  const [error] = errorsIn(`def f (grid: *[][]f32) =
  let row = grid[0]
  let grid[1, 1] = 0
  in row`);
  assert.equal(
    formatDiagnostic(error),
    `error: \`row\` is used after it was consumed
  ┌ main.fut:4:6
  │ in row
  │    ─── used here
  ├ main.fut:3:7
  │ let grid[1, 1] = 0
  │     ──── consumed by this update
  = \`row\` may share memory with \`grid\`
  = to keep the old value, consume a copy: (copy grid)`,
  );
});
