import assert from "node:assert/strict";
import { test } from "node:test";
import { packEvents, unpackEvents } from "../../profiles/event-table.ts";
import { mergeSteps } from "../../profiles/memory-chart.ts";
import { Tally } from "../../profiles/tally.ts";
import { eventTable, sourceAt } from "./samples.ts";

const kernel = (name) => ({ name, identity: name, kind: "map", strategy: "", sources: [sourceAt(1)] });
const map = {
  kernels: [kernel("short"), kernel("unused"), kernel("long")],
  sites: [
    { name: "ys", source: sourceAt(2) },
    { name: "", reason: "partial results" },
  ],
};

function tallyOf(rows) {
  const [tally, table] = [new Tally(map), eventTable(rows)];
  for (let row = 0; row < table.count; row++) tally.add(table, row);
  return tally;
}

const rows = [
  { kind: "beginRepetition", start: 5000, end: 5000, bytes: 100 },
  { kind: "allocate", start: 6000, reference: 0, bytes: 40, address: 1 },
  { kind: "launch", start: 7000, end: 8000, reference: 0, blocks: 1, threads: 32 },
  { kind: "launch", start: 8000, end: 14000, reference: 0, blocks: 7, threads: 64, bytes: 16 },
  { kind: "launch", start: 14000, end: 16000, reference: 0, blocks: 2, threads: 32 },
  { kind: "reuse", start: 16000, reference: 1, bytes: 8, address: 2 },
  { kind: "launch", start: 16000, end: 43000, reference: 2 },
  { kind: "free", start: 43000, bytes: 40, address: 1 },
  { kind: "reuse", start: 44000, reference: 1, bytes: 24, address: 1 },
  { kind: "copyToHost", start: 44000, end: 46000, reference: 1, bytes: 8 },
  { kind: "copyToHost", start: 46000, end: 47000, reference: 1, bytes: 4 },
  { kind: "endRepetition", start: 5000, end: 50000, bytes: 148 },
];

test("kernels, copies and memory are summed", () => {
  const { kernels, copies, allocations, memory } = tallyOf(rows);
  assert.deepEqual(
    kernels.map(({ name }) => name),
    ["long", "short"],
  );
  assert.deepEqual(kernels[1], {
    ...kernel("short"),
    ...{ launches: 3, totalUs: 9, meanUs: 3, medianUs: 2, minUs: 1, maxUs: 6, share: 0.25 },
    ...{ blocks: 7, threads: 64, sharedBytes: 16 },
  });
  assert.deepEqual(copies, [{ name: "partial results", direction: "from-device", count: 2, bytes: 12, totalUs: 3 }]);
  assert.deepEqual(allocations, [
    { name: "arguments", count: 1, totalBytes: 100, largestBytes: 100, bytesAtPeak: 100 },
    { name: "ys", source: sourceAt(2), count: 1, totalBytes: 40, largestBytes: 40, bytesAtPeak: 40 },
    { name: "partial results", count: 2, totalBytes: 32, largestBytes: 24, bytesAtPeak: 8 },
  ]);
  assert.deepEqual([memory.durationUs, memory.peakBytes], [45, 148]);
  assert.deepEqual(memory.points.map(Object.values), [
    [0, 100],
    [1, 140],
    [11, 148],
    [38, 108],
    [39, 132],
  ]);
});

test("a long run keeps exact totals, its one spike and a bounded chart", () => {
  const count = 150_000;
  const long = Array.from({ length: count }, (_, at) => {
    const [start, bytes] = [1e6 * at, at === 12_345 ? 999 : 10];
    return [
      { kind: "reuse", start, bytes },
      { kind: "launch", start, end: start + at },
      { kind: "free", start: start + at, bytes },
    ];
  });
  const { kernels, memory } = tallyOf([{ kind: "beginRepetition" }, ...long.flat(), { kind: "endRepetition" }]);
  assert.equal(kernels[0].launches, count);
  assert.ok(Math.abs(kernels[0].totalUs - (count * (count - 1)) / 2000) < 0.01);
  assert.ok(Math.abs(kernels[0].medianUs - count / 2000) < 0.1);
  const points = mergeSteps(memory.points, 100);
  assert.ok(points.length <= 200);
  assert.deepEqual(
    points.filter(({ bytes }) => bytes === 999),
    [{ timeUs: 12_345_000, bytes: 999 }],
  );
  assert.equal(points.at(-1).bytes, 0);
});

test("events survive packing", () => {
  const table = eventTable(rows);
  const packed = packEvents([
    { table, from: 1, to: 4 },
    { table, from: 9, to: 11 },
  ]);
  assert.deepEqual(unpackEvents(packed), eventTable([...rows.slice(1, 4), ...rows.slice(9, 11)]));
});
