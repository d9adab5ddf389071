import assert from "node:assert/strict";
import { test } from "node:test";
import { environment, file, kenaz } from "./kenaz.ts";

const programs = {
  IN_PLACE_LOWERING: "def main (a: *[2][1000]i32) (xs: [1000]i32) = a with [1] = map (\\x -> x / 3) xs",
  MEMORY_BLOCK_MERGING_COALESCING:
    "def main (a: [2][1000]i32) (xs: [1000]i32) = map (\\row -> scan (+) 0 (map2 (+) row xs)) a",
  MEMORY_BLOCK_MERGING_REUSE: `def step (xs: [1000]i32) = scan (+) 0 (reverse xs)
    def main (_: [2][1000]i32) xs = step (step (step (step xs)))`,
};

for (const [variable, text] of Object.entries(programs)) {
  test(`${variable}=0 takes more memory for the same result`, () => {
    file(`${variable}.fut`, text);
    const [on, off] = ["1", "0"].map((value) => {
      const args = [
        "profile",
        `${variable}.fut`,
        "--backend",
        "c",
        "--runs",
        "1",
        "--json",
        "--random",
        "[2][1000]i32 [1000]i32",
      ];
      return JSON.parse(kenaz(args, { env: { ...environment, [variable]: value } }).stdout);
    });
    assert.deepEqual(off.results, on.results);
    assert.ok(off.peakBytes >= on.peakBytes + 4000, `${off.peakBytes} against ${on.peakBytes}`);
  });
}

test("a switch that is neither 0 nor 1 is refused", () => {
  file("switched.fut", "def main (x: i32) = x");
  const { status, stderr } = kenaz(["c", "switched.fut"], { env: { ...environment, IN_PLACE_LOWERING: "off" } });
  assert.equal(status, 1);
  assert.match(stderr, /IN_PLACE_LOWERING must be 0 or 1/);
});
