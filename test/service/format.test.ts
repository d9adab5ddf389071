import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { format } from "../../compiler/format/format.ts";
import { tokenize } from "../../compiler/syntax/lexer.ts";
import { parseFile } from "../../compiler/syntax/parser.ts";
import { sourceFile } from "../../compiler/syntax/source.ts";

for (const [before, after] of [
  ["def  f(x:i32)( y : i32 ):i32=g(x)+y*2", "def f (x: i32) (y: i32) : i32 = g (x) + y * 2\n"],
  ["def f = g [1,2] a[ 0 ] ( .5) (-x) (x-) p.0", "def f = g [1, 2] a[0] ( .5) (-x) (x -) p.0\n"],
  ["def f = let a = 1 let b = 2 in\na", "def f =\n  let a = 1\n  let b = 2\n  in a\n"],
  ["def f = if a then b else\nif c then d else e", "def f =\n  if a then b\n  else if c then d else e\n"],
  ["def f = match x case 1 -> a\ncase _ ->\nb", "def f =\n  match x\n  case 1 -> a\n  case _ ->\n    b\n"],
  ["def f =\nmap g\nxs\n|> h", "def f =\n  map g\n      xs\n  |> h\n"],
  ["def f = loop x for i<n do g\nx", "def f =\n  loop x for i < n do\n    g\n      x\n"],
  ["def f = map (\\x ->\nx) xs", "def f =\n  map (\\x ->\n    x) xs\n"],
  ["type t = {a:i8\n,b:i8}", "type t = { a: i8\n         , b: i8\n         }\n"],
  ["def a = [\n1,\n2, -- two\n-- last\n]", "def a = [\n  1,\n  2, -- two\n  -- last\n]\n"],
  [
    "module m={def a=1\n\n\n\n-- b\ndef b=2} def c=3",
    "module m = {\n  def a = 1\n\n  -- b\n  def b = 2\n}\ndef c = 3\n",
  ],
  ["module m = {\n-- ==\n-- input {}\ndef a = 1\n}", "module m = {\n-- ==\n-- input {}\n  def a = 1\n}\n"],
  ["\uFEFFdef a=1  \r\n\r\n\r\n-- end ", "\uFEFFdef a = 1\r\n\r\n-- end\r\n"],
  ["  \n", ""],
]) {
  test(`formats ${JSON.stringify(before)}`, () => {
    assert.equal(format("a.fut", before), after);
    assert.equal(format("a.fut", after), after);
  });
}

test("refuses a syntax error", () => assert.throws(() => format("a.fut", "def f = (1"), /expected `\)`/));

const treeOf = (text) =>
  JSON.stringify(parseFile(sourceFile("", text)).declarations, (key, value) =>
    key === "span" ? undefined : typeof value === "bigint" ? `${value}` : value,
  );
const commentsOf = (text) =>
  tokenize(text, { comments: true }).flatMap((token) => (token.kind === "comment" ? token.text.trimEnd() : []));

test("however a program is spaced, formatting keeps its meaning and comments, and is stable", async () => {
  const sources = process.env.KENAZ_TEST_SOURCES ?? "{examples,test/programs}/**/*.fut";
  const programs = globSync(sources, { cwd: join(import.meta.dirname, "../..") })
    .sort()
    .map((path) => readFileSync(path.startsWith("/") ? path : join(import.meta.dirname, "../..", path), "utf8"))
    .filter((text) => parseFile(sourceFile("", text)).diagnostics.length === 0);
  const gaps = fc.array(fc.constantFrom(" ", " ", " ", " ", "   ", "\n", "\n\n     ", " -- note\n"), { minLength: 7 });
  await fc.assert(
    fc.property(fc.constantFrom(...programs), gaps, (program, chosen) => {
      const tokens = tokenize(program);
      const isApart = (position) => position > 0 && tokens[position - 1].end < tokens[position].start;
      const text = tokens.map((token, at) => (isApart(at) ? chosen[at % chosen.length] : "") + token.text).join("");
      const formatted = format("a.fut", text);
      assert.equal(treeOf(formatted), treeOf(program));
      assert.deepEqual(commentsOf(formatted), commentsOf(text));
      assert.equal(format("a.fut", formatted), formatted);
    }),
    { seed: 7, numRuns: Number(process.env.KENAZ_TEST_ROUNDS ?? 300), endOnFailure: true },
  );
});
