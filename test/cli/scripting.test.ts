import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { file, folder, kenaz } from "./kenaz.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");

file(
  "tools.fut",
  `type item = {size: f64, tag: #plain | #named u8}
  def item (size: f64) : item = {size, tag = if size > 1 then #named 7 else #plain}
  entry total (items: []item) = f64.sum (map (.size) items)
  entry add (x: i64) (y: i64) = #[trace(sum)] x + y
  entry grid (n: i64) = tabulate_2d n n (-)
  entry pick (xs: []i32) (i: i64) = #[unsafe] xs[i]
  entry mark (xs: *[][]i64) (ys: [][]i64) = (xs with [0, 0] = 5, ys[0, 0])
  entry swap (a: i32, b: f32) = (b, a)`,
);
assert.equal(kenaz(["c", "--server", "--safe", "--entry-point=item", "tools.fut"]).stderr, "");

function script(...args) {
  const { status, stdout, stderr } = kenaz(["script", "./tools", ...args]);
  return status === 0 ? stdout.trimEnd() + stderr : `${status}: ${stderr.trimEnd()}`;
}

test("scripts call, bind, index and print any value", () => {
  file("pair.in", "\ufeff20i64\r\n22i64");
  const values = {
    "add (add 1 2) -4": "-1i64",
    "let g = grid 1 in mark g g": "([[5i64]], 0i64)",
    "let a = 5 in (pick [a, 6] 0, total [item a], [[a], [7]])": "(5i32, 5.0f64, [[5i32], [7i32]])",
    'add ($loaddata "pair.in")': "42i64",
    "let (a, b) = swap (1, 2) let g = grid 3 in (a, b, g[2], g[0, 1], [g[1], [0, 0, 7]])":
      "(2.0f32, 1i32, [2i64, 1i64, 0i64], -1i64, [[1i64, 0i64, -1i64], [0i64, 0i64, 7i64]])",
    '{b = [item 1, item 2], a = ((item 3).size, "hi", empty([0]u8))}':
      "{a = (3.0f64, [104u8, 105u8], empty([0]u8)), b = [{size = 1.0f64, tag = #plain}, {size = 2.0f64, tag = #named 7u8}]}",
    "total [item 1.5, {size = 4, tag = (item 0).tag}] -- a comment": "5.5f64",
  };
  for (const [text, value] of Object.entries(values)) assert.equal(script(text), value);
  file("later.script", 'total [$restore "item" "item.bin"]');
  assert.equal(script("-e", '$store "item.bin" (item 9)', "-f", "later.script"), "9.0f64");
  assert.equal(script("-b", "add 60 5"), "b\x02\x00 i64A\0\0\0\0\0\0\0");
  assert.equal(script("-v", "add 1 2"), "3i64> add 1 2\nsum: 3i64\n");
  assert.match(script("-D", "grid 2"), /Ran kernel grid/);
  assert.equal(kenaz(["script", "--backend=multicore", "tools.fut", "(item 2).size"]).stdout, "2.0f64\n");
});

test("a script's mistakes are named", () => {
  const messages = {
    "add 1 (2": /needs "," or "\)" at column 9, but ends/,
    "add 1 2 3": /add takes i64 and i64, but is given i32 and i32 and i32/,
    "add 1": /the function add, which lacks arguments/,
    "add 1 2f32": /Expected i64, but got f32/,
    "absent 1": /absent is no entry point/,
    "pick [1] 1": /^1: error: Index \[1\] out of bounds/,
    '$loaddata "absent"': /Cannot open .*absent/,
    [`$loaddata "${file("plain.gz", "1 2 3")}"`]: /^1: error: Cannot unpack .*plain\.gz/,
    $dance: /There is no \$dance/,
  };
  for (const [text, message] of Object.entries(messages)) assert.match(script(text), message);
  assert.match(kenaz(["c", "--entry-point=absent", "tools.fut"]).stderr, /does not define absent/);
});

test("an executable reads a tuple as its parts", () => {
  file("tupled.fut", "def main (a: i32, b: []f32) = f32.i32 a + b[0]");
  kenaz(["c", "tupled.fut"]);
  assert.equal(execFileSync(join(folder, "tupled"), { input: "1 [2]", encoding: "utf8" }), "3.0f32\n");
});

