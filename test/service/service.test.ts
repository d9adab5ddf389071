import assert from "node:assert/strict";
import { test } from "node:test";
import { Analyser } from "../../compiler/service/analysis.ts";
import { check, checkInBackground, questions as ask } from "../../compiler/service/service.ts";
import { formatDiagnostic } from "../../compiler/syntax/diagnostics.ts";
import { main, projectOf } from "./project.ts";

const each = (title, cases, run) => cases.forEach((given) => test(`${title}: ${given[0]}`, () => run(...given)));

const geometry = {
  "geometry.fut": "-- | Twice `x`.\n-- Or so.\n#[inline]\ndef twice (x: f32) = 2 * x\ntype point = {x: f32, y: f32}",
};

each(
  "hover",
  [
    ["def f (xs: []f32) = let to‸tal = f32.sum xs in total", "total: f32"],
    ['import "geometry"\ndef f = tw‸ice', "def twice (x: f32) : f32", /^Twice `x`.\nOr so.$/],
    ["module m : {\n-- | One.\nval x : i8 } = {def x = 1i8}\ndef f = m.‸x", "def x : i8", /^One.$/],
    ["def f (xs: []i32) = m‸ap (+ 1) xs", "def map [n] 'a 'x (f: a -> x) (as: [n]a) : *[n]x", /every element/],
    ['import "geometry"\ndef f (p: poi‸nt) = p', "type point = {x: f32, y: f32}"],
    ["def f (p: {x: u8}) = p.‸x", "x: u8"],
    ["def f (a: i8) =\n  let b = nothing +\n  let c = (a, a\n  in c‸", "c: (i8, i8)"],
    ["def f (a: i8) = a +\ndef g = f‸ 1", "def f (a: i8) : i8"],
    ["module m = {\n  def f (a: i8) = a‸\n", "a: i8"],
  ],
  (text, declaration, documentation) => {
    const found = ask.hover(...projectOf(text, geometry).at);
    assert.equal(found.declaration, declaration);
    if (documentation) assert.match(found.documentation, documentation);
    else assert.equal(found.documentation, undefined);
  },
);

test("hover gives the type at the use too", () => {
  assert.equal(ask.hover(...projectOf("def f (xs: [3]u8) = rev‸erse xs").at).instance, "[3]u8 -> [3]u8");
});

each(
  "completion",
  [
    [
      "def f (alpha: i32) =\n  let beta = 1\n  let gamma = ‸\n  let delta = 2\n",
      ["beta", "alpha", "map", "if"],
      ["gamma", "delta"],
    ],
    ["def f = f32.‸", ["sqrt", "pi"], ["map", "if"]],
    ["def f = map (\\x -> f32.sq‸", ["sqrt"], ["x"]],
    ['import "geometry"\ndef f (p: point) = p.‸\ndef g = 1', ["x", "y"], ["p"]],
    ["def f (ps: []{mass: f32}) = map (\\p -> p.m‸) ps", ["mass"], ["mq"]],
    ["def f (ps: []{mass: f32}) = ps[0].‸", ["mass"], []],
    ["def f (p: {mass: f32}) = p with ‸", ["mass"], []],
    ['import "geometry"\ndef f (p: po‸', ["point", "i32", "f32"], ["twice"]],
    ["module m = { def inner = 1 }\ndef f = m.(‸)", ["inner", "map"], []],
    ["def index = 1\ndef f = let a = in‸", ["index"], []],
    ['import "ge‸"', ["geometry"], ["main"]],
    ["type t = #some | #none\ndef f : t = #‸", ["#some", "#none"], []],
    ["def f = 1 -- ma‸", [], ["map"]],
    ["def f = let ma‸", [], ["map", "match"]],
  ],
  (text, present, absent) => {
    const names = ask.complete(...projectOf(text, geometry).at).candidates.map(({ name }) => name);
    assert.deepEqual(
      [...present, ...absent].filter((name) => names.includes(name)),
      present,
    );
  },
);

each(
  "signature help",
  [
    ["def f xs = reduce ‸", "(op: a -> a -> a)"],
    ["def f xs = reduce (+) 0 x‸s", "(as: [n]a)"],
    ["def f xs = reduce (+) (f32.max 1 ‸) xs", "(_: f32)"],
    ["def f xs =\n  let y = reduce (+) ‸\n  in y", "(ne: a)"],
    ["def f xs = map (\\x -> ‸) xs", undefined],
  ],
  (text, parameter) => {
    const help = ask.signatureHelp(...projectOf(text).at);
    assert.equal(help?.parameters[help.active], parameter);
  },
);

