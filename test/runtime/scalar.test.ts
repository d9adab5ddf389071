/** Runs every operation of scalar.h on awkward and random values, and compares with the constant folder. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { evaluatePrimitive, roundTo } from "../../compiler/core/evaluate.ts";
import { floatFromBits, floatToBits } from "../../compiler/core/floats.ts";
import { primitiveFamilies, resultType } from "../../compiler/core/primitives.ts";
import { byteSize, floatTypes, isFloat, isInteger, primitiveTypes } from "../../compiler/syntax/primitive-types.ts";
import { binaryValue, buildProgram, elementsOf, lacksCuda, randomBits, scratch } from "./harness.ts";

const { numeric, integral, real } = primitiveFamilies;
const words = (text) => new Set(text.split(" "));
const binary = words(
  "add sub mul div mod pow min max quot rem wrap shl shr lshr mul_hi atan2 atan2pi hypot nextafter copysign",
);
const exact = words(
  "add sub mul div mod min max neg abs sgn sqrt ceil floor trunc round fma nextafter ldexp copysign convert",
);
const asOperators = words("add sub mul div neg");

function operation(name, type) {
  const count = name === "mad" || name === "fma" ? 3 : binary.has(name) ? 2 : 1;
  const types = name === "ldexp" ? [type, "i32"] : Array(count).fill(type);
  return { name, types, result: resultType(name, types), call: `${name}_${type}` };
}

const conversion = (from, to) => ({ name: "convert", types: [from], result: to, call: `${from}_to_${to}` });

const operations = primitiveTypes.flatMap((type) => [
  ...(isInteger(type) ? [...numeric, ...integral] : isFloat(type) ? [...numeric, ...real] : [])
    .filter((name) => !(asOperators.has(name) && isFloat(type) && type !== "f16"))
    .map((name) => operation(name, type)),
  ...(isFloat(type) ? primitiveTypes : ["f16"]).filter((to) => to !== type).map((to) => conversion(type, to)),
]);

const load = (type, index) => (isFloat(type) ? `${type}_from_bits(row[${index + 1}])` : `(${type})row[${index + 1}]`);
const cases = operations.map(({ types, result, call }, index) => {
  const value = `${call}(${types.map(load).join(", ")})`;
  return `case ${index}: return ${isFloat(result) ? `${result}_to_bits(${value})` : value};`;
});

const program = {
  uses: primitiveTypes.map((type) => `#define KZ_USES_${type}`).join("\n"),
  kernels: `
    #ifndef KZ_OPENCL
    #define __global
    #endif
    KZ_FUNCTION u64 compute(__global u64 *row) { switch (row[0]) { ${cases.join("\n")} } return 0; }
    #if defined(KZ_OPENCL)
    __kernel
    #elif defined(KZ_CUDA)
    extern "C" __global__
    #endif
    void compute_all(__global u64 *rows, i64 n) { for (i64 i = 0; i < n; i += 4) rows[i] = compute(rows + i); }
  `,
  host: `
    #include "kenaz.h"
    static void run(kz_context *context, kz_value *result, const kz_value *rows) {
      kz_share(context, &result->as.buffer, rows->as.buffer);
      result->shape[0] = rows->shape[0];
    #ifdef KZ_HOST
      compute_all(rows->as.buffer->data, rows->shape[0]);
    #else
      kz_launch(context, 0, 1, 1, 0, (kz_argument[]){rows->as, {.i64 = rows->shape[0]}});
    #endif
    }
    static const kz_parameter rows = {"rows", "*[]u64", KZ_U64, 1, true};
    const kz_program kz_the_program =
      {1, 1, 0, 0, &(kz_entry_point){"main", 1, 1, &rows, &rows, run}, &(kz_kernel){"compute_all", "b8"}};
  `,
};

const random = randomBits(7);
const pick = (choices) => choices[Number(random() % BigInt(choices.length))];
const awkwardFloats = [
  0,
  0.5,
  1,
  1.5,
  2,
  2.5,
  3,
  10,
  300,
  2049,
  65520,
  2 ** -24,
  2 ** 31,
  2 ** 32,
  2 ** 63,
  Infinity,
  NaN,
];

function sample(type) {
  const width = BigInt(8 * byteSize[type]);
  if (!isFloat(type)) {
    const small = (random() % 70n) - 35n;
    return roundTo(type, pick([0n, 1n, -1n, 1n << (width - 1n), small, random() >> (random() % 64n), random()]));
  }
  const moderate = (Number(random()) / 2 ** 63 - 1) * pick([1, 4, 30]);
  return roundTo(
    type,
    pick([pick(awkwardFloats), -pick(awkwardFloats), moderate, moderate, floatFromBits(type, random())]),
  );
}

const trials = operations.flatMap((operation, index) =>
  Array.from({ length: 150 }, () => ({ ...operation, index, args: operation.types.map(sample) })),
);
const toBits = (value, type) => (isFloat(type) ? floatToBits(type, value) : BigInt.asUintN(64, BigInt(value)));
const rows = BigUint64Array.from(
  trials.flatMap(({ index, args, types }) => [
    BigInt(index),
    ...[0, 1, 2].map((at) => toBits(args[at] ?? 0n, types[at] ?? "u64")),
  ]),
);

const tolerances = { f16: 2e-3, f32: 2e-6, f64: 1e-12 };
const smallest = { f16: 2 ** -24, f32: 2 ** -140, f64: 2 ** -1040 };

function agrees({ name, result, args }, expected, actual) {
  if (Object.is(expected, actual)) return true;
  if (!isFloat(result)) return false;
  if (name === "min" || name === "max") return expected === actual; // Either zero will do.
  if (exact.has(name)) return false;
  // `mad` may or may not round its product, and `lgamma` has no relative accuracy near its zeros.
  if (name === "mad" && Object.is(actual, roundTo(result, roundTo(result, args[0] * args[1]) + args[2]))) return true;
  const size = Math.max(Math.abs(expected), name === "lgamma" ? 1 : 0);
  return Number.isFinite(size) && Math.abs(expected - actual) <= tolerances[result] * size + smallest[result];
}

async function disagreements(backend) {
  const { status, bytes, stderr } = (await buildProgram(backend, program)).run(
    ["-b"],
    binaryValue("u64", [rows.length], rows),
  );
  assert.equal(status, 0, stderr);
  const results = elementsOf(bytes, BigUint64Array);
  return trials.flatMap((trial, at) => {
    const { name, args, types, result, call } = trial;
    const expected = evaluatePrimitive(name, args, types[0], result);
    const actual = isFloat(result) ? floatFromBits(result, results[4 * at]) : roundTo(result, results[4 * at]);
    return agrees(trial, expected, actual) ? [] : `${call}(${args.join(", ")}) is ${actual}, and not ${expected}`;
  });
}

test("the C operations agree with folding", async () => assert.deepEqual(await disagreements("c"), []));

test("the OpenCL operations agree with folding", async () => assert.deepEqual(await disagreements("opencl"), []));

test("the CUDA operations compile", { skip: lacksCuda }, async () => {
  const ptx = join(scratch, "scalar.ptx");
  assert.equal((await buildProgram("cuda", program)).run(["--dump-ptx", ptx]).stderr, "");
  assert.match(readFileSync(ptx, "utf8"), /\.entry compute_all[^]*cvt\.rn\.f16\.f32/);
});

test("folding gives the language's answers", () => {
  const known = [
    ["div", [-7n, 2n], "i32", "i32", -4n],
    ["mod", [-7n, 2n], "i32", "i32", 1n],
    ["quot", [-7n, 2n], "i32", "i32", -3n],
    ["mod", [-1, 1.5], "f32", "f32", -1],
    ["round", [2.5], "f64", "f64", 2],
    ["lshr", [-1n, 1n], "i8", "i8", 127n],
    ["convert", [2n ** 60n + 2n ** 36n + 1n], "i64", "f32", 2 ** 60 + 2 ** 37],
    ["convert", [NaN], "f32", "i32", 0n],
    ["convert", [-1e20], "f64", "i32", -(2n ** 31n)],
    ["convert", [-1.5], "f32", "u8", 255n],
    ["convert", [NaN], "f32", "bool", true],
    ["not", [true], "bool", "bool", false],
    ["xor", [true, false], "bool", "bool", true],
    ["not", [0n], "u8", "u8", 255n],
    ["lt", [false, true], "bool", "bool", true],
    ["eq", [NaN, NaN], "f64", "bool", false],
    ["select", [false, 1n, 2n], "bool", "i32", 2n],
    ["bitcast", [-2], "f16", "u16", 0xc000n],
    ["bitcast", [0x3f800000n], "u32", "f32", 1],
    ["bitcast", [0x7fc00001n], "u32", "f32", undefined],
  ];
  for (const [name, args, from, to, expected] of known) assert.equal(evaluatePrimitive(name, args, from, to), expected);
  for (const type of floatTypes) assert.equal(roundTo(type, -0), -0);
});
