import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { compareRuns } from "../../profiles/compare/comparison.ts";
import { diffRuns } from "../../profiles/compare/diffs.ts";
import { normalisePair } from "../../profiles/compare/normalise.ts";
import { judge } from "../../profiles/compare/significance.ts";
import { EventPacker } from "../../profiles/event-table.ts";
import { quartiles } from "../../profiles/statistics.ts";
import { eventTable } from "../profiles/samples.ts";
import { kernel, runOf, texts } from "./programs.ts";

const timed = (...timesUs) => ({
  ...{ medianUs: quartiles(timesUs).median, spread: 0.001 },
  processes: timesUs.map((fastestUs) => ({ fastestUs, crowding: 1 })),
});

test("a change counts only if it stands out from the variation between processes", () => {
  const steady = timed(995, 1000, 1005);
  assert.equal(judge(steady, timed(1095, 1100, 1105)).verdict, "slower");
  assert.equal(judge(steady, timed(495, 500, 505)).verdict, "faster");
  assert.equal(judge(steady, timed(950, 1100, 1250)).verdict, "same");
  assert.equal(judge(timed(1000, 1000, 1000), timed(1015, 1015, 1015)).verdict, "same");
  assert.equal(judge(timed(0.1, 0.1, 0.1), timed(0.04, 0.04, 0.04)).verdict, "same");
  assert.deepEqual(
    [judge(timed(1000), timed(1050)).verdict, judge(timed(1000), timed(1300)).verdict],
    ["same", "slower"],
  );
  assert.equal(judge(timed(900, 1100), timed(9000, 11000)).verdict, "slower");
  assert.equal(judge(timed(0, 0), timed(0, 0)).speedup, 1);
});