test("hints give inferred types and sizes, also around an error", () => {
  const text =
    "def f [n] (xs: [n]f32) k =\n  let (ys, m) = (xs ++ xs, k + n)\n  let bad = oops\n  in map (\\y -> y) ys";
  const { project, edited } = projectOf(text);
  const edits = ask
    .hints(project, main, 0, Infinity)
    .map(({ range, label }) => ({ range: { ...range, column: range.endColumn }, text: `«${label}»` }));
  assert.equal(
    edited(edits),
    "def f [n] (xs: [n]f32) k«: i64»« : [n + n]f32» =\n  let (ys«: [n + n]f32», m«: i64») = (xs ++ xs, k + n)\n" +
      "  let bad = oops\n  in map (\\y«: f32» -> y) ys",
  );
});

test("definitions are found in other files, the prelude, and behind a module type", () => {
  const at = (text) => ask.definition(...projectOf(text, geometry).at);
  assert.deepEqual(at('import "geometry"\ndef f = twi‸ce'), {
    file: "/p/geometry.fut",
    line: 4,
    column: 5,
    endLine: 4,
    endColumn: 10,
  });
  assert.equal(at('import "geo‸metry"').file, "/p/geometry.fut");
  assert.equal(at("def f = io‸ta").file, "/prelude/array.fut");
  assert.equal(at("module m : { val x : i32 } = {\n  def x = 1i32 }\ndef f = m.‸x").line, 2);
});

each(
  "rename",
  [
    ["def f x‸ = let x = x + 1 in x", "def f z = let x = z + 1 in x"],
    ["def f (x‸: i32) = {x}", "def f (z: i32) = {x = z}"],
    ["def f {x: i32} = x‸", "def f {x = z: i32} = z"],
    ["def f (x‸: *[]i32) = let x[0] = 1 in x", "def f (z: *[]i32) = let z[0] = 1 in z"],
    ["def f (x: i32) = loop x while x‸ < 3 do x + 1", "def f (z: i32) = loop z while z < 3 do z + 1"],
    ["def f [x‸] (a: [x]i32) = x", "def f [z] (a: [z]i32) = z"],
    ["type x‸ = i32\ndef x (a: x) = a", "type z = i32\ndef x (a: z) = a"],
    ["module x‸ = { def a = 1i8 }\nopen x\ndef b = x.a", "module z = { def a = 1i8 }\nopen z\ndef b = z.a"],
    [
      "module type s = { type t val x‸ : t }\nmodule m = { type t = i8 def x = 1i8 }\nmodule f (p: s) = { def y = p.x }\nmodule n = f m",
      "module type s = { type t val z : t }\nmodule m = { type t = i8 def z = 1i8 }\nmodule f (p: s) = { def y = p.z }\nmodule n = f m",
    ],
    [
      "module type s = { type x }\nmodule m : s with x = i8 = { type x‸ = i8 }\ndef a : m.x = 1",
      "module type s = { type z }\nmodule m : s with z = i8 = { type z = i8 }\ndef a : m.z = 1",
    ],
    ["def x‸ = 1i8\ndef f = (oops, x, x + true,", "def z = 1i8\ndef f = (oops, z, z + true,"],
    ["-- ==\n-- entry: x xx\nentry x‸ = 1i8", "-- ==\n-- entry: z xx\nentry z = 1i8"],
  ],
  (text, expected) => {
    const { at, edited } = projectOf(text);
    assert.equal(edited(ask.rename(...at, "z").edits), expected);
  },
);

test("references and rename reach files that import this one", () => {
  const user = 'module g = import "main"\r\ndef a = g.twice 1 + (let twice = 2 in twice)';
  const { at, edited } = projectOf("def tw‸ice (x: i32) = 2 * x", { "user.fut": user });
  assert.deepEqual(
    ask.references(...at).map(({ range, isDefinition }) => [range.file, range.line, isDefinition]),
    [
      [main, 1, true],
      ["/p/user.fut", 2, false],
    ],
  );
  assert.equal(edited(ask.rename(...at, "double").edits, "/p/user.fut"), user.replace("g.twice", "g.double"));
});

test("rename is refused if a file that it leaves alone would change its meaning", () => {
  const { at } = projectOf("def fl‸op (xs: []i8) = xs", { "user.fut": 'import "main"\ndef a = reverse [1i8, 2]' });
  assert.match(ask.rename(...at, "reverse").refusal, /clash/);
});

