import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { command, environment, file, kenaz } from "./kenaz.ts";

const source = [
  "def scale (by: f32) (xs: []f32) = #[break] map (* by) xs",
  "def main (by: f32) (xs: []f32) = (#[trace(size)] length xs, scale (by + 1) xs)",
  "entry first (xs: []i32) = {head = xs[0]}",
];
const path = file("with space.fut", `\ufeff${source.join("\r\n")}`);

function outcome(args, input) {
  const { status, stdout, stderr } = kenaz(args, { input });
  return [status, stdout, stderr];
}

test("run reads arguments, and prints traces and results", () => {
  assert.deepEqual(outcome(["run", path], "\ufeff1 -- é\r\n[1, 2.5]"), [0, "size: 2\n2i64\n[2.0f32, 5.0f32]\n", ""]);
  assert.deepEqual(outcome(["run", path, "-e", "first"], "[4]"), [0, "{head = 4i32}\n", ""]);
});

test("run exits 1 on bad input and on a failure", () => {
  const failures = {
    "[4294967297]": /does not fit in i32/,
    "[[1]]": /has type \[1\]\[1\]i32/,
    "[1] 2": /takes 1 argument, but was given 2/,
    "empty([0]i32)": /Index \[0\] out of bounds.*with space\.fut:3:/s,
  };
  for (const [input, message] of Object.entries(failures)) {
    const [status, stdout, stderr] = outcome(["run", path, "-e", "first"], input);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, message);
  }
  assert.match(outcome(["run", path, "-e", "last"])[2], /no entry point last\. Choose one with -e: main, first/);
});

test("eval prints each expression's value, and stops at an error", () => {
  assert.deepEqual(outcome(["eval", "-f", path, "scale 2 [1]", "1 + 2"]), [0, "[2.0]\n3\n", ""]);
  const [status, stdout, stderr] = outcome(["eval", "1", "1 + nope", "2"]);
  assert.deepEqual([status, stdout], [2, "1\n"]);
  assert.match(stderr, /nope.*<input 2>:1:5/s);
});

test("the REPL keeps definitions across errors, until a file is loaded", () => {
  const lines = ["let x = #[trace(once)] 20", "x + nope", "def x = x + 1", "x", "x * 2", ":t x", `:load ${path}`, "x"];
  const [status, stdout, stderr] = outcome(["repl"], lines.join("\r\n"));
  assert.deepEqual([status, stdout], [0, "once: 20\n21\n42\ni32\n"]);
  assert.deepEqual(
    stderr.match(/^error: .*/gm).map((line) => /`(.*?)`/.exec(line)[1]),
    ["nope", "x"],
  );
});

test("the REPL waits for a pipe that has no line yet", () => {
  const line = `coproc "$0" repl; for sum in 1+1 2+2; do echo $sum >&"\${COPROC[1]}"; read -r it <&"\${COPROC[0]}"; echo $it; sleep 0.1; done`;
  assert.equal(spawnSync("bash", ["-c", line, command], { env: environment, encoding: "utf8" }).stdout, "2\n4\n");
});

test("at a breakpoint, the variables of each call can be used", () => {
  const lines = ["(main 1 [3]).1", "(by, f32.sum xs)", ":frame 1", "by", ":unbreak", "", "scale 1 [1]"];
  const [, stdout, stderr] = outcome(["repl", path], lines.join("\n"));
  assert.equal(stderr, "");
  assert.match(stdout, /#0 {2}with space\.fut:1:.*\n\(2\.0, 3\.0\)\n.*\n1\.0\n\[6\.0\]\n\[1\.0\]\n$/s);
});
