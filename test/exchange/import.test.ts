import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readRuns } from "../../profiles/exchange/import.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { exported, fileOf, newStore } from "./stores.ts";

/** What the named releases wrote for a small program, with fewer repetitions and no logs. */
const fixture = (name) => join(import.meta.dirname, "../fixtures/imports", `${name}.json`);
const runsIn = (path) => readRuns(path).map(({ run }) => run);
const smallIn = (name) =>
  runsIn(fixture(name)).find(({ entry, inputLabel }) => entry === "main" && inputLabel === "small");
const kernelsOf = ({ kernels }) =>
  Object.fromEntries(kernels.map(({ name, launches, totalUs }) => [name, [launches, Math.round(totalUs)]]));

test("bench results give a run for each entry point and data set, failed ones too", () => {
  const runs = runsIn(fixture("futhark-plain"));
  assert.deepEqual(
    runs.map(({ entry, inputLabel, status, samplesUs }) => [entry, inputLabel, status, samplesUs.length]),
    [
      ["main", '#2 ("[1.0f32]")', "crashed", 0],
      ["main", "small", "finished", 5],
      ["other", '#2 ("[1.0f32]")', "finished", 5],
      ["other", "small", "finished", 5],
    ],
  );
  assert.match(runs[0].failure.message, /^Index \[1\] out of bounds/);
  assert.deepEqual([runs[1].peakBytes, runs[1].kernels], [4000, []]);
});

test("a profile of 0.25.32 gives kernels with shapes and places, and copies", () => {
  const { kernels, copies, medianUs, peakBytes } = smallIn("futhark-0.25.32");
  const { name, kind, totalUs, blocks, threads, sharedBytes, sources } = kernels[0];
  assert.deepEqual(
    [name, kind, totalUs.toFixed(3), blocks, threads, sharedBytes],
    ["main.scan_stage1_5713", "scan", "41.949", 2, 32, 128],
  );
  assert.deepEqual([sources[0].line, sources[0].column, kernels.length, medianUs, peakBytes], [6, 48, 6, 150, 8092]);
  assert.deepEqual(
    copies.map(({ direction, count }) => [direction, count]),
    [["from-device", 1]],
  );
});

test("a profile of 0.25.27 gives its shapes in words", () => {
  const { name, blocks, threads, sharedBytes } = smallIn("futhark-0.25.27").kernels[0];
  assert.deepEqual([name, blocks, threads, sharedBytes], ["main.scan_stage1_5598", 2, 32, 128]);
});

test("times too short for the reference compiler's clock make a run that can be exported and read again", async () => {
  const store = newStore();
  const [recording] = readRuns(
    fileOf(JSON.stringify({ "p.fut": { datasets: { tiny: { runtimes: [0, 0, 0, 1, 1] } } } })),
  );
  const [{ medianUs, spread }] = runsIn(fileOf(await exported(store, store.add(recording), { format: "kenaz" })));
  assert.deepEqual([medianUs, spread], [0, 0]);
});

test("a multicore task is counted once", () => {
  const expected = { futhark_mc_segscan_task_5739: [1, 6], futhark_mc_segred_task_5751: [1, 2] };
  assert.deepEqual(kernelsOf(smallIn("futhark-multicore")), expected);
});

test("a bare report is one run", () => {
  const report = JSON.parse(readFileSync(fixture("futhark-0.25.32"), "utf8"))["p.fut"].datasets.small.profiling;
  assert.deepEqual(runsIn(fileOf(JSON.stringify(report))).map(kernelsOf), [kernelsOf(smallIn("futhark-0.25.32"))]);
});

test("a file gives the same runs however it was saved", () => {
  const text = JSON.stringify(JSON.parse(readFileSync(fixture("futhark-0.25.32"), "utf8")), undefined, 1);
  const [clean, ...others] = [text, `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`, gzipSync(text)].map((content) =>
    runsIn(fileOf(content)).map((run) => ({ ...run, startedAt: "" })),
  );
  for (const other of others) assert.deepEqual(other, clean);
});

test("an exported trace comes back with its kernels and memory", async () => {
  const store = newStore();
  const original = store.get(store.add(recordedRun("kmeans-h100-cuda")));
  const trace = await exported(store, 1, { format: "perfetto" });
  const [run] = runsIn(fileOf(trace));
  const shapes = ({ kernels }) =>
    kernels.map(({ name, launches, blocks, threads }) => [name, launches, blocks, threads]).sort();
  assert.deepEqual(shapes(run), shapes(original));
  assert.deepEqual([run.device, run.backend, run.peakBytes], [original.device, "cuda", original.peakBytes]);
});

test("a trace may be an open array, with begins and ends in any order and large times", () => {
  const at = (ph, us, rest) => JSON.stringify({ ph, ts: 1.7e15 + us, pid: 1, tid: "main", ...rest });
  const events = [
    at("E", 90),
    at("B", 0, { name: "outer" }),
    at("B", 10, { name: "cudaDeviceSynchronize" }),
    at("E", 30),
    at("X", 12, { name: "add<float>", cat: "kernel", dur: 8, tid: 7, args: { grid: [4, 2, 1], block: [64, 1, 1] } }),
    at("X", 40, { name: "Memcpy DtoH (Device -> Pageable)", cat: "gpu_memcpy", dur: 5, tid: 7, args: { bytes: 16 } }),
    at("s", 1, { id: 1 }),
  ];
  const [run] = runsIn(fileOf(`[${events.join(",\n")},\n`));
  assert.deepEqual([run.medianUs, kernelsOf(run), run.kernels[0].blocks], [90, { "add<float>": [1, 8] }, 8]);
  assert.deepEqual(
    run.copies.map(({ direction, bytes }) => [direction, bytes]),
    [["from-device", 16]],
  );
  assert.deepEqual(
    run.waits.map(({ totalUs }) => totalUs),
    [20],
  );
});

test("PyTorch's trace from an H100 gives its kernels under short names, its copies and its memory", () => {
  const [{ device, kernels, copies, peakBytes }] = runsIn(`${fixture("pytorch-h100")}.gz`);
  assert.deepEqual(kernels.map(({ name, launches }) => [name.slice(0, 32), launches]).sort(), [
    ["reduce_kernel<512, 1, ReduceOp<f", 1],
    ["vectorized_elementwise_kernel<4,", 3],
    ["vectorized_elementwise_kernel<4,", 3],
  ]);
  assert.deepEqual(copies.map(({ direction, bytes }) => [direction, bytes]).sort(), [
    ["from-device", 4],
    ["to-device", 512 * 512 * 4],
  ]);
  assert.deepEqual([device, peakBytes], ["NVIDIA H100 80GB HBM3", 3 * 512 * 512 * 4]);
});
