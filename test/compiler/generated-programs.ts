/** Programs of about a given number of lines, each large in another way. Every line is reached from an entry point. */
const times = (count: number, line: (at: number) => string) =>
  Array.from({ length: Math.ceil(count) }, (_, at) => line(at)).join("\n");

const scalarStep = (at: number, x: string) =>
  [
    `${x} * ${at + 3} + y`,
    `if ${x} > ${at} then ${x} / 3 else ${x} + ${at}`,
    `${x} ^ xs[${at % 7}]`,
    `loop z = ${x} for i < y do z * 3 + i`,
  ][at % 4];

const arrayStep = (at: number, xs: string) =>
  [
    `map (\\x -> x * ${at + 3} + 1) ${xs}`,
    `map2 (^) ${xs} (rotate ${(at % 5) + 1} ${xs})`,
    `scan (+) 0 ${xs}`,
    `let top = i32.maximum ${xs} in map (\\x -> top - x) ${xs}`,
    `map (\\x -> if x % 3 == 0 then x / 3 else x + ${at}) ${xs}`,
  ][at % 5];

/** Functions `f0` and on, each calling two with larger numbers, so that calls nest only as deep as a balanced tree. */
const tree = (count: number, define: (at: number, call: (child: number, argument: string) => string) => string) =>
  times(count, (reversed) => {
    const at = Math.ceil(count) - 1 - reversed;
    return define(at, (child, argument) => (2 * at + child < count ? `f${2 * at + child} ${argument}` : argument));
  });

const nest = (depth: number) =>
  times(
    depth,
    (at) =>
      [
        `if x % ${at + 2} == 0 then x else (`,
        "loop x for _ < x & 1 do (",
        `x + ${at} |> (\\x ->`,
        "match x & 3 case 0 -> x case _ -> (",
      ][at % 4],
  ) + `x${")".repeat(depth)}`;

export const generatedPrograms: Record<string, (lines: number) => string> = {
  "scalar lets": (lines) =>
    `def main (xs: []i32) (y: i32) =\n  let x = y\n${times(lines, (at) => `  let x = ${scalarStep(at, "x")}`)}\n  in x\n`,

  "array lets": (lines) =>
    `def main [n] (xs: [n]i32) =\n${times(lines, (at) => `  let xs = ${arrayStep(at, "xs")}`)}\n  in xs\n`,

  "maps that fuse": (lines) =>
    `def main (xs: []f32) =\n${times(lines, (at) => `  let xs = map (\\x -> f32.sin x + ${at}) xs`)}\n  in xs\n`,

  functions: (lines) =>
    tree(lines / 10, (at, call) =>
      [
        `def f${at} [n] (xs: [n]i32) : [n]i32 =`,
        `  let (x, y) = (xs[0], xs[n - 1] & 3)`,
        times(4, (step) => `  let x = ${scalarStep(at + step, "x")}`),
        `  let xs = ${call(1, "(map (+ x) xs)")}`,
        `  let xs = ${arrayStep(at, "xs")}`,
        `  in ${call(2, "xs")}\n`,
      ].join("\n"),
    ) + "\ndef main xs = f0 xs\n",

  "entry points": (lines) =>
    times(lines / 5, (at) =>
      [
        `entry e${at} [n] (xs: [n]i32) =`,
        times(2, (step) => `  let xs = ${arrayStep(at + step, "xs")}`),
        "  in xs\n",
      ].join("\n"),
    ),

  "nested 100 deep": (lines) =>
    tree(lines / 100, (at, call) => `def f${at} (x: i32) : i32 = ${call(1, `(${call(2, `(${nest(100)})`)})`)}`) +
    "\ndef main (xs: []i32) = map f0 xs\n",

  "chain of calls": (lines) =>
    times(lines / 20, (at) =>
      [
        `def f${at} (xs: []i32) (x: i32) (y: i32) : i32 =`,
        times(17, (step) => `  let x = ${scalarStep(at + step, "x")}`),
        `  in ${at === 0 ? "x" : `f${at - 1} xs x y + 1`}\n`,
      ].join("\n"),
    ) + `\ndef main xs x y = f${Math.ceil(lines / 20) - 1} xs x y\n`,

  modules: (lines) =>
    [
      "def narrow = i32.i64",
      "module type step = { type t val make : i32 -> t val next : t -> t val value : t -> i32 }",
      "module both (A: step) (B: step) : step = {",
      "  type t = A.t def make = A.make def value = A.value",
      "  def next x = A.next x |> A.value |> B.make |> B.next |> B.value |> A.make }",
      "module unit : step = { type t = i32 def make (x: t) = x def next (x: t) = x def value (x: t) = x }",
      tree(lines / 10, (at) => {
        const child = (side: number) => (2 * at + side < lines / 10 ? `m${2 * at + side}` : "unit");
        return [
          `module own${at} (P: integral) : step = {`,
          "  open P",
          "  type t = {v: P.t, calls: P.t}",
          "  def make x : t = {v = i32 x, calls = i32 0}",
          `  def next (x: t) = x with v = x.v * i32 ${at + 3} + x.calls with calls = x.calls + i32 1`,
          "  def value (x: t) = let v = to_i64 (x.v ^ x.calls) in narrow v",
          "}",
          `module below${at} = both ${child(1)} ${child(2)}`,
          `module m${at} = both (own${at} ${["i32", "i64", "u16"][at % 3]}) below${at}\n`,
        ].join("\n");
      }),
      "def main (xs: []i32) = map (m0.make >-> m0.next >-> m0.value) xs\n",
    ].join("\n"),

  table: (lines) =>
    `def table : []f32 = [\n${times(lines, (at) => `  ${at}.5, ${at % 97}, -${at % 13}.25,`)} 0]\n` +
    "def main (is: []i64) = map (\\i -> table[i]) is\n",
};

