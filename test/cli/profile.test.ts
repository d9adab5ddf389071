import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { command, environment, file, folder, kenaz } from "./kenaz.ts";

const squares = `def main (xs: []i32) (at: i64) =
  let ys = scan (+) 0 xs
  in map (\\y -> y * ys[at]) ys
`;
file("squares.fut", squares);

function profile(args, options) {
  const { status, stdout, stderr } = kenaz(["profile", "--json", "--runs", "3", ...args], options);
  assert.deepEqual([status, stderr], [0, ""]);
  return JSON.parse(stdout);
}

const storedIds = () => JSON.parse(kenaz(["runs", "--json"]).stdout).map(({ id }) => id);

for (const backend of ["c", "multicore", "opencl"]) {
  test(`records a run on ${backend}`, () => {
    const run = profile(["squares.fut", "--backend", backend, "--values", "[1, 2, 3] 1"]);
    assert.deepEqual([run.backend, run.samplesUs.length, run.results[0].text], [backend, 3, "[3i32, 9i32, 18i32]"]);
    assert.ok(run.device && run.medianUs > 0 && run.peakBytes >= 24);
    assert.ok(run.kernels.every(({ name, launches, totalUs }) => name && launches > 0 && totalUs > 0));
    const places = new Set(run.kernels.flatMap(({ sources }) => sources.map(({ file, line }) => `${file}:${line}`)));
    for (const line of [2, 3]) assert.ok(places.has(`${join(folder, "squares.fut")}:${line}`));
    assert.deepEqual(
      run.code.map(({ kind }) => kind),
      backend === "opencl" ? ["device", "binary", "host"] : ["host"],
    );
    assert.equal(storedIds()[0], run.id);
  });
}

