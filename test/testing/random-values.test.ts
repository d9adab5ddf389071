import assert from "node:assert/strict";
import { test } from "node:test";
import { byteSize, floatTypes, signedTypes, unsignedTypes } from "../../compiler/syntax/primitive-types.ts";
import {
  dataBytes,
  decodeElement,
  decodeHeader,
  encodeHalf,
  headerBytes,
} from "../../compiler/testing/binary-values.ts";
import { parseShapes, randomValues } from "../../compiler/testing/random-values.ts";

const generate = (shapes, seed = 1) => Buffer.concat([...randomValues(parseShapes(shapes), seed)]);

function elementsOf(shapes) {
  const bytes = generate(shapes);
  const type = decodeHeader(bytes);
  const data = bytes.subarray(headerBytes(type.shape.length));
  assert.equal(data.length, dataBytes(type));
  const size = byteSize[type.element];
  return Array.from({ length: data.length / size }, (_, at) => decodeElement(type.element, data.subarray(at * size)));
}

test("writes the header that the binary format defines, and constants as text", () => {
  assert.equal(
    generate("[0][258]i8 -3i64").toString("latin1"),
    "b\x02\x02  i8\0\0\0\0\0\0\0\0\x02\x01\0\0\0\0\0\0 -3i64\n",
  );
});

test("the seed and the position decide the values", () => {
  assert.deepEqual(generate("[70000]u32"), generate("[70000]u32"));
  assert.notDeepEqual(generate("[8]u32", 2), generate("[8]u32"));
  const pair = generate("[8]u32 [8]u32");
  assert.notDeepEqual(pair.subarray(0, pair.length / 2), pair.subarray(pair.length / 2));
  assert.ok(new Set(elementsOf("[200000]u64")).size === 200000);
});

test("bounded integers take every value within their bounds, and no other", () => {
  const distinct = (shapes) => [...new Set(elementsOf(shapes))].sort((a, b) => (a < b ? -1 : 1));
  for (const type of signedTypes) assert.deepEqual(distinct(`[500]${type}:-2..1`), [-2n, -1n, 0n, 1n]);
  for (const type of unsignedTypes) assert.deepEqual(distinct(`[500]${type}:254..255`), [254n, 255n]);
  assert.deepEqual(distinct("[99]u64:18446744073709551614..18446744073709551615"), [2n ** 64n - 2n, 2n ** 64n - 1n]);
  assert.deepEqual(distinct("[99]bool"), [false, true]);
});

test("floats are spread evenly", () => {
  for (const type of floatTypes) {
    for (const [bounds, low, high] of [
      ["", 0, 1],
      [":-8..-4.0", -8, -4],
    ]) {
      const values = elementsOf(`[100][100]${type}${bounds}`);
      assert.ok(values.every((value) => value >= low && value <= high));
      const inFirstQuarter = values.filter((value) => value < low + (high - low) / 4).length;
      assert.ok(Math.abs(inFirstQuarter - 2500) < 200, `${type}${bounds}: ${inFirstQuarter}`);
    }
  }
});

test("every finite f16 survives decoding and encoding", () => {
  for (let bits = 0; bits < 0x7c00; bits++) {
    assert.equal(encodeHalf(decodeElement("f16", Buffer.from([bits & 255, bits >> 8]))), bits);
  }
  assert.equal(encodeHalf(-2), 0xc000);
});

test("shapes may be typed loosely", () => {
  assert.deepEqual(parseShapes(" [ 1_000 ] [3] f32\r\n\t16i64 "), [{ element: "f32", shape: [1000, 3] }, "16i64"]);
});

test("bad shapes are named", () => {
  for (const [shapes, message] of [
    ["[n]f32", /"\[n\]f32" is neither/],
    ["[10]float", /neither/],
    ["[10]u8:0..256", /not values of type u8/],
    ["[10]i32:0.5..2", /not values of type i32/],
    ["[10]f32:2..1", /lower bound/],
    ["[99999999999999999999]f32", /too large/],
  ]) {
    assert.throws(() => parseShapes(shapes), { name: "SyntaxError", message });
  }
});
