import assert from "node:assert/strict";
import { test } from "node:test";
import { unfinished } from "../../native/events.ts";
import { Collector } from "../../profiles/collector.ts";
import { unpackEvents } from "../../profiles/event-table.ts";
import { formatInstant, parseDuration } from "../../profiles/format.ts";
import { matchesSearch } from "../../profiles/timeline-text.ts";
import { Timeline } from "../../profiles/timeline/timeline.ts";
import { TraceKeeper } from "../../profiles/trace-keeper.ts";
import { eventTable, sourceAt } from "./samples.ts";

const kernel = (name, line) => ({
  name,
  identity: name,
  kind: "map",
  strategy: "",
  sources: [sourceAt(line)],
  tunables: [],
});
const map = {
  entryPoints: [{}],
  kernels: [kernel("step", 1), kernel("sum", 12)],
  sites: [
    { name: "next", source: sourceAt(2) },
    { name: "change", source: sourceAt(3) },
  ],
  remarks: [],
};

/** Times are in microseconds. */
const at = (kind, from, to = from, fields = {}) => ({ kind, start: 1000 * from, end: 1000 * to, ...fields });
const onDevice = (kind, from, to, reference, fields = {}) => at(kind, from, to, { queue: 1, reference, ...fields });

function open(rows, options = { map }, facts = { backend: "cuda" }, names = []) {
  const collector = new Collector(options);
  collector.add({ ...eventTable(rows), names });
  const recording = collector.recording({ path: "/p/a.fut", origin: "compiled", ...facts });
  const timeline = new Timeline(recording.run, recording.map, unpackEvents(recording.events));
  const { subjects, span, tracks } = timeline.outline;
  const listed = (activity) =>
    [
      ...timeline.slices(
        span,
        subjects.map((it) => it.activity === activity),
      ),
    ].map(({ subject, fromUs, toUs }) => [
      ...[subjects[subject].name, fromUs, toUs],
      ...(subjects[subject].source ? [subjects[subject].source.line] : []),
    ]);
  return { run: recording.run, timeline, listed, tracks: tracks.map(({ name, lanes }) => [name, lanes.length]) };
}

/** A device's events come late, as they do from the runtime. */
const loop = [
  at("beginRepetition", 0, 0, { detail: 3, bytes: 100 }),
  at("allocate", 1, 19, { reference: 0, bytes: 40, address: 1 }),
  at("reuse", 21, 21, { reference: 1, bytes: 4, address: 2 }),
  at("wait", 23, 66, { reference: 1 }),
  at("free", 67, 67, { bytes: 4, address: 2 }),
  at("free", 68, 68, { bytes: 100, address: 9 }),
  at("wait", 141, 152, { reference: -1 }),
  onDevice("launch", 22, 50, 0, { address: 2000, blocks: 3, threads: 64 }),
  onDevice("launch", 52, 60, 1, { address: 30_000 }),
  onDevice("copyToHost", 60, 62, 1, { bytes: 4 }),
  onDevice("launch", 75, 100, 0, { address: 5000 }),
  onDevice("launch", 140, 150, 1, { address: 5000 }),
  at("endRepetition", 0, 153, { detail: 3 }),
];

test("each idle gap has its cause, and a wait the line that forced it", () => {
  const { tracks, listed } = open(loop);
  assert.deepEqual(
    tracks.map(([name]) => name),
    ["Host", "Launch calls", "Kernels", "Copies", "Device idle"],
  );
  assert.deepEqual(listed("wait"), [
    ["Wait for change", 23, 66, 3],
    ["Wait for the results", 141, 152],
  ]);
  assert.deepEqual(listed("idle"), [
    ["Idle: allocating next", 0, 22, 2],
    ["Idle: between queued operations", 50, 52],
    ["Idle: after waiting for change", 62, 75, 3],
    ["Idle: the host had sent nothing", 100, 140],
    ["Idle: after waiting for the results", 150, 153],
  ]);
});

test("statistics count only what lies within a range", () => {
  const { timeline } = open(loop);
  const { busyUs, peakBytes, totals } = timeline.statistics({ fromUs: 40, toUs: 80 });
  assert.deepEqual([busyUs, peakBytes], [25, 144]);
  const step = totals.find(({ subject }) => timeline.outline.subjects[subject].name === "step");
  assert.deepEqual([step.count, step.totalUs, step.longestUs], [2, 15, 10]);
  assert.equal(timeline.statistics({ fromUs: 70, toUs: 80 }).peakBytes, 40);
});

