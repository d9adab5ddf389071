import assert from "node:assert/strict";
import { test } from "node:test";
import { compiled } from "./compile.ts";

const linesOf = ({ sources }) => [...new Set(sources.map(({ line }) => line))].sort();

const program = `def square (xs: []f32) = map (\\x -> x * x) xs
def main (xs: []f32) =
  let squares = square xs
  let sums = scan (+) 0 squares
  in reverse sums`;

for (const backend of ["c", "cuda", "opencl"]) {
  test(`a fused kernel lists its expressions and their callers on ${backend}`, () => {
    const scan = compiled(program, backend).map.kernels.findLast(({ kind }) => kind === "scan");
    assert.deepEqual(linesOf(scan), [1, 4]);
    assert.equal(scan.sources[0].line, 4);
    const square = scan.sources.find(({ line }) => line === 1);
    assert.deepEqual([square.definition, square.callers.map(({ line }) => line)], ["square", [3]]);
  });
}

test("identities survive moved lines and renamed variables", () => {
  const identities = (text) => compiled(text).map.kernels.map(({ identity }) => identity);
  const before = identities(program);
  assert.equal(new Set(before).size, before.length);
  assert.deepEqual(identities(`-- A comment.\n\n${program.replaceAll("sums", "totals")}`), before);
});

test("allocations carry the source's name, or the compiler's reason", () => {
  const { sites } = compiled(program).map;
  assert.ok(sites.some(({ name, source }) => name === "sums" && source.line === 4));
  assert.ok(sites.some(({ reason, source }) => reason === "the progress of a scan" && source));
  const traced = compiled(program.replace("in reverse", "in #[trace] reverse")).map.sites;
  assert.ok(traced.some(({ reason, source }) => reason === "a copy in row-major order" && source));
});

test("each part of a nest that is taken apart lists only its own expressions", () => {
  const { kernels } = compiled(`def main [m] (k: i64) (rows: [][m]i64) =
    let owners = map i64.sum rows
    let totals = hist (map2 (+)) (replicate m 0) k owners rows
    in totals`).map;
  const ofKind = (kind) => [...new Set(kernels.filter((kernel) => kernel.kind === kind).flatMap(linesOf))];
  assert.deepEqual([ofKind("reduce"), ofKind("histogram")], [[2], [3]]);
});

test("remarks say what fused, and why something did not", () => {
  const { remarks } = compiled(`def main (xs: []i32) =
    let sums = scan (+) 0 (map (\\x -> x / 3) xs)
    in scan (*) 1 sums`).map;
  assert.ok(remarks.some(({ applied, message }) => applied && message.startsWith("fused")));
  assert.ok(
    remarks.some(({ applied, message, source }) => !applied && /only one scan/.test(message) && source.line === 2),
  );
});
