import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { encodeHeader } from "../../compiler/testing/binary-values.ts";
import { previewResults } from "../../profiles/result-preview.ts";
import { temporaryFolder } from "./samples.ts";

const path = join(temporaryFolder(), "output");
const value = (element, shape, data) => Buffer.concat([encodeHeader({ element, shape }), new Uint8Array(data.buffer)]);

function previews(...values) {
  writeFileSync(path, Buffer.concat(values));
  return previewResults(path);
}

test("small results are shown whole, in Futhark's notation", () => {
  const shown = previews(
    value("f32", [6], new Float32Array([0.1, -0, 3, 1e30, -Infinity, NaN])),
    value("u64", [], new BigUint64Array([2n ** 64n - 1n])),
    value("bool", [2, 2], new Uint8Array([1, 0, 0, 1])),
    value("f16", [], new Uint16Array([0xbe00])),
    value("i8", [3, 0], new Int8Array()),
  );
  assert.deepEqual(
    shown.map(({ text }) => text),
    [
      "[0.1f32, -0.0f32, 3.0f32, 1e+30f32, -f32.inf, f32.nan]",
      "18446744073709551615u64",
      "[[true, false],\n [false, true]]",
      "-1.5f16",
      "empty([3][0]i8)",
    ],
  );
  assert.ok(shown.every(({ truncated }) => !truncated));
});

test("a large result is cut in every dimension", () => {
  const [{ text, type, truncated }] = previews(
    value(
      "i32",
      [100, 100],
      new Int32Array(10_000).map((_, at) => at),
    ),
  );
  assert.deepEqual([type, truncated], ["[100][100]i32", true]);
  assert.match(text, /^\[\[0i32, 1i32, .*, 30i32, \.\.\.\],\n \[100i32, .*3030i32, \.\.\.\],\n \.\.\.\]$/s);
});

test("output that stops short is refused", () => {
  previews(value("i32", [4], new Int32Array(4)));
  truncateSync(path, 20);
  assert.throws(() => previewResults(path), /not in Futhark's binary format/);
});
