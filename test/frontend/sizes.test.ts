import assert from "node:assert/strict";
import { test } from "node:test";
import { formatDiagnostic } from "../../compiler/syntax/diagnostics.ts";
import { showSize } from "../../compiler/types/show.ts";
import { accepted, errorsIn, infers, rejects } from "./checking.ts";

infers([
  ["def f [n] (a: [n]u8) = a ++ a[1:]", "[n]u8 -> *[n + (n - 1)]u8"],
  ["def f (a: []u8) (b: []u8) = zip a b", "[d₁]u8 -> [d₁]u8 -> *[d₁](u8, u8)"],
  ["def f n = let m = n * 2 in iota m", "(n: i64) -> *[n * 2]i64"],
  ["def f (i: i64) j = i..<j", "(i: i64) -> (j: i64) -> *[j - i]i64"],
  ["def f [n] (a: [n]u8) = a[::2]", "[n]u8 -> ?[k].[k]u8"],
  ["def f [n] (a: [n]u8) = a |> filter (> 0)", "[n]u8 -> ?[k].[k]u8"],
  ["def f (n, _: bool) = (iota n, iota (n + 1))", "(i64, bool) -> ?[k].(*[k]i64, *[k + 1]i64)"],
  ["def f b = if b then [[1u8]] else [[1], [2]]", "bool -> ?[k].*[k][1]u8"],
  ["def f [n] b (a: [n]u8) = if b then a else rep 0", "bool -> [n]u8 -> [n]u8"],
  ["def f [n] (a: [n]u8) = loop a for _i < 2 do reverse a", "[n]u8 -> [n]u8"],
  ["def f [n] (a: [n]u8) = loop a for _i < 2 do tail a", "[n]u8 -> ?[k].[k]u8"],
  ["def f [n] (a: [n]u8) = (loop (x, y) = (a, a) for _i < 2 do (y, x)).0", "[n]u8 -> [n]u8"],
  ["def f [n] (a: [n]u8) m = a :> [m]u8", "[n]u8 -> (m: i64) -> [m]u8"],
  ["def f (r: {a: [2]u8}) = r with a = [1, 2, 3]", "{a: [2]u8} -> {a: *[3]u8}"],
  ["def f n : #no | #yes ([]i64) = let m = n + 1 in #yes (iota m)", "(n: i64) -> #no | #yes ([n + 1]i64)"],
  ["def odd = filter (> 0) [1u8] def f = zip odd odd", "[odd'size](u8, u8)"],
]);

rejects([
  ["def f [n] (a: [n]u8) : [1 + n]u8 = a ++ [0]", "has length n + 1"],
  ["def f (a: []u8) = zip a (filter (> 0) a)", "a size in the result of `filter`"],
  ["def f n = map iota (iota n)", "may differ from call to call"],
  ["def f = [[1], [2, 3]]", "has length 2"],
  ["def f a n = zip a (iota n)", "bound before `n`"],
  ["def f (n: i64, _: bool) (a: [n]u8) = a", "only part of a parameter"],
  ["def f [n] (x: u8) = x", "is not used in the type"],
  ["def f (a: []u8) : u8 = if null a then 0 else f (tail a)", "a recursive call can change only"],
  ["def f (a: []u8) = length <| filter (> 0) a", "not been computed yet"],
  ["def f = length (rep 0u8)", "cannot tell the size"],
  ["def f [n] (a: [n]u8) = loop (b: [n]u8) = a for _i < 2 do tail b", "the body of this loop"],
  ["def f = let [n] (a: [n + 1]u8) = [1] in a", "not the size of any array"],
  ["type row = []f32", "`type~`"],
  ["def f (g: (n: i64) -> [n]u8) = g 1 def h = f (\\n -> replicate (n + 1) 0)", "n + 1 where n is needed"],
]);

test("shows both arrays of a mismatch, where their sizes come from, and the fix", () => {
  const [error] = errorsIn(`def distance [d]
  [k] (point: [d]f32) (centre: [k]f32) =
  map2 (-) point centre`);
  assert.equal(
    formatDiagnostic(error),
    `error: these arrays may differ in length
  ┌ main.fut:3:18
  │ map2 (-) point centre
  │          ───── ────── has length k, from line 2
  │          has length d, from line 1
  = if they are always equal, say so: (centre :> [d]f32)`,
  );
});

test("binds an unknown size where it arises, and passes it on as a size argument", () => {
  const [{ body }] = accepted("def f (a: []u8) = length (filter (> 0) a)").files.at(-1).definitions;
  const [argument] = body.arguments;
  assert.equal(argument.kind, "unpack");
  assert.equal(body.function.sizeArguments[0].variable, argument.sizes[0]);
  assert.equal(body.function.typeArguments[0].name, "u8");
});

test("gives a recursive use its own size arguments", () => {
  const text = "def f [n] (a: [n]u8) : u8 = if n == 0 then 0 else f (tail a)";
  const [{ body }] = accepted(text).files.at(-1).definitions;
  assert.deepEqual(body.else.function.sizeArguments.map(showSize), ["n - 1"]);
});

infers([
  ["def f [n] (a: [n]u8) = if n < 2 then a else f a[:1] ++ f a[1:]", "[n]u8 -> ?[k].[k]u8"],
  ["def f [n] (a: [n]u8) = if n == 0 then a else f (tail a)", "[n]u8 -> ?[k].[k]u8"],
  ["def f (n: i64) = if n == 0 then [1u8] else head (map f [n - 1])", "i64 -> *[1]u8"],
]);
