import assert from "node:assert/strict";
import { test } from "node:test";
import { tokenize } from "../../compiler/syntax/lexer.ts";
import { parseFile } from "../../compiler/syntax/parser.ts";
import { sourceFile } from "../../compiler/syntax/source.ts";
import { accepted, check, errorsIn, readPrelude, rejects } from "./checking.ts";

const kinds = (text, options) => tokenize(text, options).map(({ kind }) => kind);

test("tells fields from floats, and ranges from both", () => {
  assert.deepEqual(kinds("p.0.1"), ["name", ".", "integer", ".", "integer", "end"]);
  assert.deepEqual(kinds("0.5..<1e3"), ["float", "..<", "float", "end"]);
  assert.deepEqual(kinds("1...n"), ["integer", "...", "name", "end"]);
  assert.deepEqual(kinds("a.b.+ 'a' 'b"), ["operator", "character", "'", "name", "end"]);
});

test("yields comments on request, and never throws", () => {
  assert.deepEqual(kinds("x -- note\r\ny", { comments: true }), ["name", "comment", "name", "end"]);
  assert.deepEqual(kinds('$ "open\nlængde 😀'), ["invalid", "invalid", "name", "invalid", "end"]);
});

function grouped(expression) {
  const { file, start, end } = expression.span;
  const { operator, left, right, operand, target, value } = expression;
  if (expression.kind === "infix") return `(${grouped(left)} ${grouped(operator)} ${grouped(right)})`;
  if (expression.kind === "unary") return `(${operator}${grouped(operand)})`;
  if (expression.kind === "update") return `(${grouped(target)} with ${grouped(value)})`;
  return file.text.slice(start, end);
}

for (const [text, expected] of [
  ["a + b * c ** d - e", "((a + (b * (c ** d))) - e)"],
  ["a & b == c || d && e", "(((a & b) == c) || (d && e))"],
  ["a |> f <| g <| b", "(a |> (f <| (g <| b)))"],
  ["a >>= b +^ c f32.* d", "(a >>= (b +^ (c f32.* d)))"],
  ["a + b `op` c |> d", "((a + b) `op` (c |> d))"],
  ["-f x ** 2", "((-f x) ** 2)"],
  ["a with [0] = b + c with x = d", "((a with (b + c)) with d)"],
  ["a + if b then c else d + e", "(a + if b then c else d + e)"],
  ["a + f n \\i -> i + 1", "(a + f n \\i -> i + 1)"],
]) {
  test(`groups ${text}`, () => {
    const [{ body }] = parseFile(sourceFile("a.fut", `def x = ${text}`)).declarations;
    assert.equal(grouped(body), expected);
  });
}

for (const [text, value] of [
  ["0b1_01", 5n],
  ["0x1f32", 0x1f32n],
  ["300u8", 44n],
  ["-128 : i8", -128n],
  ["'\\n'", 10n],
  ["'æ'", 230n],
  ["0x1.8p-1", 0.75],
  ["0x0.0000001p1030", 2 ** 1002],
  ["0x1000001000000001 : f32", 2 ** 60 + 2 ** 37],
  ["0.1f32", Math.fround(0.1)],
  ["2049 : f16", 2048],
  ["-0.0", -0],
]) {
  test(`reads ${text}`, () => assert.equal(accepted(`def x = ${text}`).files.at(-1).definitions[0].body.value, value));
}

rejects([
  ["def x = (1, 2", "expected `)` after this, but the file ends"],
  ["def x = let y = 1 y", "to go with this `let`"],
  ['def x = "abc', "not closed"],
  ['def x = "\\q"', "does not stand for a character"],
  ['def x = "a\\.b"', "does not stand for a character"],
  ['def x = "a\\ b"', "does not stand for a character"],
  ["def x = 1 ! 2", "prefix operator"],
  ["def x : u8 = -1", "-1 does not fit in u8"],
  ["def x : f32 = 1e39", "1e39 does not fit in f32"],
]);

test("reports each broken declaration, and nothing that only follows from one", () => {
  const errors = errorsIn(`def a = 1 +
def b = a + 1
module m = {
  def c = (1,
  def d : bool = 2
}
def e = m.c
def f : i32 = m.d`);
  assert.deepEqual(
    errors.map(({ range }) => range.line),
    [1, 4, 5, 8],
  );
});

test("treats a byte-order mark, CRLF and non-ASCII comments as nothing", () => {
  const clean = "def f (x: i32) : f32 = x\n-- note\ndef g = nope\n";
  const saved = `\uFEFF${clean.replace("note", "größe ✓").replaceAll("\n", "\r\n").trimEnd()}`;
  assert.equal(check(clean).diagnostics.length, 2);
  assert.deepEqual(check(saved).diagnostics, check(clean).diagnostics);
});

test("takes thousands of chained lets, and refuses deep nesting with a message", () => {
  accepted(`def f (x: []i32) = ${"let x = x ++ x[1:] in ".repeat(5000)} x`);
  accepted(`def f (x: i32) = ${"if x == 0 then x else ".repeat(490)} x`);
  assert.match(errorsIn(`def x = ${"(".repeat(100_000)}`)[0].message, /nested more than/);
  assert.match(errorsIn(`def f (x: i32) = ${"let x = (x, x) ".repeat(60)} in x`)[0].message, /too large/);
});

test("reports an error, and does not throw, when any one bracket or keyword is missing", () => {
  const text = readPrelude("functional.fut") + readPrelude("zip.fut");
  const tokens = tokenize(text).filter(({ kind }) => ["(", ")", "[", "]", "=", "def"].includes(kind));
  assert.ok(tokens.length > 100);
  for (const { start, end } of tokens.filter((_, position) => position % 3 === 0)) {
    assert.notEqual(errorsIn(text.slice(0, start) + text.slice(end)).length, 0, `without offset ${start}`);
  }
});
