import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, environment, file, folder, kenaz } from "./kenaz.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");

test("fmt formats standard input and files, and --check changes nothing", () => {
  assert.equal(kenaz(["fmt"], { input: "def a=1" }).stdout, "def a = 1\n");
  const files = [file("broken.fut", "def a=("), file("latin.fut", Buffer.from("-- é", "latin1")), "absent.fut"];
  const untidy = file("untidy.fut", "def a=1 -- one\r\n");

  const checked = kenaz(["fmt", "--check", untidy]);
  assert.deepEqual([checked.status, checked.stderr], [1, "error: untidy.fut is not formatted.\n"]);
  assert.equal(read(untidy), "def a=1 -- one\r\n");

  const { status, stderr } = kenaz(["fmt", ...files, untidy]);
  assert.notEqual(status, 0);
  assert.match(stderr, /broken\.fut:1:7.*latin\.fut: it is not UTF-8.*Cannot open absent\.fut/s);
  assert.equal(read(untidy), "def a = 1 -- one\r\n");
  assert.equal(read("broken.fut"), "def a=(");
  assert.equal(kenaz(["fmt", "--check", untidy]).status, 0);
});

test("Neovim edits a project through lsp", () => {
  file("a project/shapes.fut", "-- | Twice as much.\ndef twice (x: f32) = 2 * x\n");
  file(
    "a project/main.fut",
    'import "shapes"\n-- >>> (length "😀", main 2)\ndef main (y: f32) =\n  let z=twice y\n  in zz\n',
  );
  const script = join(import.meta.dirname, "neovim.lua");
  const { stdout, stderr } = spawnSync("nvim", ["--headless", "--clean", "-n", "main.fut", "-S", script], {
    cwd: join(folder, "a project"),
    env: { ...environment, KENAZ: command },
    encoding: "utf8",
    timeout: 120_000,
  });
  assert.ok(stdout.startsWith("{"), stderr);
  const seen = JSON.parse(stdout);
  assert.deepEqual(seen.diagnostics, ["5:6 unknown name `zz`"]);
  assert.equal(seen.hover, "```futhark\ndef twice (x: f32) : f32\n```\n\nTwice as much.");
  assert.deepEqual(seen.completions.slice(0, 2), ["z", "y"]);
  assert.equal(seen.signature, "twice (x: f32) : f32");
  assert.deepEqual(seen.definition, ["shapes.fut", 2]);
  assert.equal(seen.references, 2);
  assert.deepEqual(seen.symbols, ["main"]);
  assert.deepEqual(seen.folds, [{ startLine: 2, endLine: 4 }]);
  assert.deepEqual(seen.hints, [" : f32", ": f32"]);
  assert.match(seen.refusal, /not a name/);
  assert.equal(read("a project/shapes.fut"), "-- | Twice as much.\ndef double (x: f32) = 2 * x\n");
  assert.equal(
    read("a project/main.fut"),
    'import "shapes"\n-- >>> (length "😀", main 2)\n-- = (4, 4.0)\ndef main (y: f32) =\n  let z: f32 = double y\n  in z\n',
  );
});
