/**
 * Times each command beside the reference's, on a small and a large input, and prints a table. The two take turns, and
 * each time is the least of its runs. It needs the built CLI and `futhark` on PATH.
 *
 *   node test/benchmarks/commands.ts [--size small|large] [--runs N] [PATTERN]
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { localHost } from "../packages/local-host.ts";
import { record } from "./figures.ts";
import { definition, program, range } from "./programs.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { size: { type: "string" }, runs: { type: "string" } },
});
const root = join(import.meta.dirname, "../..");
const scratch = mkdtempSync(join(tmpdir(), "kenaz-commands-"));
const host = localHost(join(scratch, "host"));
const tools = { reference: "futhark", kenaz: join(root, "dist/kenaz") };

// Extra certificates slow every start of Node.js, which would flatter the comparison with an empty script.
const env = { ...process.env, ...host.env, KENAZ_STORE: join(scratch, "runs.db"), NODE_EXTRA_CA_CERTS: undefined };

/** In milliseconds. `$k` is the tool, and `$t` its name. */
function time(line, cwd, name) {
  const started = performance.now();
  const options = {
    cwd,
    env: { ...env, k: tools[name], t: name },
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: Infinity,
  };
  const { status, stderr } = spawnSync("sh", ["-fc", line], options);
  if (status !== 0) throw new Error(`${name} failed on: ${line}\n${stderr}`);
  return performance.now() - started;
}

const sizes = {
  small: { definitions: 2, used: 2, elements: 10, programs: 1, files: 2, steps: 10, datasets: 2, runs: 5 },
  large: {
    definitions: 1000,
    used: 30,
    elements: 1_000_000,
    programs: 6,
    files: 300,
    steps: 50_000,
    datasets: 200,
    runs: 2,
  },
};

function results(datasets, launches) {
  const events = range(launches).map((at) => ({
    ...{ name: `k${at % 7}`, duration: (at % 200) + 0.5, provenance: "", description: "" },
    details: {},
  }));
  const result = {
    runtimes: range(10 * datasets).map((at) => 100 + (at % 13)),
    bytes: {},
    profiling: { events, memory: {} },
  };
  return JSON.stringify({ "p.fut": { datasets: Object.fromEntries(range(datasets).map((at) => [`d${at}`, result])) } });
}

function writeInputs(folder, { definitions, used, elements, programs, files, steps, datasets }, size) {
  function write(name, text) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  write("lib/p.fut", program(definitions, used));
  write("same.fut", "-- ==\n-- input @ big.bin\ndef main (xs: []f32) = xs");
  write("loop.fut", `entry sum (n: i64) = i64.sum (map (% 7) (iota n))\ndef main = sum ${steps}`);
  write(
    "page.fut",
    range(programs)
      .map((at) => `-- > f${at} 10i64\n\nentry f${at} n = iota n |> map (+ ${at})\n`)
      .join("\n"),
  );
  for (const at of range(programs))
    write(`tests/t${at}.fut`, `-- ==\n-- random input { [1000]f32 }\n\n${program(3, 3)}`);
  write("bench.fut", `-- ==\n-- random input { [${25 * elements}]f32 }\ndef main (xs: []f32) = f32.sum xs`);
  write("r.json", results(datasets, datasets));
  write("long.json", results(2, 250 * datasets));
  const path = `example.test/me/${size}`;
  const commit = host.release(
    path,
    "1.0.0",
    Object.fromEntries(range(files).map((at) => [`f${at}.fut`, definition(at)])),
    { isAnnotated: false },
  );
  write("project/futhark.pkg", `require {\n  ${path} 1.0.0 #${commit}\n}\n`);
  time(
    `$k dataset -b -g [${25 * elements}]f32 >big.bin; $k dataset -b -g [${5 * elements}]i32 >i32.bin`,
    folder,
    "kenaz",
  );
  for (const type of ["f32", "f64"]) time(`$k dataset -b -g [${elements}]${type} >${type}.bin`, folder, "kenaz");
  time("$k dataset <f32.bin >f32.txt; $k dataset -g '[" + elements + "]i32' >i32.txt", folder, "kenaz");
  cpSync(join(folder, "big.bin"), join(folder, "copy.bin"));
}