const levels = (count: number, first: string, next: (at: number, previous: number) => string, last: string) =>
  `${first}\n${times(count, (at) => next(at + 1, at))}\n${last}\n`;

/** Short programs that unfold past a limit, with what each is told. */
export const excessivePrograms: Record<string, readonly [program: string, message: RegExp]> = {
  "a long chain of calls": [
    levels(10_100, "def f0 (x: i32) = x", (at, before) => `def f${at} x = f${before} x + 1`, "def main x = f10100 x"),
    /calls are nested more than 10,000 deep/,
  ],
  "branches within calls": [
    levels(
      2100,
      "def f0 (x: i32) = x",
      (at, before) => `def f${at} x = if x == ${at} then 0 else f${before} (x * x)`,
      "def main x = f2100 x",
    ),
    /within more than 2,000 branches/,
  ],
  "functions that double": [
    levels(
      40,
      "def f0 (g: i32 -> i32) x = g x",
      (at, before) => `def f${at} g x = f${before} (f${before} g) x`,
      "def main x = f40 id x",
    ),
    /nested more than 10,000 deep/,
  ],
  "types that double": [
    levels(
      40,
      "def f0 't (_: t) = 0i32",
      (at, before) => `def f${at} 't (x: t) = f${before} (x, x)`,
      "def main (x: i32) = f40 x",
    ),
    /specialising this takes more than/,
  ],
  "loops that are unrolled within each other": [
    `def main (x: i32) = ${"#[unroll] loop x for _ < 4000 do ".repeat(3)}x\n`,
    /specialising this takes more than/,
  ],
  "modules that double": [
    levels(
      40,
      "module type s = { val f : i32 -> i32 }\nmodule F0 (X: s) = X\nmodule twice (F: s -> s) (X: s) = F (F X)",
      (at, before) => `module F${at} = twice F${before}`,
      "module m = F40 { def f (x: i32) = x }\ndef main x = m.f x",
    ),
    /applied more than 100,000 times|too deeply for the compiler/,
  ],
};
