import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { countStatements, forEachStatement } from "../../compiler/core/traverse.ts";
import { verify } from "../../compiler/core/verify.ts";
import { preludeFolder } from "../../compiler/driver/folders.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { intrinsic } from "../../compiler/lower/intrinsics.ts";
import { lower } from "../../compiler/lower/lower.ts";
import { isError } from "../../compiler/syntax/diagnostics.ts";
import { rangeOf } from "../../compiler/syntax/source.ts";

function lowered(text) {
  const checked = checkFile("test.fut", { "test.fut": text });
  assert.deepEqual(checked.diagnostics.filter(isError), []);
  const program = lower(checked);
  verify(program, "parallel");
  return program;
}

const mainOf = (text) => lowered(text).definitions.at(-1).body.statements;

function all(statements, kind) {
  const found = [];
  forEachStatement(statements, (statement) => statement.operation.kind === kind && found.push(statement));
  return found;
}

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1, at)).join("\n");

const doublings = {
  functions: `def f0 (x: i32) = x * x + 1
    ${lines(40, (k, j) => `def f${k} x = f${j} (f${j} x)`)}
    def main x = f40 x`,
  "higher-order functions": `def f0 (g: i32 -> i32) x = g x * x
    ${lines(40, (k, j) => `def f${k} g x = f${j} g (f${j} g x)`)}
    def main x = f40 (+ x) x`,
  compositions: `def f0 (x: i32) = x * x + 1
    ${lines(40, (k, j) => `def f${k} = f${j} >-> f${j}`)}
    def main x = f40 x`,
  lambdas: `def main (y: i32) = let f0 = \\x -> x * y + 1
    ${lines(40, (k, j) => `let f${k} = \\x -> f${j} (f${j} x)`)}
    in f40 y`,
  modules: `module twice (M: {val f : i32 -> i32}) = {def f x = M.f (M.f x)}
    module m0 = {def f (x: i32) = x * x + 1}
    ${lines(40, (k, j) => `module m${k} = twice m${j}`)}
    def main x = m40.f x`,
};

for (const [name, text] of Object.entries(doublings)) {
  test(`forty ${name} that each use the last twice give a small program`, () => {
    const size = lowered(text).definitions.reduce((sum, { body }) => sum + countStatements(body.statements), 0);
    assert.ok(size < 100_000, `${size} statements`);
  });
}

test("a constant is computed once, outside the loop that uses it", () => {
  const statements = mainOf(`
    def table = map (* 3) (iota 9)
    def main (n: i64) = loop x = 0 for i < n do x + table[i] + table[x]`);
  assert.equal(all(statements, "sweep").length, 2);
  assert.equal(all(all(statements, "loop"), "sweep").length, 0);
});

test("a constant keeps a check that only holds in the branch where it is first used", () => {
  const statements = mainOf(`
    def d = #[opaque] 0i32
    def q = 7 / d
    def main = (if d != 0 then q else 0) + q`);
  assert.equal(statements.filter(({ operation }) => operation.kind === "assert").length, 1);
});

test("a loop over a range makes no array", () => {
  assert.equal(all(mainOf("def main (a: i32) b = loop s = 0 for x in a..<b do s + x"), "sweep").length, 0);
});

test("#[unsafe] leaves out the checks of the functions that it calls", () => {
  const checks = (attribute) =>
    all(mainOf(`def at (xs: []i32) (i: i64) = xs[i] \n def main xs i = ${attribute} at xs i`), "assert").length;
  assert.deepEqual([checks(""), checks("#[unsafe]")], [1, 0]);
});

test("attributes make the outer sweep, the inner one or both sequential", () => {
  const flags = (attribute) =>
    all(mainOf(`def main (xss: [][]i32) = #[${attribute}] map (map (+ 1)) xss`), "sweep").map(
      ({ operation }) => operation.sequential,
    );
  assert.deepEqual(flags("sequential"), [true, true]);
  assert.deepEqual(flags("sequential_outer"), [true, false]);
  assert.deepEqual(flags("sequential_inner"), [false, true]);
});

test("#[unroll] removes a loop of known length", () => {
  const statements = mainOf("def main (x: f32) = #[unroll] loop x for _i < 3 do x * x");
  assert.deepEqual(
    statements.map(({ operation }) => operation.kind),
    ["primitive", "primitive", "primitive"],
  );
});

test("branches whose type has one size give arrays of that size", () => {
  const [branch] = all(
    mainOf("def main (c: bool) (n: i64) = if c then iota (n / 2) else replicate (n / 2) 0"),
    "branch",
  );
  assert.equal(branch.results.length, 1);
});

test("a statement's origin has the chain of calls, through the prelude", () => {
  const [sweep] = all(mainOf("def total (xs: []i32) = reduce (+) 0 xs\ndef main xs = total xs"), "sweep");
  const chain = [];
  for (let { origin } = sweep; origin; origin = origin.caller) {
    chain.push(origin.span.file.isPrelude ? origin.definition : `${origin.definition}:${rangeOf(origin.span).line}`);
  }
  assert.deepEqual(chain, ["reduce", "total:1", "main:2"]);
});

test("an entry point can run unless a parameter is opaque", () => {
  const { entryPoints } = lowered("entry gives (xs: []i32) = zip xs xs\nentry takes (p: {x: i32}) = p.x");
  assert.deepEqual(
    entryPoints.map(({ definition }) => definition),
    ["gives", undefined],
  );
});

test("every intrinsic has an implementation", () => {
  const names = [...readFileSync(join(preludeFolder, "intrinsics.fut"), "utf8").matchAll(/^val (\w+)/gm)].map(
    ([, name]) => name,
  );
  assert.ok(names.length > 100);
  for (const name of names) assert.equal(intrinsic(undefined, name, undefined).kind, "function");
});
