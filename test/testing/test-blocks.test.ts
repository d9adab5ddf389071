import assert from "node:assert/strict";
import { test } from "node:test";
import { parseTests } from "../../compiler/testing/test-blocks.ts";

const source = `-- Two lines of description, where the word
-- input { 9 } means nothing.
-- ==
-- tags { slow no_cuda }
-- input { [1,
--          2] 3i64 } output { 4 }
-- -- a remark within the block
-- "the big one" compiled nobench input @ data/big.in.gz
-- output @data/big.out
-- entry: up down'
-- random no_c input { [10]f32
--                     7i64 } auto output
-- input {} error: Index \\[3\\] {out
-- script input { make {a = 1} }

def main = 0

  -- ==
  -- input { an indented comment is no block }

-- ==
-- property: sorted stable
-- warning: Unused
-- structure gpu { SegMap/Loop 2 If 0 }
-- input { true }`;

test("reads every form of a test block", () => {
  const { cases, ...rest } = parseTests(source);
  assert.deepEqual(rest, {
    tags: ["slow", "no_cuda"],
    properties: ["sorted", "stable"],
    errors: [],
    warnings: ["Unused"],
    structures: [{ pipeline: "gpu", counts: { "SegMap/Loop": 2, If: 0 } }],
    problems: [],
  });
  const both = ["up", "down'"];
  assert.deepEqual(
    cases.map(({ line, entries, name, tags }) => [line, entries, name, tags]),
    [
      [5, ["main"], undefined, []],
      [8, ["main"], "the big one", ["compiled", "nobench"]],
      [11, both, undefined, ["no_c"]],
      [13, both, undefined, []],
      [14, both, undefined, []],
      [25, ["main"], undefined, []],
    ],
  );
  assert.deepEqual(
    cases.map(({ input, expected }) => [input, expected]),
    [
      [
        { kind: "values", text: "[1,\n          2] 3i64" },
        { kind: "values", text: "4" },
      ],
      [
        { kind: "file", path: "data/big.in.gz" },
        { kind: "file", path: "data/big.out" },
      ],
      [{ kind: "random", shapes: "[10]f32 7i64" }, { kind: "auto" }],
      [
        { kind: "values", text: "" },
        { kind: "error", pattern: "Index \\[3\\] {out" },
      ],
      [{ kind: "script", script: { kind: "values", text: "make {a = 1}" } }, { kind: "success" }],
      [{ kind: "values", text: "true" }, { kind: "success" }],
    ],
  );
});

test("an error with no input before it is expected of the compiler", () => {
  assert.deepEqual(parseTests("-- ==\n-- error: does not match\n").errors, ["does not match"]);
});

test("line endings and a byte-order mark change nothing", () => {
  for (const end of ["\r\n", "\r"]) assert.deepEqual(parseTests(source.replaceAll("\n", end)), parseTests(source));
  assert.equal(parseTests("\uFEFF-- ==\n-- input { 1 }").cases.length, 1);
});

test("a damaged block is reported with its line, and others are still read", () => {
  const { cases, problems } = parseTests(
    "-- ==\n-- input { 1 }\n-- input { 2\n\n-- ==\n-- inptu { 3 }\n\n-- ==\n-- input { 4 }",
  );
  assert.deepEqual(
    cases.map(({ input }) => input.text),
    ["1", "4"],
  );
  assert.deepEqual(
    problems.map(({ line }) => line),
    [3, 6],
  );
});
