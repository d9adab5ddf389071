import assert from "node:assert/strict";
import { test } from "node:test";
import { analyse } from "../../profiles/analysis/analyse.ts";
import { occupancyOf } from "../../profiles/analysis/occupancy.ts";
import { sourceAt } from "../profiles/samples.ts";
import { sampleKernel, sampleRun, sampleWork } from "./kernels.ts";

const calledFrom = (source, ...callers) => ({ ...source, callers });
const inHelper = calledFrom(sourceAt(2, "helper"), sourceAt(6));

const run = sampleRun([
  sampleKernel("fused", 80, {
    sources: [sourceAt(7), sourceAt(5)],
    work: sampleWork({
      lines: [
        { source: inHelper, share: 0.75 },
        { source: sourceAt(7), share: 0.25 },
      ],
    }),
  }),
  sampleKernel("plain", 20, { kind: "scan", launches: 4, sources: [sourceAt(8)] }),
]);

test("lines have their own time and that of their calls, and only divided times are estimates", () => {
  assert.deepEqual(
    analyse(run).lines.map(({ source, selfUs, totalUs, isEstimate }) => [source.line, selfUs, totalUs, isEstimate]),
    [
      [2, 60, 60, true],
      [7, 20, 20, true],
      [8, 20, 20, false],
      [6, 0, 60, true],
      [5, 0, 0, false],
    ],
  );
});

test("a kernel lists every expression that was fused into it", () => {
  assert.deepEqual(
    analyse(run).kernelLines[0].map(({ source, share }) => [source.line, share]),
    [
      [2, 0.75],
      [7, 0.25],
      [5, 0],
    ],
  );
});

test("groups divide all of the time", () => {
  const { groups } = analyse(run);
  const brief = ({ name, totalUs, launches, isEstimate }) => [name, totalUs, launches, isEstimate];
  assert.deepEqual(groups.function.map(brief), [
    ["helper", 60, 1, true],
    ["main", 40, 5, true],
  ]);
  assert.deepEqual(groups.kind.map(brief), [
    ["map", 80, 1, false],
    ["scan", 20, 4, false],
  ]);
});

test("the flame graph follows the calls", () => {
  const shape = ({ name, us, children }) => [name, us, ...children.map(shape)];
  assert.deepEqual(shape(analyse(run).flame), [
    "main",
    100,
    ["helper", 60, ["fused", 60]],
    ["fused", 20],
    ["plain", 20],
  ]);
});

test("a package's work is charged to the line that calls it", () => {
  const inPackage = { ...sourceAt(40, "radix_sort"), file: "/p/lib/example.org/someone/sorts/radix.fut" };
  const { lines } = analyse(sampleRun([sampleKernel("sort", 9, { sources: [calledFrom(inPackage, sourceAt(3))] })]));
  assert.deepEqual(
    lines.map(({ source, selfUs }) => [source.file, source.line, selfUs]),
    [["/p/a.fut", 3, 9]],
  );
});

test("kernels with no source still have groups and a flame graph", () => {
  const { lines, groups, flame } = analyse(sampleRun([sampleKernel("gemm", 5, { sources: [], kind: "other" })]));
  assert.deepEqual([lines, groups.function[0].name, flame.children[0].name], [[], "gemm", "gemm"]);
});

test("a kernel is measured against the nearest ceiling", () => {
  const ceilings = { bytesPerSecond: 1e9, f32PerSecond: 1e10, f64PerSecond: 1e9, launchUs: 2 };
  const kernel = (totalUs, readBytes, operations) =>
    sampleKernel("k", totalUs, {
      work: sampleWork({ readBytes, operations: { f32: 0, f64: 0, integer: 0, ...operations } }),
    });
  const kernels = [kernel(2000, 1e6, { f32: 1e6 }), kernel(4000, 1e3, { f64: 1e6 }), kernel(4, 8, { integer: 8 })];
  const { rates } = analyse(sampleRun(kernels, { ceilings }));
  assert.deepEqual(
    rates.map(({ roof }) => roof),
    [
      { bound: "memory", share: 0.5 },
      { bound: "arithmetic", share: 0.25 },
      { bound: "launch", share: 0.5 },
    ],
  );
  assert.deepEqual(rates[0].point, { perByte: 1, perSecond: 5e8, isInteger: false });
  assert.deepEqual([rates[2].flopsPerSecond, rates[2].point.isInteger], [undefined, true]);
});

test("occupancy names what limits it", () => {
  const unit = { threads: 2048, blocks: 32, registers: 65536, sharedBytes: 233472, reservedSharedBytes: 1024 };
  const of = (registers, launch = {}) =>
    occupancyOf(sampleKernel("k", 1, { resources: { registers, staticSharedBytes: 0 }, ...launch }), {
      unit,
      computeUnits: 100,
    });
  assert.deepEqual(of(32), { share: 1 });
  assert.deepEqual(of(33), { share: 0.75, limiter: "registers" });
  assert.deepEqual(of(204), { share: 0.125, limiter: "registers" });
  assert.deepEqual(of(32, { sharedBytes: 49152 }), { share: 0.5, limiter: "shared memory" });
  assert.deepEqual(of(32, { threads: 32 }), { share: 0.5, limiter: "block size" });
  assert.deepEqual(of(32, { blocks: 200 }), { share: 0.25, limiter: "grid" });
  assert.equal(of(0), undefined);
});
