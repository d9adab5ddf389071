/** The types of array literals, ranges, indexing and updates, with their sizes where those can be written down. */
import type * as ast from "../syntax/ast.ts";
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import { check, fieldType, infer } from "./expressions.ts";
import { isRepeatable, type Inference } from "./inference.ts";
import { showType } from "./show.ts";
import { zipSizes } from "./traversal.ts";
import type { ArrayType, Expression, Index, Size, Step, Type, Variable } from "./tree.ts";
import { arrayOf, constantSize, overloadings, resolve, resolveSize, scalars, sizeOf, sizeVariableOf } from "./types.ts";

function anyElement(inference: Inference, span: Span): Type {
  const element = inference.anyType(span);
  inference.expectLifting(element, span, "plain", "an array element");
  return element;
}

export function inferArray(inference: Inference, written: ast.Expression & { kind: "array" }): Expression {
  const { span } = written;
  const elements = written.elements.map((element) => infer(inference, element));
  const first = elements.at(0);
  if (first) {
    inference.expectLifting(first.type, first.span, "plain", "an array element");
    const role = { subject: "this element", source: [first.span, "to match the first"] } as const;
    for (const element of elements) inference.expect(first.type, element, role);
  }
  const type = arrayOf(constantSize(elements.length, span), first?.type ?? anyElement(inference, span));
  return inference.node({ kind: "array", span, type, elements });
}

/** The type as an array type, or nothing if it cannot be one. */
export function asArray(inference: Inference, type: Type, span: Span): ArrayType | undefined {
  const known = resolve(type);
  if (known.kind === "array") return known;
  const size = sizeOf(inference.sizeVariable(span, "the length of this array"));
  const wanted = { kind: "array", size, element: anyElement(inference, span) } as const;
  return inference.unify(wanted, type, span) ? undefined : wanted;
}

const isConstant = (expression: Expression | undefined, value: bigint) =>
  expression?.kind === "literal" && expression.value === value;

const arithmetic = (left: Size, operator: "+" | "-", right: Size): Size => ({
  kind: "binary",
  span: left.span,
  type: scalars.i64,
  operator,
  left,
  right,
});

export function inferRange(inference: Inference, written: ast.Expression & { kind: "range" }): Expression {
  const { span, operator } = written;
  const start = infer(inference, written.start);
  inference.expectOverloading(start, overloadings.signed, "the start of a range");
  const second = written.second && check(inference, written.second, start.type, "the second value of this range");
  const end = check(inference, written.end, start.type, "the end of this range");

  const bound = (part: Expression) => {
    if (part.kind === "literal" && typeof part.value === "bigint") return constantSize(part.value, part.span);
    return resolve(part.type) === scalars.i64 && isRepeatable(part) ? part : undefined;
  };
  function knownSize(from: Size, to: Size): Size | undefined {
    if (operator === "..<" && isConstant(from, 0n) && (!second || isConstant(second, 1n))) return to;
    if (operator === "..." && isConstant(from, 1n) && isConstant(second, 2n)) return to;
    if (second || operator === "..>") return undefined;
    const difference = arithmetic(to, "-", from);
    return operator === "..<" ? difference : arithmetic(difference, "+", constantSize(1, span));
  }
  const [from, to] = [bound(start), bound(end)];
  const sizes: Variable[] = [];
  const size = (from && to && knownSize(from, to)) ?? unknown(inference, span, "the length of the range", sizes);
  const type = arrayOf(size, start.type);
  return inference.unpack(sizes, inference.node({ kind: "range", span, type, start, second, operator, end }));
}

function unknown(inference: Inference, span: Span, origin: string, sizes: Variable[]): Size {
  const size = inference.unknownSize(span, origin);
  sizes.push(size);
  return sizeOf(size);
}

type Slice = Index & { kind: "slice" };

function sliceSize({ start, end, stride }: Slice, whole: Size): Size | undefined {
  if ((start && !isRepeatable(start)) || (end && !isRepeatable(end))) return undefined;
  if (!stride || isConstant(stride, 1n)) {
    return !start || isConstant(start, 0n) ? (end ?? whole) : arithmetic(end ?? whole, "-", start);
  }
  if (!isConstant(stride, -1n)) return undefined;
  return start && end ? arithmetic(start, "-", end) : start || end ? undefined : whole;
}

