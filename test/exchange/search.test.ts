/** The tuner's search, on made-up programs whose times are known. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { parametersOf } from "../../profiles/tuning/parameters.ts";
import { Searcher } from "../../profiles/tuning/search.ts";
import { readTuning } from "../../profiles/tuning/tuning-file.ts";
import { noise } from "./histories.ts";
import { fileOf } from "./stores.ts";

const map = {
  tunables: [
    { name: "wide", initial: 32768 },
    { name: "block", initial: 256 },
    { name: "unused", initial: 1 },
  ],
  kernels: [{ tunables: ["wide"] }, { tunables: ["wide", "block"] }, { tunables: ["unused"] }],
};
const parameters = parametersOf("block (thread_block_size)\nwide (threshold)\nunused (threshold)\n", map, true);

/** An input is the sizes of its launches. Kernel 1 runs from the threshold up, and kernel 0 below it. */
async function search(inputs, timeOf, problemOf = (_) => undefined) {
  let probes = 0;
  async function probe(input, { wide = 32768, block = 256 }) {
    probes++;
    const kernels = inputs[input].map((size) => Number(size >= wide));
    const problem = problemOf({ kernels, block });
    const timeUs = problem
      ? Infinity
      : inputs[input].reduce((sum, size, at) => sum + timeOf(kernels[at], size, block), 0);
    const launches = new Map(
      [...Map.groupBy(kernels, Number)].map(([kernel, { length }]) => [kernel, { count: length, us: length }]),
    );
    return { timeUs, problem, route: kernels.join(), launches };
  }
  const defaults = await Promise.all(inputs.map((_, input) => probe(input, {})));
  return { ...(await new Searcher(parameters, probe, defaults, () => {}).run()), probes };
}

/** Kernel 1 is the faster from 1,000 elements up, and best with blocks of 128. */
const crossing = (kernel, size, block) => (kernel ? 1000 * (block === 128 ? 0.8 : 1) : size);

test("a threshold goes between the inputs that disagree, as near its default as can be", async () => {
  const { settings, speedup, parameters } = await search([[100], [5000]], crossing);
  assert.deepEqual(settings, { wide: 4096, block: 128 }, "the block matters only once its kernel runs");
  assert.equal(speedup.toFixed(2), "2.50");
  assert.deepEqual(
    parameters.map(({ name }) => name),
    ["wide", "block"],
  );
});

test("in a loop, a value between the extremes is found though both are slower", async () => {
  const { settings } = await search([[...Array(90).fill(10), 5000, 100_000]], crossing);
  assert.equal(settings.wide, 4096);
});

test("defaults that are the best cost few processes", async () => {
  const { settings, probes, speedup } = await search([[100]], crossing);
  assert.deepEqual([settings, speedup, probes], [{}, 1, 3]);
});

test("a faster setting with another result is not taken", async () => {
  const { settings, trials } = await search([[100_000]], crossing, ({ block }) =>
    block === 128 ? "wrong" : undefined,
  );
  assert.deepEqual(settings, {});
  assert.deepEqual(
    trials.filter(({ problem }) => problem),
    [{ parameter: "block", value: 128, problem: "wrong", isKept: false }],
  );
});

test("noise seldom passes for a gain", async () => {
  let fooled = 0;
  for (let seed = 1; seed <= 100; seed++) {
    const next = noise(seed * 7919);
    const { settings } = await search([[100_000]], () => 100 * (1 + 0.05 * next()));
    fooled += Object.keys(settings).length;
  }
  assert.ok(fooled <= 5, `${fooled} of 100`);
});

test("a tuning file is read however it was saved, or its bad line is named", () => {
  assert.deepEqual(readTuning(fileOf("\uFEFFa.b_1 = 5\r\n\r\n c=0")), { "a.b_1": 5, c: 0 });
  assert.throws(() => readTuning(fileOf("a=1\nb=1.5\n")), /Line 2 of .* must be NAME=VALUE/);
});