test("a search goes forward and back, and wraps round", () => {
  const { timeline } = open(loop);
  const found = (text) => timeline.outline.subjects.flatMap((subject, at) => (matchesSearch(subject, text) ? at : []));
  const next = (timeUs, isBackward) => timeline.find(found(" STEP"), timeUs, isBackward).fromUs;
  assert.deepEqual(
    [next(0, false), next(22, false), next(75, false), next(75, true), next(22, true)],
    [22, 75, 22, 22, 75],
  );
  assert.deepEqual(found("a.fut:1"), found("step"));
  assert.equal(timeline.find([], 0, false), undefined);
  const { blocks, threads, queuedUs } = timeline.find(found("step"), 0, false);
  assert.deepEqual([blocks, threads, queuedUs], [[3, 1, 1], [64, 1, 1], 20]);
});

test("every allocation has a size, a life and a source, and the layers sum to what is live", () => {
  const { buffers, outline } = open(loop).timeline;
  assert.deepEqual(
    [...buffers.all()].map((it) => [it.name, it.bytes, it.space, it.from, it.allocatedUs, it.freedUs]),
    [
      ["arguments", 100, "device", "before", 0, 68],
      ["next", 40, "device", "system", 1, undefined],
      ["change", 4, "device", "pool", 21, 67],
    ],
  );
  const live = (liveAt) => buffers.list({ liveAt }).allocations.map(({ name }) => name);
  assert.deepEqual(
    [live("peak"), live(10), live(100)],
    [["arguments", "next", "change"], ["arguments", "next"], ["next"]],
  );
  const { peakBytes, peakUs, timesUs, layers } = buffers.chart(outline.span, 1000);
  assert.deepEqual([peakBytes, peakUs, timesUs], [144, 21, [0, 1, 21, 67, 68]]);
  assert.deepEqual(
    layers.map(({ bytes }) => bytes),
    [
      [100, 100, 100, 100, 0],
      [0, 40, 40, 40, 40],
      [0, 0, 4, 0, 0],
    ],
  );
});

test("a window keeps its events and the memory that reaches into it, and totals keep all", () => {
  const { run, timeline, listed } = open(loop, { map, filter: { fromUs: 70, toUs: 120 } });
  assert.deepEqual(listed("kernel"), [["step", 75, 100, 1]]);
  assert.deepEqual([timeline.outline.span, timeline.outline.peakBytes], [{ fromUs: 70, toUs: 120 }, 40]);
  assert.deepEqual([run.kernels.map(({ launches }) => launches), run.peakBytes], [[2, 2], 144]);
  assert.match(timeline.outline.notes[0], /Recorded from 70\.0 µs to 120 µs of 153 µs/);
});

test("a kernel filter leaves the other kernels out, and claims no gaps", () => {
  const { listed, timeline } = open(loop, { map, filter: { kernel: "su" } });
  assert.deepEqual([listed("kernel").map(([name]) => name), listed("idle")], [["sum", "sum"], []]);
  assert.equal(timeline.statistics(timeline.outline.span).busyUs, undefined);
});

test("past the limit the timeline is cut, and says so", () => {
  const table = eventTable(loop.toSorted((a, b) => a.start - b.start));
  const keeper = new TraceKeeper(0, {}, () => true, 5);
  for (let row = 0; row < table.count; row++) keeper.add(table, row);
  assert.deepEqual([unpackEvents(keeper.packed).count, keeper.eventCount, keeper.cutNs], [5, 11, 52_000]);
  const { run } = open(loop);
  const { outline } = new Timeline({ ...run, trace: { ...run.trace, cutUs: 52 } }, map, unpackEvents(keeper.packed));
  assert.equal(outline.span.toUs, 52);
  assert.match(outline.notes[0], /The timeline is cut at 52\.0 µs of 153 µs/);
});

