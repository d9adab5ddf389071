/** Evaluates the typed tree, emitting what cannot be known until run time. */
import { type Atom, bool, constant, scalar } from "../core/ir.ts";
import { onOneLine } from "../syntax/source.ts";
import type { Apply, Block, Expression, Name } from "../types/tree.ts";
import { arrayLiteral, coercion, indexed, rangeSequence, updated } from "./arrays.ts";
import { attributed } from "./attributes.ts";
import { conditional, loop, match } from "./control.ts";
import type { Frame } from "./frames.ts";
import {
  apply,
  closureOf,
  constantValue,
  instantiate,
  instantiationOf,
  lambdaValue,
  moduleClosure,
} from "./functions.ts";
import { intrinsic } from "./intrinsics.ts";
import { layoutOf } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { binary, both, either } from "./operators.ts";
import { bind, tagOf } from "./patterns.ts";
import { blank, conform, evaluateSize, noteSizes, readSizes } from "./sizes.ts";
import { tabulate } from "./sweeps.ts";
import { asAtom, asRecord, field, functionValue, tagField, tuple, unit, type Value } from "./values.ts";

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

/** Expected of a size that only a value can tell; a bug anywhere else. */
export class UnboundName extends Error {}

export const evaluateAtom = (lowering: Lowering, expression: Expression, frame: Frame): Atom =>
  asAtom(evaluate(lowering, expression, frame));

export function evaluate(lowering: Lowering, expression: Expression, frame: Frame): Value {
  lowering.work++;
  switch (expression.kind) {
    case "name":
      return named(lowering, expression, frame);
    case "literal":
      if (expression.type.kind !== "primitive") throw new Error("a literal has no primitive type");
      return constant(expression.type.name, expression.value);
    case "string": {
      const bytes = Array.from(expression.bytes, (byte) => constant("u8", BigInt(byte)));
      return lowering.at(expression, frame).literal(scalar("u8"), bytes);
    }
    case "hole":
      lowering.at(expression, frame).assert(bool(false), ["Reached a hole (???)."]);
      return blank(lowering, layoutOf(expression.type, frame));
    case "apply":
      return application(lowering, expression, frame);
    case "lambda":
      return lambdaValue(lowering, expression, frame);
    case "operator":
      return functionValue(2, ([left, right]) => binary(lowering, expression.operator, left, right));
    case "binary":
      return infix(lowering, expression, frame);
    case "unary": {
      const operand = evaluateAtom(lowering, expression.operand, frame);
      return lowering.at(expression, frame).primitive(expression.operator === "-" ? "neg" : "not", operand);
    }
    case "section": {
      const right = evaluate(lowering, expression.right, frame);
      const callee = evaluate(lowering, expression.function, frame);
      return functionValue(1, ([left]) => {
        lowering.b.origin = { span: expression.span, definition: frame.definition, caller: lowering.b.origin };
        return apply(lowering, callee, [left, lowering.local(right)]);
      });
    }
    case "record":
      return record(lowering, expression, frame);
    case "project":
      return field(evaluate(lowering, expression.record, frame), expression.field);
    case "constructor":
      return constructed(lowering, expression, frame);
    case "array":
      return arrayLiteral(lowering, expression, frame);
    case "range": {
      const { length, element } = rangeSequence(lowering, expression, frame);
      return tabulate(lowering, length, element);
    }
    case "index":
      return indexed(lowering, expression, frame);
    case "update":
      return updated(lowering, expression, frame);
    case "coerce":
      return coercion(lowering, expression, frame);
    case "block":
      return block(lowering, expression, frame);
    case "if":
      return conditional(lowering, expression, frame);
    case "match":
      return match(lowering, expression, frame);
    case "loop":
      return loop(lowering, expression, frame);
    case "assert": {
      const condition = evaluateAtom(lowering, expression.condition, frame);
      lowering.at(expression, frame);
      lowering.check(() => condition, [`Assertion is false: ${onOneLine(expression.condition.span)}`]);
      return evaluate(lowering, expression.body, frame);
    }
    case "attribute":
      return attributed(lowering, expression, frame);
    case "unpack": {
      const value = evaluate(lowering, expression.body, frame);
      const layout = layoutOf(expression.type, frame);
      readSizes(expression.sizes, value, layout, frame);
      lowering.at(expression, frame);
      return conform(lowering, value, layout);
    }
    case "remember": {
      const size = evaluate(lowering, expression.body, frame);
      frame.bind(expression.size, size);
      return size;
    }
  }
}

