import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { file, folder, kenaz } from "./kenaz.ts";

const program = (name, block, code) => file(name, `-- ==\n${block.map((line) => `-- ${line}\n`).join("")}${code}\n`);
const third = "def main (xs: []i32) = xs[2]";

function outcome(...args) {
  const { status, stdout, stderr } = kenaz(["test", ...args]);
  return `${status}: ${stdout}${stderr}`;
}

file("good/data/long.in.gz", gzipSync("[7, 8, 9]"));
program(
  "good/index.fut",
  [
    "input { [1, 2, 3] } output { 3 }",
    "input @ data/long.in.gz output { 9 }",
    "input { [1] } error: out of bounds",
    'script input { reversed ($loaddata "data/long.in.gz") } output { 7 }',
    "random input { [5]i32 } auto output",
    "slow input { [0, 0, 0] } output { 0 }",
  ],
  `${third}\nentry reversed (xs: []i32) = reverse xs`,
);
program("good/inner/ill-typed.fut", ["error: some other compiler's words"], "def main = 1 + true");
program("good/off.fut", ["tags { disable }"], "not Futhark");

test("a folder passes compiled and interpreted, in several processes or one", () => {
  assert.match(
    outcome("good", "--concurrency=2"),
    /^0: .*Cases: 5 passed, 1 ran with no result.*Programs: 2 passed, 1 skipped/s,
  );
  assert.match(outcome("-i", "good", "--concurrency=1", "--exclude=slow"), /^0: .*Cases: 5 passed, 1 skipped/s);
  assert.match(outcome("--backend=opencl", "good/index.fut"), /^0: Cases: 6 passed\./);
});

test("each way for a case to go wrong is reported, with status 2", () => {
  const cases = {
    "input { [1, 2, 3] } output { 4 }": "the result is 3i32, and not 4i32",
    "input { [1, 2, 3] } error: bounds": "it should fail, but gave a result",
    "input { [1] } error: zero": 'it should fail with "zero"',
    "input { [1] }": "Error: Index [2] out of bounds",
    "input { [1.5] }": "1.5 does not have type i32",
    "input @ absent.in": "ENOENT",
  };
  program("wrong.fut", Object.keys(cases), third);
  for (const mode of ["-c", "-i"]) {
    const text = outcome(mode, "wrong.fut");
    assert.match(text, /^2: wrong\.fut:/);
    Object.values(cases).forEach((message, at) =>
      assert.ok(text.includes(`main, case on line ${at + 2}: ${message}`), text),
    );
  }
  for (const mode of ["-t", "-I", "-C"]) assert.equal(outcome(mode, "wrong.fut"), "0: Programs: 1 passed.\n");
});

test("faults in the blocks themselves are failures", () => {
  assert.match(outcome("-t", program("open.fut", ["input { 1"], third)), /^2: .*line 2: .*never closed/s);
  assert.match(outcome("-t", program("fine.fut", ["error: .*"], third)), /^2: .*should be rejected/s);
  assert.match(outcome("-i", program("lost.fut", ["entry: gone", "input { 1 }"], third)), /^2: .*no such entry point/s);
  assert.match(outcome("-t", "--strict-wording", "good"), /^2: .*do not match "some other/s);
  assert.match(outcome("nowhere"), /^1: error: There is no file or folder nowhere/);
});

test("options reach the compiler, the runner and the executable", () => {
  program("tuned.fut", ["input { 1i64 } output { 5i64 }"], "def main (x: i64) = let spare = 1i8 in #[param(p)] x");
  file("tuned.fut.tuning", "p=5\n");
  chmodSync(join(folder, file("crash", "#!/bin/sh\nkill -SEGV $$\n")), 0o755);
  assert.match(outcome("tuned.fut"), /^0: /);
  assert.match(outcome("tuned.fut", "--no-tuning"), /^2: .*is 1i64, and not 5i64/s);
  assert.match(outcome("tuned.fut", "--no-tuning", "--pass-option=--param=p=5"), /^0: /);
  assert.match(outcome("tuned.fut", "--runner=./crash"), /^2: .*ended with SIGSEGV/s);
  assert.match(outcome("tuned.fut", "--pass-compiler-option=--Werror"), /^2: .*spare/s);
});

test("a script can pass an opaque value", () => {
  const code = "entry pair (x: i32) = ({a = x, b = 2 * x}, x)\ndef main (r: {a: i32, b: i32}) (y: i32) = r.b + y";
  assert.match(outcome(program("opaque.fut", ["script input { pair 2 } output { 6 }"], code)), /^0: Cases: 1 passed/);
});

test("a case that never ends is stopped", () => {
  program("forever.fut", ["input { 1 }"], "def main (x: i32) = loop x while x != 0 do x | 1");
  assert.match(outcome("-i", "--timeout=1", "forever.fut"), /^2: .*took more than 1 s/s);
});

test("-s counts kernels", () => {
  const sum = (count) =>
    program(
      "sum.fut",
      [`structure gpu { kernels/map ${count} Screma 9 }`],
      "def main (xs: []i32) = map (+ 1) (map (* 2) xs)",
    );
  assert.match(outcome("-s", sum(1)), /^0: Programs: 1 passed/);
  assert.match(outcome("-s", sum(2)), /^2: .*count of kernels\/map is 1, and not 2/s);
});

test("a property's counterexample is made small", () => {
  const code = `#[prop] entry twice (xs: []i32) = reverse (reverse xs) == xs
    #[prop] entry below (xs: []u8) = all (< 20) xs
    #[prop(gen(even), shrink(less), size(9))] entry tiny (x: i64) = x < 5
    entry even (size: i64) (_: u64) = 2 * size
    entry less (x: i64) (_: u64) = x - 2`;
  program("properties.fut", ["property: twice below tiny"], code);
  for (const mode of ["-i", "-c"]) {
    const text = outcome(mode, "--seed=3", "properties.fut");
    assert.match(text, /^2: .*below: it fails for \[20u8\].*--seed=3.*tiny: it fails for 6i64.*1 passed, 2 failed/s);
  }
});

test("compiled code is given records and sums as candidates, and a failing shrinker is replaced", () => {
  const code = `type item = {weight: u8, kind: #none | #some ([2]bool) ()}
    #[prop] entry light (items: []item) = all (\\i -> i.weight < 9 || i.kind != #some [true, true] ()) items
    #[prop(shrink(broken))] entry small (x: u8) = x < 7
    entry broken (x: u8) (_: u64) = x / (x - x)`;
  const text = outcome("--seed=1", program("records.fut", ["property: light small"], code));
  assert.match(text, /light: it fails for \[\{kind = #some \[true, true\] \(\), weight = 9u8\}\]/);
  assert.match(text, /small: it fails for 7u8.*\n.*shrinker failed.*division by zero/);
});
