import assert from "node:assert/strict";
import { test } from "node:test";
import { compareRuns } from "../../profiles/comparison.ts";
import { rankDevices } from "../../profiles/devices.ts";
import { formatBytes, formatDuration } from "../../profiles/format.ts";
import { sampleRecording, sourceAt } from "./samples.ts";

const runWith = (fields) => ({ id: 1, ...sampleRecording(fields).run });
const timed = (...samplesUs) => runWith({ samplesUs, medianUs: samplesUs[1] });

test("only a change beyond the noise gets a verdict", () => {
  const verdict = (after) => compareRuns(timed(99, 100, 101), after).verdict;
  assert.equal(verdict(timed(49, 50, 51)), "faster");
  assert.equal(verdict(timed(119, 120, 121)), "slower");
  assert.equal(verdict(timed(103, 103, 103)), "same");
  assert.equal(verdict(timed(50, 130, 200)), "same");
  assert.equal(compareRuns(timed(0.1, 0.1, 0.1), timed(0.04, 0.04, 0.04)).verdict, "same");
  assert.equal(compareRuns(timed(99, 100, 101), timed(49, 50, 51)).speedup, 2);
});

test("what else differs is named", () => {
  assert.deepEqual(compareRuns(runWith({}), runWith({ device: "Other", resultHash: "x" })).differences, [
    "device",
    "result",
  ]);
});

test("kernels match by identity, then by source", () => {
  const kernel = (name, identity, kind, totalUs, ...sources) => ({ name, identity, kind, totalUs, sources });
  const before = [
    kernel("moved", "a", "map", 9, sourceAt(1)),
    kernel("edited", "b", "reduce", 7, sourceAt(2, "f")),
    kernel("removed", "c", "scan", 5, sourceAt(3)),
    kernel("inserted copy", "d", "copy", 2),
  ];
  const after = [
    kernel("added", "e", "map", 8, sourceAt(1)),
    kernel("moved'", "a", "map", 6, sourceAt(11)),
    kernel("edited'", "f", "reduce", 3, sourceAt(12, "f")),
    kernel("another copy", "g", "copy", 1),
  ];
  const { kernels } = compareRuns(runWith({ kernels: before }), runWith({ kernels: after }));
  assert.deepEqual(
    kernels.map((pair) => [pair.before?.name, pair.after?.name, pair.matchedBy]),
    [
      ["moved", "moved'", "identity"],
      [undefined, "added", undefined],
      ["edited", "edited'", "source"],
      ["removed", undefined, undefined],
      ["inserted copy", undefined, undefined],
      [undefined, "another copy", undefined],
    ],
  );
});

test("GPUs rank first, CUDA before OpenCL, and the C back end last", () => {
  const best = [
    ["cuda", "gpu", 20],
    ["opencl", "gpu", 90],
    ["opencl", "gpu", 20],
    ["opencl", "cpu", 128],
    ["multicore", "cpu", 128],
    ["c", "cpu", 1],
  ];
  const devices = best.toReversed().map(([backend, kind, computeUnits]) => ({ backend, kind, computeUnits }));
  assert.deepEqual(
    rankDevices(devices).map(({ backend, kind, computeUnits }) => [backend, kind, computeUnits]),
    best,
  );
});

test("figures have three digits and a unit", () => {
  assert.deepEqual([0, 0.25, 1, 99.96, 999.6, 1240, 7.2e9].map(formatDuration), [
    "0 µs",
    "250 ns",
    "1.00 µs",
    "100 µs",
    "1.00 ms",
    "1.24 ms",
    "7200 s",
  ]);
  assert.deepEqual([0, 999, 1000, 4e6, 2 ** 40].map(formatBytes), ["0 B", "999 B", "1.00 kB", "4.00 MB", "1.10 TB"]);
});
