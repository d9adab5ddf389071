/** What attributes on expressions do. Those that are unknown, or only mean something to the interpreter, do nothing. */
import { type Atom, flatteningWishes, i64, isArray, type Wish } from "../core/ir.ts";
import { location, sourceExpression, userFrames } from "../core/origins.ts";
import type { Expression } from "../types/tree.ts";
import { capture } from "./captures.ts";
import { noteLoopAttribute } from "./derivatives.ts";
import { evaluate, type ExpressionOf } from "./expressions.ts";
import type { Frame } from "./frames.ts";
import { layoutOf } from "./layouts.ts";
import type { Lowering, Mode } from "./lowering.ts";
import { blank, requiredShapes } from "./sizes.ts";
import { nest } from "./sweeps.ts";
import { atomsOf, isAtom, mapAtoms, type Value, zero } from "./values.ts";

/** The value of a `#[param]` that nobody has set, where its default is computed at run time. */
const unset = Number.MIN_SAFE_INTEGER;

const bare = (expression: Expression): Expression =>
  expression.kind === "attribute" || expression.kind === "unpack" || expression.kind === "remember"
    ? bare(expression.body)
    : expression;

function modeFor(
  { attribute, body }: ExpressionOf<"attribute">,
  { mode: { wishes }, isSafe }: Lowering,
): Partial<Mode> {
  const withNamed = (known: readonly Wish[]) => ({
    wishes: [...wishes, ...known.filter((wish) => attribute.arguments.some(({ name }) => name === wish))],
  });
  switch (attribute.name) {
    case "flattening":
    case "incremental_flattening":
      return withNamed(flatteningWishes);
    case "warn":
      return withNamed(["safety_checks"]);
    case "unsafe":
      return isSafe ? {} : { checks: false };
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

/** A value of the type of `body`, which is evaluated, with its checks, only if nothing else can tell its sizes. */
function unspecified(lowering: Lowering, body: Expression, frame: Frame): Value {
  const layout = layoutOf(body.type, frame);
  const isSized = requiredShapes(lowering, layout).every((shape) => shape.every((size) => size !== undefined));
  if (isSized) return blank(lowering, layout);
  return mapAtoms(evaluate(lowering, body, frame), (atom) => (isArray(atom) ? lowering.b.scratch(atom) : atom));
}

export function attributed(lowering: Lowering, expression: ExpressionOf<"attribute">, frame: Frame): Value {
  const { attribute, body } = expression;
  noteLoopAttribute(lowering, attribute, bare(body));
  const b = lowering.at(expression, frame);
  if (attribute.name === "scratch") return unspecified(lowering, body, frame);
  if (attribute.name === "blank") {
    return mapAtoms(unspecified(lowering, body, frame), ({ element, shape }) =>
      nest(lowering, shape, () => zero(element)),
    );
  }
  const value = lowering.within(modeFor(expression, lowering), () => evaluate(lowering, body, frame));
  lowering.at(expression, frame);
  if (attribute.name === "trace") {
    const label = attribute.arguments[0]?.name ?? location(userFrames(b.origin)[0]);
    for (const atom of atomsOf(value)) b.append([], { kind: "trace", label, value: atom });
  }
  if (attribute.name === "debug_to_file")
    capture(b, attribute.arguments.at(0)?.name ?? `line${sourceExpression(b.origin).line}`, value);
  if (attribute.name === "opaque") return mapAtoms(value, (atom) => b.opaque(atom));
  const isSize = isAtom(value) && value.element === "i64" && !isArray(value);
  const isParameter = attribute.name === "param" && attribute.arguments.length === 1 && isSize;
  return isParameter ? parameter(lowering, attribute.arguments[0].name, value) : value;
}
