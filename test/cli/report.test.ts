import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { file, folder, kenaz } from "./kenaz.ts";

const program = file(
  "norm.fut",
  `def square (x: f32) = x * x
def main (xs: []f32) =
  let squares = map square xs
  in f32.sum squares`,
);
const profile = (backend, env, ...args) =>
  kenaz(["profile", program, "--backend", backend, "--random", "[100000]f32", "--runs", "1", ...args], { env });

test("ceilings are measured and kept, and a stored run reports as a fresh one does", () => {
  const [first, second] = ["", "skip"].map((wish) =>
    JSON.parse(profile("c", { KENAZ_CEILINGS: wish }, "--json").stdout),
  );
  const { bytesPerSecond, f32PerSecond, f64PerSecond, launchUs } = first.ceilings;
  assert.ok([bytesPerSecond, f32PerSecond, f64PerSecond, launchUs].every((figure) => figure > 0 && figure < 1e14));
  assert.deepEqual(second.ceilings, first.ceilings);
  assert.equal(first.analysis.rates[0].point.perByte, 0.5);
  assert.deepEqual(JSON.parse(kenaz(["report", `${first.id}`, "--json"]).stdout), first);
});

test("each view is printed on request", () => {
  const { stdout } = kenaz(["report", "--show", "all"]);
  assert.match(stdout, /^Limits .*B\/s, .*FLOP\/s of f32/m);
  assert.match(stdout, /^Kernel +Launches +Total +Share +Mean +Median +Min +Max/m);
  assert.match(stdout, /^main_reduce_L4 .* 400 kB .*B\/s .*FLOP\/s +0\.50/m);
  assert.match(stdout, /^square +1 +1 +≈/m);
  assert.match(stdout, /^norm\.fut:1 +≈/m);
  assert.match(stdout, /^ {2}square .*\n {4}main_reduce_L4/m);
  assert.match(stdout, /≈ marks an estimate/);
});

test("an unknown view or run is named", () => {
  assert.match(kenaz(["report", "--show", "lines,heat"]).stderr, /no view "heat"/);
  const { status, stderr } = kenaz(["report", "999"]);
  assert.deepEqual([status, /999/.test(stderr)], [1, true]);
});

test("a throttled and shared GPU is reported", () => {
  const mock = join(import.meta.dirname, "../costs/mock-nvml.c");
  execFileSync("cc", ["-shared", "-fPIC", mock, "-o", join(folder, "libnvidia-ml.so.1")]);
  const { device } = JSON.parse(profile("opencl", {}, "--json").stdout);
  const { stdout } = profile("opencl", { LD_LIBRARY_PATH: folder, MOCK_GPU: device });
  assert.match(stdout, /^Clocks +1200 of 1980 MHz, memory 2600 MHz, 1 other process$/m);
  assert.match(stdout, /throttled by its power limit.*\n.*shared with another process/);
});
