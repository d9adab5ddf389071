import assert from "node:assert/strict";
import { test } from "node:test";
import { conditionsOf } from "../../profiles/analysis/conditions.ts";

const sample = (clockMHz, processes, throttleReasons = 0) => ({
  ...{ name: "Card", topClockMHz: 2000, memoryClockMHz: 900, celsius: 50 },
  ...{ clockMHz, processes, throttleReasons },
});
const idle = 1;

test("an idle clock before the work is no throttling, and the program is no other user", () => {
  const rounds = [[sample(300, 0, idle)], [sample(2000, 1)], [sample(1990, 0)]];
  const { leastClockMHz, throttledBy, otherProcesses } = conditionsOf(rounds, "Card");
  assert.deepEqual([leastClockMHz, throttledBy, otherProcesses], [1990, [], 0]);
});

test("among cards of one model, the one that the program left is chosen", () => {
  const rounds = [
    [sample(1000, 3, 0x40), sample(2000, 1)],
    [sample(1000, 3, 0x40), sample(1500, 2, 0x4)],
    [sample(1000, 3, 0x40), sample(2000, 1)],
  ];
  const { leastClockMHz, throttledBy, otherProcesses } = conditionsOf(rounds, "Card");
  assert.deepEqual([leastClockMHz, throttledBy, otherProcesses], [1500, ["its power limit"], 1]);
});

test("a device that NVML does not know has no conditions", () => {
  assert.equal(conditionsOf([[sample(2000, 0)]], "Processor"), undefined);
  assert.equal(conditionsOf([], "Card"), undefined);
});
