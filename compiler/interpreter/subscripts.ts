/** Ranges, indexing, updates and size coercions, each with its check. */
import type { Index, Step, Type } from "../types/tree.ts";
import { build, copy, shapeText, sizesOf, writable, write } from "./arrays.ts";
import { compile, type ExpressionOf } from "./expressions.ts";
import { positionIn } from "./patterns.ts";
import type { Code, Frame, Scope } from "./scopes.ts";
import { showShape, showSizedType } from "./show.ts";
import { beforeRunning, dimensionsOf, lengthAt, live, sizeIfKnown } from "./types.ts";
import { fail, fromBigInt, plain, toNumber, type ArrayValue, type Axis, type Plain, type Value } from "./values.ts";

export function compileRange(expression: ExpressionOf<"range">, scope: Scope): Code {
  const { operator } = expression;
  const parts = [expression.start, expression.second, expression.end].map((part) => part && compile(part, scope));
  const site = scope.site(expression);
  return (frame) => {
    const [first, second, last] = parts.map((part) => part && BigInt(plain(part(frame))));
    const [start, end] = [first!, last!];
    const stride = second === undefined ? (operator === "..>" ? -1n : 1n) : second - start;
    const rises = stride > 0n && start <= end && operator !== "..>";
    const falls = stride < 0n && end <= start && operator !== "..<";
    frame.site = site;
    if (!rises && !falls)
      fail(`Range ${start}${second === undefined ? "" : `..${second}`}${operator}${end} is invalid.`);
    const beyond = operator === "..." ? stride : stride - (rises ? 1n : -1n);
    const [from, by] = [Number(start), Number(stride)];
    const isSmall = [start, end, end - start, stride].every((part) => typeof fromBigInt(part) === "number");
    const element = (index: number) => (isSmall ? from + index * by : fromBigInt(start + BigInt(index) * stride));
    return build(Number((end - start + beyond) / stride), element, () => 0);
  };
}

/** A position, or the start, end and stride of a slice. */
type Subscript = Plain | readonly (Plain | undefined)[];

function compileSubscripts(indices: readonly Index[], scope: Scope): (frame: Frame) => Subscript[] {
  const codes = indices.map((index): ((frame: Frame) => Subscript) => {
    if (index.kind === "position") {
      const position = compile(index.position, scope);
      return (frame) => plain(position(frame));
    }
    const parts = [index.start, index.end, index.stride].map((part) => part && compile(part, scope));
    return (frame) => parts.map((part) => part && plain(part(frame)));
  });
  return (frame) => {
    const subscripts = new Array<Subscript>(codes.length);
    for (let at = 0; at < codes.length; at++) subscripts[at] = codes[at](frame);
    return subscripts;
  };
}

/** The start, end and stride, with what was left out filled in. */
function completed([start, end, stride = 1]: readonly (Plain | undefined)[], size: number): Plain[] {
  const falls = Number(stride) < 0;
  return [start ?? (falls ? size - 1 : 0), end ?? (falls ? -1 : size), stride];
}

interface Selection {
  offset: number;
  axis: Axis | undefined;
}

/** Nothing if it is out of bounds. An empty slice may lie anywhere. */
function selectFrom(axis: Axis | undefined, subscripts: readonly Subscript[], at: number): Selection | undefined {
  if (at === subscripts.length) return { offset: 0, axis };
  const { size, stride, inner } = axis!;
  const subscript = subscripts[at];
  const selection = selectFrom(inner, subscripts, at + 1);
  if (!selection) return undefined;
  if (typeof subscript !== "object") {
    const index = toNumber(subscript);
    selection.offset += index * stride;
    return index >= 0 && index < size ? selection : undefined;
  }
  const [start, end, step] = completed(subscript, size).map((part) => BigInt(part));
  if (step === 0n) return undefined;
  const count = (end - start + step - (step > 0n ? 1n : -1n)) / step;
  const isInside = [start, start + (count - 1n) * step].every((index) => index >= 0 && index < size);
  if (count < 0n || (count > 0n && !isInside)) return undefined;
  selection.axis = { size: Number(count), stride: Number(step) * stride, inner: selection.axis };
  if (count > 0n) selection.offset += Number(start) * stride;
  return selection;
}

