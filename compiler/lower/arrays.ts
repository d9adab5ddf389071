/** The syntax of arrays: literals, ranges, indexing, updates and size coercions, each with its run-time check. */
import type { Builder } from "../core/builder.ts";
import { asArray, type Atom, i64, isConstant, type Range, range, selectedShape, type Selection } from "../core/ir.ts";
import type { Index } from "../types/tree.ts";
import { evaluate, evaluateAtom, type ExpressionOf } from "./expressions.ts";
import type { Frame } from "./frames.ts";
import { layoutOf, slotsOf } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { blank, shapeText, sizeOf } from "./sizes.ts";
import { asRecord, atomsOf, field, mapAtoms, shapeOf, type Value } from "./values.ts";

type Text = (string | Atom)[];

export function arrayLiteral(lowering: Lowering, expression: ExpressionOf<"array">, frame: Frame): Value {
  const values = expression.elements.map((element) => evaluate(lowering, element, frame));
  const b = lowering.at(expression, frame);
  if (values.length === 0) return blank(lowering, layoutOf(expression.type, frame));
  const rows = values.map(atomsOf);
  const column = (first: Atom, at: number) => rows.map((row) => b.reshape(row[at], first.shape));
  return mapAtoms(values[0], (first, at) => b.literal(first, column(first, at)));
}

/** An array that need not exist to be visited. */
export interface Sequence {
  readonly length: Atom;
  readonly element: (index: Atom) => Value;
}

/** `distance / stride`, rounded away from zero. */
function steps(b: Builder, distance: Atom, stride: Atom): Atom {
  if (isConstant(stride, 1n) || isConstant(stride, -1n)) return b.multiply(distance, stride);
  return b.primitive("quot", b.add(distance, b.subtract(stride, b.primitive("sgn", stride))), stride);
}

export function rangeSequence(lowering: Lowering, expression: ExpressionOf<"range">, frame: Frame): Sequence {
  const { operator } = expression;
  const start = evaluateAtom(lowering, expression.start, frame);
  const second = expression.second && evaluateAtom(lowering, expression.second, frame);
  const end = evaluateAtom(lowering, expression.end, frame);
  const b = lowering.at(expression, frame);
  const from = (atom: Atom) => b.subtract(b.convert("i64", atom), b.convert("i64", start));
  const stride = second ? from(second) : i64(operator === "..>" ? -1 : 1);
  const length =
    operator === "..." ? b.add(b.primitive("quot", from(end), stride), i64(1)) : steps(b, from(end), stride);
  const isValid = () => {
    const rises = b.all(b.primitive("lt", i64(0), stride), b.primitive("le", start, end));
    const falls = b.all(b.primitive("lt", stride, i64(0)), b.primitive("le", end, start));
    const reaches = operator === "..<" ? rises : operator === "..>" ? falls : b.primitive("or", rises, falls);
    return b.all(reaches, b.primitive("le", i64(operator === "..." ? 1 : 0), length));
  };
  lowering.check(isValid, ["Range ", start, ...(second ? ["..", second] : []), operator, end, " is invalid."]);
  return { length, element: (index) => b.add(start, b.convert(start.element, b.multiply(index, stride))) };
}

/** What one index selects from its dimension, whether that is in bounds, and how the message shows it. */
interface Selected {
  readonly part: Atom | Range;
  readonly isValid: () => Atom;
  readonly text: Text;
}

function position(b: Builder, given: Atom, size: Atom): Selected {
  const part = b.convert("i64", given);
  return { part, isValid: () => b.inBounds([part], [size]), text: [given] };
}

/** An empty slice may lie anywhere. */
function slice(b: Builder, [givenStart, givenEnd, givenStride]: readonly (Atom | undefined)[], size: Atom): Selected {
  const stride = givenStride ?? i64(1);
  const falls = b.primitive("lt", stride, i64(0));
  const start = givenStart ?? b.primitive("select", falls, b.subtract(size, i64(1)), i64(0));
  const end = givenEnd ?? b.primitive("select", falls, i64(-1), size);
  const count = steps(b, b.subtract(end, start), stride);
  const isInside = () => {
    if (isConstant(stride, 1n)) {
      return b.all(b.primitive("le", i64(0), start), b.primitive("le", start, end), b.primitive("le", end, size));
    }
    const last = b.add(start, b.multiply(b.subtract(count, i64(1)), stride));
    return b.all(b.primitive("lt", i64(0), count), b.inBounds([start, last], [size, size]));
  };
  const isWithin = (bound: Atom) => b.facts.provesGap(i64(0), bound, 0n) && b.facts.provesGap(bound, size, 0n);
  const isValid = () => {
    const moves = b.primitive("ne", stride, i64(0));
    if (!givenStart && !givenEnd) return moves;
    // Without the exception, the check teaches the builder both bounds.
    if (isConstant(stride, 1n) && (isWithin(start) || isWithin(end))) return isInside();
    return b.all(moves, b.primitive("or", isInside(), b.primitive("eq", count, i64(0))));
  };
  return { part: range(start, count, stride), isValid, text: [start, ":", end, ...(givenStride ? [":", stride] : [])] };
}

