/** What the operators of reductions, scans and histograms are, and common ways to make them. */
import type { Builder } from "./builder.ts";
import { type Atom, bool, isArray, type Operator } from "./ir.ts";
import type { PrimitiveName } from "./primitives.ts";

export const worksOnArrays = (operator: Operator): boolean => operator.neutral.some(isArray);

/** The name of the one operation that an operator applies to its two arguments, if that is all it does. */
export function operationOf({ left, right, body }: Operator): PrimitiveName | undefined {
  const [only] = body.statements;
  if (left.length !== 1 || body.statements.length !== 1 || only.results[0] !== body.results[0]) return undefined;
  const { operation } = only;
  if (operation.kind !== "primitive" || operation.args.length !== 2) return undefined;
  return operation.args.includes(left[0]) && operation.args.includes(right[0]) ? operation.name : undefined;
}

const plainOperations = ["add", "min", "max", "and", "or", "xor"] as const;
export type PlainOperation = (typeof plainOperations)[number];

/** `operationOf`, if that is among the commonest. */
export function plainOperation(operator: Operator): PlainOperation | undefined {
  const name = operationOf(operator);
  return plainOperations.find((each) => each === name);
}

export const plainOperator = (b: Builder, name: PlainOperation, neutral: Atom): Operator =>
  b.operator([neutral], true, ([x], [y]) => [b.primitive(name, x, y)]);

/** An operator with a flag in front, which starts afresh wherever that is set. */
export const segmentedOperator = (
  b: Builder,
  neutral: readonly Atom[],
  combine: (left: readonly Atom[], right: readonly Atom[]) => readonly Atom[],
): Operator =>
  b.operator([bool(false), ...neutral], false, ([started, ...left], [restarts, ...right]) => [
    b.primitive("or", started, restarts),
    ...b.branch(
      restarts,
      () => right,
      () => combine(left, right),
    ),
  ]);
