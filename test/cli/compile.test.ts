import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, environment, file, folder, installed, kenaz } from "./kenaz.ts";

const double = file("double.fut", "def main (xs: []i32) = map (* 2) xs\n");
const output = (executable, input) => execFileSync(join(folder, executable), { input, encoding: "utf8" });

test("the CLI's part of dist/ is under 15 MB", () => {
  const sizes = readdirSync(installed, { recursive: true }).map((name) => statSync(join(installed, name)).size);
  assert.ok(sizes.reduce((a, b) => a + b) < 15e6);
});

test("compiles beside the source, or to -o", () => {
  assert.equal(kenaz(["c", double]).stderr, "");
  assert.equal(output("double", "[1, 2]"), "[2i32, 4i32]\n");
  assert.equal(kenaz(["opencl", double, "-o", "on device"]).stderr, "");
  assert.equal(output("on device", "[1, 2]"), "[2i32, 4i32]\n");
  assert.equal(kenaz(["cuda", double, "-o", "needs no SDK"]).status, 0);
});

test("an error in the program exits 2 with its place and an excerpt", () => {
  file("wrong.fut", "def main (x: i32) : i32 =\n  x + true\n");
  for (const subcommand of ["check", "c", "profile"]) {
    const { status, stdout, stderr } = kenaz([subcommand, "wrong.fut"]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /^error: .*wrong\.fut:2:.*x \+ true/s);
  }
  assert.ok(!existsSync(join(folder, "wrong")));
});

test("warnings are shown, hidden by -w, and fatal under --Werror", () => {
  file("unused.fut", "def main (x: i32) = let spare = x + 1 in x\n");
  const outcome = (...args) => {
    const { status, stderr } = kenaz([...args, "unused.fut"]);
    return [status, /^(\w+): .*spare/.exec(stderr)?.[1] ?? stderr];
  };
  assert.deepEqual(outcome("check"), [0, "warning"]);
  assert.deepEqual(outcome("check", "-w"), [0, ""]);
  assert.deepEqual(outcome("c", "--Werror"), [2, "error"]);
  assert.ok(!existsSync(join(folder, "unused")));
});

test("a missing file or C compiler is named", () => {
  assert.match(kenaz(["check", "absent.fut"]).stderr, /^error: .*absent\.fut/s);
  const { status, stderr } = kenaz(["c", double], { env: { CC: "no-such-cc" } });
  assert.equal(status, 1);
  assert.match(stderr, /^error: .*"no-such-cc" was not found.*\n$/);
});

test("the executable never replaces the source", () => {
  const text = readFileSync(join(folder, double), "utf8");
  assert.equal(kenaz(["c", double, "-o", double]).status, 1);
  assert.equal(readFileSync(join(folder, double), "utf8"), text);
});

test("a deep chain of calls fits the stack", () => {
  const calls = Array.from({ length: 3000 }, (_, at) => `def f${at + 1} (x: i32) = f${at} x + 1\n`);
  file("deep.fut", `def f0 (x: i32) = x\n${calls.join("")}def main = f3000\n`);
  assert.equal(kenaz(["c", "deep.fut"]).stderr, "");
  assert.equal(output("deep", "5"), "3005i32\n");
});

test("every command has help with an example, and a typo gets a suggestion", () => {
  for (const name of ["c", "opencl", "cuda", "check", "profile", "runs", "doctor"]) {
    assert.match(kenaz([name, "--help"]).stdout, new RegExp(`Example:\n  kenaz ${name}`));
  }
  assert.match(kenaz(["profle"]).stderr, /Did you mean profile/);
});

test("works through a link, and ends quietly on a closed pipe", () => {
  symlinkSync(command, join(folder, "link"));
  const script = "./link runs --json | true; ./link --help | true";
  assert.equal(spawnSync("sh", ["-c", script], { cwd: folder, env: environment, encoding: "utf8" }).stderr, "");
});

test("doctor lists devices, and says how to get a missing driver", () => {
  assert.match(kenaz(["doctor"]).stdout, /^opencl +\S.*^c +\S/ms);
  const { status, stdout } = kenaz(["doctor"], { env: { OCL_ICD_VENDORS: join(folder, "no drivers") } });
  assert.equal(status, 0);
  assert.match(stdout, /No opencl device.*pocl-opencl-icd/s);
});
