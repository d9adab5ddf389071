import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { descendantsOf } from "../../compiler/driver/guardian.ts";
import { recordRun } from "../../profiles/record.ts";
import { openStore } from "../../profiles/store.ts";
import { releaseWarmDevice } from "../../profiles/warm-device.ts";
import { lacksCuda, scratch } from "../runtime/harness.ts";

describe("a warm device", { skip: lacksCuda }, () => {
  const emulation = execFileSync(join(import.meta.dirname, "../runners/emulated-cuda"), ["env"], { encoding: "utf8" });
  for (const [, name, value] of emulation.matchAll(/^(LD_LIBRARY_PATH|CUDA_HOME|KENAZ_SPECIALISE)=(.*)$/gm))
    process.env[name] = value;
  Object.assign(process.env, { XDG_CACHE_HOME: scratch, KENAZ_CEILINGS: "skip" });
  const [store, path] = [openStore(join(scratch, "runs.db")), join(scratch, "a b.fut")];

  function run(body, options = {}) {
    writeFileSync(path, `def main (xs: []i64) = ${body}`);
    const request = { path, backend: "cuda", input: { kind: "values", text: "[1, 2]" }, repetitions: 1 };
    return recordRun(request, { store, expectsMore: true, ...options });
  }

  /** From here on, only a process that has started already finds a GPU. */
  const unplug = () => (process.env.MOCK_NO_DEVICE = "1");

  afterEach(async () => {
    await releaseWarmDevice();
    delete process.env.MOCK_NO_DEVICE;
    delete process.env.KENAZ_WARM_SECONDS;
    assert.deepEqual(descendantsOf(process.pid), []);
  });

  test("runs the edited program, with its own results and kernels", async () => {
    await run("map (+ 1) xs");
    unplug();
    const { run: edited } = await run("i64.sum xs", { expectsMore: false });
    assert.equal(edited.results[0].text, "3i64");
    assert.match(edited.kernels[0].name, /reduce/);
    assert.match((await run("i64.sum xs")).failure.message, /finds no GPU/);
  });

  test("reports the edited program's failure", async () => {
    await run("map (+ 1) xs");
    unplug();
    assert.match((await run("map (\\i -> xs[i]) xs")).failure.message, /out of bounds/);
  });

  test("is done without if its process has died", async () => {
    await run("map (+ 1) xs");
    for (const pid of descendantsOf(process.pid)) process.kill(pid, "SIGKILL");
    assert.equal((await run("map (+ 2) xs")).run.results[0].text, "[3i64, 4i64]");
  });

  test("is let go after a while", async () => {
    process.env.KENAZ_WARM_SECONDS = "0.1";
    await run("map (+ 1) xs");
    while (descendantsOf(process.pid).length > 0) await setTimeout(20);
    unplug();
    assert.match((await run("map (+ 1) xs")).failure.message, /finds no GPU/);
  });
});
