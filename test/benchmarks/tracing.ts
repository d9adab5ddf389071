/**
 * What tracing costs on a GPU, and how kernels' times agree with those of Nsight Compute, if `ncu` is on the path.
 *
 *   node --stack-size=7000 test/benchmarks/tracing.ts [cuda|opencl] [SIZE]
 */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { EventKind, launch, measurements } from "../../native/index.ts";
import { quartiles } from "../../profiles/statistics.ts";

const [backend = "cuda", size = "50000000"] = process.argv.slice(2);
const median = (samples) => quartiles(samples).median;
const percent = (ratio) => `${ratio < 1 ? "" : "+"}${(100 * ratio - 100).toFixed(1)}%`;
const push = (lists, key, value) => (lists[key] ??= []).push(value);

const tiny = "4096 2000";
const large = { stream: `${size} 20`, arithmetic: `${size / 4} 20`, prefix: `${size} 20` };

/** Untraced and timeline calls take turns in one process, after a few of each to warm up. */
const turns = Array(15).fill(["untraced", "timeline"]).flat();
const plan = ["warmUp", ...turns, "synchronous", "synchronous"];
const warmUpCalls = 7;

await withScratchFolder(async (scratch) => {
  const executable = join(scratch, "tracing");
  const { map } = await buildExecutable({
    path: join(import.meta.dirname, "tracing.fut"),
    backend,
    output: executable,
  });
  const cache = `--cache-file=${join(scratch, "cache")}`;

  async function measure(entry, input) {
    const [callsUs, kernelsUs] = [{}, { synchronous: {}, timeline: {} }];
    let [measurement, call] = ["", 0];
    function onEvents({ count, kind, detail, reference, start, end }) {
      for (let row = 0; row < count; row++) {
        const us = (end[row] - start[row]) / 1000;
        if (kind[row] === EventKind.beginRepetition) [measurement, call] = [measurements[detail[row]], reference[row]];
        else if (call < warmUpCalls) continue;
        else if (kind[row] === EventKind.endRepetition) push(callsUs, measurement, us);
        else if (kind[row] === EventKind.launch) push(kernelsUs[measurement], map.kernels[reference[row]].name, us);
      }
    }
    const options = { executable, args: ["-n", "-e", entry, cache], stdin: Buffer.from(input), repetitions: plan };
    const { status, stderr, device } = await launch({ ...options, onEvents });
    if (status !== 0) throw new Error(stderr.bytes.toString());
    const [untraced, timeline] = [callsUs.untraced, callsUs.timeline].map(median);
    return { device, untraced, timeline, kernelsUs, launches: Object.values(kernelsUs.synchronous).flat().length / 2 };
  }

  /** With no event stream, as a user runs it. */
  function alone(entry, input) {
    const times = join(scratch, "times");
    spawnSync(executable, ["-n", "-e", entry, "-r", "15", "-t", times, `${cache}-alone`], {
      input,
      stdio: ["pipe", 1, 2],
    });
    return median(readFileSync(times, "utf8").trim().split("\n").map(Number));
  }

  function nsight(entry, input) {
    const controls = ["--clock-control", "none", "--cache-control", "none", "--launch-count", "10"];
    const args = [...controls, "--metrics", "gpu__time_duration.sum", "--print-units", "base", "--csv"];
    const { stdout } = spawnSync("ncu", [...args, executable, "-n", "-e", entry, `${cache}-alone`], {
      input,
      encoding: "utf8",
    });
    const rows = (stdout ?? "").match(/^".*"$/gm)?.map((line) => line.slice(1, -1).split('","')) ?? [];
    const timesUs = {};
    const [name, value] = ["Kernel Name", "Metric Value"].map((title) => rows[0]?.indexOf(title));
    for (const row of rows.slice(1)) push(timesUs, row[name], Number(row[value].replaceAll(",", "")) / 1000);
    return timesUs;
  }

  for (const entry of ["stencil", "converge"]) {
    const { device, untraced, timeline, launches } = await measure(entry, tiny);
    const each = (us) => `${(us / launches).toFixed(2)} µs`;
    const watched = `untraced ${each(untraced)}, in a timeline ${each(timeline)}, added ${each(timeline - untraced)}`;
    console.log(`${device.name}, tiny ${entry}, each of ${launches} launches: ${watched}`);
  }

  for (const [entry, input] of Object.entries(large)) {
    const { untraced, timeline, kernelsUs } = await measure(entry, input);
    const total = ([, times]) => times.length * median(times);
    const [name, times] = Object.entries(kernelsUs.synchronous).sort((a, b) => total(b) - total(a))[0];
    const theirs = backend === "cuda" ? nsight(entry, input)[name] : undefined;
    const shown = (us) => `${us.toFixed(1)} µs${theirs ? ` (${percent(us / median(theirs))})` : ""}`;
    const ours = `synchronous ${shown(median(times))}, timeline ${shown(median(kernelsUs.timeline[name]))}`;
    console.log(
      `${name}: ${theirs ? `ncu ${shown(median(theirs))}, ` : ""}${ours}; a timeline adds ${percent(timeline / untraced)}`,
    );
    console.log(`  An untraced call, against one with no profiler: ${percent(untraced / alone(entry, input))}`);
  }
});