function named(lowering: Lowering, name: Name, frame: Frame): Value {
  const { variable } = name;
  if (variable.meaning) {
    const resolved = frame.instance.value(variable);
    if (typeof resolved === "string") return intrinsic(lowering, resolved, () => layoutOf(name.type, frame));
    const { definition, instance } = resolved;
    const closure = moduleClosure(lowering, definition, instance);
    const { parameters, typeParameters, sizeParameters } = definition;
    if (parameters.length + typeParameters.length + sizeParameters.length === 0)
      return constantValue(lowering, closure);
    lowering.at(name, frame);
    return instantiate(lowering, closure, instantiationOf(name, frame));
  }
  const bound = frame.lookUp(variable);
  if (!bound) throw new UnboundName(`${variable.name} is not bound`);
  if ("kind" in bound && bound.kind === "dimension") return evaluateSize(lowering, bound);
  if ("kind" in bound && bound.kind === "closure") return instantiate(lowering, bound, instantiationOf(name, frame));
  return lowering.local(bound);
}

function application(lowering: Lowering, expression: Apply, frame: Frame): Value {
  const inOrder = <Item>(items: readonly Item[]) => (expression.isInfix ? items : items.toReversed());
  const args = inOrder(
    inOrder(expression.arguments).map((argument) => {
      const value = evaluate(lowering, argument, frame);
      noteSizes(value, argument.type, frame);
      return value;
    }),
  );
  const callee = evaluate(lowering, expression.function, frame);
  lowering.at(expression, frame);
  return apply(lowering, callee, args, lowering.mode.noinline === expression);
}

function infix(lowering: Lowering, expression: ExpressionOf<"binary">, frame: Frame): Value {
  const { operator } = expression;
  const left = evaluate(lowering, expression.left, frame);
  if (operator === "&&" || operator === "||") {
    const right = () => evaluateAtom(lowering, expression.right, frame.child());
    return (operator === "&&" ? both : either)(lowering.at(expression, frame), asAtom(left), right);
  }
  const right = evaluate(lowering, expression.right, frame);
  lowering.at(expression, frame);
  return binary(lowering, operator, left, right);
}

function record(lowering: Lowering, { fields, type }: ExpressionOf<"record">, frame: Frame): Value {
  if (type.kind !== "record") throw new Error("a record has no record type");
  if (fields.size === 0) return unit;
  const values = new Map<string, Value>();
  // A map keeps a key in the place where it was first set.
  for (const name of type.fields.keys()) values.set(name, unit);
  for (const [name, part] of fields) values.set(name, evaluate(lowering, part, frame));
  return values;
}

function constructed(lowering: Lowering, expression: ExpressionOf<"constructor">, frame: Frame): Value {
  const payload = tuple(expression.payload.map((part) => evaluate(lowering, part, frame)));
  lowering.at(expression, frame);
  const sum = new Map<string, Value>();
  for (const [name, layout] of asRecord(layoutOf(expression.type, frame))) {
    sum.set(name, name === expression.name ? payload : blank(lowering, layout));
  }
  return sum.set(tagField, tagOf(sum, expression.name));
}

function block(lowering: Lowering, { bindings, result }: Block, frame: Frame): Value {
  for (const binding of bindings) {
    if (binding.kind === "value") {
      bind(lowering, binding.pattern, evaluate(lowering, binding.value, frame), frame, binding.sizes);
    } else {
      const { variable } = binding.definition;
      frame.bind(variable, closureOf(variable.name, binding.definition, frame, lowering.mode.checks));
    }
  }
  return evaluate(lowering, result, frame);
}
