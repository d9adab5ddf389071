/** What is past a limit of `docs/limits.md` is refused by name, with little memory and processor time. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { command, environment, file, folder } from "../cli/kenaz.ts";

const caps = ["--data=1500000000", "--cpu=20", "--fsize=100000000"];

function sparse(name, bytes) {
  truncateSync(join(folder, file(name, "")), bytes);
  return name;
}

function endless(name) {
  symlinkSync("/dev/zero", join(folder, name));
  return name;
}

/** A small file that unzips to `times` copies of the piece between the two ends. */
const bomb = (name, [opening, piece, closing], times) =>
  file(name, Buffer.concat([gzipSync(opening), ...Array(times).fill(gzipSync(piece)), gzipSync(closing)]));

const sum = ["profile", "--backend=c", file("sum.fut", "def main (xs: []f32) = f32.sum xs")];
const doubling = Array.from({ length: 40 }, (_, at) => `def f${at + 1} g = \\(x: i32) -> f${at} g (f${at} g x)`);

const cases = {
  "a huge source file": () => [["check", sparse("huge.fut", 2 ** 33)], /larger than the 16 MiB/],
  "an endless source file": () => [["fmt", endless("endless.fut")], /larger than the 16 MiB/],
  "deep nesting": () => [["check", file("deep.fut", `def main = ${"(".repeat(1e5)}1`)], /500/],
  "a program that unfolds without end": () => {
    const text = ["def f0 (g: i32 -> i32) = g", ...doubling, "def main (x: i32) = f40 (* x) x"].join("\n");
    return [["c", file("unfolds.fut", text)], /3,0\d\d,\d\d\d/];
  },
  "a random input larger than memory": () => [[...sum, "--random=[100000000000000]f32"], /this machine has/],
  "an input whose header is larger than memory": () => {
    const header = Buffer.from("b\x02\x01 f32\0\0\0\0\0\0\x01\0", "latin1");
    return [[...sum, "--input", file("vast.in", header)], /memory|ends/];
  },
  "a huge table": () => [[...sum, "--input", sparse("huge.csv", 2 ** 33)], /a table may have at most 64.* MB/],
  "a table of too many rows": () => [[...sum, "--input", file("long.csv", "1\n".repeat(9e6))], /8,000,000 rows/],
  "a huge dump": () => [["code", sparse("huge.ptx", 2 ** 33)], /larger than the 64.* MB/],
  "a dump of blank lines": () => [["code", file("blank.ptx", "\n".repeat(2 ** 20))], /not code that Kenaz can read/],
  "a huge import": () => [["import", sparse("huge.json", 2 ** 33)], /more than the 400 MB/],
  "an endless import": () => [["import", endless("endless.json")], /more than the 400 MB/],
  "an import that unzips to too much": () => [["import", bomb("a.gz", ["[", " ".repeat(1e7), "]"], 999)], /400 MB/],
  "an import of too many objects": () => [["import", bomb("b.gz", ["[", "{},".repeat(1e6), "{}]"], 20)], /15,000,000/],
  "an import of too many events": () => [
    ["import", bomb("c.gz", ["[", "0,".repeat(1e6), "0]"], 5)],
    /5,000,000 events/,
  ],
  "a trace that would last for ever": () => [["import", file("d.json", '[{"ph":"X","dur":1e308}]')], /100 days/],
};

for (const [name, make] of Object.entries(cases)) {
  test(`${name} is refused`, () => {
    const [args, message] = make();
    const options = { cwd: folder, env: environment, encoding: "utf8" };
    const { status, stderr } = spawnSync("prlimit", [...caps, command, ...args], options);
    assert.match(stderr, /^error: /);
    assert.match(stderr, message);
    assert.ok(status === 1 || status === 2);
  });
}
