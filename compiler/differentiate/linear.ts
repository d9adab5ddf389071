/** The arithmetic of derivatives. Those of `bool` are added with `or` and multiplied with `and`. */
import type { Builder } from "../core/builder.ts";
import { type Atom, bool, constant, isConstant, type Operator, type Type } from "../core/ir.ts";
import { isFloat, type PrimitiveType } from "../syntax/primitive-types.ts";

export const whole = (type: PrimitiveType, value: number): Atom =>
  constant(type, type === "bool" ? value !== 0 : isFloat(type) ? value : BigInt(value));

export const zero = (type: PrimitiveType): Atom => whole(type, 0);

export const zeros = (b: Builder, { element, shape }: Type): Atom => b.tabulate(shape, () => [zero(element)])[0];

export const plus = (b: Builder, x: Atom, y: Atom): Atom => b.primitive(x.element === "bool" ? "or" : "add", x, y);

export const times = (b: Builder, x: Atom, y: Atom): Atom => b.primitive(x.element === "bool" ? "and" : "mul", x, y);

export const total = (b: Builder, type: PrimitiveType, terms: readonly Atom[]): Atom =>
  terms.length === 0 ? zero(type) : terms.reduce((sum, term) => plus(b, sum, term));

export const sumOperator = (b: Builder, type: PrimitiveType): Operator =>
  b.operator([zero(type)], true, ([x], [y]) => [plus(b, x, y)]);

// A value that was computed but not chosen has a zero adjoint, and its partial derivatives may be infinite or NaN. So
// such a zero is kept as a choice, `select c adjoint 0`, and is never multiplied.

function unmasked(b: Builder, adjoint: Atom): { condition: Atom; value: Atom } {
  const [condition, yes, no] = b.definitions.argumentsOf(adjoint, "select") ?? [];
  if (condition && isConstant(no, 0)) return { condition, value: yes };
  if (condition && isConstant(yes, 0)) return { condition: b.primitive("not", condition), value: no };
  return { condition: bool(true), value: adjoint };
}

/** The adjoint where the condition holds, and otherwise zero. */
export function masked(b: Builder, condition: Atom, adjoint: Atom): Atom {
  const inner = unmasked(b, adjoint);
  return b.primitive("select", b.all(condition, inner.condition), inner.value, zero(adjoint.element));
}

/** Applies a linear function to an adjoint. */
export function underMask(b: Builder, adjoint: Atom, change: (value: Atom) => Atom): Atom {
  const { condition, value } = unmasked(b, adjoint);
  return masked(b, condition, change(value));
}

export function plusMasked(b: Builder, x: Atom, y: Atom): Atom {
  const [first, second] = [unmasked(b, x), unmasked(b, y)];
  const sum = first.condition === second.condition ? plus(b, first.value, second.value) : plus(b, x, y);
  return masked(b, b.primitive("or", first.condition, second.condition), sum);
}
