/**
 * Times the commands that the reference lacks, on a small and a large program, in the order in which one might use them.
 * It needs the built CLI and an OpenCL device.
 *
 *   node test/benchmarks/features.ts [small|large]
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { patience, record } from "./figures.ts";
import { program } from "./programs.ts";

const root = join(import.meta.dirname, "../..");
const scratch = mkdtempSync(join(tmpdir(), "kenaz-features-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const sizes = {
  small: { definitions: 2, used: 2, elements: 1000, side: 32 },
  large: { definitions: 1000, used: 30, elements: 1_000_000, side: 512 },
};

/** Each runs once, as the second time would find its work cached. */
const jobs = ({ elements, side }) => ({
  "profile, c": `$k profile p.fut --backend c --random [${elements}]f32`,
  "profile, opencl": `$k profile p.fut --backend opencl --random [${elements}]f32`,
  "profile again, opencl": `$k profile p.fut --backend opencl --random [${elements}]f32`,
  "profile, OpenCL C": `$k profile matmul.cl --backend opencl --set n=${side}`,
  "profile, C++ AMP": "$k profile matmul.cpp",
  amp: "$k amp matmul.cpp -o amp",
  trace: `$k trace -- ./p -n <in`,
  sanitize: `$k sanitize p.fut --backend opencl --random [${Math.sqrt(elements) | 0}]f32`,
  matrix: `$k matrix p.fut --backend c,multicore --random [${elements}]f32`,
  autotune: `$k autotune p.fut --backend opencl --dry-run --random [${elements}]f32`,
  doctor: "$k doctor",
});

/** Runs 2 and 3 are those of `opencl`. */
const questions = {
  explain: "$k explain p.fut",
  query: "$k query p.fut 3 15",
  repl: "echo 'step0 2 [1, 2]' | $k repl p.fut",
  report: "$k report 2 --show kernels,lines,advice",
  timeline: "$k timeline 2",
  memory: "$k memory 2",
  code: "$k code 2",
  compare: "$k compare 2 3",
  "export to HTML": "$k export 2 --format html",
  sql: "$k sql 'SELECT count(*) FROM kernels'",
  completion: "$k complete -- test --b",
};

for (const size of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sizes)) {
  const cwd = join(scratch, size);
  const env = {
    ...process.env,
    k: join(root, "dist/kenaz"),
    KENAZ_STORE: join(cwd, "runs.db"),
    KENAZ_CEILINGS: "skip",
  };
  function time(line) {
    const started = performance.now();
    const options = { cwd, env: { ...env, POCL_CACHE_DIR: cwd }, stdio: ["ignore", "ignore", "pipe"] };
    const { status, stderr } = spawnSync("sh", ["-fc", line], options);
    if (status !== 0) throw new Error(`Failed: ${line}\n${stderr}`);
    return performance.now() - started;
  }
  function report(title, ms, allowedMs) {
    console.log(`| ${title} | ${size} | ${ms.toFixed(0)} |`);
    record(`kenaz ${title}`, size, ms, allowedMs);
  }
  mkdirSync(cwd);
  cpSync(join(root, "examples/languages"), cwd, { recursive: true });
  writeFileSync(join(cwd, "p.fut"), program(sizes[size].definitions, sizes[size].used));
  time(`$k opencl p.fut && $k dataset -b -g [${sizes[size].elements}]f32 >in`);
  for (const [title, line] of Object.entries(jobs(sizes[size]))) report(title, time(line), patience.job);
  for (const [title, line] of Object.entries(questions))
    report(title, Math.min(time(line), time(line)), patience.pause);
}
