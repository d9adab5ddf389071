import assert from "node:assert/strict";
import { test } from "node:test";
import { file, kenaz } from "./kenaz.ts";

file(
  "loop.fut",
  `def main (xs: []i32) =
  let (ys, _) = loop (ys, round) = (xs, 0) while round < 4 do
    let sums = scan (+) 0 ys
    let doubled = map (* 2) ys
    let next = map2 (+) (rotate 1 sums) (reverse doubled)
    in (next, if next[0] == 7 then 9 else round + 1)
  in ys
`,
);

function json(args, status = 0) {
  const result = kenaz([...args, "--json"]);
  assert.equal(result.status, status, result.stderr);
  return JSON.parse(result.stdout);
}

const fresh = (backend) => ["loop.fut", "--backend", backend, "--random", "[300000]i32", "--runs", "1"];

for (const [backend, tracks] of Object.entries({
  c: ["Kernels", "Sequential"],
  multicore: ["Kernels", "Sequential", "Thread 1"],
  opencl: ["Host", "Launch calls", "Kernels", "Copies", "Device idle"],
})) {
  test(`the timeline and the memory of a run on ${backend} agree with its totals`, () => {
    const timeline = json(["timeline", ...fresh(backend)]);
    const [run, memory] = [json(["report"]), json(["memory", `${timeline.id}`])];
    assert.deepEqual(timeline.tracks.slice(0, tracks.length), tracks);
    const of = (...activities) => timeline.events.filter(({ activity }) => activities.includes(activity));
    for (const { name, launches } of run.kernels)
      assert.equal(of("kernel").filter((it) => it.name === name).length, launches);
    const covered = of("kernel", "copy", "fill", "idle").reduce((sum, { fromUs, toUs }) => sum + toUs - fromUs, 0);
    assert.ok(Math.abs(covered - timeline.toUs) < 0.01, `${covered} of ${timeline.toUs}`);
    assert.equal(of("wait").filter(({ line }) => line === 6).length, backend === "opencl" ? 4 : 0);

    assert.deepEqual([timeline.peakBytes, memory.peakBytes, memory.live.bytes], Array(3).fill(run.peakBytes));
    assert.equal(
      memory.allocations.length,
      run.allocations.reduce((sum, { count }) => sum + count, 0),
    );
    const sums = memory.allocations.filter(({ name }) => name === "sums");
    const space = backend === "opencl" ? "device" : "host";
    assert.deepEqual(
      sums.map((it) => [it.bytes, it.space, it.source.line]),
      Array(4).fill([1_200_000, space, 3]),
    );
    const { fresh: first, reused } = memory.arrays.find(({ name }) => name === "sums");
    assert.ok(first.count >= 1 && reused.count >= 1 && first.count + reused.count === 4);
  });
}

test("a stored run is drawn, searched and listed", () => {
  const { stdout } = kenaz(["timeline", "--find", "loop.fut:6", "--events"]);
  assert.match(stdout, /^Kernels +[ ·░▒▓█]+$/m);
  assert.match(stdout, /^Wait for next +4 .* loop\.fut:6$/m);
  assert.equal(stdout.match(/s {2}Copy next to the host, loop\.fut:6, 4 B$/gm).length, 4);
  assert.doesNotMatch(stdout, /main_scan/);
  assert.match(kenaz(["memory", "--all"]).stdout, /First call: .*Live at the peak.*Every allocation.*sums +1\.20 MB/s);
  assert.deepEqual(
    json(["memory", "--at", "0"]).live.allocations.map(({ name }) => name),
    ["xs (argument)"],
  );
});

test("an array that is fused into another's kernel is placed where it is defined", () => {
  file(
    "fused.fut",
    "def main (xs: []i32) =\n  let sums = scan (+) 0 xs\n  let doubled = map (* 2) xs\n  in (sums, doubled)\n",
  );
  const { kernels, allocations } = json([
    "profile",
    "fused.fut",
    "--backend",
    "c",
    "--values",
    "[1, 2]",
    "--runs",
    "1",
  ]);
  const lineOf = (array) => allocations.find(({ name }) => name === array).source.line;
  assert.deepEqual([kernels.length, lineOf("sums"), lineOf("doubled")], [1, 2, 3]);
});

test("what threads allocate for themselves counts towards the peak", () => {
  const rows =
    "entry first (x: i32) = x\nentry rows (ns: []i64) = map (\\n -> (loop xs = iota n for _i < n % 3 + 1 do rotate 1 (scan (+) 0 xs))[0]) ns";
  const args = [
    file("rows.fut", rows),
    "--entry",
    "rows",
    "--backend",
    "multicore",
    "--random",
    "[64]i64:50000..60000",
  ];
  const { peakBytes, live } = json(["memory", ...args, "--runs", "1"]);
  assert.ok(peakBytes > 400_000 && live.allocations.some(({ name }) => name === "ns (argument)"), JSON.stringify(live));
});

test("a filter keeps part of the timeline, and all of the totals", () => {
  const run = json(["profile", ...fresh("c"), "--only", "scan"]);
  assert.deepEqual(new Set(json(["timeline"]).events.map(({ name }) => name)), new Set(["main_scan_L3"]));
  assert.ok(run.kernels.length > 1);
  assert.ok(json(["timeline", ...fresh("c"), "--to", "1ns"]).events.every(({ activity }) => activity !== "kernel"));
});

for (const [args, message] of [
  [["--from", "12"], /time with its unit/],
  [["--from", "2ms", "--to", "1ms"], /--to must come after --from/],
  [["1", "--from", "60min"], /runs only from 0/],
  [["999"], /no run #999/],
]) {
  test(`kenaz timeline ${args.join(" ")} is refused`, () => {
    const { status, stdout, stderr } = kenaz(["timeline", ...args]);
    assert.deepEqual([status > 0, stdout], [true, ""]);
    assert.match(stderr, message);
  });
}

test("a crash leaves the events before it, and the kernel that crashed", () => {
  file("wild.fut", "def main (xs: []i64) =\n  let ys = scan (+) 0 xs\n  in map (\\y -> #[unsafe] ys[y]) ys\n");
  const { status, events } = json(["timeline", "wild.fut", "--backend", "c", "--values", "[10000000000000]"], 1);
  const kernels = events.filter(({ activity }) => activity === "kernel");
  assert.deepEqual(
    [status, kernels.map(({ line, isUnfinished }) => [line, isUnfinished])],
    [
      "crashed",
      [
        [2, undefined],
        [3, true],
      ],
    ],
  );
});
