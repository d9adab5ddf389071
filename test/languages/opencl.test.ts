import assert from "node:assert/strict";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkProgram } from "../../profiles/checks/check.ts";
import { openLedger, readMatrix } from "../../profiles/matrix/ledger.ts";
import { planMatrix } from "../../profiles/matrix/plan.ts";
import { runMatrix } from "../../profiles/matrix/run.ts";
import { settingSweepOf } from "../../profiles/matrix/settings.ts";
import { addToolchain } from "../../profiles/toolchains/registry.ts";
import { captureValues } from "../../profiles/values/capturing.ts";
import { attempt, folder, linesBehind, run, store, write } from "./programs.ts";

const mix = write(
  "mix.cl",
  `#define STEP 1
kernel void mix_in(global const int *xs, global int *sums, global int *out, local int *spare, int2 by, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  spare[get_local_id(0)] = xs[x];
  sums[x + w * y] += by.x * spare[get_local_id(0)] + by.y * y;
  out[x + w * y] += STEP + (int)sqrt((float)y);
  if (x + y == 0) printf("first\\n");
}`,
  {
    kernels: {
      mix_in: {
        ...{ threads: "w, h", block: "w" },
        arguments: {
          xs: { use: "input", shape: "w", data: "xs.csv" },
          sums: { use: "both", shape: "h, w", data: 100 },
          out: { use: "output", shape: "h, w" },
          ...{ spare: "block.x", by: [2, 10], w: 3, h: 2 },
        },
      },
    },
  },
);
write("xs.csv", "1\n2\n3\n");

test("a kernel runs as its form says, from the same arrays at every repetition", async () => {
  const made = await run(mix, { repetitions: 2 });
  assert.deepEqual(
    made.results.map(({ text }) => text.replace(/i32|\s/g, "")),
    ["[[102,104,106],[112,114,116]]", "[[1,1,1],[2,2,2]]"],
  );
  assert.deepEqual(
    [made.language, made.inputLabel, made.copies],
    ["opencl", "by=2,10 w=3 h=2 xs=xs.csv block=3×1", []],
  );
  const [{ name, launches, blocks, threads, sharedBytes, sources }] = made.kernels;
  assert.deepEqual([name, launches, blocks, threads, sharedBytes, sources[0].line], ["mix_in", 1, 2, 3, 12, 2]);
  assert.match(made.printed, /^first\n/);
  assert.deepEqual(await linesBehind(made, "amd", /v_sqrt/), [6]);

  const { arrays } = await captureValues({ path: mix }, [], mkdtempSync(join(folder, "values-")), {});
  assert.deepEqual(
    arrays.map(({ shape }) => shape.join("×")),
    ["2×3", "3", "2×3", "2×3"],
  );
});

test("a sweep measures each combination, and marks those that fail or give another result", async () => {
  const request = { programs: [{ path: mix }], sweep: "block=3,100000 STEP=1,2", repetitions: 1 };
  const id = openLedger(store, await planMatrix(request, store));
  await runMatrix(id, { store });
  const matrix = readMatrix(store, id);
  const [[first], [second], [third]] = matrix.cells;
  assert.deepEqual([second.change.baseline, second.change.cautions[0]], [first.run.id, "The results differ."]);
  assert.match(third.failure, /^mix_in cannot be launched: a block has 100000 threads, and this kernel can have \d+/);
  const { axis, values, lines } = settingSweepOf(matrix);
  assert.deepEqual([axis, values], ["block", ["3", "100000"]]);
  assert.deepEqual(
    lines.map(({ name, rows }) => [name, ...rows]),
    [
      ["STEP=1", 0, 2],
      ["STEP=2", 1, 3],
    ],
  );
});

test("errors, faults and the wrong input or back end each say what is wrong", async () => {
  const failureOf = async (...given) => (await attempt(...given)).failure;
  const stored = store.list().length;
  const broken = await failureOf(mix, { unsaved: { [mix]: readFileSync(mix, "utf8").replace("by.x", "bye") } });
  assert.deepEqual([broken.kind, broken.place], ["program", { file: mix, line: 5, column: 22 }]);
  const misfit = await failureOf(mix, { input: { kind: "values", text: "[1] [[1]]" } });
  assert.equal(misfit.message, "Bad input: xs has the shape [1], and the form gives it [3].");
  assert.match(
    (await failureOf(mix, { backend: "c" })).message,
    /mix.cl is OpenCL C, and runs only on the OpenCL back end/,
  );
  assert.equal(store.list().length, stored);

  const fault = await failureOf(write("wild.cl", "\nkernel void wild(global int *xs) { xs[1L << 44] = 1; }"));
  assert.deepEqual([fault.kind, fault.place.line], ["crash", 2]);
  assert.match(fault.message, /^wild faulted, most likely by reaching outside an array/);
});

test("a toolchain's variables reach the driver", async () => {
  await addToolchain(store, "driverless", "OCL_ICD_VENDORS=/nowhere kenaz");
  assert.match((await attempt(mix, { toolchain: "driverless" })).failure.message, /No OpenCL driver offers a device/);
});

test("Oclgrind's findings come to their lines, in a header and at the end of a large array", async () => {
  const header = write("shift.h", "\nint next(global const int *xs, int i) {\n  return xs[i + 1];\n}\n");
  const path = write(
    "shift.cl",
    `#include "shift.h"
kernel void shift(global const int *xs, global int *ys, int n) {
  local int last;
  int i = get_global_id(0);
  last = i;
  if (i < n) ys[i] = next(xs, i);
}`,
  );
  const { report, failure } = await checkProgram({ path, settings: { n: "32768" } });
  assert.ifError(failure);
  const found = report.findings.map(({ kind, places: [{ source }] }) => [kind, source.file, source.line]);
  assert.deepEqual(found.sort(), [
    ["invalid access", header, 3],
    ["race", path, 5],
  ]);
  assert.match(report.notes[0], /Only the first and the last group/);
});
