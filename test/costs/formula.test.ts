import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { apply, evaluate, sumOver } from "../../compiler/costs/formula.ts";

const [index, n] = [
  ["index", 0],
  ["size", 0],
] as const;
const holds = (...args) => fc.assert(fc.property(...args), { seed: 4 });

test("a sum that does not use its index is a product", () => {
  assert.deepEqual(sumOver(0, n, 3), ["mul", n, 3]);
  assert.deepEqual(sumOver(0, n, 1), n);
});

test("triangles, chunks and edges are summed exactly at any size", () => {
  holds(fc.integer({ min: 0, max: 1e7 }), fc.integer({ min: 1, max: 5000 }), (size, chunk) => {
    const close = (formula, wanted) => assert.ok(Math.abs(evaluate(formula, [size]) - wanted) <= 1e-9 * wanted);
    close(sumOver(0, n, index), size && (size * (size - 1)) / 2);
    const rest = apply("sub", n, apply("mul", index, chunk));
    close(sumOver(0, Math.ceil(size / chunk), apply("min", chunk, rest)), size);
    close(sumOver(0, n, apply("eq", index, 0)), Math.min(size, 1));
  });
});

test("a step is found, and a curve is followed closely", () => {
  holds(fc.integer({ min: 100, max: 1e7 }), fc.double({ min: 0.001, max: 0.999, noNaN: true }), (size, share) => {
    const step = Math.ceil(share * size);
    assert.ok(Math.abs(evaluate(sumOver(0, n, apply("lt", index, step)), [size]) / step - 1) < 1e-3);
    const squares = ((size - 1) * size * (2 * size - 1)) / 6;
    assert.ok(Math.abs(evaluate(sumOver(0, n, apply("mul", index, index)), [size]) / squares - 1) < 1e-3);
  });
});

test("integer operations round as Futhark's do", () => {
  const results = ["div", "mod", "quot", "rem"].map((name) => evaluate([name, n, 3], [-7]));
  assert.deepEqual(results, [-3, 2, -2, -1]);
});
