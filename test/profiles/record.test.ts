import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parseTests } from "../../compiler/testing/test-blocks.ts";
import { compileProgram } from "../../compiler/compile.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { recordRun } from "../../profiles/record.ts";
import { openStore } from "../../profiles/store.ts";
import { decodeRecording, encodeRecording } from "../fixtures/recorded-runs.ts";
import { temporaryFolder } from "./samples.ts";

const folder = temporaryFolder();
process.env.XDG_CACHE_HOME = join(folder, "cache");
const store = openStore(join(folder, "runs.db"));
const path = join(folder, "program.fut");

const attempt = (text, request = {}, options = {}) =>
  recordRun({ path, unsaved: { [path]: text }, backend: "c", repetitions: 2, ...request }, { store, ...options });

async function record(...args) {
  const outcome = await attempt(...args);
  assert.equal(outcome.failure, undefined);
  return outcome.run;
}

const prefixSums = "def main (xs: []i32) = scan (+) 0 xs";

test("unsaved text is what runs and what is stored", async () => {
  writeFileSync(path, "def main = false");
  const stages = [];
  const run = await record("def main = true", {}, { onProgress: ({ stage }) => stages.push(stage) });
  assert.deepEqual([run.results[0].text, store.text(run.sources[0].hash)], ["true", "def main = true"]);
  assert.deepEqual([...new Set(stages)], ["compiling", "preparing", "tracing", "timing", "storing"]);
});

for (const backend of ["c", "opencl"]) {
  test(`launches and memory are those of one repetition on ${backend}`, async () => {
    const text = "def main (xs: *[]f32) = loop xs for _i < 7 do map2 (+) (rotate 1 xs) xs";
    const run = await record(text, { backend, input: { kind: "random", shapes: "[100000]f32" } });
    assert.equal(Math.max(...run.kernels.map(({ launches }) => launches)), 7);
    assert.ok(run.peakBytes >= 800_000 && run.peakBytes <= 1_300_000, `${run.peakBytes}`);
    assert.equal(
      run.allocations.reduce((sum, { bytesAtPeak }) => sum + bytesAtPeak, 0),
      run.peakBytes,
    );
  });
}

test("hashes tell equal inputs and results from different ones", async () => {
  const hashes = async (backend, seed) => {
    const run = await record(prefixSums, { backend, input: { kind: "random", shapes: "[5000]i32", seed } });
    return [run.inputHash, run.resultHash];
  };
  const [first, same, other] = [await hashes("c", 1), await hashes("opencl", 1), await hashes("c", 2)];
  assert.deepEqual(same, first);
  assert.ok(other[0] !== first[0] && other[1] !== first[1]);
});

test("a failure has a kind and, where it can, a place", async () => {
  const failureOf = async (...args) => {
    const { kind, place } = (await attempt(...args)).failure;
    return [kind, place?.file, place?.line];
  };
  const values = (text) => ({ input: { kind: "values", text } });
  assert.deepEqual(await failureOf("\ndef main = nonsense"), ["program", path, 2]);
  assert.deepEqual(await failureOf("def main (xs: []i32) =\n\n  xs[9]", values("[1]")), ["run", path, 3]);
  assert.deepEqual(await failureOf(prefixSums, values("true")), ["input", undefined, undefined]);
});

test("a run can be cancelled at any stage, and is stored once the program has begun", async () => {
  for (const stage of ["compiling", "preparing", "timing", "tracing"]) {
    const controller = new AbortController();
    const onProgress = (progress) => progress.stage === stage && controller.abort();
    const { failure, run } = await attempt(`${prefixSums} -- ${stage}`, {}, { signal: controller.signal, onProgress });
    assert.deepEqual([failure.kind, run?.status], ["cancelled", stage.startsWith("t") ? "cancelled" : undefined]);
  }
});

test("the results are told before the profile is taken, and with all later progress", async () => {
  const told = [];
  const { run } = await attempt(prefixSums, {}, { onProgress: (progress) => told.push(progress) });
  const first = told.findIndex(({ results }) => results);
  assert.ok(first >= 0 && first < told.findIndex(({ message }) => message === "Timing process 2"));
  for (const { results } of told.slice(first)) assert.deepEqual(results, run.results);
});

test("only the chosen entry point is compiled, and its tuning parameters keep their names", async () => {
  const text = `#[noinline] def sums (xss: [][]i32) = map (\\xs -> i32.sum (scan (+) 0 xs)) xss
    entry one xss = sums xss
    entry two xss = map (+ 1) (sums xss)`;
  const mapOf = (only) => compileProgram(checkFile(path, { [path]: text }), "opencl", { only }).map;
  const [all, one, two] = [undefined, "one", "two"].map((only) => mapOf(only).tunables.map(({ name }) => name));
  assert.ok(two.length > 0);
  assert.deepEqual([...one, ...two], all);
  const { map } = store.recording((await record(text, { entry: "two" })).id);
  assert.deepEqual(
    map.entryPoints.map(({ name }) => name),
    ["two"],
  );
});

test("a damaged cache is rebuilt", async () => {
  const { resultHash } = await record(prefixSums);
  const cache = join(folder, "cache", "kenaz", "programs");
  for (const entry of readdirSync(cache)) writeFileSync(join(cache, entry, "program"), "");
  assert.equal((await record(prefixSums)).resultHash, resultHash);
});

test("a run survives being made a fixture, which names no folder", async () => {
  const recording = store.recording((await record(prefixSums, { backend: "opencl" })).id);
  assert.deepEqual(decodeRecording(encodeRecording(recording), folder), recording);
  assert.ok(!JSON.stringify(decodeRecording(encodeRecording(recording))).includes(folder));
});

const examples = join(import.meta.dirname, "../../examples");
const numbersIn = (text) =>
  text
    .replace(/[iuf]\d+/g, "")
    .match(/-?[\d.]+(e[-+]?\d+)?/g)
    .map(Number);

for (const name of readdirSync(examples).filter((name) => name.endsWith(".fut"))) {
  test(`the example ${name} runs at once, and gives its stated output`, async () => {
    const request = { path: join(examples, name), unsaved: {}, repetitions: 1 };
    assert.equal((await record("", request)).results.length, 1);
    const { input, expected } = parseTests(readFileSync(request.path, "utf8")).cases.at(-1);
    const [found, wanted] = [(await record("", { ...request, input })).results[0].text, expected.text].map(numbersIn);
    assert.equal(found.length, wanted.length);
    found.forEach((value, at) => assert.ok(Math.abs(value - wanted[at]) <= 1e-5 * Math.abs(wanted[at]), `${found}`));
  });
}