const executable = (line) => ({ before: "[ -e same-$t ] || $k c same.fut -o same-$t", line: `./same-$t ${line}` });

const commands = ({ elements, steps }) => ({
  c: "$k c lib/p.fut -o out",
  multicore: "$k multicore lib/p.fut -o out",
  "opencl --library": "$k opencl --library lib/p.fut -o out",
  "cuda --library": "$k cuda --library lib/p.fut -o out",
  "dev --gpu": "$k dev --gpu lib/p.fut",
  ...Object.fromEntries(
    ["check", "check-syntax", "imports", "defs", "hash", "tokens"].map((name) => [name, `$k ${name} lib/p.fut`]),
  ),
  fmt: "$k fmt <lib/p.fut",
  doc: "$k doc lib -o site-$t",
  run: "$k run loop.fut",
  eval: `$k eval 'i64.sum (map (% 7) (iota ${steps}))'`,
  test: { line: "$k test tests", goal: 3 },
  script: `$k script loop.fut 'sum ${1000 * steps}i64'`,
  literate: "$k literate page.fut -o page-$t.md",
  bench: "$k bench --no-convergence-phase bench.fut",
  benchcmp: "$k benchcmp r.json r.json",
  "profile, many datasets": { before: "rm -rf r.prof", line: "$k profile r.json" },
  "profile, many events": { before: "rm -rf long.prof", line: "$k profile long.json" },
  "pkg sync": { before: "rm -rf project/lib", line: "cd project && $k pkg sync" },
  "pkg sync again": "cd project && $k pkg sync",
  "dataset -b -g": `$k dataset -b -g [${25 * elements}]f32`,
  "dataset -g": `$k dataset -g [${elements}]f32`,
  "dataset, binary to binary": "$k dataset -b <big.bin",
  "dataset, f32 to text": "$k dataset <f32.bin",
  "dataset, f64 to text": "$k dataset <f64.bin",
  "dataset, i32 to text": "$k dataset <i32.bin",
  "dataset, f32 from text": "$k dataset -b <f32.txt",
  "dataset, i32 from text": "$k dataset -b <i32.txt",
  datacmp: "$k datacmp big.bin copy.bin",
  dataget: "$k dataget same.fut big",
  "executable, binary to binary": executable("-b <big.bin"),
  "executable, f32 to text": executable("<f32.bin"),
  "executable, f32 from text": executable("-b <f32.txt"),
});

try {
  writeFileSync(join(scratch, "empty.cjs"), "");
  const emptyMs = Math.min(...range(9).map(() => time(`"${process.execPath}" empty.cjs`, scratch, "kenaz")));
  console.log(`An empty Node.js script takes ${emptyMs.toFixed(0)} ms.`);
  console.log("| Command | Input | Futhark, ms | Kenaz, ms | Ratio |");
  for (const size of values.size ? [values.size] : Object.keys(sizes)) {
    const folder = join(scratch, size);
    writeInputs(folder, sizes[size], size);
    for (const [title, command] of Object.entries(commands(sizes[size]))) {
      if (!new RegExp(positionals[0] ?? "").test(title)) continue;
      const { before = "true", line = command, goal = 1 } = command;
      const times = { reference: [], kenaz: [] };
      const measure = (name) => (time(before, folder, name), time(line, folder, name));
      // Kenaz's first run of a command may make its snapshot.
      measure("kenaz");
      for (let run = 0; run < Number(values.runs ?? sizes[size].runs); run++) {
        for (const name of Object.keys(tools)) times[name].push(measure(name));
      }
      const [theirs, ours] = Object.values(times).map((all) => Math.min(...all));
      console.log(`| ${title} | ${size} | ${theirs.toFixed(0)} | ${ours.toFixed(0)} | ${(theirs / ours).toFixed(2)} |`);
      record(`kenaz ${title}`, size, ours, size === "large" ? theirs / goal : Math.max(theirs, emptyMs) + 60);
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
