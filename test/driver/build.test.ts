import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildExecutable } from "../../compiler/driver/build.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-test-"));
after(() => rmSync(folder, { recursive: true }));

const [path, library, output] = ["main.fut", "step.fut", "main"].map((name) => join(folder, name));
const text = 'import "step"\ndef main (xs: []i32) = map (+ step) xs\n';
writeFileSync(path, text);
writeFileSync(library, "def step = 1i32");

for (const backend of ["c", "opencl"]) {
  test(`unsaved text stands in for a file on ${backend}`, async () => {
    const unsaved = "def step = 5i32";
    const { sources, deviceCode } = await buildExecutable({ path, backend, output, overlay: { [library]: unsaved } });
    assert.equal(execFileSync(output, { input: "[1]", encoding: "utf8" }), "[6i32]\n");
    assert.deepEqual(sources, [
      { path, text },
      { path: library, text: unsaved },
    ]);
    if (backend === "c") return;
    execFileSync(output, ["--dump-opencl", join(folder, "dump")]);
    assert.equal(readFileSync(join(folder, "dump"), "utf8"), deviceCode);
  });
}

test("a cache file grows to hold the kernels of each entry point that has run", async () => {
  const overlay = { [path]: "entry up = map (+ 1i32)\nentry down = map (\\x -> x - 1i32)" };
  await buildExecutable({ path, backend: "opencl", output, overlay });
  const cache = join(folder, "cache");
  const run = (entry) => execFileSync(output, ["-e", entry, "--cache-file", cache], { input: "[1]", encoding: "utf8" });
  assert.deepEqual(["up", "down"].map(run), ["[2i32]\n", "[0i32]\n"]);
  const { ino, mtimeMs } = statSync(cache);
  assert.deepEqual(["up", "down"].map(run), ["[2i32]\n", "[0i32]\n"]);
  assert.deepEqual([statSync(cache).ino, statSync(cache).mtimeMs], [ino, mtimeMs]);
});

test("an error in the program is a ProgramError", async () => {
  const overlay = { [library]: "def step = true" };
  await assert.rejects(buildExecutable({ path, backend: "c", output, overlay }), { name: "ProgramError" });
});

test("a source file is never overwritten", async () => {
  symlinkSync(library, join(folder, "alias"));
  for (const target of [path, join(folder, "alias")]) {
    await assert.rejects(buildExecutable({ path, backend: "c", output: target }), /is a source file/);
  }
  await assert.rejects(buildExecutable({ path, backend: "c", output: join(folder, "absent/main") }), /no folder/);
  assert.equal(readFileSync(path, "utf8"), text);
});

test("a build can be cancelled", async () => {
  const signal = AbortSignal.abort();
  await assert.rejects(buildExecutable({ path, backend: "c", output, signal }), { name: "AbortError" });
});
