import assert from "node:assert/strict";
import { test } from "node:test";
import { CheckCache, checkProgram } from "../../compiler/check.ts";
import { formatDiagnostic, isError } from "../../compiler/syntax/diagnostics.ts";
import { accepted, check, errorsIn, readPrelude, rejects } from "./checking.ts";

test("the whole prelude is well-typed, also the parts that no program has used", () => {
  const { diagnostics, files } = checkProgram("copy/prelude.fut", readPrelude);
  assert.deepEqual(diagnostics.filter(isError).map(formatDiagnostic), []);
  assert.ok(files.find(({ source }) => source.path === "copy/math.fut").definitions.length > 100);
});

const library = {
  "lib/a.fut": 'import "../b" def x = y entry hidden = y',
  "b.fut": "def y = true",
};

test("imports relative to the importing file, and takes entry points from the main file alone", () => {
  const { files, entryPoints } = accepted('import "lib/a" def main = x', library);
  assert.deepEqual(
    files.filter(({ source }) => !source.isPrelude).map(({ source }) => source.path),
    ["b.fut", "lib/a.fut", "main.fut"],
  );
  assert.deepEqual(
    entryPoints.map(({ name }) => name),
    ["main"],
  );
  assert.match(errorsIn('import "lib/a" def main = y', library)[0].message, /unknown name `y`/);
});

test("reports a missing file or a circle once", () => {
  const messages = (text, others) => errorsIn(text, others).map(({ message }) => message);
  assert.deepEqual(messages('import "gone" def main = x'), ["cannot find the file gone.fut"]);
  assert.deepEqual(messages('import "b"', { "b.fut": 'import "main"' }), [
    "files cannot import each other in a circle",
  ]);
  assert.deepEqual(messages(undefined), ["cannot read main.fut"]);
});

test("checks again only what changed and what imports it", () => {
  const cache = new CheckCache();
  const text = 'import "lib/a" def main : bool = x';
  const before = check(text, library, cache).files;
  const after = check(`${text} `, library, cache).files;
  assert.deepEqual(
    after.filter((file) => !before.includes(file)).map(({ source }) => source.path),
    ["main.fut"],
  );
  const [error] = check(`${text} `, { ...library, "b.fut": "def y = 1u8" }, cache).diagnostics;
  assert.match(error.message, /must have type bool/);
});

test("describes what an entry point takes and gives", () => {
  const [{ parameters, results }] = accepted(`
    module id : {type t val make : i64 -> t} = {type t = [2]i64 def make n = [n, n]}
    entry f [n] (a: *[n][3]f32) (b: []u8) (p: {x: bool}) = \\m -> (a, id.make m, (b, p))`).entryPoints;
  assert.deepEqual(parameters, [
    { name: "a", type: "[n][3]f32", element: "f32", shape: ["n", 3], consumed: true },
    { name: "b", type: "[]u8", element: "u8", shape: [null], consumed: false },
    { name: "p", type: "{x: bool}", element: undefined, shape: [], consumed: false },
    { name: "", type: "i64", element: "i64", shape: [], consumed: false },
  ]);
  assert.deepEqual(
    results.map(({ type, element }) => [type, element]),
    [
      ["[n][3]f32", "f32"],
      ["[2]i64", "i64"],
      ["([]u8, {x: bool})", undefined],
    ],
  );
});

rejects([
  ["entry f x = x", "cannot be polymorphic"],
  ["entry f (g: u8 -> u8) = g 1", "cannot take or return functions"],
  ["entry f [n] (a: [2 * n]u8) = a", "cannot learn the size `n`"],
]);
