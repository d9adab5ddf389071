/**
 * Work on floats, and its derivatives, with results that are still exact: every value is a whole number that the type
 * holds, so no regrouping or contraction can change it.
 */
import { array, code, i32 } from "./terms.ts";

/** No array has more elements than two to this power. */
const lengthBits = 17;
const inputBits = 2;

/**
 * From an array `v` of `n` floats of type `t` to another, given the input `x` and indices `at`. Each says how many bits
 * its result and the result's derivative need.
 */
const stages = (t, n) => [
  [(bits) => bits + inputBits + 1, "map2 (*) v x"],
  [(bits) => bits + 1, "map2 (-) (reverse v) x"],
  [(bits) => 2 * bits + 1, "map2 (*) v (rotate 1 v)"],
  [(bits) => bits + 2, "map (\\y -> if y > 1 then 3 * y else -y) v"],
  [(bits) => bits + 1, "map2 (\\y j -> y + v[j]) v at"],
  [(bits) => bits + 2, `tabulate ${n} (\\j -> v[i64.max 0 (j - 1)] - 2 * v[j] + v[i64.min (${n} - 1) (j + 1)])`],
  [(bits) => bits + 3, "loop w = v for j < 3 do map2 (+) (rotate j w) v"],
  [(bits) => bits + 3, `map (\\y -> ${t}.sum (map (* y) [1, 2, 3])) v`],
  [(bits) => bits + 1, `scatter (copy v) (tabulate (${n} / 2) (* 2)) (tabulate (${n} / 2) (\\j -> v[j] + x[j]))`],
  [(bits) => bits + 3, `loop w = copy v for j < i64.min 3 ${n} do w with [at[j]] = w[j] + v[j]`],
  [(bits) => bits + lengthBits, "scan (+) 0 v"],
  [(bits) => bits + lengthBits, `hist (+) 0 ${n} at v`],
  [(bits) => bits + lengthBits + 1, `let total = ${t}.sum v in map (total -) v`],
  [(bits) => bits + lengthBits + inputBits + 1, `replicate ${n} (${t}.sum (map2 (*) v x))`],
];

/** An array of integers, by way of floats. */
export function throughFloats(s, { length, row }) {
  const n = length.text;
  const [t, mostBits, apply] = s.pick([
    ["f32", 24, "f xs"],
    ["f64", 53, "f xs"],
    ["f64", 53 - inputBits, "jvp f xs (reverse xs)"],
    // An adjoint sums over all of the result.
    ["f64", 53 - inputBits - lengthBits, "vjp f xs (reverse xs)"],
    ["f64", 53 - inputBits - lengthBits, "vjp f xs (reverse xs)"],
  ]);
  const steps = [];
  for (let [bits, tries] = [inputBits, 2 + s.below(3)]; tries > 0; tries--) {
    const [grown, text] = s.pick(stages(t, n));
    if (grown(bits) > mostBits) continue;
    bits = grown(bits);
    steps.push(`let v: [${n}]${t} = (${text}) `);
  }
  const operands = code`(${s.any(array(length, i32))}, ${s.any(array(length, i32))})`;
  const inputs = `let xs = map (\\y -> ${t}.i32 (y % 7 - 3)) ys let at = map (\\j -> i64.i32 j % ${n}) js`;
  const defined = `let f (x: [${n}]${t}) = (let v = x ${steps.join("")}in v)`;
  return code`(let (ys, js) = ${operands} ${inputs} ${defined} in map (\\y -> ${row}.i64 (i64.${t} y)) (${apply}))`;
}
