import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkFile } from "../../compiler/driver/sources.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { valueText } from "../../compiler/testing/write-values.ts";
import { convertInput } from "../../profiles/values/foreign-input.ts";
import { findOddElement, statisticsOf, windowTexts } from "../../profiles/values/viewing.ts";
import { temporaryFolder } from "../profiles/samples.ts";

const folder = temporaryFolder();
const at = (name) => join(folder, name);
execFileSync(
  "/usr/bin/python3",
  [
    "-c",
    `import numpy as n
a = n.arange(24).reshape(2, 3, 4)
n.save("rows", a); n.save("columns", n.asfortranarray(a.astype(">i8"))); n.save("later", a + (a == 17) * 2**60)
n.save("odd", n.array([1, n.nan, 3, n.inf], "f4")); n.save("words", n.array(["a"]))`,
  ],
  { cwd: folder },
);

async function asInput(name, parameters, content) {
  if (content !== undefined) writeFileSync(at(name), content);
  const [entry] = checkFile("p.fut", { "p.fut": `def main ${parameters} = 0i32` }).entryPoints;
  await convertInput(at(name), entry, at("converted"));
  return readValues(readFileSync(at("converted")))
    .map(valueText)
    .join(" ");
}

test("a window is the same however the file is laid out", async () => {
  const window = { corner: [1, 0, 1], rows: { axis: 2, step: 2, count: 9 }, columns: { axis: 1, step: 1, count: 9 } };
  for (const name of ["rows.npy", "columns.npy"]) {
    assert.deepEqual(await windowTexts({ path: at(name) }, window), [
      ["13", "17", "21"],
      ["15", "19", "23"],
    ]);
  }
  assert.equal(await asInput("columns.npy", "(a: [][][]i64)"), await asInput("rows.npy", "(a: [][][]i64)"));
  await assert.rejects(asInput("words.npy", "(a: []u8)"), /not integers, floats or booleans/);
});

test("statistics leave out what is not finite, and the search goes round it", async () => {
  const odd = { path: at("odd.npy") };
  const { bins, ...figures } = await statisticsOf(odd);
  assert.deepEqual(figures, { least: 1, greatest: 3, mean: 2, deviation: 1, nans: 1, infinities: 1, nonzero: 4 });
  assert.deepEqual([bins[0], bins.at(-1)], [1, 1]);
  assert.deepEqual(
    [await findOddElement(odd), await findOddElement(odd, [1]), await findOddElement(odd, [3])],
    [[1], [3], [1]],
  );
});

test("a difference finds the element that differs", async () => {
  assert.deepEqual(await findOddElement({ path: at("later.npy"), minus: at("rows.npy") }), [1, 1, 1]);
  assert.equal(await findOddElement({ path: at("odd.npy"), minus: at("odd.npy") }), undefined);
  await assert.rejects(statisticsOf({ path: at("odd.npy"), minus: at("rows.npy") }), /cannot be subtracted/);
});

test("a table gives the same arguments however it was saved", async () => {
  const saved = [
    "1.5,2\n-3,40\n",
    '\uFEFFx,"n, in all"\r\n1.5, 2.0\r\n-3,"40"\r\n,\r\n',
    "sep=;\nx;n\n1,5;2\n−3;+40",
    Buffer.from("\uFEFF1.5\t2\r\n-.3e1\t40\r\n", "utf16le"),
  ];
  for (const content of saved)
    assert.equal(await asInput("t.csv", "(x: []f32) (n: []i16)", content), "[1.5f32, -3.0f32] [2i16, 40i16]");
  assert.equal(await asInput("t.csv", "(a: [][]f64)", "1,NaN\n-inf,4"), "[[1.0f64, f64.nan], [-f64.inf, 4.0f64]]");
  assert.equal(await asInput("t.csv", "(a: []i8)", "1,2,3"), "[1i8, 2i8, 3i8]");
  await assert.rejects(asInput("t.csv", "(a: [][]i8)", "1,2\n3,\n"), /row 2, column 2 holds ""/);
  await assert.rejects(asInput("t.csv", "(a: [][]i8)", "1,2\n3\n"), /line 2/);
  await assert.rejects(asInput("t.csv", "(a: []i8)", "1,2\n3,4\n"), /2 columns, and main takes \[\]i8/);
});

test("columns go by name, blank ones are dropped, and a mark that may group thousands is refused", async () => {
  const pair = "(xs: []f64) (ys: []f64)";
  assert.equal(await asInput("t.csv", pair, "ys,,xs,\n1,,2.5,\n"), "[2.5f64] [1.0f64]");
  assert.equal(await asInput("t.csv", pair, "1,234;2\n"), "[1.234f64] [2.0f64]");
  assert.equal(await asInput("t.csv", pair, "1.234;2.5\n"), "[1.234f64] [2.5f64]");
  assert.equal(await asInput("t.tsv", pair, "1,234\t2,5\n"), "[1.234f64] [2.5f64]");
  for (const text of ["1,234\t2.5", "1,234\t2", "1.234;2,5", "1.234;2"])
    await assert.rejects(asInput("t.csv", pair, text), /"1.234" may be a decimal one or group thousands/);
});
