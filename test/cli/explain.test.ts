import assert from "node:assert/strict";
import { test } from "node:test";
import { checkFile } from "../../compiler/driver/sources.ts";
import { changesBetween, linesOf, tracePasses } from "../../compiler/explain/passes.ts";
import { file, kenaz } from "./kenaz.ts";

const text = `def main (rows: [][]f32) (picks: []i64) =
  let sums = map f32.sum rows
  let picked = map (\\i -> sums[i]) picks
  let halves = map (/ 2) picked
  in iota (i64.f32 (f32.maximum halves))
`;
const remarks = (...flags) => JSON.parse(kenaz(["explain", file("nest.fut", text), "--json", ...flags]).stdout);
const saidOf = (all, line) =>
  all
    .filter(({ source }) => source.line === line)
    .map(({ message }) => message)
    .join("\n");

test("explain says what fused and what did not, what is parallel, and where checks and waits are", () => {
  const all = remarks();
  assert.match(saidOf(all, 2), /not fused: its elements would be computed more than once/);
  assert.match(saidOf(all, 2), /in parallel over threads/);
  assert.match(saidOf(all, 2), /in sequence within a thread/);
  assert.match(saidOf(all, 3), /bounds are checked in every iteration/);
  assert.match(saidOf(all, 5), /one pass with .*`map \(\/ 2\) picked` \(line 4\)/);
  assert.match(saidOf(all, 5), /the host waits/);
  assert.doesNotMatch(saidOf(remarks("--backend", "c"), 5), /waits|parallel/);
  assert.match(
    kenaz(["explain", "nest.fut"]).stdout,
    /^nest.fut:3 {2}let picked.*\n(.*\n)*? {2}! column 27: the bounds/m,
  );
});

test("explain quotes the same lines whatever ends them", () => {
  const explained = (ending) => kenaz(["explain", file("ended.fut", text.replaceAll("\n", ending))]).stdout;
  const plain = explained("\n");
  assert.match(plain, /let picked/);
  assert.equal(explained("\r"), plain);
});

test("a pass's changes can be narrowed to an expression", () => {
  const { steps, programs } = tracePasses(checkFile("nest.fut", { "nest.fut": text }), "c");
  const at = steps.findIndex(({ name }) => name === "fuse");
  const within = { file: "nest.fut", line: 4, column: 1, endLine: 4, endColumn: 40 };
  const changes = changesBetween(linesOf(programs[at - 1], within), linesOf(programs[at], within));
  assert.ok(changes.some(({ text, change }) => change === "removed" && /^ {2}halves_\d+.* = sweep/.test(text)));
  assert.ok(changes.some(({ text }) => text.includes("div(")));
  assert.ok(!changes.some(({ text }) => text.includes("rows_") && text.includes("= rows")));
  assert.ok(changesBetween(linesOf(programs[at]), linesOf(programs[at])).every(({ change }) => !change));
});