test("events without a map name their own kernels, queues and ranges, and overlaps get lanes", () => {
  const names = [
    ["kernel", 0, "gemm"],
    ["site", 0, "epoch"],
    ["site", 1, "batch"],
    ["queue", 1, "Stream 7"],
    ["queue", 2, "Stream 9"],
  ];
  const rows = [
    at("range", 0, 10, { reference: 1 }),
    at("range", 0, 30, { reference: 0 }),
    onDevice("launch", 5, 15, 0),
    onDevice("launch", 8, 12, 1),
    onDevice("launch", 10, 20, 0, { queue: 2 }),
  ];
  const { run, tracks, listed, timeline } = open(
    rows,
    { whole: "timeline" },
    undefined,
    names.map(([of, number, name]) => ({ of, number, name })),
  );
  assert.deepEqual(tracks, [
    ["Ranges", 2],
    ["Kernels, Stream 7", 2],
    ["Kernels, Stream 9", 1],
    ["Device idle", 1],
  ]);
  assert.deepEqual(listed("range"), [
    ["epoch", 0, 30],
    ["batch", 0, 10],
  ]);
  assert.deepEqual([run.kernels.map(({ name }) => name), run.medianUs], [["gemm", "kernel 1"], 30]);
  assert.equal(timeline.statistics(timeline.outline.span).busyUs, 15);
});

test("a launch that was never timed is on the timeline, and in no kernel's times", () => {
  const { run, timeline } = open([
    loop[0],
    at("wait", 9, 500),
    onDevice("launch", 5, 9, 0),
    onDevice("launch", 9, 9, 0, { detail: unfinished }),
  ]);
  assert.deepEqual([run.kernels[0].launches, run.kernels[0].minUs], [1, 4]);
  assert.equal(timeline.slice({ lane: 1, position: 1 }).isUnfinished, true);
  assert.equal(timeline.statistics(timeline.outline.span).busyUs, undefined);
});

test("a view has few pieces however many events it spans, and loses no time, spike or match", () => {
  const count = 50_000;
  const rows = Array.from({ length: count }, (_, turn) => {
    const bytes = turn === 777 ? 999 : 10;
    return [
      at("reuse", 10 * turn, 10 * turn, { bytes }),
      onDevice("launch", 10 * turn, 10 * turn + (turn === 31_337 ? 1 : 4), Number(turn === 31_337)),
      at("free", 10 * turn + 5, 10 * turn + 5, { bytes }),
    ];
  });
  const { timeline } = open([at("beginRepetition", 0, 0, { detail: 3 }), ...rows.flat()]);
  const rare = timeline.outline.subjects.findIndex(({ name }) => name === "sum");
  const { lanes, memory } = timeline.view({ ...timeline.outline.span, bucketUs: 1024, lit: [rare] });
  const [{ count: counts, subject, position, density, fromUs, toUs }] = lanes;
  assert.ok(counts.length < 10 && memory.bytes.length <= 1000, `${counts.length}, ${memory.bytes.length}`);
  assert.equal(
    counts.reduce((sum, each) => sum + each),
    count,
  );
  assert.ok(
    Math.abs(density.reduce((sum, each, at) => sum + each * (toUs[at] - fromUs[at]), 0) - (4 * count - 3)) < 0.1,
  );
  assert.deepEqual([position[subject.indexOf(rare)], Math.max(...memory.bytes)], [31_337, 999]);

  const [close] = timeline.view({ fromUs: 1002, toUs: 1025, bucketUs: 0.125, lit: [] }).lanes;
  assert.deepEqual([...close.fromUs], [1000, 1010, 1020]);
});

test("the pool's part comes from the first call, and kernels' times from the synchronous one", () => {
  const call = (detail, kind, us) => [
    at("beginRepetition", 0, 0, { detail }),
    at(kind, 1, 2, { bytes: 8, address: 1 }),
    onDevice("launch", 2, 2 + us, 0),
    at("endRepetition", 0, 50, { detail }),
  ];
  const { run, listed } = open([...call(3, "allocate", 30), ...call(2, "reuse", 7), ...call(3, "reuse", 5)]);
  assert.deepEqual([run.kernels[0].totalUs, listed("kernel")], [7, [["step", 2, 7, 1]]]);
  assert.deepEqual(run.allocations[0].fresh, { count: 1, bytes: 8, totalUs: 1 });
});

test("times are read and written as people do", () => {
  const read = ["1.5ms", " 20 µs", "20US", ".5 s", "0", "1e3ns", "12", "1,5ms", "-1s", ""].map(parseDuration);
  assert.deepEqual(read, [1500, 20, 20, 500_000, 0, 1, NaN, NaN, NaN, NaN]);
  assert.deepEqual(
    [formatInstant(1_234_567, 1), formatInstant(500, 500, 2000), formatInstant(40, 20)],
    ["1.234567 s", "0.5 ms", "40 µs"],
  );
});
