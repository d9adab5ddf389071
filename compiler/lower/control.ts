/** Branches, matches and loops. */
import type { LoopParameter } from "../core/builder.ts";
import { type Atom, constant, scalar } from "../core/ir.ts";
import type { Expression, Loop } from "../types/tree.ts";
import { rangeSequence, type Sequence } from "./arrays.ts";
import { evaluate, evaluateAtom, type ExpressionOf } from "./expressions.ts";
import type { Frame } from "./frames.ts";
import { type Dimension, layoutOf, slotsOf } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { bind, matches, nameAfter } from "./patterns.ts";
import { isKnown, knownShapes } from "./sizes.ts";
import { atomsOf, elementAt, lengthOf, unit, type Value, withAtoms, withShapes } from "./values.ts";

/** `#[unroll]` leaves a longer loop as it is. */
const mostUnrolled = 4096n;

/** Chooses between two ways to compute `expression`. Sizes that its type knows are the same atoms on both sides. */
function choose(
  lowering: Lowering,
  expression: Expression,
  frame: Frame,
  condition: Atom,
  sides: readonly [(frame: Frame) => Value, (frame: Frame) => Value],
): Value {
  const b = lowering.at(expression, frame);
  lowering.checkLimits();
  const shapes = knownShapes(lowering, layoutOf(expression.type, frame));
  let value: Value = unit;
  const [ifTrue, ifFalse] = sides.map((side) => () => atomsOf((value = withShapes(b, side(frame.child()), shapes))));
  const atoms = b.branch(condition, ifTrue, ifFalse);
  return withAtoms(value, atoms);
}

export function conditional(lowering: Lowering, expression: ExpressionOf<"if">, frame: Frame): Value {
  return choose(lowering, expression, frame, evaluateAtom(lowering, expression.condition, frame), [
    (inside) => evaluate(lowering, expression.then, inside),
    (inside) => evaluate(lowering, expression.else, inside),
  ]);
}

export function match(lowering: Lowering, expression: ExpressionOf<"match">, frame: Frame): Value {
  const value = evaluate(lowering, expression.value, frame);
  const fromCase = (position: number): Value => {
    const { pattern, body } = expression.cases[position];
    const taken = (inside: Frame) => {
      bind(lowering, pattern, value, inside);
      return evaluate(lowering, body, inside);
    };
    if (position === expression.cases.length - 1) return taken(frame.child());
    const condition = matches(lowering.at(pattern, frame), pattern, value);
    return choose(lowering, expression, frame, condition, [taken, () => fromCase(position + 1)]);
  };
  return fromCase(0);
}

function sequenceOf(lowering: Lowering, expression: Expression, frame: Frame): Sequence {
  if (expression.kind === "unpack" && expression.body.kind === "range") {
    const sequence = rangeSequence(lowering, expression.body, frame);
    for (const size of expression.sizes) frame.bind(size, sequence.length);
    return sequence;
  }
  if (expression.kind === "range") return rangeSequence(lowering, expression, frame);
  const array = evaluate(lowering, expression, frame);
  return { length: lengthOf(array), element: (index) => elementAt(lowering.b, array, index) };
}

/** How often a `for` loop runs, and how an iteration binds its variables. */
function counterOf(lowering: Lowering, { form }: Loop, frame: Frame) {
  const { b } = lowering;
  if (form.kind === "while") return undefined;
  if (form.kind === "forIn") {
    const { length, element } = sequenceOf(lowering, form.array, frame);
    return {
      count: length,
      enter: (index: Atom, inside: Frame) => bind(lowering, form.pattern, element(index), inside),
    };
  }
  const enter = (index: Atom, inside: Frame) => {
    inside.bind(form.index, index);
    nameAfter(b, form.index, inside);
  };
  return { count: evaluateAtom(lowering, form.bound, frame), enter };
}

const sameDimension = (a: Dimension, b: Dimension): boolean =>
  a.frame === b.frame &&
  (a.size === b.size || (a.size.kind === "name" && b.size.kind === "name" && a.size.variable === b.size.variable));

/** The types of a loop's atoms, and where to find each size that varies. Those are the parameters from `first` on. */
function loopTypes({ pattern, sizes }: Loop, initial: Value, frame: Frame, first: number) {
  const varying: { dimension: Dimension; atom: number; depth: number }[] = [];
  const slots = slotsOf(layoutOf(pattern.type, frame));
  const types = atomsOf(initial).map(({ element, shape }, atom): LoopParameter => {
    const sizeOrPosition = (dimension: Dimension, depth: number) => {
      if ((sizes.length === 0 && !dimension.frame.hidesSizes) || isKnown(dimension)) return shape[depth];
      const position = varying.findIndex((other) => sameDimension(other.dimension, dimension));
      return first + (position >= 0 ? position : varying.push({ dimension, atom, depth }) - 1);
    };
    return { element, shape: slots[atom].dimensions.map(sizeOrPosition) };
  });
  return { types, varying };
}

export function loop(lowering: Lowering, expression: Loop, frame: Frame): Value {
  const { form, pattern, sizes, body } = expression;
  const initial = evaluate(lowering, expression.initial, frame);
  const counter = counterOf(lowering, expression, frame);
  const { b } = lowering;
  const frameWith = (value: Value) => {
    const inside = frame.child();
    lowering.at(expression, frame);
    bind(lowering, pattern, value, inside, sizes);
    return inside;
  };
  const iterate = (value: Value, index: Atom | undefined) => {
    const inside = frameWith(value);
    lowering.checkLimits();
    if (index) counter?.enter(index, inside);
    return evaluate(lowering, body, inside);
  };

  const count = counter?.count;
  if (lowering.mode.unroll === expression && count?.kind === "constant" && BigInt(count.value) <= mostUnrolled) {
    let value = initial;
    for (let index = 0n; index < BigInt(count.value); index++) value = iterate(value, constant(count.element, index));
    return value;
  }

  const conditions = form.kind === "while" ? [form.condition] : [];
  const { types, varying } = loopTypes(expression, initial, frame, conditions.length);
  const fixed = types.map(({ shape }) => shape.map((size) => (typeof size === "number" ? undefined : size)));
  const parametersFor = (given: Value) => {
    const value = withShapes(lowering.at(expression, frame), given, fixed);
    const atoms = atomsOf(value);
    const continues = conditions.map((condition) => evaluateAtom(lowering, condition, frameWith(value)));
    return [...continues, ...varying.map(({ atom, depth }) => atoms[atom].shape[depth]), ...atoms];
  };
  const start = parametersFor(initial);
  const leading = start.slice(0, conditions.length + varying.length).map(({ element }) => scalar(element));
  const valueOf = (parameters: readonly Atom[]) => withAtoms(initial, parameters.slice(leading.length));
  lowering.at(expression, frame);
  const options = { initial: start, count, types: [...leading, ...types] };
  return valueOf(b.loop(options, (parameters, index) => parametersFor(iterate(valueOf(parameters), index))));
}
