import assert from "node:assert/strict";
import { test } from "node:test";
import { printProgram } from "../../compiler/core/print.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { lower } from "../../compiler/lower/lower.ts";

test("the IR prints with the source's names, and with nested blocks indented", () => {
  const source = "def main [n] (xs: [n]i32) = let total = reduce (+) 0 xs in total";
  const text = printProgram(lower(checkFile("test.fut", { "test.fut": source })));
  assert.match(text, /^def main\(xs_\d+: \[n_\d+\]i32, n_\d+: i64\) \{$/m);
  assert.match(text, /^ {2}total_\d+: i32 = sweep \w+ < n_\d+ \{\n {4}\w+: i32 = xs_\d+\[\w+\]$/m);
  assert.match(text, /\} reduce commutative \(0i32\)/);
});
