/** Random values of a type, and smaller ones, for testing properties. */
import { roundTo } from "../core/evaluate.ts";
import { isFloat, isSigned, type PrimitiveType } from "../syntax/primitive-types.ts";
import type { Size, Type, Variable } from "../types/tree.ts";
import { build, fromRows } from "./arrays.ts";
import { fromPrimitive, toPrimitive } from "./scalars.ts";
import { live, sizeIfKnown, unfold, type LiveType } from "./types.ts";
import { ArrayValue, plain, Sum, type Plain, type Value } from "./values.ts";

/** Gives 64 random bits. */
export type Draw = () => bigint;

export const drawUpTo = (draw: Draw, most: number): number => Number(draw() % BigInt(most + 1));

/** Most lie within `size` of zero, and some anywhere in the type. */
function randomScalar(type: PrimitiveType, size: number, draw: Draw): Plain {
  if (type === "bool") return drawUpTo(draw, 1) === 1;
  if (isFloat(type)) return fromPrimitive(roundTo(type, (Number(draw()) / 2 ** 63 - 1) * size));
  const small = drawUpTo(draw, size) * (isSigned(type) && drawUpTo(draw, 1) ? -1 : 1);
  return fromPrimitive(roundTo(type, drawUpTo(draw, 7) === 0 ? draw() : BigInt(small)));
}

/** A size that the type leaves open is at most `size`. */
export function randomValue(whole: LiveType, size: number, draw: Draw): Value {
  const lengths = new Map<Variable | Size, number>();
  function generate(given: LiveType): Value {
    const here = unfold(given);
    const { type, scope, frame } = here;
    const inner = (part: Type) => generate(live(part, here));
    switch (type.kind) {
      case "primitive":
        return randomScalar(type.name, size, draw);
      case "array": {
        const key = type.size.kind === "name" ? type.size.variable : type.size;
        if (!lengths.has(key)) lengths.set(key, drawUpTo(draw, size));
        const row = () => inner(type.element);
        return build(sizeIfKnown({ size: type.size, scope, frame }) ?? lengths.get(key)!, row, row);
      }
      case "record":
        return [...type.fields.values()].map(inner);
      case "sum": {
        const payloads = [...type.constructors.values()].map((payload) => payload.map(inner));
        const tag = drawUpTo(draw, payloads.length - 1);
        return new Sum(tag, payloads[tag], payloads);
      }
      default:
        throw new Error(`there are no random values of a ${type.kind} type`);
    }
  }
  return generate(whole);
}

function smallerScalars(type: PrimitiveType, scalar: Plain): Plain[] {
  const value = toPrimitive(type, scalar);
  if (typeof value === "boolean") return value ? [false] : [];
  const steps =
    typeof value === "bigint"
      ? [0n, value / 2n, value - (value < 0n ? -1n : 1n)]
      : [0, Math.trunc(value / 2), Math.trunc(value)];
  return value === 0n ? [] : steps.filter((step) => step !== value).map(fromPrimitive);
}

/** The array without the rows from `start` to `end` in dimension `depth`. */
function without(array: ArrayValue, depth: number, start: number, end: number): ArrayValue {
  const cut = (row: Value) => (depth > 0 ? without(row as ArrayValue, depth - 1, start, end) : row);
  const gap = depth > 0 ? 0 : end - start;
  return build(
    array.length - gap,
    (at) => cut(array.at(at < start ? at : at + gap)),
    () => array.rowSample,
  );
}

/** The shortest come first. Rows must stay alike, so only where `mayResize` do lengths change. */
export function* smallerValues(value: Value, given: LiveType, mayResize = true): Generator<Value> {
  const here = unfold(given);
  const { type } = here;
  function* inParts(parts: readonly Value[], typeAt: (at: number) => Type, mayResize: boolean) {
    for (const [at, part] of parts.entries()) {
      for (const smaller of smallerValues(part, live(typeAt(at), here), mayResize)) yield parts.with(at, smaller);
    }
  }
  if (type.kind === "primitive") yield* smallerScalars(type.name, plain(value));
  else if (type.kind === "record") yield* inParts(value as Value[], (at) => [...type.fields.values()][at], mayResize);
  else if (type.kind === "sum" && value instanceof Sum) {
    const types = [...type.constructors.values()][value.tag];
    for (const payload of inParts(value.payload, (at) => types[at], false))
      yield new Sum(value.tag, payload, value.samples);
  } else if (type.kind === "array" && value instanceof ArrayValue) {
    let axis = mayResize ? value.axis : undefined;
    for (let depth = 0; axis && axis.size > 0; axis = axis.inner, depth++) {
      for (let count = axis.size; count > 0; count >>= 1) {
        for (let start = 0; start + count <= axis.size; start += count)
          yield without(value, depth, start, start + count);
      }
    }
    const rows = Array.from({ length: value.length }, (_, at) => value.at(at));
    for (const smaller of inParts(rows, () => type.element, false)) yield fromRows(smaller, () => value.rowSample);
  }
}
