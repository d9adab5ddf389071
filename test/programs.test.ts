/** Runs the test blocks of every program under `programs/` in every place that there is here. */
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { testProgram } from "../compiler/driver/test-program.ts";
import { targets } from "./runners/targets.ts";

const folder = join(import.meta.dirname, "programs");
const structure = { options: { mode: "structure", backend: "c" }, skip: false };
const onlyForGpuPrograms = ["gpu-shapes", "oclgrind", "emulated-cuda"];

describe("programs", { concurrency: availableParallelism(), timeout: Infinity }, () => {
  for (const program of globSync("**/*.fut", { cwd: folder }).sort()) {
    for (const [name, { options, skip }] of Object.entries({ ...targets, structure })) {
      if (onlyForGpuPrograms.includes(name) && !program.startsWith("gpu/")) continue;
      test(`${program}: ${name}`, { skip }, async (context) => {
        const settings = { ...options, strictWording: true, tuning: "tuning", timeoutSeconds: 300 };
        const { failures, skipped } = await testProgram(join(folder, program), settings);
        if (skipped) return context.skip("its test blocks ask for nothing here");
        assert.ok(failures.length === 0, failures.join("\n"));
      });
    }
  }
});

test(
  "the race detector sees threads write different values to one place",
  { skip: targets.oclgrind.skip },
  async () => {
    const { failures } = await testProgram(join(import.meta.dirname, "fixtures/race.fut"), targets.oclgrind.options);
    assert.match(failures.join(), /Write-write data race/);
  },
);
