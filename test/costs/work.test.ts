/** The counts of real runs, against those worked out by hand. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { analyse } from "../../profiles/analysis/analyse.ts";
import { total } from "../../profiles/analysis/sums.ts";
import { recordRun } from "../../profiles/record.ts";
import { openStore } from "../../profiles/store.ts";
import { temporaryFolder } from "../profiles/samples.ts";

const folder = temporaryFolder();
process.env.XDG_CACHE_HOME = join(folder, "cache");
const store = openStore(join(folder, "runs.db"));
const path = join(import.meta.dirname, "counted.fut");

async function record(backend, entry, shapes) {
  const outcome = await recordRun(
    { path, backend, entry, repetitions: 1, input: { kind: "random", shapes } },
    { store },
  );
  assert.equal(outcome.failure, undefined);
  const { run } = outcome;
  const works = run.kernels.map(({ work }) => work);
  const sum = (figure) => total(works, figure);
  return {
    ...{ run, read: sum((work) => work.readBytes), written: sum((work) => work.writtenBytes) },
    ...{ f32: sum((work) => work.operations?.f32), f64: sum((work) => work.operations?.f64) },
    main: works.reduce((most, work) => (work.effort + work.wideEffort > most.effort + most.wideEffort ? work : most)),
  };
}

/** Partial results add a little. */
const about = (count, wanted) => assert.ok(count >= wanted && count <= 1.02 * wanted, `${count}, not ${wanted}`);

for (const backend of ["c", "multicore", "opencl"]) {
  describe(backend, () => {
    test("a reduction reads its arrays once", async () => {
      const { read, f64, f32, main } = await record(backend, "dot", "[100003]f64 [100003]f64");
      about(read, 16 * 100003);
      about(f64, 2 * 100003);
      assert.deepEqual([f32, main.areBytesEstimated, main.operations.areEstimated], [0, false, false]);
    });

    test("a matrix product counts each element once, and each multiplication", async () => {
      const { read, written, f32 } = await record(backend, "product", "[96][50]f32 [50][192]f32");
      about(f32, 2 * 96 * 50 * 192);
      // The compiler may copy an operand, or clear the result first.
      const least = 4 * (96 * 50 + 50 * 192 + 96 * 192);
      assert.ok(read + written >= least && read + written <= 3 * least, `${read} and ${written}`);
    });

    test("branches and loops on indices are counted exactly", async () => {
      const stencil = await record(backend, "stencil", "[1000]f32");
      assert.deepEqual([stencil.read, stencil.written, stencil.f32], [4000, 4000, 2 * 998]);
      const triangle = await record(backend, "triangle", "[1000]f32");
      assert.deepEqual([triangle.f32, triangle.main.operations.areEstimated], [(1000 * 999) / 2, false]);
    });

    test("a column is not the whole matrix, and its stride is found", async () => {
      const { read, main } = await record(backend, "column", "[4000][100]f32");
      assert.deepEqual([read, main.scattered.array, main.scattered.strideBytes], [16000, "a", 400]);
      const { column, endColumn } = main.scattered.source;
      assert.equal(endColumn - column, "a[i, 0]".length);
    });

    test("what depends on data is marked, or left out", async () => {
      assert.equal((await record(backend, "gather", "[1000]i64:0..999 [1000]f32")).main.areBytesEstimated, true);
      const { read, main } = await record(backend, "halve", "[1000]f32");
      assert.deepEqual([read, main.areBytesEstimated, main.operations], [4000, false, undefined]);
    });
  });
}

test("launches of different sizes are added up, and past a limit marked as an estimate", async () => {
  const few = await record("multicore", "shrink", "[100]f32");
  const many = await record("multicore", "shrink", "[1000]f32");
  assert.deepEqual([few.f32, few.main.operations.areEstimated], [100 * 101, false]);
  assert.equal(many.main.operations.areEstimated, true);
});

test("a fused kernel's time goes mostly to the line with the work, as an estimate", async () => {
  const { run } = await record("c", "fused", "[1000]f32");
  const { lines, flame } = analyse(run);
  assert.deepEqual([lines[0].source.definition, lines[0].isEstimate], ["heavy", true]);
  assert.equal(lines[0].operations, 1000 * 100 * 2);
  assert.ok(lines[0].selfUs > 0.9 * flame.us);
  assert.deepEqual([flame.name, flame.children[0].name, flame.children[0].children[0].kernel], ["fused", "heavy", 0]);
});

test("on a CPU back end a sequential loop is timed and counted too", async () => {
  const { run, read, f32 } = await record("multicore", "walk", "[1000]f32");
  assert.deepEqual([run.kernels.map(({ kind }) => kind), read, f32], [["sequential"], 4000, 2000]);
});
