import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { EventKind } from "../../native/events.ts";
import { unpackEvents } from "../../profiles/event-table.ts";
import { traceProgram } from "../../profiles/trace/trace.ts";
import { file, folder, kenaz } from "../cli/kenaz.ts";
import { buildScale } from "./programs.ts";

const linked = buildScale(join(folder, "linked"));
const trace = (program, args = [], more = {}) => traceProgram({ program, args, withoutCode: true, ...more });

function compile(name, source, ...flags) {
  execFileSync("cc", ["-w", "-xc", "-", "-o", join(folder, name), ...flags, "-ldl"], { input: source });
  return join(folder, name);
}

function assertTraced({ run, events }, processes = 1) {
  const [{ name, launches, blocks, threads, minUs }] = run.kernels;
  assert.deepEqual([run.kernels.length, name, launches, blocks, threads], [1, "twice", 3 * processes, 4, 64]);
  assert.ok(minUs > 0 && run.medianUs > run.kernels[0].totalUs);
  const copied = Object.fromEntries(run.copies.map(({ direction, bytes }) => [direction, bytes / processes]));
  assert.deepEqual(copied, { "to-device": 1024, "from-device": 4 });
  assert.deepEqual([run.backend, run.peakBytes, run.traced.output], ["opencl", 1024, "40\n".repeat(processes)]);
  assert.equal(run.allocations[0].name, "a buffer of 1.02 kB");

  // On one queue, and on the host's clock, each launch follows the last and ends before the host stops waiting.
  const { kind, start, end, count } = unpackEvents(events);
  const rows = (wanted) => Array.from({ length: count }, (_, row) => row).filter((row) => kind[row] === wanted);
  const launched = rows(EventKind.launch);
  launched.slice(1).forEach((row, at) => assert.ok(start[row] > start[launched[at]]));
  assert.ok(end[launched.at(-1)] < end[rows(EventKind.wait).at(-1)] + 1e6);
}

test("a program that is linked with the loader is traced, with its code", async () => {
  const recording = await trace(linked, [], { withoutCode: false });
  assertTraced(recording);
  assert.match(Buffer.from(recording.code[0].content).toString(), /^kernel void twice/);
  assert.equal(recording.code.length, 2);
});

test("so is one that opens the loader, and one whose plug-in brings it", async () => {
  assertTraced(await trace(buildScale(join(folder, "opens"), ["-DOPENS"]), [], { measurement: "synchronous" }));
  const plugin = buildScale(join(folder, "plugin.so"), ["-shared", "-fPIC", "-Dmain=scale", "-l:libOpenCL.so.1"]);
  const host = `#include <dlfcn.h>
    int main(int n, char **words) { return ((int (*)(int, char **))dlsym(dlopen(words[1], RTLD_NOW), "scale"))(1, words); }`;
  assertTraced(await trace(compile("host", host), [plugin]));
});

test("the processes of a script make one run", async () => {
  const recording = await trace("sh", ["-c", "./linked; ./linked"], { cwd: folder });
  assertTraced(recording, 2);
  assert.equal(recording.run.trace.queues.length, 2);
});

test("a crash leaves the events up to it", async () => {
  const recording = await trace(linked, ["crash"]);
  assertTraced(recording);
  assert.deepEqual(
    [recording.run.status, recording.run.failure.message],
    ["crashed", "The program was ended by SIGABRT."],
  );
});

test("cancelling ends the program and keeps what it did", async () => {
  const cancellation = new AbortController();
  execFileSync("mkfifo", [join(folder, "ready")]);
  const args = ["-c", "./linked; echo > ready; sleep 600"];
  const tracing = traceProgram(
    { program: "sh", args, cwd: folder, withoutCode: true },
    { signal: cancellation.signal },
  );
  await readFile(join(folder, "ready"));
  cancellation.abort();
  const { run } = await tracing;
  assert.deepEqual([run.status, run.kernels[0].launches], ["cancelled", 3]);
});

test("another preloaded library still finds the function after its own", async () => {
  const wrapper = `#define _GNU_SOURCE
    #include <dlfcn.h>
    int puts(const char *text) { return ((int (*)(const char *))dlsym(RTLD_NEXT, "puts"))("wrapped"); }`;
  const env = { LD_PRELOAD: `./${compile("wrapper.so", wrapper, "-shared", "-fPIC").slice(folder.length + 1)}` };
  compile("speaks", 'int main() { puts("plain"); }');
  const { run } = await trace("sh", ["-c", "./speaks && ./linked"], { cwd: folder, env });
  assert.equal(run.traced.output, "wrapped\n40\n");
});

test("kenaz trace leaves the program's output and status alone, and stores the run", () => {
  const failed = kenaz(["trace", "./linked", "fail", "--json"]);
  assert.deepEqual([failed.stdout, failed.status], ["40\n", 7]);
  assert.match(failed.stderr, /^twice +3 /m);

  const printed = kenaz(["trace", "--json", "--no-code", "--", "sh", "-c", "cat; ./linked"], { input: "typed\n" });
  const run = JSON.parse(printed.stdout);
  assert.deepEqual([printed.status, printed.stderr, run.id, run.kernels[0].launches], [0, "typed\n40\n", 2, 3]);

  assert.equal(kenaz(["trace", "--json", "-o", "run.json", "./linked", "crash"]).status, 134);
  assert.equal(JSON.parse(readFileSync(join(folder, "run.json"), "utf8")).status, "crashed");
});

test("kenaz trace says why there is no run", () => {
  const outcome = (...words) => {
    const { status, stderr } = kenaz(["trace", ...words]);
    return [status, stderr.trim()];
  };
  assert.deepEqual(outcome("true"), [0, "error: true gave no work to an OpenCL or CUDA device."]);
  assert.deepEqual(outcome("linked"), [
    127,
    'error: There is no program "linked". For the one in this folder, write ./linked.',
  ]);
  assert.deepEqual(outcome(`./${file("notes", "")}`), [127, "error: Cannot run ./notes: it is not executable."]);
});

test("what cannot be run or looked at on PATH is passed over, as a shell does", async () => {
  const [plain, unreadable] = [join(folder, "plain"), join(folder, "loop")];
  mkdirSync(plain);
  writeFileSync(join(plain, "linked"), "");
  symlinkSync(unreadable, unreadable);
  const PATH = [unreadable, plain, folder, process.env.PATH].join(":");
  assert.equal((await trace("linked", [], { env: { PATH } })).run.path, linked);
});
