/** What each scalar operation counts as. */
import type { Atom } from "../core/ir.ts";
import { primitiveFamilies, type PrimitiveName } from "../core/primitives.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import type { Operations } from "./model.ts";

export const noOperations = (): Operations => ({ f32: 0, f64: 0, integer: 0, wideEffort: 0, effort: 0 });

/** On floats these only test, move or round a value. */
// prettier-ignore
const uncounted = new Set<PrimitiveName>([
  ...primitiveFamilies.comparisons, ...primitiveFamilies.other,
  "neg", "abs", "sgn", "isinf", "isnan", "copysign", "ceil", "floor", "trunc", "round",
]);
const divisions = new Set<PrimitiveName>(["div", "mod", "quot", "rem", "sqrt", "rsqrt"]);
const functions = new Set<PrimitiveName>([...primitiveFamilies.real, "pow"]);

/** The least that GPUs and processors take. A sum or product is half, as the two often make one instruction. */
function effortOf(name: PrimitiveName, args: readonly Atom[]): number {
  if (name === "add" || name === "sub" || name === "mul") return 0.5;
  if (uncounted.has(name) || name === "mad" || name === "fma") return 1;
  if (divisions.has(name)) return args[1]?.kind === "constant" ? 2 : 8;
  return functions.has(name) ? 12 : 1;
}

export function countPrimitive(into: Operations, name: PrimitiveName, args: readonly Atom[]): void {
  const { element } = args[0];
  into[element === "f64" ? "wideEffort" : "effort"] += effortOf(name, args);
  if (!isFloat(element)) into.integer++;
  else if (!uncounted.has(name)) into[element === "f64" ? "f64" : "f32"] += name === "mad" || name === "fma" ? 2 : 1;
}
