import assert from "node:assert/strict";
import { test } from "node:test";
import { binaryValue, buildProgram, elementsOf, randomBits } from "./harness.ts";

const { run } = await buildProgram("c");

const accepted = [
  ["echo_i8", "[-128, 127i8, 0x7f, -0b1_0, +1]", "[-128i8, 127i8, 127i8, -2i8, 1i8]"],
  ["echo_u64", "[18446744073709551615, 1_000, 010]", "[18446744073709551615u64, 1000u64, 10u64]"],
  ["echo_i64", "[-9223372036854775808]", "[-9223372036854775808i64]"],
  ["echo_f32", "[1, .5, 1e-20, 0x1.8p1f32, -0.0, 1E3]", "[1.0f32, 0.5f32, 1.0e-20f32, 3.0f32, -0.0f32, 1000.0f32]"],
  ["echo_f32", "[f32.nan, -f32.inf, 0.001, 16777217]", "[f32.nan, -f32.inf, 0.001f32, 16777216.0f32]"],
  ["echo_f32", "[16777217.000000000000000000001]", "[16777218.0f32]"],
  ["echo_f64", "[0.1, 5e-324, 1.7976931348623157e308]", "[0.1f64, 5.0e-324f64, 1.7976931348623157e308f64]"],
  ["echo_f16", "[0.1, 65504]", "[0.1f16, 65500.0f16]"],
  ["echo_bool", "[true,false,]", "[true, false]"],
  ["echo_i32", "[]", "empty([0]i32)"],
  ["matrix", "[[1,2],[3,4]]", "[[1i32, 2i32], [3i32, 4i32]]"],
  ["matrix", "empty( [3] [0]i32 )", "empty([3][0]i32)"],
  ["scalars", "\ufeff-- é\r\n-1-- one\r\n\t1.5\u00a0true", "-1i32\n1.5f16\ntrue"],
];

for (const [entry, input, output] of accepted) {
  test(`reads ${JSON.stringify(input)}`, () => {
    assert.equal(run(["-e", entry], input).stdout, `${output}\n`);
    assert.equal(run(["-e", entry], run(["-e", entry, "-b"], input).bytes).stdout, `${output}\n`);
  });
}

const rejected = [
  ["echo_i32", "[1,\n4294967297]", /argument 1 of echo_i32 \(xs: \[\]i32\) on line 2: 4294967297 does not fit in i32/],
  ["echo_u8", "[-1]", /-1 does not fit in u8/],
  ["echo_i8", "[128]", /128 does not fit in i8/],
  ["echo_u64", "[18446744073709551616]", /does not fit in u64/],
  ["echo_f32", "[1e39]", /does not fit in f32/],
  ["echo_f16", "[65520]", /does not fit in f16/],
  ["echo_i32", "[1i64]", /1i64 does not have type i32/],
  ["echo_i32", "[1.5]", /1.5 does not have type i32/],
  ["echo_f32", "[f64.nan]", /does not have type f32/],
  ["echo_i32", "[1x]", /expected a value of type i32, but found "1x"/],
  ["echo_i32", "[1 2]", /expected "," or "\]", but found "2"/],
  ["echo_i32", "[1", /the input ended/],
  ["echo_i32", "1", /expected "\[" to start an array/],
  ["echo_i32", "[[1]]", /too many dimensions/],
  ["echo_i32", "[1] 2", /expected no more than the 1 argument of echo_i32, but found "2"/],
  ["echo_i32", "[−1]", /typographic minus/],
  ["echo_i32", Buffer.from("\ufeff[1]", "utf16le"), /UTF-16/],
  ["matrix", "[[1],[2,3]]", /irregular/],
  ["matrix", "[]", /needs its whole shape/],
  ["matrix", "empty([1][1]i32)", /needs a size that is 0/],
  ["matrix", "empty([0]i32)", /the value has type \[0\]i32/],
  ["scalars", "1 1,5 true", /argument 3 .* a point starts a fraction/],
  ["scalars", "1", /argument 2 of scalars \(b: f16\).*the input ended/],
  ["echo_i32", binaryValue("f32", [1], new Float32Array(1)), /the value has type \[1\]f32/],
  ["echo_i32", binaryValue("i32", [2], new Int32Array(1)), /ends in the middle/],
  ["echo_i32", binaryValue("i32", [2 ** 62], new Int32Array(1)), /Out of memory/],
  ["echo_bool", binaryValue("bool", [1], Uint8Array.of(2)), /neither 0 nor 1/],
  ["opaque", "", /takes a value of type \{x: \[\]i32\}/],
  ["absent", "", /no entry point "absent"[^]*echo_i8/],
];

for (const [entry, input, message] of rejected) {
  test(`${entry} refuses with ${message}`, () => {
    const { status, stdout, stderr } = run(["-e", entry], input);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, message);
  });
}

test("an opaque result is left out, with a remark", () => {
  const { status, stdout, stderr } = run(["-e", "opaque_result"], "1 2 true");
  assert.deepEqual([status, stdout], [0, "1i32\ntrue\n"]);
  assert.match(stderr, /^Result 2 is not printed: values of type t /);
});

test("text and binary arguments mix", () => {
  const input = Buffer.concat([
    Buffer.from("7\n"),
    binaryValue("f16", [], Uint16Array.of(0x3c00)),
    Buffer.from(" false"),
  ]);
  assert.equal(run(["-e", "scalars"], input).stdout, "7i32\n1.0f16\nfalse\n");
});

const bits = BigUint64Array.from({ length: 50_000 }, randomBits(1));
const samples = {
  f16: Uint16Array.from({ length: 0x7c00 }, (_, index) => index),
  f32: new Float32Array(bits.buffer).filter(Number.isFinite),
  f64: new Float64Array(bits.buffer).filter(Number.isFinite),
};

for (const [type, values] of Object.entries(samples)) {
  test(`${type} values survive printing and reading`, () => {
    const original = binaryValue(type, [values.length], values);
    const text = run(["-e", `echo_${type}`], original).stdout;
    assert.ok(run(["-e", `echo_${type}`, "-b"], text).bytes.equals(original));
  });
}

test("f64 text means what it does to JavaScript, in both directions", () => {
  const values = samples.f64;
  const printed = run(["-e", "echo_f64"], binaryValue("f64", [values.length], values)).stdout;
  assert.deepEqual(Float64Array.from(JSON.parse(printed.replaceAll("f64", ""))), values);
  assert.deepEqual(elementsOf(run(["-e", "echo_f64", "-b"], `[${values.join()}]`).bytes, Float64Array), values);
});
