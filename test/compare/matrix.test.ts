import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RunError } from "../../profiles/failure.ts";
import { scalingsOf } from "../../profiles/matrix/charts.ts";
import { openLedger, readMatrix } from "../../profiles/matrix/ledger.ts";
import { planMatrix } from "../../profiles/matrix/plan.ts";
import { interleave } from "../../profiles/matrix/row.ts";
import { runMatrix } from "../../profiles/matrix/run.ts";
import { parseSizes, shapesAt, sweptShapes } from "../../profiles/matrix/sweep.ts";
import { openStore } from "../../profiles/store.ts";
import { Trial } from "../../profiles/trial.ts";
import { sampleRecording, temporaryFolder } from "../profiles/samples.ts";

/** An executable whose processes take these times in turn, and tell `log` of each. */
function trialOf(timesUs, request = {}, log = () => {}) {
  let count = 0;
  async function time({ repetitions }) {
    log();
    const us = timesUs[count++ % timesUs.length];
    if (us instanceof Error) throw us;
    return Array(repetitions).fill(us);
  }
  const profile = async (sitting) => sampleRecording({ samplesUs: await time(sitting), medianUs: timesUs[0] });
  return new Trial({ time, profile }, undefined, request);
}

async function finished(trial) {
  while (trial.wantsMore) await trial.step({});
  return trial.recording.run;
}

test("a trial takes processes until its interval is tight, or its repetitions are spent", async () => {
  assert.equal((await finished(trialOf([100]))).processes.length, 3);
  assert.equal((await finished(trialOf([100, 130]))).processes.length, 10);
  assert.equal((await finished(trialOf([60e6]))).processes.length, 1);
  for (const repetitions of [1, 4, 12])
    assert.equal((await finished(trialOf([100], { repetitions }))).samplesUs.length, repetitions);
  const crashed = await finished(trialOf([100, new RunError("crash", "It crashed.")]));
  assert.deepEqual([crashed.status, crashed.failure.message], ["crashed", "It crashed."]);
});

test("cells take turns, each round starts with another, and one's failure spares the rest", async () => {
  let order = "";
  const named = (name, timesUs) => trialOf(timesUs, {}, () => (order += name));
  const trials = [named("a", [100]), named("b", [100]), named("c", [100])];
  await interleave(trials, () => ({}));
  assert.equal(order, "abcbcacab");
  const mixed = [trialOf([new RunError("device", "No device.")]), trialOf([100])];
  await interleave(mixed, () => ({}));
  assert.deepEqual([mixed[0], mixed[1].recording.run.processes.length], ["No device.", 3]);
});

test("sizes are lists and ranges, and take the place of n or of the largest dimension", () => {
  assert.deepEqual(parseSizes("1e3 .. 1M"), [1e3, 1e4, 1e5, 1e6]);
  assert.deepEqual(parseSizes("5, 2^8..1000x2 1_0"), [5, 10, 256, 512, 1000]);
  for (const text of ["0", "ten", "9..1", "1..9x1", "1..1e9x1.01", "1,000"])
    assert.throws(() => parseSizes(text), RunError, text);
  assert.equal(shapesAt(sweptShapes("[n][3]f32 n 3i64"), 7), "[7][3]f32 7i64 3i64");
  assert.equal(sweptShapes("500i64 500i32 [500][8]f32 [5]i32:1..500"), "n 500i32 [n][8]f32 [5]i32:1..500");
  assert.throws(() => sweptShapes("0.5f32"), /no size to sweep/);
});

test("a cancelled matrix keeps its finished rows, and resumes on the program as it was", async () => {
  const folder = temporaryFolder();
  const [path, store] = [join(folder, "sums.fut"), openStore(join(folder, "runs.db"))];
  writeFileSync(path, "def main (xs: []i32) = (length xs, scan (+) 0 xs)");
  const request = {
    programs: [{ path }],
    sizes: "10..1000",
    devices: [{ backend: "c" }, { backend: "multicore" }],
    repetitions: 2,
  };
  const id = openLedger(store, await planMatrix(request, store));

  const controller = new AbortController();
  const onProgress = ({ share, stage }) => share > 0 && stage === "timing" && controller.abort();
  await runMatrix(id, { store, signal: controller.signal, onProgress });
  assert.deepEqual([readMatrix(store, id).measured, store.list().length], [2, 2]);

  writeFileSync(path, "broken");
  await runMatrix(id, { store });
  const matrix = readMatrix(store, id);
  assert.deepEqual(
    matrix.cells.map((cells) =>
      cells.map(({ run }) => `#${run.id} ${run.backend} ${store.get(run.id).results[0].text}`),
    ),
    [10, 100, 1000].map((size, row) => [`#${2 * row + 1} c ${size}i64`, `#${2 * row + 2} multicore ${size}i64`]),
  );
  const [{ sizes, series }] = scalingsOf(store, matrix);
  assert.deepEqual(
    [sizes, series.map(({ name }) => name)],
    [
      [10, 100, 1000],
      ["Total", "main_scan_L1"],
    ],
  );
  assert.equal(series[0].exponent, Math.log(series[0].timesUs[2] / series[0].timesUs[1]) / Math.log(10));
});
