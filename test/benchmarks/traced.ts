/**
 * What `kenaz trace` adds to a CUDA program's launches, and how its kernel times agree with Nsight Compute's.
 * It needs an NVIDIA GPU, nvcc, ncu and a built dist/kenaz.
 *
 *   node test/benchmarks/traced.ts
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "kenaz-traced-"));
const env = { ...process.env, KENAZ_STORE: join(folder, "runs.db") };
const run = (program, ...args) => execFileSync(program, args, { cwd: folder, env, encoding: "utf8" });

function trace(...args) {
  const started = performance.now();
  const output = run(join(import.meta.dirname, "../../dist/kenaz"), "trace", "--json", "-o", "run.json", ...args);
  const seconds = (performance.now() - started) / 1000;
  return {
    hostUs: Number(output),
    seconds,
    kernel: JSON.parse(readFileSync(join(folder, "run.json"), "utf8")).kernels[0],
  };
}

run("nvcc", "-arch=native", join(import.meta.dirname, "traced.cu"), "-o", "traced");

for (const blocks of ["262144", "2112"]) {
  const options = [
    "--clock-control=none",
    "--cache-control=none",
    "--metrics=gpu__time_duration.sum",
    "--print-units=base",
  ];
  const times = run("ncu", ...options, "./traced", blocks, "4").match(/(?<=duration\.sum +ns +)[\d,]+/g);
  const ncuUs = times.map((ns) => Number(ns.replaceAll(",", "")) / 1000).sort((a, b) => a - b)[2];
  const ratio = (...mode) => (trace(...mode, "./traced", blocks, "20").kernel.medianUs / ncuUs).toFixed(3);
  console.log(`${blocks} blocks: ncu ${ncuUs} µs; synchronous ${ratio("--synchronous")}×, timeline ${ratio()}×`);
}

const launches = "300000";
const [plainUs, { hostUs, seconds, kernel }] = [
  Number(run("./traced", "1", launches)),
  trace("./traced", "1", launches),
];
console.log(
  `An empty launch: ${plainUs} µs, and ${hostUs} µs traced; ${kernel.launches} traced and stored in ${seconds} s`,
);
rmSync(folder, { recursive: true });