test("needs no options, and compares a run with the one before", () => {
  file("first.fut", squares);
  assert.match(kenaz(["profile", "first.fut"]).stdout, /Input +\[10000\]i32:1\.\.99 10i64\n.*first\.fut:2/s);
  assert.match(kenaz(["profile", "first.fut"]).stdout, /(faster than|slower than|within noise of) #\d+ \([^)]*\)\n/);
  assert.equal(kenaz(["runs", "first.fut"]).stdout.match(/^ *#\d+ .*first\.fut/gm).length, 2);
});

test("an unchanged program is not compiled again, and one whose import changed is", () => {
  file("lib/factor.fut", "def factor = 2i32");
  file("scaled.fut", 'import "lib/factor"\ndef main (x: i32) = x * factor');
  file("counting-cc", 'echo >> "$(dirname "$0")/calls"; exec cc "$@"');
  const options = { env: { CC: "sh ./counting-cc" } };
  const result = () => profile(["scaled.fut", "--backend", "c", "--values", "7"], options).results[0].text;
  const calls = () => readFileSync(join(folder, "calls")).length;
  assert.equal(result(), "14i32");
  const callsAtFirst = calls();
  assert.deepEqual([result(), calls()], ["14i32", callsAtFirst]);
  file("lib/factor.fut", "def factor = 3i32");
  assert.equal(result(), "21i32");
});

test("input is read however it was saved or sent", () => {
  const text = "[1, 2,\n 3]\n1\n";
  const resultOf = (name, options) =>
    profile(["squares.fut", "--backend", "c", "--input", name], options).results[0].text;
  for (const name of [
    file("plain.in", text),
    file("windows.in", `\uFEFF${text.replaceAll("\n", "\r\n")}`),
    file("bare é.in", text.trim()),
    file("packed.in.gz", gzipSync(text)),
  ]) {
    assert.equal(resultOf(name), "[3i32, 9i32, 18i32]", name);
  }
  assert.equal(resultOf("-", { input: text }), "[3i32, 9i32, 18i32]");
});

test("source is read however it was saved", () => {
  const text = `-- Größe ½\n-- ==\n-- input { [1, 2, 3]\n-- 1i64 }\n${squares}`;
  const run = profile([file("windows.fut", `\uFEFF${text.trim().replaceAll("\n", "\r\n")}`), "--backend", "c"]);
  assert.equal(run.results[0].text, "[3i32, 9i32, 18i32]");
  assert.ok(run.kernels.some(({ sources }) => sources[0].line === 6));
});

file("huge.fut", "def main (n: i64) = scan (+) 0 (iota n)");
file("wild.fut", "def main (xs: []i32) (i: i64) = #[unsafe] xs[i]");
file("opaque.fut", "type shape = #dot | #disc f32\nentry area (_: shape) = 0f32");

const noDriver = { OCL_ICD_VENDORS: join(folder, "no drivers") };
for (const [name, args, message, env] of [
  ["a wrong type", ["squares.fut", "--values", "[1.5] 0"], /argument 1 of main \(xs: .*i32\)/],
  ["a wrong shape", ["squares.fut", "--random", "[2][2]i32 0i64"], /argument 1 of main/],
  ["a missing argument", ["squares.fut", "--values", "[1]"], /argument 2 of main/],
  ["a number too large", ["squares.fut", "--values", "[4294967297] 0"], /4294967297.*i32/],
  ["a bad shape", ["squares.fut", "--random", "[n]i32"], /"\[n\]i32" is neither/],
  ["a missing input file", ["squares.fut", "--input", "absent.in"], /Cannot read .*absent\.in: no such file/],
  ["a missing gzip file", ["squares.fut", "--input", "absent.gz"], /Cannot read .*absent\.gz: no such file/],
  ["a damaged gzip file", ["squares.fut", "--input", file("damaged.gz", "[1] 0")], /not valid gzip/],
  ["a missing entry point", ["squares.fut", "--entry", "mian"], /no entry point named "mian"\. It has: main/],
  ["an opaque argument", ["opaque.fut"], /has no form in Futhark/],
  ...["c", "multicore", "opencl"].flatMap((backend) => [
    [
      `an index out of bounds on ${backend}`,
      ["squares.fut", "--backend", backend, "--values", "[1, 2, 3] 5"],
      /Index \[5\] out of bounds for array of shape \[3\].*squares\.fut:3/s,
    ],
    [`no memory on ${backend}`, ["huge.fut", "--backend", backend, "--values", "1000000000000000"], /Out of memory/],
  ]),
  ["an input too large", ["squares.fut", "--random", "[1000000000000000]i32 0i64"], /input takes 4\.00 PB/],
  ["no driver", ["squares.fut", "--backend", "opencl"], /No OpenCL driver/, noDriver],
  ["no such device", ["squares.fut", "--device", "Abacus"], /No device is named "Abacus"/],
  ["no C compiler", ["squares.fut"], /"no-such-cc" was not found/, { CC: "no-such-cc" }],
  ["a crash", ["wild.fut", "--backend", "c", "--values", "[1] 10000000000000"], /crashed with SIG(SEGV|BUS)/],
  ["a damaged store", ["squares.fut"], /Cannot use the store/, { KENAZ_STORE: file("notes.db", "notes ".repeat(99)) }],
]) {
  const hasBegun = / on (c|multicore|opencl)$|^a crash$/.test(name);
  test(`${name} gives one message, and stores ${hasBegun ? "a crashed run" : "nothing"}`, () => {
    const before = storedIds();
    const { status, stdout, stderr } = kenaz(["profile", ...args], { env });
    assert.deepEqual([status, stdout, stderr.match(/error:/gi)], [1, "", ["error:"]], stderr);
    assert.match(stderr, message);
    assert.deepEqual(storedIds().slice(Number(hasBegun)), before);
    if (hasBegun) assert.equal(JSON.parse(kenaz(["report", "--json"]).stdout).status, "crashed");
  });
}

test("without a driver, the C back end is the best device", () => {
  assert.notEqual(profile(["squares.fut"], { env: noDriver }).backend, "opencl");
});

test("an interrupt ends the measured program and leaves nothing behind", async () => {
  file("endless.fut", "def main (x: i32) = loop x while x != 0 do (x * 3) | 1");
  const scratch = join(folder, "scratch");
  mkdirSync(scratch);
  const child = spawn(command, ["profile", "endless.fut", "--backend", "c"], {
    cwd: folder,
    env: { ...environment, TMPDIR: scratch },
  });
  const isMeasuring = () =>
    execFileSync("ps", ["-eww", "-o", "args"], { env: { ...process.env, LC_ALL: "C.UTF-8" } }).includes(
      `--cache-file=${folder}`,
    );
  while (!isMeasuring() && child.exitCode === null) await setTimeout(50);
  const exit = once(child, "exit");
  child.kill("SIGINT");
  assert.deepEqual(await exit, [130, null]);
  assert.deepEqual([isMeasuring(), readdirSync(scratch)], [false, []]);
});

test("an interrupt ends the wait for standard input", async () => {
  const child = spawn(command, ["profile", "squares.fut", "--backend", "c", "--input", "-"], {
    cwd: folder,
    env: environment,
  });
  // More than a pipe holds, so this returns only once the command is reading.
  await new Promise((resolve) => child.stdin.write(" ".repeat(2 ** 22), resolve));
  const exit = once(child, "exit");
  child.kill("SIGINT");
  assert.deepEqual(await exit, [130, null]);
});
