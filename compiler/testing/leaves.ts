/** An interpreter's value as the leaves that a server restores it from, which `runtime/interface.h` describes. */
import type { TypedValue } from "../interpreter/interpreter.ts";
import { toPrimitive } from "../interpreter/scalars.ts";
import { live, type LiveType, unfold } from "../interpreter/types.ts";
import { type ArrayValue, plain, type Sum, type Value } from "../interpreter/values.ts";
import { tagType, unit } from "../lower/values.ts";
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { Type } from "../types/tree.ts";
import { type DataValue, dataValue } from "./values.ts";

/** A missing value is a blank one. */
type Values = readonly (Value | undefined)[];

/** `values` are the elements of an array of that shape, and `sample` has the sizes of each. */
function leavesOf(given: LiveType, values: Values, sample: Value, shape: readonly number[]): DataValue[] {
  const here = unfold(given);
  const { type } = here;
  const each = <T extends Value>(pick: (value: T) => Value | undefined) =>
    values.map((value) => (value === undefined ? undefined : pick(value as T)));
  const within = (part: Type, parts: Values, like: Value, sizes = shape) =>
    leavesOf(live(part, here), parts, like, sizes);
  const leaf = (element: PrimitiveType, scalars: Values) => {
    const elements = scalars.map((scalar) => (scalar === undefined ? 0 : toPrimitive(element, plain(scalar))));
    return dataValue({ element, shape }, elements);
  };
  switch (type.kind) {
    case "primitive":
      return [leaf(type.name, values)];
    case "array": {
      const { length, rowSample } = sample as ArrayValue;
      const rows = values.flatMap((array) =>
        Array.from({ length }, (_, at) => (array as ArrayValue | undefined)?.at(at)),
      );
      return within(type.element, rows, rowSample, [...shape, length]);
    }
    case "record":
      if (type.fields.size === 0)
        return [
          leaf(
            unit.element,
            each(() => false),
          ),
        ];
      return [...type.fields.values()].flatMap((part, at) =>
        within(
          part,
          each((record: Value[]) => record[at]),
          (sample as Value[])[at],
        ),
      );
    case "sum": {
      const { tag: sampled, payload, samples } = sample as Sum;
      const payloads = [...type.constructors.values()].flatMap((parts, tag) =>
        parts.flatMap((part, at) => {
          const held = each((sum: Sum) => (sum.tag === tag ? sum.payload[at] : undefined));
          return within(part, held, (tag === sampled ? payload : samples[tag])[at]);
        }),
      );
      return [
        leaf(
          tagType(type.constructors.size),
          each((sum: Sum) => sum.tag),
        ),
        ...payloads,
      ];
    }
    default:
      throw new Error(`an entry point has a ${type.kind} type`);
  }
}

export const leavesAsData = ({ value, type }: TypedValue): DataValue[] => leavesOf(type, [value], value, []);
