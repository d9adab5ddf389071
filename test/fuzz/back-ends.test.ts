/** Generated programs give on every back end what they give in the interpreter. A failing one is made small. */
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { testProgram } from "../../compiler/driver/test-program.ts";
import { targets } from "../runners/targets.ts";
import { entries, writeProgram } from "./programs.ts";
import { rounds } from "./settings.ts";

const entriesInProgram = 10;
const shrinkingMs = 90_000;

/** The first entry point on which the target goes wrong, with its program and what went wrong. */
async function firstFault(list, options) {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-fuzz-"));
  process.env.POCL_CACHE_DIR = folder;
  try {
    const path = await writeProgram(folder, "program", list);
    const [failure] = (await testProgram(path, { ...options, timeoutSeconds: 120 })).failures;
    if (!failure) return undefined;
    if (list.length === 1) return { entry: list[0], failure, program: readFileSync(path, "utf8") };
    const named = list[/^e(\d+),/.exec(failure)?.[1]];
    for (const entry of new Set(named ? [named, ...list] : list)) {
      const fault = await firstFault([entry], options);
      if (fault) return fault;
    }
    return { failure, program: readFileSync(path, "utf8") };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Tries several smaller entry points in each program, as a program costs far more than an entry point. */
async function shrunk(fault, options, end = performance.now() + shrinkingMs) {
  const candidates = fault.entry ? entries.shrink(fault.entry).map(({ value }) => value) : [].values();
  const nextBatch = () => Array.from({ length: entriesInProgram }, () => candidates.next().value).filter(Boolean);
  for (let batch; performance.now() < end && (batch = nextBatch()).length > 0;) {
    const smaller = await firstFault(batch, options);
    if (smaller) return shrunk(smaller, options, end);
  }
  return fault;
}

/** Two seeds in three force a choice among each nest's versions. */
function withVersions(options, seed) {
  const threshold = [undefined, 0, 2 ** 40][seed % 3];
  const isForced = ["opencl", "cuda"].includes(options.backend) && threshold !== undefined;
  return isForced ? { ...options, passOptions: [`--default-threshold=${threshold}`] } : options;
}

const chosen =
  process.env.KENAZ_FUZZ_TARGETS?.split(",") ?? Object.keys(targets).filter((name) => name !== "interpreter");

for (const name of chosen) {
  const { options, skip } = targets[name];
  test(`generated programs agree with the interpreter: ${name}`, { skip }, async (context) => {
    const failedSeeds = [];
    let count = 0;
    for (const seed of rounds(1 / chosen.length)) {
      const settings = withVersions(options, seed);
      const fault = await firstFault(await fc.sample(entries, { seed, numRuns: entriesInProgram }), settings);
      count += entriesInProgram;
      if (!fault) continue;
      const { failure, program } = await shrunk(fault, settings);
      // Shown at once, as a long run goes on.
      console.error(`${name}, seed ${seed} ${settings.passOptions?.join(" ") ?? ""}\n${failure}\n\n${program}`);
      failedSeeds.push(seed);
    }
    context.diagnostic(`${count} entry points`);
    assert.deepEqual(failedSeeds, []);
  });
}
