import assert from "node:assert/strict";
import { test } from "node:test";
import { alignKernels } from "../../profiles/compare/alignment.ts";
import { compareRuns } from "../../profiles/compare/comparison.ts";
import { describeMatch } from "../../profiles/compare/words.ts";
import { describeKernel } from "../../profiles/toolchains/futhark-report.ts";
import { kernel, path, planned, runOf, texts } from "./programs.ts";

const matches = (before, after) =>
  compareRuns(before, after, texts)
    .kernels.map((match) => `${match.before.toSorted()} > ${match.after.toSorted()} ${describeMatch(match)}`.trim())
    .sort();

const program = (...lines) => lines.join("\n");
const head = "def main (xs: []f32) (ys: []f32) (zs: []f32) =";
const [sines, roots] = ["  let a = map (\\x -> f32.sin x + 1) xs", "  let b = map (\\y -> f32.sqrt y * 2) ys"];
const original = planned(program(head, sines, roots, "  in (a, b)"));

test("a match survives inserted lines, comments and new layout", () => {
  const after = planned(
    program("-- Maps.", "", head, "  let a =", "    map (\\x ->", " f32.sin x + 1) xs", roots, "  in (a, b)"),
  );
  assert.deepEqual(matches(original, after), ["main_map_L2 > main_map_L5", "main_map_L3 > main_map_L7"]);
});

test("a match survives renaming everything", () => {
  const after = planned(
    program(
      "entry both (ps: []f32) (qs: []f32) (rs: []f32) =",
      "  let first = map (\\p -> f32.sin p + 1) ps",
      "  let second = map (\\q -> f32.sqrt q * 2) qs",
      "  in (first, second)",
    ),
  );
  assert.deepEqual(matches(original, after), ["main_map_L2 > both_map_L2", "main_map_L3 > both_map_L3"]);
});

test("kernels that change places are followed, though their names and ranks are then each other's", () => {
  const after = planned(program(head, roots, sines, "  in (a, b)"));
  assert.deepEqual(matches(original, after), ["main_map_L2 > main_map_L3", "main_map_L3 > main_map_L2"]);
});

test("a kernel that is like its neighbours is still added, or removed", () => {
  const after = planned(program(head, "  let c = map (\\z -> f32.exp z - 3) zs", sines, roots, "  in (a, b, c)"));
  assert.deepEqual(matches(original, after), [
    "> main_map_L2 added",
    "main_map_L2 > main_map_L3",
    "main_map_L3 > main_map_L4",
  ]);
  assert.ok(matches(after, original).includes("main_map_L2 >  removed"));
});

test("a kernel that is edited or moved into a function is the same one, and one that is rewritten is a guess", () => {
  const edited = planned(program(head, sines.replace("+ 1", "+ x * 7"), roots, "  in (a, b)"));
  assert.deepEqual(matches(original, edited), ["main_map_L2 > main_map_L2", "main_map_L3 > main_map_L3"]);
  const moved = planned(
    program("def sines xs = map (\\x -> f32.sin x + 1) xs", head, "  let a = sines xs", roots, "  in (a, b)"),
  );
  assert.deepEqual(matches(original, moved), ["main_map_L2 > sines_map_L1", "main_map_L3 > main_map_L4"]);
  const rewritten = planned(
    program(head, "  let a = map (\\z -> if z < 0 then 0 else z / 9) zs", roots, "  in (a, b)"),
  );
  assert.equal(matches(original, rewritten)[0], "main_map_L2 > main_map_L2 a guess");
});

test("a function's kernels are told apart by their calls", () => {
  const sum = "def total (vs: []f32) = f32.sum vs";
  const before = planned(program(sum, head, "  let a = total xs", "  let b = total ys", "  in (a, b)"));
  const after = planned(program(sum, head, "  let b = total ys", "  in b"));
  assert.deepEqual(matches(before, after), ["total_reduce_L1 >  removed", "total_reduce_L1v2 > total_reduce_L1"]);
});

const chain = program(head, sines, "  let s = f32.sum a", "  in (s, scan (+) 0 ys)");

test("fusion shows as fused one way and split the other", () => {
  const [unfused, fused] = [planned(chain, ["fuse"]), planned(chain)];
  assert.deepEqual(matches(unfused, fused), [
    "main_map_L2,main_reduce_L3 > main_reduce_L3 fused 2 → 1",
    "main_scan_L4 > main_scan_L4",
  ]);
  assert.equal(matches(fused, unfused)[0], "main_reduce_L3 > main_map_L2,main_reduce_L3 split 1 → 2");
});

const reference = (...kernels) =>
  runOf(
    chain,
    kernels.map(([name, provenance], at) => kernel(describeKernel(name, provenance), 900 - at)),
  );
const recent = reference(
  ["main.segred_nonseg_50", `${path}:3:11-20`],
  ["main.scan_stage1_60", `${path}:4:10-23`],
  ["main.scan_stage2_70", `${path}:4:10-23`],
);
const placeless = reference(["main.segred_nonseg_41"], ["main.scan_stage1_42"], ["main.scan_stage2_43"]);

test("another compiler's kernels are matched by their places, and without places by a guess", () => {
  assert.deepEqual(matches(recent, planned(chain)), [
    "main.scan_stage1_60,main.scan_stage2_70 > main_scan_L4 fused 2 → 1",
    "main.segred_nonseg_50 > main_reduce_L3",
  ]);
  assert.deepEqual(matches(placeless, recent), [
    "main.scan_stage1_42 > main.scan_stage1_60 a guess",
    "main.scan_stage2_43 > main.scan_stage2_70 a guess",
    "main.segred_nonseg_41 > main.segred_nonseg_50 a guess",
  ]);
});

test("a step that the reference compiler places at a part of an operation belongs to that operation", () => {
  const stepped = reference(
    ["main.segred_nonseg_50", `${path}:3:11-20`],
    ["main.scan_stage1_60", `${path}:4:10-23`],
    ["main.segmap_70", `${path}:4:15-18`],
  );
  assert.equal(matches(stepped, planned(chain))[0], "main.scan_stage1_60,main.segmap_70 > main_scan_L4 fused 2 → 1");
});

test("work that the reference compiler fused without saying is guessed to be where its time went", () => {
  assert.ok(matches(recent, planned(chain, ["fuse"])).some((it) => /main_map_L2.*a guess$/.test(it)));
});

test("many runs line up in rows that hold each kernel once", () => {
  const rows = alignKernels([planned(chain), placeless, recent], texts);
  assert.deepEqual(
    rows.map(({ name, cells }) => [name, ...cells.map(({ totalUs }) => totalUs)]),
    [
      ["main_scan_L4", 99, 1797, 1797],
      ["main_reduce_L3", 100, 900, 900],
    ],
  );
});

test("a release that gives no places lines up through one that does", () => {
  const older = reference(["main.segmap_41"], ["main.segred_nonseg_42"]);
  const newer = reference(["main.segmap_51", `${path}:4:10-23`], ["main.segred_nonseg_52", `${path}:3:11-20`]);
  assert.deepEqual(
    alignKernels([older, newer, planned(chain)], texts).map(({ cells }) => cells.flatMap(({ kernels }) => kernels)),
    [
      ["main.segmap_41", "main.segmap_51", "main_scan_L4"],
      ["main.segred_nonseg_42", "main.segred_nonseg_52", "main_reduce_L3"],
    ],
  );
});