function select(array: ArrayValue, subscripts: readonly Subscript[]): Selection {
  const selection = selectFrom(array.axis, subscripts, 0) ?? outOfBounds(array, subscripts);
  selection.offset += array.offset;
  return selection;
}

function outOfBounds(array: ArrayValue, subscripts: readonly Subscript[]): never {
  const sizes = sizesOf(array.axis).slice(0, subscripts.length);
  const texts = subscripts.map((subscript, at) => {
    if (typeof subscript !== "object") return subscript;
    return completed(subscript, sizes[at])
      .slice(0, subscript[2] === undefined ? 2 : 3)
      .join(":");
  });
  fail(`Index [${texts.join(", ")}] out of bounds for array of shape ${shapeText(sizes)}.`);
}

export function compileIndex(expression: ExpressionOf<"index">, scope: Scope): Code {
  const source = compile(expression.array, scope);
  const subscriptsIn = compileSubscripts(expression.indices, scope);
  const site = scope.site(expression);
  return (frame) => {
    const array = source(frame) as ArrayValue;
    const subscripts = subscriptsIn(frame);
    frame.site = site;
    const { offset, axis } = select(array, subscripts);
    return array.part(offset, axis);
  };
}

function typeAfter(type: Type, step: Step): Type {
  if (step.kind === "field") return type.kind === "record" ? type.fields.get(step.field)! : type;
  const positions = step.indices.filter(({ kind }) => kind === "position");
  return positions.reduce((rest: Type) => (rest.kind === "array" ? rest.element : rest), type);
}

export function compileUpdate(expression: ExpressionOf<"update">, scope: Scope): Code {
  let { type } = expression.target;
  const steps = expression.path.map((step) => {
    const position = step.kind === "field" ? positionIn(type, step.field) : 0;
    type = typeAfter(type, step);
    return step.kind === "field" ? () => position : compileSubscripts(step.indices, scope);
  });
  const [value, target] = [expression.value, expression.target].map((part) => compile(part, scope));
  const site = scope.site(expression);
  return (frame) => {
    const path = steps.map((step) => step(frame));
    const written = value(frame);
    const whole = target(frame);
    frame.site = site;
    return update(whole, path, 0, written, false);
  };
}

function update(
  target: Value,
  path: readonly (number | Subscript[])[],
  at: number,
  value: Value,
  isInArray: boolean,
): Value {
  if (at === path.length) return isInArray ? copy(value) : value;
  const step = path[at];
  if (typeof step === "number") {
    const record = target as readonly Value[];
    return record.with(step, update(record[step], path, at + 1, value, isInArray));
  }
  const array = writable(target as ArrayValue);
  const { offset, axis } = select(array, step);
  if (!axis) array.leaves[offset] = update(array.leaves[offset], path, at + 1, value, true);
  else if (at + 1 < path.length) update(array.part(offset, axis), path, at + 1, value, true);
  else {
    const [wanted, given] = [axis, (value as ArrayValue).axis].map((axis) => shapeText(sizesOf(axis)));
    if (wanted !== given) fail(`Shape ${wanted} of slice does not match shape ${given} of value.`);
    write(array, offset, axis, value);
  }
  return array;
}

export function compileCoercion(expression: ExpressionOf<"coerce">, outer: Scope): Code {
  const code = compile(expression.value, outer);
  const site = outer.site(expression);
  const { scope } = site;
  const [before, after] = [expression.value, expression].map(({ type }) => beforeRunning(type, scope));
  const [old, wanted] = [before, after].map(dimensionsOf);
  const isKept = wanted.map(({ size, frame }, at) => frame === after.frame && size === old[at].size);
  return (frame) => {
    const value = code(frame);
    frame.site = site;
    const type = live(expression.type, { scope, frame });
    dimensionsOf(type).forEach((dimension, at) => {
      const actual = lengthAt(value, dimension.path);
      if (isKept[at] || (sizeIfKnown(dimension) ?? actual) === actual) return;
      fail(`Value of shape ${showShape(value, type)} cannot match shape of type "${showSizedType(value, type)}".`);
    });
    return value;
  };
}
