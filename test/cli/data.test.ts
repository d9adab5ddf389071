import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { parseScalar, QuickNumerals } from "../../compiler/testing/numerals.ts";
import { readValues, ValueReader } from "../../compiler/testing/read-values.ts";
import { encodeValues } from "../../compiler/testing/values.ts";
import { scalarText, textPieces, valueText } from "../../compiler/testing/write-values.ts";
import { command, environment, file, folder, kenaz } from "./kenaz.ts";

const shell = (line) =>
  spawnSync("bash", ["-c", `k() { "$0" "$@"; }; ${line}`, command], {
    cwd: folder,
    env: environment,
    encoding: "utf8",
  });

test("dataset's formats and bounds hold for the values after them", () => {
  const { stdout } = kenaz(
    "dataset --i8-bounds=3:3 -g [2][1]i8 -g 2.5f32 --i8-bounds=-1:-1 -g i8 -t -g [0][4]u64".split(" "),
  );
  assert.equal(stdout, "[[3i8], [3i8]]\n2.5f32\n-1i8\n[0][4]u64\n");
  const seeded = (seed) => kenaz(["dataset", "-g", "[4]f64", "-s", seed]).stdout;
  assert.equal(seeded("1"), kenaz(["dataset", "-g", "[4]f64"]).stdout);
  assert.notEqual(seeded("1"), seeded("2"));
  for (const bad of ["-g [n]i32", "--u8-bounds=0:256 -g u8", "--f32-bounds=1:0 -g f32"]) {
    const run = kenaz(["dataset", "-g", "i32", ...bad.split(" ")]);
    assert.deepEqual([run.status, run.stdout], [1, ""], bad);
  }
});

test("values larger than any buffer survive text and back", () => {
  const types = "-g [700][3][301]f64 -g [70000]f32 -g [70000]i64 -g [70000]f16 -g [5]bool -g [600000]u64";
  const run = shell(`set -f; k dataset -b ${types} >all && k dataset <all | k dataset -b | cmp - all`);
  assert.equal(run.status, 0, run.stdout + run.stderr);
});

test("dataset fails if it cannot write everything, and is quiet about a closed pipe", () => {
  const closed = shell("k dataset -g '[100000000]f32' | head -c 1; exit ${PIPESTATUS[0]}");
  assert.deepEqual([closed.status, closed.stderr], [141, ""]);
  const full = shell("k dataset -g i32 >/dev/full");
  assert.deepEqual([full.status, full.stderr], [1, "error: Cannot write: no space left on device.\n"]);
});

test("datacmp lists every difference, with the tolerance of the whole array", () => {
  const compare = (a, b) => kenaz(["datacmp", file("a", a), file("b.gz", gzipSync(b))]);
  const { status, stdout } = compare("[[1, 2], [3, 4]] 1.0 true 1 2", "[[1, 0], [3, 5]] 1f32 false 1");
  assert.equal(status, 2);
  assert.deepEqual(stdout.trim().split("\n"), [
    "Value #0 index [0,1]: expected 0i32, got 2i32",
    "Value #0 index [1,1]: expected 5i32, got 4i32",
    "Value #1: expected a value of type f32, got f64",
    "Value #2: expected false, got true",
    "Expected 4 values, got 5",
  ]);
  const zeros = "0, ".repeat(70_000);
  assert.equal(compare(`[1.0, ${zeros} 1000]`, `[2.0, ${zeros} 1000]`).status, 0);
  assert.equal(
    compare(`[1.0, ${zeros} 100]`, `[2.0, ${zeros} 100]`).stdout,
    "Value #0 index [0]: expected 2.0f64, got 1.0f64\n",
  );
});

test("dataget finds a case by its number, name, file or types", () => {
  file("cases/in.gz", gzipSync("[9]"));
  const cases = ["input { [1, 2] }", '"few" input { [3] }', '"fewer" input @ in.gz', "random input { [5]u8 }"];
  file("cases/p.fut", `-- ==\n${cases.map((line) => `-- ${line}\n`).join("")}def main (xs: []u8) = xs`);
  const got = (name, flag = "") => shell(`k dataget cases/p.fut '${name}' | k dataset ${flag}`).stdout;
  assert.deepEqual(
    [got("#0"), got("few"), got("fewer"), got("5]u8", "-t")],
    ["[1u8, 2u8]\n", "[3u8]\n", "[9u8]\n", "[5]u8\n"],
  );
  assert.match(kenaz(["dataget", "cases/p.fut", "fe"]).stderr, /Several datasets .*\n {2}few, on line 3\n {2}fewer/);
  assert.match(kenaz(["dataget", "cases/p.fut", "x"]).stderr, /no dataset "x". It has:\n {2}#0 \("\[1i32, 2i32\]"\)/);
});

test("input that comes a byte at a time reads as it does whole", () => {
  const binary = encodeValues(readValues(Buffer.from("[1.5f32, 2]")));
  const input = Buffer.concat([
    Buffer.from('\uFEFF-- c\r\n[[1, -2], [3, 4]]--\n"ab" empty([0]u8) '),
    binary,
    Buffer.from("-1e3"),
  ]);
  let at = 0;
  const reader = new ValueReader((into) => input.copy(into, 0, at, Math.min(++at, input.length)));
  const texts = [];
  for (let value; (value = reader.next());) texts.push(Array.from(textPieces(value), String).join(""));
  assert.deepEqual(texts, readValues(input).map(valueText));
  assert.equal(texts.length, 5);
});

test("quick numerals agree with the full parser", () => {
  const word = fc.stringMatching(/^-?\d{1,20}(\.\d{0,24})?(e[-+]?\d{0,3})?(i8|i64|u64|f32|f64|f16)?$/);
  const type = fc.constantFrom("i8", "u8", "i32", "i64", "u64", "f16", "f32", "f64", "bool");
  let quick = 0;
  const agrees = (word, type) => {
    const value = new QuickNumerals(type).parse(Buffer.from(word), 0, word.length);
    if (value === undefined) return;
    quick++;
    assert.deepEqual(type[0] === "f" ? value : BigInt(value), parseScalar(word, type, false));
  };
  fc.assert(fc.property(word, type, agrees), { seed: 1, numRuns: 20_000 });
  for (const edge of ["9223372036854775808", "-9223372036854775809", "18446744073709551616"]) {
    for (const type of ["i64", "u64"]) agrees(edge, type);
  }
  assert.ok(quick > 500);
});

test("an f32 is printed with the fewest digits that read back", () => {
  const isShortest = (x) => {
    const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9].find((digits) => Math.fround(Number(x.toPrecision(digits))) === x);
    const printed = Number(scalarText("f32", x, true));
    assert.doesNotMatch(scalarText("f32", x, true), /\.\d+0$/);
    assert.equal(Math.fround(printed), x);
    assert.equal(Number(printed.toPrecision(digits)), printed);
  };
  for (let power = -44; power < 39; power++) isShortest(Math.fround(Number(`1e${power}`)));
  fc.assert(fc.property(fc.float({ min: 2 ** -149, noDefaultInfinity: true, noNaN: true }), isShortest), {
    seed: 1,
    numRuns: 20_000,
  });
});
