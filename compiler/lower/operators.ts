/** The built-in operators, and the checks that the total operations of the IR lack. */
import type { Builder } from "../core/builder.ts";
import { type Atom, bool, isArray } from "../core/ir.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import {
  byteSize,
  isInteger,
  isSigned,
  isUnsigned,
  type PrimitiveType,
  signedTypes,
  unsignedTypes,
} from "../syntax/primitive-types.ts";
import type { BinaryOperator } from "../types/tree.ts";
import type { Lowering } from "./lowering.ts";
import { holds } from "./patterns.ts";
import { asAtom, asRecord, elementAt, field, isAtom, lengthOf, tagField, type Value, zero } from "./values.ts";

export type ScalarOperation = Exclude<PrimitiveName, "convert" | "bitcast">;

// prettier-ignore
const operations: Record<BinaryOperator, ScalarOperation> = {
  "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "**": "pow", "//": "quot", "%%": "rem",
  "&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr", "&&": "and", "||": "or",
  "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "lt", ">=": "le",
};

const divisions = new Set<PrimitiveName>(["div", "mod", "quot", "rem"]);

export function checkedOperation(lowering: Lowering, name: ScalarOperation, args: readonly Atom[]): Atom {
  const { b } = lowering;
  const { element } = args[0];
  if (divisions.has(name) && isInteger(element)) {
    lowering.check(() => b.primitive("ne", args[1], zero(element)), ["division by zero"]);
  } else if (name === "pow" && isSigned(element)) {
    lowering.check(() => b.primitive("le", zero(element), args[1]), ["negative exponent"]);
  }
  return b.primitive(name, ...args);
}

/** Both operands have been evaluated. */
export function binary(lowering: Lowering, operator: BinaryOperator, left: Value, right: Value): Atom {
  if (!isAtom(left) || isArray(left)) {
    const same = equal(lowering, left, right);
    return operator === "==" ? same : lowering.b.primitive("not", same);
  }
  const isSwapped = operator === ">" || operator === ">=";
  return checkedOperation(lowering, operations[operator], isSwapped ? [asAtom(right), left] : [left, asAtom(right)]);
}

/** `a && b`, where `b` is evaluated only if it is needed. */
export const both = (b: Builder, first: Atom, second: () => Atom): Atom =>
  b.branch(
    first,
    () => [second()],
    () => [bool(false)],
  )[0];

export const either = (b: Builder, first: Atom, second: () => Atom): Atom =>
  b.branch(
    first,
    () => [bool(true)],
    () => [second()],
  )[0];

function equal(lowering: Lowering, left: Value, right: Value): Atom {
  const { b } = lowering;
  const equalFields = (name: string) => equal(lowering, field(left, name), field(right, name));
  const head = isAtom(left) ? left : asRecord(left).get(tagField);
  if (head && isArray(asAtom(head))) {
    const width = lengthOf(left);
    return both(b, b.primitive("eq", width, lengthOf(right)), () => {
      const all = b.operator([bool(true)], true, ([x], [y]) => [b.primitive("and", x, y)]);
      const compare = (index: Atom) => [equal(lowering, elementAt(b, left, index), elementAt(b, right, index))];
      return lowering.sweep({ width, reductions: [all] }, compare)[0];
    });
  }
  if (isAtom(left)) return b.primitive("eq", left, asAtom(right));
  const isBlank = (name: string) =>
    head && name !== tagField ? b.primitive("not", holds(b, left, name)) : bool(false);
  return [...asRecord(left).keys()].reduce<Atom>(
    (same, name) => both(b, same, () => either(b, isBlank(name), () => equalFields(name))),
    bool(true),
  );
}

const ofWidth = (types: readonly PrimitiveType[], like: PrimitiveType): PrimitiveType =>
  types.find((type) => byteSize[type] === byteSize[like]) ?? like;

/** As the prelude converts: only from one signed type to another is the sign extended. */
export function convert(b: Builder, to: PrimitiveType, value: Atom): Atom {
  const losesSign = isSigned(value.element) && isUnsigned(to) && byteSize[to] > byteSize[value.element];
  return b.convert(to, losesSign ? b.convert(ofWidth(unsignedTypes, value.element), value) : value);
}

/** Fills with the top bit, even for an unsigned type. */
export function arithmeticShift(b: Builder, value: Atom, count: Atom): Atom {
  const signed = ofWidth(signedTypes, value.element);
  return b.convert(value.element, b.primitive("shr", b.convert(signed, value), b.convert(signed, count)));
}
