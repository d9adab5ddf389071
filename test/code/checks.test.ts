import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { judgeWarp } from "../../profiles/checks/access-patterns.ts";
import { checkProgram } from "../../profiles/checks/check.ts";
import { readSanitizerLog } from "../../profiles/checks/sanitizer.ts";
import { file, folder, kenaz } from "../cli/kenaz.ts";
import { buildScale } from "../tracers/programs.ts";

const check = async (source, shapes, control) => {
  const path = join(folder, file("checked.fut", source));
  const outcome = await checkProgram({ path, backend: "c", input: { kind: "random", shapes } }, control);
  assert.ok(outcome.ok, outcome.failure?.message);
  return outcome.report;
};

test("a read just past an array and a race are put on their expressions, and patterns on their buffers", async () => {
  const source = `def main (m: [][]f32) (xs: []i32) (is: []i64) =
  let ys = map (\\i -> #[unsafe] xs[i + 1]) (indices xs)
  let zs = scatter (copy ys) is xs
  in (zs, map (\\row -> #[sequential] f32.sum row) m)`;
  const { findings, patterns, stop, notes } = await check(source, "[64][40]f32 [101]i32 [101]i64:0..9");
  const summary = findings.map(({ kind, places }) => [kind, places[0].source.line, places[0].source.column]);
  assert.deepEqual(summary.slice(0, 2), [
    ["invalid access", 2, 33],
    ["race", 3, 12],
  ]);
  assert.deepEqual([findings[0].count, findings[0].example, stop, notes], [1, "thread 100", undefined, []]);
  const rows = patterns.find(({ buffer }) => buffer.startsWith("m_"));
  assert.deepEqual(
    [rows.shape, rows.strideBytes, rows.count * rows.bytes, rows.place.source.line],
    ["strided", 160, 10_240, 4],
  );
});

test("a sound program with a scan, a histogram and a checked index has no findings", async () => {
  const source = `def main (xs: []i64) =
    (scan (+) 0 xs, hist (+) 0 9 xs xs, map (\\i -> xs[i]) xs)`;
  const { findings, stop, patterns } = await check(source, "[301]i64:0..8");
  assert.deepEqual([findings, stop], [[], undefined]);
  assert.ok(patterns.some(({ shape }) => shape === "scattered"));
});

test("a check that takes too long stops, and says so", async () => {
  const source = "def main (xs: []f32) = map (\\x -> iterate 100000000 f32.sin x) xs";
  assert.match((await check(source, "[64]f32", { patienceSeconds: 1 })).stop, /not done in 1 s/);
});

test("kenaz sanitize checks any OpenCL program, and fails if it finds something", () => {
  buildScale(join(folder, "scale"));
  assert.match(
    kenaz(["sanitize", "--backend=opencl", "./scale"]).stdout,
    /no invalid access or race[^]*twice +xs +read 4 B +256 +consecutive/,
  );
  const { status, stdout } = kenaz(["sanitize", "--backend=opencl", "--json", "--", "./scale", "overrun"]);
  const [{ message, count, places }] = JSON.parse(stdout).findings;
  assert.deepEqual([status, message, count], [1, "Invalid read of size 4 in global memory", 3 * 64]);
  assert.deepEqual(places, [{ line: 2, code: "xs[get_global_id(0)] *= 2;" }]);
});

test("a warp's offsets have a shape, and use a share of their sectors", () => {
  const judge = (offsetOf, lanes = 32) =>
    Object.values(
      judgeWarp(
        Array.from({ length: lanes }, (_, lane) => [offsetOf(lane)]),
        4,
      ),
    );
  assert.deepEqual(
    judge((lane) => 4 * lane),
    ["consecutive", 1],
  );
  assert.deepEqual(
    judge((lane) => 4 * lane + 4),
    ["consecutive", 0.8],
  );
  assert.deepEqual(
    judge((lane) => 8 * lane),
    ["strided", 8, 0.5],
  );
  assert.deepEqual(
    judge(() => 64),
    ["same address", 0.125],
  );
  assert.deepEqual(
    judge((lane) => 32 * lane * lane),
    ["scattered", 0.125],
  );
  assert.deepEqual(
    judge(() => 0, 1),
    ["one thread", 0.125],
  );
});

test("compute-sanitizer's reports become one finding for each place", () => {
  const invalid = (thread) => [
    "Invalid __global__ write of size 4 bytes",
    "    at past(float *, int)+0x80 in s.cu:6",
    `    by thread (${thread},0,0) in block (0,0,0)`,
    "    Access to 0x7fec9c801000 is out of bounds",
    "    and is 1 bytes after the nearest allocation at 0x7fec9c800000 of size 4,096 bytes",
    "",
  ];
  const lines = [
    ...["COMPUTE-SANITIZER", ...invalid(0), ...invalid(1)],
    "Error: Race reported between Write access at race(float *)+0xc0 in s.cu:8",
    "    and Read access at race(float *)+0xd0 in s.cu:9 [256 hazards]",
    ...["", "ERROR SUMMARY: 3 errors"],
  ];
  const found = readSanitizerLog(lines.map((line) => `========= ${line}\n`).join(""));
  assert.deepEqual(
    found.map(({ message, kernel, count, places }) => [message, kernel, count, places.map(({ line }) => line)]),
    [
      ["Invalid write of size 4 in global memory", "past", 2, [6]],
      ["A write-read race in shared memory", "race", 256, [8, 9]],
    ],
  );
});
