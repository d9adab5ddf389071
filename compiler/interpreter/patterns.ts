/** Binding values to patterns, and testing them against the cases of a `match`. */
import type { Pattern, Type, Variable } from "../types/tree.ts";
import { fromPrimitive } from "./scalars.ts";
import type { Scope } from "./scopes.ts";
import { noteSizes, readSizes, type Binder } from "./types.ts";
import { plain, Sum, type Value } from "./values.ts";

/** Where a value of the type keeps a field, or the tag that it has for a constructor. */
export function positionIn(type: Type, name: string): number {
  const parts = type.kind === "record" ? type.fields : type.kind === "sum" ? type.constructors : undefined;
  if (!parts) throw new Error(`a type of kind ${type.kind} has no part ${name}`);
  return [...parts.keys()].indexOf(name);
}

/** The patterns inside one, with their positions in the value's fields or payload. */
function partsOf(pattern: Pattern): [position: number, part: Pattern][] {
  if (pattern.kind === "constructor") return [...pattern.payload.entries()];
  if (pattern.kind !== "record") return [];
  return [...pattern.fields].map(([name, part]) => [positionIn(pattern.type, name), part]);
}

const contents = (value: Value) => (value instanceof Sum ? value.payload : (value as readonly Value[]));

export const both = (first: Binder | undefined, second: Binder): Binder =>
  first
    ? (frame, value) => {
        first(frame, value);
        second(frame, value);
      }
    : second;

/** `sizes` are read from the value. */
export function compilePattern(pattern: Pattern, scope: Scope, sizes: readonly Variable[] = []): Binder {
  const read = sizes.length > 0 ? readSizes(new Set(sizes), pattern.type, scope) : undefined;
  if (pattern.kind === "name") {
    const slot = scope.bind(pattern.variable, pattern.type);
    const store: Binder = (frame, value) => void (frame.slots[slot] = value);
    return both(read, both(noteSizes(pattern.type, scope), store));
  }
  const parts = partsOf(pattern).map(([position, part]) => ({ position, bind: compilePattern(part, scope) }));
  return both(read, (frame, value) => {
    const values = contents(value);
    for (const { position, bind } of parts) bind(frame, values[position]);
  });
}

export function compileTest(pattern: Pattern): (value: Value) => boolean {
  if (pattern.kind === "literal") {
    const literal = fromPrimitive(pattern.value);
    return (value) => plain(value) === literal;
  }
  const tag = pattern.kind === "constructor" ? positionIn(pattern.type, pattern.name) : undefined;
  const parts = partsOf(pattern).map(([position, part]) => ({ position, test: compileTest(part) }));
  return (value) =>
    (tag === undefined || (value as Sum).tag === tag) &&
    parts.every(({ position, test }) => test(contents(value)[position]));
}
