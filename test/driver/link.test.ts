import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { listDevices } from "../../compiler/driver/devices.ts";
import { cacheFolder } from "../../compiler/driver/folders.ts";
import { linkExecutable } from "../../compiler/driver/link.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-test-"));
after(() => rmSync(folder, { recursive: true }));

// Flags of its own keep this from using the prebuilt runtime, and the odd name tests quoting.
const odd = join(folder, 'a "b" é');
mkdirSync(odd);
Object.assign(process.env, { XDG_CACHE_HOME: odd, TMPDIR: odd, CFLAGS: '-O0 -std=c99 -DNAME="chosen"' });

const hostCode = `#include "kenaz.h"
const kz_program kz_the_program = {.tunable_count = 1, .tunables = &(kz_tunable){NAME, 7}};`;

async function build(name) {
  const output = join(folder, name);
  await linkExecutable({ backend: "c", hostCode, deviceCode: "", output });
  return execFileSync(output, ["--print-params"], { encoding: "utf8" });
}

test("the runtime is compiled once, safely under concurrent builds, and again if damaged", async () => {
  const expected = "chosen (user)\n";
  assert.deepEqual(await Promise.all([build("a"), build("b")]), [expected, expected]);
  const cached = readdirSync(cacheFolder()).map((name) => join(cacheFolder(), name));
  assert.equal(cached.length, 1);
  const { ino } = statSync(cached[0]);
  await build("a");
  assert.equal(statSync(cached[0]).ino, ino);

  writeFileSync(cached[0], "");
  assert.equal(await build("a"), expected);
  assert.deepEqual(readdirSync(odd), ["kenaz"]);
});

test("every back end has devices or a reason", async () => {
  const { devices, missing } = await listDevices();
  assert.deepEqual([...new Set([...devices, ...missing].map(({ backend }) => backend))].sort(), [
    "c",
    "cuda",
    "multicore",
    "opencl",
  ]);
  assert.ok(devices.some(({ backend, selector }) => backend === "opencl" && selector === "#0"));
  for (const { reason } of missing) assert.match(reason, /NVIDIA driver|NVRTC/);
  assert.deepEqual((await listDevices()).missing, missing);
});

test("a missing C compiler is named", async () => {
  process.env.CC = "no-such-compiler";
  await assert.rejects(build("a"), /The C compiler "no-such-compiler" was not found/);
});