test("a busier machine is no change in the program", () => {
  const short = timed(995, 1000, 1005);
  const { speedup, verdict, interval } = judge(short, { ...short, medianUs: 2000 });
  assert.deepEqual([speedup.toFixed(2), verdict, interval[0].toFixed(2)], ["0.50", "same", "0.50"]);
  const long = (us, crowding) => runOf("", [], { medianUs: us, processes: Array(3).fill({ fastestUs: us, crowding }) });
  const compared = (...after) => compareRuns(long(40_000, 1), long(...after), texts);
  assert.deepEqual(
    [compared(80_000, 1).verdict, compared(80_000, 2).verdict, compared(160_000, 2).verdict],
    ["slower", "same", "slower"],
  );
  assert.match(compared(80_000, 2).cautions[0], /busier during #1: waiting for a processor stretched it 2.0×/);
});

test("processes that vary by a tenth seldom raise an alarm, and a doubling is nearly always found", async () => {
  const uniform = await fc.sample(fc.noBias(fc.integer({ min: -1000, max: 1000 })), { seed: 5, numRuns: 60_000 });
  const process = (us) => us * Math.exp((uniform.pop() + uniform.pop() + uniform.pop()) / 10_000);
  const run = (us) => timed(...Array.from({ length: 5 }, () => process(us)));
  const changes = (us) =>
    Array.from({ length: 1000 }, () => judge(run(1000), run(us))).filter((it) => it.verdict !== "same");
  assert.ok(changes(1000).length <= 50);
  assert.ok(changes(2000).length >= 950);
});

const floats = (text, truncated = false) => [{ element: "f32", type: "[2]f32", text, truncated }];

test("what else differs is said, and rounding is told from another result", () => {
  const cautions = (fields) =>
    compareRuns(runOf("", [], { results: floats("[1.0f32, 2.0f32]") }), runOf("", [], fields), texts).cautions;
  assert.deepEqual(cautions({ toolchain: "other", backend: "cuda" }), []);
  assert.deepEqual(cautions({ device: "Other", inputHash: "x", inputLabel: "2", resultHash: "x" }), [
    "The devices differ: Card and Other.",
    "The inputs differ: 1 and 2.",
  ]);
  const result = (text) => cautions({ resultHash: "x", results: floats(text) })[0];
  assert.equal(result("[1.0f32, 2.0002f32]"), "The results differ, by no more than rounding (0.01%).");
  for (const text of ["[1.0f32, 2.1f32]", "[1.0f32, f32.nan]"]) assert.equal(result(text), "The results differ.");
  assert.throws(() => cautions({ status: "crashed" }), /did not finish/);
});

test("the waterfall leads from one time to the other, and notes give resources and shapes", () => {
  const launch = (registers, blocks) => ({ blocks, threads: 256, resources: { registers, staticSharedBytes: 0 } });
  const before = runOf("", [
    kernel({ name: "a", kind: "map" }, 60, launch(32, 8)),
    kernel({ name: "b", kind: "scan" }, 20),
  ]);
  const after = runOf("", [kernel({ name: "a", kind: "map" }, 70, { ...launch(40, 4), sharedBytes: 512 })], {
    ...{ medianUs: 90, copies: [{ totalUs: 3, bytes: 4 }] },
  });
  const { waterfall, kernels } = compareRuns(before, after, texts);
  assert.deepEqual(
    waterfall.map(({ name, changeUs }) => [name, changeUs]),
    [
      ["b", -20],
      ["Host and gaps", -3],
      ["Copies", 3],
      ["a", 10],
    ],
  );
  assert.deepEqual(kernels[0].notes, ["registers 32 → 40", "shared memory 0 B → 512 B", "shape 8 × 256 → 4 × 256"]);
});

test("beside a traced run, kernels are timed by their timeline too", () => {
  const [packer, events] = [
    new EventPacker(),
    eventTable([0, 5000].map((start) => ({ kind: "launch", start, end: start + 1500 }))),
  ];
  for (const row of [0, 1]) packer.add(events, row);
  const run = (timedBy) => runOf("", [kernel({ name: "a", kind: "map", position: 0 }, 9)], { timedBy });
  const afterUs = (before) =>
    compareRuns(before, run("synchronous"), { ...texts, events: () => packer.packed }).kernels[0].afterUs;
  assert.deepEqual([afterUs(run("synchronous")), afterUs(run("timeline"))], [9, 3]);
});

const ptx = (name, ...lines) =>
  [`.visible .entry ${name}(`, `\t.param .u64 ${name}_param_0`, ")", "{", ...lines, "}"].join("\n");

test("a new instruction changes one line, however the registers and labels were numbered", () => {
  const before = ptx(
    "f_L3",
    ".reg .b32 %r<9>;",
    ".loc 1 3 1",
    "mov.u32 %r4, 1;",
    "add.s32 %r5, %r4, %r4;",
    "bra $L__BB0_2;",
  );
  const after = ptx(
    "g_L9",
    ".reg .b32 %r<12>;",
    ".loc 1 9 1",
    "neg.s32 %r1, 7;",
    "mov.u32 %r7, 1;",
    "add.s32 %r2, %r7, %r7;",
    "bra $L__BB4_6;",
  );
  const [was, is] = normalisePair({ code: before, kernels: ["f_L3"] }, { code: after, kernels: ["g_L9"] });
  assert.equal(is.replace("neg.s32 %r3, 7;\n", ""), was);
});

test("renumbering hides no change in what is computed", () => {
  const piece = (last) => ({ code: `i32 t_5 = 1; // ${last}\ni32 t_6 = 2;\nreturn ${last};`, kernels: [] });
  const [was, is] = normalisePair(piece("t_5 - t_6"), piece("t_6 - t_5"));
  assert.equal(was.split("\n")[0], "i32 t_1 = 1;");
  assert.deepEqual([was.split("\n")[2], is.split("\n")[2]], ["return t_1 - t_2;", "return t_2 - t_1;"]);
});

test("a kernel's diff holds that kernel alone, and missing code is explained", () => {
  const run = (id, hash) => runOf("", [], { id, code: hash ? [{ kind: "ptx", hash }] : [] });
  const [before, after] = [run(1, `${ptx("f", "ret;")}\n${ptx("ff", "exit;")}`), run(2, ptx("g", "trap;"))];
  const request = { subject: "ptx", kernels: [{ before: ["ff"], after: ["g"] }] };
  const [pair] = diffRuns(before, after, texts, request).pairs;
  assert.deepEqual([pair.title, pair.before.replace("exit", "trap")], ["ff → g", pair.after]);
  assert.deepEqual(diffRuns(before, run(3), texts, request), { absence: "Run #3 has no PTX." });
});
