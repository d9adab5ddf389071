import assert from "node:assert/strict";
import { test } from "node:test";
import { accepted, infers, rejects } from "./checking.ts";

infers([
  ["def f x = x + 1", "i32 -> i32"],
  ["def f x = x * 0.5", "f64 -> f64"],
  ["def f g x = g (g x)", "(t₁ -> t₁) -> t₁ -> t₁"],
  ["def f (x: u8) = let next y = y + 1 in next x", "u8 -> u8"],
  ["def f (x: u8) = let pair y = (y, y) in (pair x, pair true)", "u8 -> ((u8, u8), (bool, bool))"],
  ["def f (p: {x: f32, y: bool}) = (\\q -> q with y = q.x > 0) p", "{x: f32, y: bool} -> {x: f32, y: bool}"],
  ["def f (p: {1: bool, 0: i8}) = p", "(i8, bool) -> (i8, bool)"],
  ["def f b : #no | #yes i8 = if b then #yes 1 else #no", "bool -> #no | #yes i8"],
  ["def f (a: (i32, bool)) = a == a", "(i32, bool) -> bool"],
  ["def f (x: i8) = ??? x + 1f32", "i8 -> f32"],
  ["def gcd a b : i64 = if b == 0 then a else gcd b (a % b)", "i64 -> i64 -> i64"],
  ["def f (x: #a bool | #b) = match x case #a true -> 1u8 case #a false -> 2 case #b -> 3", "#a bool | #b -> u8"],
]);

rejects([
  ["def f (x: i32) : f32 = x", "f32.i32 x"],
  ["def f (x: f32) = x & x", "must be an integer"],
  ["def f (xs: []f32) = lenght xs", "did you mean `length`?"],
  ["def f (p: {mass: f32}) = p.mas", "did you mean `mass`?"],
  ["def f p = p.x", "which other fields"],
  ["def f = #a", "which other constructors"],
  ["def f x y = x != y", "which type is compared"],
  ["def f 'a (x: a) = x == x", "cannot be compared"],
  ["def f x = x x", "contain itself"],
  ["def f (x: i32) = x 1", "not a function"],
  ["def f (xs: []i32) = xs [0]", "leave no space"],
  ["def f (x: i32) = i32.abs x x", "one too many"],
  ["def f = [i32.abs]", "cannot be or hold a function"],
  ["def f b = if b then i32.abs else i32.neg", "cannot be or hold a function"],
  ["def f '~a (x: a) = [x]", "may hide a size"],
  ["def f (x: i32, x: i32) = x", "given twice"],
  ["def f (_x: i32) = _x", "underscore"],
  ["def (||) (a: bool) (b: bool) = a && b", "cannot be redefined"],
  ["def f (x: #a bool | #b) = match x case #a true -> 1 case #b -> 3", "no case for `#a false`"],
  ["def f (x: (i32, bool)) = match x case (0, _) -> 1 case (_, true) -> 2", "no case for `(1, false)`"],
  ["def f (x: #a i32 | #b) = let #a y = x in y", "it misses `#b`"],
  ["def f (g: i32 -> i32) (n: i32) : i32 = if n == 0 then g 0 else f (g >-> g) (n - 1)", "unchanged"],
  ["def f (n: i32) : i32 -> i32 = \\x -> if n == 0 then x else f (n - 1) x", "result of a recursive function"],
]);

const warningsIn = (text) => accepted(text).diagnostics.map(({ message }) => message);

test("warns of what is unused, defaulted or deprecated", () => {
  assert.deepEqual(warningsIn("def f (x: i32) (_y: i32) = 1i32"), ["`x` is never used"]);
  assert.deepEqual(warningsIn("def f x = -x"), ["nothing says which type this has, so it is i32"]);
  assert.deepEqual(warningsIn("def f (a: []u8) = a == a"), ["`==` on arrays is deprecated"]);
  assert.deepEqual(warningsIn("def f (x: f32) = let y = 2 in y > 1 && x > 0"), []);
  assert.deepEqual(warningsIn("def f (a: []i64) = iota a[0]"), []);
});

test("reads a function's own name as an earlier one only where recursion is ill-typed", () => {
  const isRecursive = (text) => accepted(text).files.at(-1).definitions[0].isRecursive;
  assert.equal(isRecursive("def length [n] (xs: [n]u8) : i64 = if n == 0 then 0 else 1 + length (tail xs)"), true);
  const wrapper = "def length (p: {xs: [3]u8}) = length p.xs";
  assert.equal(isRecursive(wrapper), false);
  assert.match(warningsIn(wrapper)[0], /taken to be the earlier `length`/);
});
