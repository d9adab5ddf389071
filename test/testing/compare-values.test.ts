import assert from "node:assert/strict";
import { test } from "node:test";
import { findDifference } from "../../compiler/testing/compare-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { valueText } from "../../compiler/testing/write-values.ts";

const read = (text, options) => readValues(Buffer.from(text), options);
const reprinted = (text, options) => read(text, options).map(valueText).join(" ");

test("the first element gives an array its type, or else the parameter does", () => {
  assert.equal(reprinted('[1u8, 2] 3 4.5 "a"'), "[1u8, 2u8] 3i32 4.5f64 [97u8]");
  assert.equal(reprinted("[1] 2i8", { elements: [{ element: "f32" }, { element: "i64" }] }), "[1.0f32] 2i8");
});

test("only a number with a suffix wraps, and only where that is asked for", () => {
  assert.equal(reprinted("255i8", { wraps: true }), "-1i8");
  assert.throws(() => read("255i8"), /does not fit in i8/);
  assert.throws(() => read("4294967297", { wraps: true }), /does not fit in i32/);
});

test("a decimal next to a tie is rounded once", () => {
  assert.equal(reprinted("16777217f32 16777217.000000000000000000001f32"), "16777216.0f32 16777218.0f32");
});

const differences = [
  ["[1.001, f64.nan, f64.inf]", "[1.0, f64.nan, f64.inf]", undefined],
  ["[1.0, 1000.0]", "[2.0, 1000.0]", undefined],
  ["[1.0, f64.inf]", "[1.01, f64.inf]", "the result has 1.0f64 at [0], and not 1.01f64"],
  ["f64.nan", "0.0", "the result is f64.nan, and not 0.0f64"],
  ["1000001", "1000000", "the result is 1000001i32, and not 1000000i32"],
  ["0 [[1, 2], [3, 4]]", "0 [[1, 2], [0, 0]]", "result 2 has 3i32 at [1, 0], and not 0i32; 2 of 4 differ"],
  ["empty([0][2]i32)", "empty([0][3]i32)", "the result has type [0][2]i32, and not [0][3]i32"],
  ["1", "1 2", "there is 1 result, and not 2"],
];

for (const [actual, expected, difference] of differences) {
  test(`${actual} against ${expected}`, () => assert.equal(findDifference(read(actual), read(expected)), difference));
}
