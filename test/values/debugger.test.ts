import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { debug } from "../../compiler/driver/debugger.ts";
import { readValues } from "../../compiler/testing/read-values.ts";

const path = resolve("stepped.fut");
const text = `def square (x: i32) =
  let y = x * x
  in y
def main (xs: []i32) (i: i64) =
  let ys = map (\\x -> square x) xs
  let all = iota 1000
  in ys[i] + i32.i64 all[1]
`;
const ask = (from, move, { lines = [], input = "[2, 3] 1i64", expression } = {}) =>
  debug(
    { path, unsaved: { [path]: text }, entry: "main", inputs: readValues(Buffer.from(input)) },
    { from, move, breakpoints: lines.map((line) => ({ file: path, line })), expression },
  );
const linesOf = ({ stack }) => stack.map(({ source }) => source.line);
const variable = ({ stack }, name) => stack[0].variables.find((it) => it.name === name);

test("steps go into calls, over them and out of them", () => {
  const first = ask(-1, "into");
  assert.deepEqual(linesOf(first), [5]);
  assert.deepEqual(linesOf(ask(first.step, "over")), [6]);
  const inside = ask(ask(first.step, "into").step, "into");
  assert.deepEqual(linesOf(inside), [2, 5, 5]);
  assert.deepEqual(variable(inside, "x"), { name: "x", type: "i32", text: "2" });
  assert.equal(variable(ask(inside.step, "out"), "x").text, "3");
});

test("a breakpoint stops each call, and its own line only once", () => {
  const first = ask(-1, "on", { lines: [3] });
  const second = ask(first.step, "on", { lines: [3] });
  assert.deepEqual(
    [first, second].map((stop) => variable(stop, "y").text),
    ["4", "9"],
  );
  assert.deepEqual(ask(second.step, "on", { lines: [3] }).results, [{ name: "result", type: "i32", text: "10" }]);
  assert.equal(ask(ask(-1, "on", { lines: [5] }).step, "on", { lines: [5] }).reason, "end");
});

test("a failure stops with the variables in reach, and long arrays are cut short", () => {
  const stop = ask(-1, "on", { input: "[2, 3] 5i64", expression: { text: "square ys[0] + 1", frame: 0 } });
  assert.match(stop.failure, /Index \[5\] out of bounds/);
  assert.equal(stop.answer.text, "17");
  assert.match(variable(stop, "all").text, /^\[0, 1, .*39, …\]$/);
  assert.match(ask(0, "stay", { expression: { text: "ys", frame: 0 } }).answer, /error.*ys/);
});
