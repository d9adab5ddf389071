import assert from "node:assert/strict";
import { test } from "node:test";
import { ModuleInstance } from "../../compiler/types/instances.ts";
import { accepted, infers, rejects } from "./checking.ts";

const unit = "module type unit = {type t val x : t}";

infers([
  [`${unit} module a : unit = {type t = u8 def x = 1u8} def y = a.x`, "a.t"],
  [`${unit} module a : unit with t = u8 = {type t = u8 def x = 1u8} def y = a.x`, "u8"],
  [`${unit} module two (p: unit) = {def x = (p.x, p.x)} open two {type t = u8 def x = 1u8} def y = x`, "(u8, u8)"],
  ["module a : {val f : u8 -> u8} = {def f x = x} def y = a.f", "u8 -> u8"],
  [
    "module f (p: {val n : i64}) = {def x = iota p.n} def size = 3i64 module a = f {def n = size} def y = a.x",
    "[n]i64",
  ],
  ["module a = {def x = 1u8} def x = true def y = (a.(x), x)", "(u8, bool)"],
]);

rejects([
  [`${unit} module a : unit = {type t = u8 def x = 1u8} def y = a.x + 1`, "has type a.t"],
  [
    `${unit} module f (p: unit) : unit = p module z = {type t = u8 def x = 1u8} module a = f z module b = f z def y = [a.x, b.x]`,
    "has type b.t",
  ],
  [`${unit} module a : unit = {type t = u8}`, "lacks the value `x`"],
  [`${unit} module a : unit = {type~ t = []u8 def x = [1u8]}`, "more lifted"],
  ["module a : {val f 'a : a -> a} = {def f (x: u8) = x}", "must have type a -> a"],
  ["module a : {val f : [2]u8 -> u8} = {def f (x: *[2]u8) = x[0]}", "consumes its argument"],
  ["module a : {type t [n]} = {type t [n] = [n + 1]u8}", "whose size is exactly `n`"],
  ["module type s = {val f : []u8 -> u8}", "must name every size"],
  ["module a = {local def x = true} def y = a.x", "has no name `x`"],
  ["module f (p: {}) = {def x = true} def y = f.x", "is a parametric module"],
  ["module a = {entry x = true}", "inside a module"],
  ["def x = true def x = false", "defined twice"],
]);

/** Follows a constant that only names another, and so on, to a literal. */
function valueOfMain(text) {
  let found = { definition: accepted(text).entryDefinitions[0], instance: new ModuleInstance() };
  while (found.definition.body.kind === "name") found = found.instance.value(found.definition.body.variable);
  return found.definition.body.value;
}

test("resolves names through curried, higher-order and ascribed parametric modules", () => {
  const modules = `${unit}
    module one = {type t = u8 def x = 1u8}
    module two = {type t = u8 def x = 2u8}
    module first (a: unit) (b: unit) = {type t = a.t def x = a.x}
    module second (a: unit) (b: unit) : unit = {local def y = b.x type t = b.t def x = y}
    module choose (f: unit -> unit -> unit) = f one two
    module both = {module a = choose first module b = choose second}`;
  assert.equal(valueOfMain(`${modules} def main = both.a.x`), 1n);
  assert.equal(valueOfMain(`${modules} def main = both.b.x`), 2n);
  assert.equal(valueOfMain(`${modules} module m = first (first two one) one def main = m.x`), 2n);
});

test("checks parametric modules that double at each level without expanding them", () => {
  const levels = Array.from({ length: 100 }, (_, n) => `module f${n + 1} (p: unit) : unit = f${n} (f${n} p)`);
  accepted(`${unit} module f0 (p: unit) = p ${levels.join("\n")} module m = f100 {type t = u8 def x = 1u8}`);
});
