import assert from "node:assert/strict";
import { test } from "node:test";
import { EventPacker, unpackEvents } from "../../profiles/event-table.ts";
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
  const [tally, table] = [new Tally(), eventTable(rows)];
  for (let row = 0; row < table.count; row++) tally.add(table, row);
  const { peakBytes } = tally;
  return { kernels: tally.kernels(map), copies: tally.copies(map), allocations: tally.allocations(map), peakBytes };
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
  const { kernels, copies, allocations, peakBytes } = tallyOf(rows);
  assert.deepEqual(
    kernels.map(({ name }) => name),
    ["long", "short"],
  );
  assert.deepEqual(kernels[1], {
    ...kernel("short"),
    ...{ launches: 3, totalUs: 9, meanUs: 3, medianUs: 2, minUs: 1, maxUs: 6, share: 0.25 },
    ...{ position: 0, spread: 0.625, timesUs: [1, 6, 2], workloads: [] },
    ...{ blocks: 7, threads: 64, sharedBytes: 16 },
  });
  assert.deepEqual(copies, [
    { site: 1, name: "partial results", direction: "from-device", count: 2, bytes: 12, totalUs: 3 },
  ]);
  assert.deepEqual(
    allocations.map((it) => [it.name, it.count, it.totalBytes, it.largestBytes, it.bytesAtPeak, it.fresh.count]),
    [
      ["arguments", 1, 100, 100, 100, 0],
      ["ys", 1, 40, 40, 40, 1],
      ["partial results", 2, 32, 24, 8, 0],
    ],
  );
  assert.equal(peakBytes, 148);
});

test("a long run keeps exact totals and its one spike", () => {
  const count = 150_000;
  const long = Array.from({ length: count }, (_, at) => {
    const [start, bytes] = [1e6 * at, at === 12_345 ? 999 : 10];
    return [
      { kind: "reuse", start, bytes },
      { kind: "launch", start, end: start + at },
      { kind: "free", start: start + at, bytes },
    ];
  });
  const { kernels, peakBytes } = tallyOf([{ kind: "beginRepetition" }, ...long.flat(), { kind: "endRepetition" }]);
  assert.equal(kernels[0].launches, count);
  assert.ok(Math.abs(kernels[0].totalUs - (count * (count - 1)) / 2000) < 0.01);
  assert.ok(Math.abs(kernels[0].medianUs - count / 2000) < 0.1);
  assert.equal(peakBytes, 999);
});

test("events survive packing, and damaged ones are refused", () => {
  const table = eventTable([...rows, { kind: "free", start: 2 ** 50, reference: -1, address: 2 ** 47 + 64 }, ...rows]);
  const packer = new EventPacker();
  for (let row = 0; row < table.count; row++) packer.add(table, row);
  assert.deepEqual(unpackEvents(packer.packed), table);
  for (const length of [0, 4, 70, -1]) assert.throws(() => unpackEvents(packer.packed.subarray(0, length)), /damaged/);
});
