/** What attributes on expressions do. Those that are unknown, or only mean something to the interpreter, do nothing. */
import { type Atom, i64, isArray } from "../core/ir.ts";
import type { Expression } from "../types/tree.ts";
import { evaluate, type ExpressionOf } from "./expressions.ts";
import type { Frame } from "./frames.ts";
import type { Lowering, Mode } from "./lowering.ts";
import { nest } from "./sweeps.ts";
import { mapAtoms, type Value, zero } from "./values.ts";

/** The value of a `#[param]` that nobody has set, where its default is computed at run time. */
const unset = Number.MIN_SAFE_INTEGER;

const bare = (expression: Expression): Expression =>
  expression.kind === "attribute" || expression.kind === "unpack" || expression.kind === "remember"
    ? bare(expression.body)
    : expression;

function modeFor({ attribute, body }: ExpressionOf<"attribute">): Partial<Mode> {
  switch (attribute.name) {
    case "unsafe":
      return { checks: false };
    case "sequential":
      return { sequential: true, sequentialInside: true };
    case "sequential_outer":
      return { sequential: true };
    case "sequential_inner":
      return { sequentialInside: true };
    case "unroll":
      return { unroll: bare(body) };
    case "noinline":
      return { noinline: bare(body) };
    default:
      return {};
  }
}

function parameter({ b }: Lowering, name: string, otherwise: Atom): Atom {
  const setting = b.tunable(name, unset);
  return b.primitive("select", b.primitive("eq", setting, i64(unset)), otherwise, setting);
}

export function attributed(lowering: Lowering, expression: ExpressionOf<"attribute">, frame: Frame): Value {
  const { attribute, body } = expression;
  const value = lowering.within(modeFor(expression), () => evaluate(lowering, body, frame));
  const b = lowering.at(expression, frame);
  return mapAtoms(value, (atom) => {
    switch (attribute.name) {
      case "opaque":
        return b.opaque(atom);
      case "scratch":
        return isArray(atom) ? b.scratch(atom) : atom;
      case "blank":
        return isArray(atom) ? nest(lowering, atom.shape, () => zero(atom.element)) : atom;
      case "param": {
        const isSize = atom === value && atom.element === "i64" && !isArray(atom);
        return isSize && attribute.arguments.length === 1
          ? parameter(lowering, attribute.arguments[0].name, atom)
          : atom;
      }
      default:
        return atom;
    }
  });
}
