import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { evaluatePrimitive, roundTo } from "../../compiler/core/evaluate.ts";
import { resultType } from "../../compiler/core/primitives.ts";
import { preludeFolder } from "../../compiler/driver/folders.ts";
import { Session } from "../../compiler/driver/session.ts";
import { intrinsic } from "../../compiler/interpreter/intrinsics.ts";
import { fromPrimitive, operation } from "../../compiler/interpreter/scalars.ts";
import { showValue } from "../../compiler/interpreter/show.ts";
import { isFloat, primitiveTypes } from "../../compiler/syntax/primitive-types.ts";

function evaluate(expression, ...declarations) {
  const session = new Session({ warn() {} });
  for (const declaration of declarations) session.declare(declaration);
  const { value, type } = session.evaluate(expression);
  return showValue(value, type);
}

const results = {
  "rows of a replicate are apart": ["replicate 2 [0, 0] with [0, 1] = 5", "[[0, 5], [0, 0]]"],
  "arrays within elements are apart": [
    "let x = [1] in (replicate 2 (x, 0) with [0].0[0] = 9, x)",
    "([([9], 0), ([1], 0)], [1])",
  ],
  "a written row is copied": [
    "let r = [1, 2] let a = [[0, 0]] with [0] = r in (a with [0, 0] = 7, r)",
    "([[7, 2]], [1, 2])",
  ],
  "a view is updated in its own order": ["transpose [[1, 2], [3, 4]] with [0, ::-1] = [8, 9]", "[[9, 8], [2, 4]]"],
  "an empty map knows its rows": ["length (transpose (map (\\_ -> iota 3) (iota 0)))", "3"],
  "a size outlives what it was read from": [
    "let a = [2i64] let r = iota a[0] let a[0] = 5 in (length (transpose (map (\\_ -> r) (iota 0))), a)",
    "(2, [5])",
  ],
  "a constructor knows the sizes of the others": [
    "(\\x -> let f [n] (_: #a | #b [n]i32) = n in f x) (#a : #a | #b [4]i32)",
    "4",
  ],
  "64-bit integers wrap": [
    "(i64.highest + 1, 0u64 - 1, 9007199254740993 * 3i64)",
    "(-9223372036854775808, 18446744073709551615, 27021597764222979)",
  ],
  "floats print with the fewest digits": ["(0.1f32, 0.1f16, 1e21, -0.0, f32.nan)", "(0.1, 0.1, 1.0e21, -0.0, f32.nan)"],
  "nested derivatives keep their variables apart": ["jvp (\\x -> x * jvp (\\y -> x + y) 1 1) 1 1f64", "1.0"],
  "modes mix": ["let f x = x * x * x * x in vjp (\\x -> jvp (\\y -> vjp f y 1) x 1) 2 1f64", "48.0"],
  "a custom adjoint replaces the derivative": ["vjp (\\x -> 2 * with_vjp (* x) (\\_ a -> a + 10) x) 3 1f64", "12.0"],
};

for (const [name, [expression, expected]] of Object.entries(results)) {
  test(name, () => assert.equal(evaluate(expression), expected));
}

test("every intrinsic has a meaning", () => {
  const names = readFileSync(join(preludeFolder, "intrinsics.fut"), "utf8").match(/(?<=^val )\w+/gm);
  for (const name of names) assert.equal(typeof intrinsic(name), "function", name);
});

test("a failure names each call in the user's code", () => {
  assert.throws(() => evaluate("map f [0]", "def f (x: i32) = 1 / x"), {
    message: /^division by zero\n\nBacktrace:\n-> #0 {2}<input 1>.fut:2:18-23\n {3}#1 {2}<input 2>.fut:2:1-10$/,
  });
});

test("what is too large or too deep fails cleanly", () => {
  assert.throws(() => evaluate("scan (+) 0 (iota (2 ** 61 + 1))"), /Out of memory/);
  assert.throws(() => evaluate("replicate 100000 (iota 100000)"), /Out of memory/);
  assert.throws(() => evaluate("f 0", "def f (x: i32) : i32 = 1 + f x"), /recursion is too deep/);
});

test("the derivative of each real function matches a difference quotient", () => {
  const unary =
    `sqrt rsqrt cbrt exp log log2 log10 log1p sin cos tan sinpi cospi tanpi asin acos atan asinpi acospi atanpi sinh
    cosh tanh asinh atanh gamma lgamma erf erfc recip abs neg`.split(/\s+/);
  const binary = ["(/)", "(**)", "(%)", "atan2", "atan2pi", "hypot", "min", "max", "copysign"];
  const functions = [
    ...unary,
    ...binary.flatMap((name) => [`(${name} 0.7)`, `(flip ${name} 0.7)`]),
    ...["(\\x -> acosh (x + 1))", "(\\x -> gamma (-x))", "(\\x -> fma x x x)", "(\\x -> ldexp x 3)"],
  ];
  const errors = `def errors (f: f64 -> f64) =
    let slope = (f 0.300001 - f 0.299999) / 0.000002 in [jvp f 0.3 1 - slope, vjp f 0.3 1 - slope]`;
  const found = JSON.parse(evaluate(`f64.([${functions.map((f) => `errors ${f}`).join(", ")}])`, errors));
  functions.forEach((f, at) =>
    assert.ok(
      found[at].every((error) => Math.abs(error) < 1e-6),
      `${f}: ${found[at]}`,
    ),
  );
});

test("the shortcuts for scalar operations agree with exact arithmetic", async () => {
  const types = primitiveTypes.filter((type) => type !== "bool");
  const near = fc.tuple(
    fc.constantFrom(0n, 5n, 8n, 16n, 26n, 31n, 32n, 52n, 53n, 63n),
    fc.bigInt(-3n, 3n),
    fc.constantFrom(1n, -1n),
  );
  const numbers = fc.oneof(
    near.map(([power, offset, sign]) => sign * 2n ** power + offset),
    fc.bigInt(-40n, 40n),
    fc.double(),
  );
  const names = "add sub mul div mod min max neg eq ne lt le convert".split(" ");
  const onIntegers = "quot rem and or xor shl shr".split(" ");
  const property = fc.property(
    fc.constantFrom(...types),
    fc.constantFrom(...types),
    numbers,
    numbers,
    (type, to, a, b) => {
      const [x, y] = [a, b].map((value) => roundTo(type, value));
      for (const name of [...names, ...(isFloat(type) ? ["sqrt"] : onIntegers)]) {
        if (y === 0n && ["div", "mod", "quot", "rem"].includes(name)) continue;
        const result = name === "convert" ? to : resultType(name, [type]);
        const args = ["neg", "convert", "sqrt"].includes(name) ? [x] : [x, y];
        const expected = fromPrimitive(evaluatePrimitive(name, args, type, result));
        assert.equal(operation(name, type, result)(...args.map(fromPrimitive)), expected, name);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 10_000 });
});