each(
  "rename is refused",
  [
    ["def f (x‸: i32) (y: i32) = let z = y in x + z", "z", /clash/],
    ["def f (x‸: i32) = iota 3", "iota", /clash/],
    ["def f x‸ = x", "let", /not a name/],
    ["def f = ma‸p", "z", /prelude/],
    ["def f (r: {a: i32}) = r.‸a", "z", /field/],
    ["def (+‸^) a b = a + b : i32", "*^", /tightly/],
  ],
  (text, name, reason) => assert.match(ask.rename(...projectOf(text).at, name).refusal, reason),
);

each(
  "quick fix",
  [
    ["def f (total: i32) = tot‸l", "def f (total: i32) = total"],
    ["def f (r: {mass: i32}) = r.ma‸s", "def f (r: {mass: i32}) = r.mass"],
    ["def f (x‸: i32) = 1i8", "def f (_x: i32) = 1i8"],
    ["def f (n: i64) = f32.sqrt n‸", "def f (n: i64) = f32.sqrt (f32.i64 n)"],
    ["def f [n][m] (a: [n]i8) (b: [m]i8) = zip a b‸", "def f [n][m] (a: [n]i8) (b: [m]i8) = zip a (b :> [n]i8)"],
    ["def f (a: []i8) = scatter a‸ [0] [1]", "def f (a: []i8) = scatter (copy a) [0] [1]"],
    ["def f (a: []i8) = a [0]‸", "def f (a: []i8) = a[0]"],
    [
      "def f (a: #x | #y) =\n  match a‸\n  case #x -> 1i8",
      "def f (a: #x | #y) =\n  match a\n  case #x -> 1i8\n  case #y -> ???",
    ],
    ["def f = (1i8 + 2‸\n", "def f = (1i8 + 2)\n"],
    ['import "geometry.fut"‸', 'import "geometry"'],
    ["def f x‸ = x + 1f32", "def f (x: f32) = x + 1f32"],
    ["def f xs‸ = reverse xs", "def f [d₁] 't₁ (xs: [d₁]t₁) = reverse xs"],
    ["def f (a: []i8) = let b‸ = filter (> 0) a in b", "def f (a: []i8) = let b: []i8 = filter (> 0) a in b"],
  ],
  (text, expected) => {
    const { at, edited } = projectOf(text, geometry);
    assert.equal(edited(ask.actions(...at)[0].edits), expected);
    assert.deepEqual(check(projectOf(expected, geometry).project, main).diagnostics.map(formatDiagnostic), []);
  },
);

test("no fix renames a word that is also a field", () => {
  assert.deepEqual(ask.actions(...projectOf("def f {x‸: i32} : i8 = 1").at), []);
});

test("the outline and the folds take in half-typed declarations", () => {
  const text =
    "-- a\n-- b\nmodule m = {\n  type t = i32\n  def f x =\n    x +\n}\nlocal def c = 1\nentry e (x: i32) = (";
  const { project } = projectOf(text);
  const shape = (items) => items.map(({ kind, name, children }) => [kind, name, ...shape(children)]);
  assert.deepEqual(shape(ask.outline(project, main)), [
    ["module", "m", ["type", "t"], ["function", "f"]],
    ["constant", "c"],
    ["entry", "e"],
  ]);
  assert.deepEqual(
    ask.folds(project, main).map(({ line, endLine }) => `${line}-${endLine}`),
    ["1-2", "3-7", "5-6"],
  );
});

test("an edit to an imported file is seen by declarations that were checked before it", () => {
  const text = 'import "a"\ndef f = x\ndef g = f‸\ndef h = 1';
  assert.equal(ask.hover(...projectOf(text, { "a.fut": "def x = 1i8" }).at).declaration, "def f : i8");
  assert.equal(ask.hover(...projectOf(text, { "a.fut": "def x = 1u8" }).at).declaration, "def f : u8");
});

test("a check that is cut into slices finds what a whole one does, and gives up on stale text", async () => {
  const text = 'import "a"\ndef f = x\ndef g : bool = f\ndef h = oops';
  const { project } = projectOf(text, { "a.fut": "def w = 1i8\ndef x = w" }, new Analyser());
  let [slices, program] = [0, undefined];
  for (; !program; slices++) program = project.analyser.within(-1, () => check(project, main));
  assert.equal(slices, 7);
  assert.deepEqual(
    program.diagnostics.map(({ range }) => range.line),
    [3, 4],
  );
  assert.equal(await checkInBackground(project, main, () => true), undefined);
});