test("an executable that is no server is refused, and not waited for", () => {
  kenaz(["c", file("plain.fut", "def main (a: i32) = a")]);
  assert.match(kenaz(["script", "./plain", "main 1"]).stderr, /plain is not a server/);
});

test("a script is the input of a profile, opaque values and all", () => {
  const { stdout } = kenaz([
    "profile",
    "--backend=c",
    "--runs=1",
    "--json",
    "tools.fut",
    "--entry=total",
    "--script=[item 2, item 3]",
  ]);
  const { inputLabel, results } = JSON.parse(stdout);
  assert.equal(inputLabel, "[item 2, item 3]");
  assert.match(JSON.stringify(results), /5\.0/);
});

const tutorial = `-- # Shades
--
-- | a | b |
-- |---|---|
-- > A quotation.

def shades (n: i64) = tabulate_2d n 2 (\\i j -> 0xff0000u32 * u32.i64 j + u32.i64 i)
def step (t: u8) = ([[t, 0]], t + 1)

-- > shades 2

-- > :brief :img shades 3;
-- file: shades.png

-- > :covert :video (step, 5u8, 2);
-- format: gif
-- file: film.gif

-- > :plot2d {up = ([1, 2], [3.5, 4])}; size=(10,20)

-- > shades true
`;

test("a literate program becomes Markdown and images", () => {
  // These stand in for the programs of the same names, and keep what they are given.
  file("bin/ffmpeg", '#!/bin/sh\nfor last; do :; done; cat > "$last"');
  file("bin/gnuplot", `#!/bin/sh\ntee plotted | sed -n "s/^plot '\\([^']*\\)'.*/\\1/p" | xargs cat >> table`);
  for (const tool of ["ffmpeg", "gnuplot"]) chmodSync(join(folder, "bin", tool), 0o755);
  const env = { PATH: `${join(folder, "bin")}:${process.env.PATH}` };
  file("tutorial.fut", tutorial.replaceAll("\n", "\r\n"));
  file("tutorial-img/stale.png", "");

  assert.equal(kenaz(["literate", "--stop-on-error", "tutorial.fut"], { env }).status, 1);
  assert.deepEqual(
    [existsSync(join(folder, "tutorial.md")), readdirSync(join(folder, "tutorial-img"))],
    [false, ["stale.png"]],
  );

  assert.match(kenaz(["literate", "tutorial.fut"], { env }).stderr, /^tutorial\.fut:21: Expected i64, but got bool/);
  const parts = read("tutorial.md")
    .replaceAll("```", "~")
    .replace(/[\da-f]{32}/, "HASH")
    .split("\n\n");
  assert.deepEqual(parts.slice(0, -1), [
    "# Shades",
    "| a | b |\n|---|---|\n> A quotation.",
    `~futhark\n${tutorial.split("\n\n")[1]}\n~`,
    "~\n> shades 2\n~",
    "~\n[[0u32, 16711680u32],\n[1u32, 16711681u32]]\n~",
    "~\n> :img shades 3\n~",
    "![](tutorial-img/shades.png)",
    "![](tutorial-img/film.gif)",
    "~\n> :plot2d {up = ([1, 2], [3.5, 4])}; size=(10,20)\n~",
    "![](tutorial-img/HASH-plot.png)",
    "~\n> shades true\n~",
  ]);
  assert.match(parts.at(-1), /^\*\*FAILED\*\*\n~\nExpected i64/);
  const { width, height, data } = PNG.sync.read(readFileSync(join(folder, "tutorial-img/shades.png")));
  assert.deepEqual([width, height, [...data.subarray(-4)]], [2, 3, [255, 0, 2, 255]]);
  assert.deepEqual(readdirSync(join(folder, "tutorial-img")), ["film.gif", "shades.png"]);
  assert.equal(read("tutorial-img/film.gif"), "\x05\x05\x05\0\0\0\x06\x06\x06\0\0\0");
  assert.match(read("plotted"), /size 20,10[^]*with lines title 'up'/);
  assert.match(read("table"), /1 3\.5\n2 4\n$/);
  assert.equal(script('($loadimg "tutorial-img/shades.png")[2, 1]'), `${0xffff0002}u32`);
});