/** A position, or the start, end and stride of a slice. */
type GivenIndex = Atom | readonly (Atom | undefined)[];

const evaluateIndices = (lowering: Lowering, indices: readonly Index[], frame: Frame): GivenIndex[] =>
  indices.map((index) =>
    index.kind === "position"
      ? evaluateAtom(lowering, index.position, frame)
      : [index.start, index.end, index.stride].map((part) => part && evaluateAtom(lowering, part, frame)),
  );

/** Checks indices into an array of that shape. */
function select(lowering: Lowering, indices: readonly GivenIndex[], shape: readonly Atom[]): Selection {
  const { b } = lowering;
  const selected = indices.map((index, at) =>
    "kind" in index ? position(b, index, shape[at]) : slice(b, index, shape[at]),
  );
  const text = selected.flatMap((part, at) => (at > 0 ? [", ", ...part.text] : part.text));
  lowering.check(
    () => b.all(...selected.map(({ isValid }) => isValid())),
    ["Index [", ...text, "] out of bounds for array of shape ", ...shapeText(shape.slice(0, indices.length)), "."],
  );
  return selected.map(({ part }) => part);
}

export function indexed(lowering: Lowering, expression: ExpressionOf<"index">, frame: Frame): Value {
  const array = evaluate(lowering, expression.array, frame);
  const indices = evaluateIndices(lowering, expression.indices, frame);
  const b = lowering.at(expression, frame);
  const selection = select(lowering, indices, shapeOf(array));
  return mapAtoms(array, (atom) => b.slice(asArray(atom), selection));
}

/** What `inner` selects from the result of `outer`. */
function composed(b: Builder, outer: Selection, inner: Selection): Selection {
  let next = 0;
  const within = outer.map((part) => {
    if (part.kind !== "range" || next >= inner.length) return part;
    const sub = inner[next++];
    const at = (index: Atom) => b.add(part.start, b.multiply(index, part.stride));
    return sub.kind === "range" ? range(at(sub.start), sub.count, b.multiply(sub.stride, part.stride)) : at(sub);
  });
  return [...within, ...inner.slice(next)];
}

const selectedFrom = (shape: readonly Atom[], selection: Selection): Atom[] => [
  ...selectedShape(selection),
  ...shape.slice(selection.length),
];

/** Fields and indices commute, so a path comes to some of the target's atoms and one selection from each. */
export function updated(lowering: Lowering, expression: ExpressionOf<"update">, frame: Frame): Value {
  const path = expression.path.map((step) =>
    step.kind === "field" ? step.field : evaluateIndices(lowering, step.indices, frame),
  );
  const value = evaluate(lowering, expression.value, frame);
  const whole = evaluate(lowering, expression.target, frame);
  const b = lowering.at(expression, frame);
  const follow = (target: Value, position: number, selection: Selection): Value => {
    const step = path.at(position);
    if (typeof step === "string") {
      return new Map(asRecord(target)).set(step, follow(field(target, step), position + 1, selection));
    }
    if (step) {
      const inner = select(lowering, step, selectedFrom(shapeOf(target), selection));
      return follow(target, position + 1, composed(b, selection, inner));
    }
    if (selection.length === 0) return value;
    const arrays = atomsOf(target);
    const parts = atomsOf(value).map((atom, at) => {
      const shape = selectedFrom(arrays[at].shape, selection);
      const [wanted, given] = [shapeText(shape), shapeText(atom.shape)];
      return coerced(lowering, atom, shape, [
        "Shape ",
        ...wanted,
        " of slice does not match shape ",
        ...given,
        " of value.",
      ]);
    });
    return mapAtoms(target, (array, at) => b.update(asArray(array), selection, parts[at]));
  };
  return follow(whole, 0, []);
}

function coerced(lowering: Lowering, atom: Atom, shape: readonly Atom[], message: Text): Atom {
  const { b } = lowering;
  lowering.check(() => b.all(...shape.map((size, at) => b.primitive("eq", atom.shape[at], size))), message);
  return b.reshape(atom, shape);
}

export function coercion(lowering: Lowering, expression: ExpressionOf<"coerce">, frame: Frame): Value {
  const value = evaluate(lowering, expression.value, frame);
  const [before, after] = [expression.value.type, expression.type].map((type) => slotsOf(layoutOf(type, frame)));
  lowering.at(expression, frame);
  return mapAtoms(value, (atom, at) => {
    const shape = after[at].dimensions.map((dimension, depth) => {
      const isUnchanged = dimension === before[at].dimensions[depth];
      return (isUnchanged ? undefined : sizeOf(lowering, dimension)) ?? atom.shape[depth];
    });
    const [wanted, given] = [[...shapeText(shape), atom.element], shapeText(atom.shape)];
    return coerced(lowering, atom, shape, [
      "Value of shape ",
      ...given,
      ' cannot match shape of type "',
      ...wanted,
      '".',
    ]);
  });
}
