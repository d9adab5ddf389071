/** Values, and the types that they have at run time, in Futhark's notation. */
import { scalarText } from "../testing/write-values.ts";
import { showType } from "../types/show.ts";
import type { Type } from "../types/tree.ts";
import { constantSize, isTuple, mapValues } from "../types/types.ts";
import { toPrimitive } from "./scalars.ts";
import { lengthAt, live, sizeIfKnown, unfold, type LiveSize, type LiveType, type Path } from "./types.ts";
import { plain, type ArrayValue, type Sum, type Value } from "./values.ts";

/** `room` counts down the elements of arrays that may still be shown. */
export function showValue(value: Value, given: LiveType, withSuffixes = false, room = { left: Infinity }): string {
  const here = unfold(given);
  const { type } = here;
  const showPart = (part: Value, type: Type) => showValue(part, live(type, here), withSuffixes, room);
  switch (type.kind) {
    case "primitive":
      return scalarText(type.name, toPrimitive(type.name, plain(value)), !withSuffixes);
    case "array": {
      const array = value as ArrayValue;
      const rows: string[] = [];
      while (rows.length < array.length && room.left-- > 0) rows.push(showPart(array.at(rows.length), type.element));
      return `[${rows.concat(rows.length < array.length ? "…" : []).join(", ")}]`;
    }
    case "record": {
      const fields = [...type.fields].map(([name, part], at) => [name, showPart((value as Value[])[at], part)]);
      if (isTuple(type)) return `(${fields.map(([, text]) => text).join(", ")})`;
      return `{${fields.map((field) => field.join(" = ")).join(", ")}}`;
    }
    case "sum": {
      const { tag, payload } = value as Sum;
      const [name, types] = [...type.constructors][tag];
      const parts = payload.map((part, at) => showPart(part, types[at]).replace(/^(?:-|#\S+ ).*/s, "($&)"));
      return [`#${name}`, ...parts].join(" ");
    }
    default:
      return type.kind === "function" ? "<function>" : "<abstract>";
  }
}

/** The type with its parameters and abstract types replaced, and with constants for sizes. */
function concrete(given: LiveType, sizeAt: (size: LiveSize, path: Path) => number, path: Path = []): Type {
  const here = unfold(given);
  const { type, scope, frame } = here;
  const inner = (part: Type, ...steps: Path) => concrete(live(part, here), sizeAt, [...path, ...steps]);
  let next = 0;
  switch (type.kind) {
    case "array": {
      const size = constantSize(sizeAt({ size: type.size, scope, frame }, path), type.size.span);
      return { kind: "array", size, element: inner(type.element, "row") };
    }
    case "record":
      return { kind: "record", fields: mapValues(type.fields, (part) => inner(part, next++)) };
    case "sum": {
      const payloadAt = (parts: readonly Type[], tag: number) => parts.map((part, at) => inner(part, tag, at));
      return { kind: "sum", constructors: mapValues(type.constructors, (parts) => payloadAt(parts, next++)) };
    }
    default:
      return type;
  }
}

export const typeOfValue = (value: Value, type: LiveType): Type => concrete(type, (_, path) => lengthAt(value, path));

/** The value's type, or for an array of scalars only its dimensions. */
export const showShape = (value: Value, type: LiveType): string =>
  showType(typeOfValue(value, type)).replace(/^((?:\[\d+\])+)\w+$/, "$1");

/** The sizes are those that the type asks for, and otherwise the value's. */
export const showSizedType = (value: Value, type: LiveType): string =>
  showType(concrete(type, (size, path) => sizeIfKnown(size) ?? lengthAt(value, path)));