/** The indices of one step into an array, and the type of what they select. */
function select(
  inference: Inference,
  array: Type,
  { indices: written, span }: ast.Step & { kind: "indices" },
  sizeFor: (slice: Slice, whole: Size) => Size,
): { indices: Index[]; type: Type } {
  const part = (expression: ast.Expression | undefined) =>
    expression && check(inference, expression, scalars.i64, "each part of a slice");
  const sizes: Size[] = [];
  let type = array;
  const indices = written.map((index, position): Index => {
    const dimension = asArray(inference, type, span);
    if (!dimension) {
      const problem = position === 0 ? "is not an array" : `has too few dimensions for ${written.length} indices`;
      fail(span, `a value of type ${showType(array)} ${problem}`);
    }
    type = dimension.element;
    if (index.kind === "position") {
      const value = infer(inference, index.position);
      inference.expectOverloading(value, overloadings.signed, "an index");
      return { kind: "position", position: value };
    }
    const slice: Slice = { kind: "slice", start: part(index.start), end: part(index.end), stride: part(index.stride) };
    sizes.push(sizeFor(slice, dimension.size));
    return slice;
  });
  return { indices, type: sizes.reduceRight((element, size) => arrayOf(size, element), type) };
}

export function inferIndex(
  inference: Inference,
  array: Expression,
  step: ast.Step & { kind: "indices" },
  span: Span,
): Expression {
  const sizes: Variable[] = [];
  const sizeFor = (slice: Slice, whole: Size) =>
    sliceSize(slice, whole) ?? unknown(inference, span, "the length of the slice", sizes);
  const { indices, type: selected } = select(inference, array.type, step, sizeFor);
  const type = inference.withSmallSizes(selected, span, sizes);
  return inference.unpack(sizes, inference.node({ kind: "index", span, type, array, indices }));
}

/** What is written to a slice has its length checked at run time. A record's field may change size altogether. */
export function inferUpdate(
  inference: Inference,
  target: Expression,
  written: { readonly span: Span; readonly path: readonly ast.Step[]; readonly value: ast.Expression },
): Expression {
  const { span } = written;
  const start = inference.time;
  const value = infer(inference, written.value);
  const slices: [given: Size, expected: Size | undefined][] = [];
  const sizeFor = (slice: Slice, whole: Size) => {
    const size = sizeOf(inference.sizeVariable(span, "the length of this slice"));
    slices.push([size, sliceSize(slice, whole)]);
    return size;
  };
  let part = target.type;
  const path = written.path.map((step): Step => {
    if (step.kind === "field") {
      part = fieldType(inference, part, step.field, step.span);
      return { kind: "field", field: step.field };
    }
    const { indices, type } = select(inference, part, step, sizeFor);
    part = type;
    return { kind: "indices", indices };
  });
  const fields = path.flatMap((step) => (step.kind === "field" ? step.field : []));
  const isInPlace = fields.length < path.length;
  const subject = isInPlace ? "the new value" : `the new value of the field \`${fields.join(".")}\``;
  inference.expect(part, value, { subject }, !isInPlace);
  if (!isInPlace) zipSizes(value.type, part, (given, old) => (slices.push([given, old]), given));
  for (const [given, expected] of slices) {
    // A value such as `rep 0` takes the size of what it replaces.
    if (expected && (sizeVariableOf(resolveSize(given))?.time ?? 0) > start) inference.agree(given, expected, start);
  }
  const type = isInPlace ? target.type : withField(target.type, fields, value.type);
  return inference.node({ kind: "update", span, type, target, path, value });
}

function withField(type: Type, [field, ...deeper]: readonly string[], replacement: Type): Type {
  const record = resolve(type);
  if (field === undefined || record.kind !== "record") return replacement;
  const fields = new Map(record.fields).set(field, withField(record.fields.get(field)!, deeper, replacement));
  return { kind: "record", fields, rest: record.rest };
}
