import assert from "node:assert/strict";
import { test } from "node:test";
import { rankDevices } from "../../profiles/devices.ts";
import { formatBytes, formatDuration } from "../../profiles/format.ts";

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
