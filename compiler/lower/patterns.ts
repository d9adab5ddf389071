/** Binding values to patterns, and testing them against the cases of a `match`. */
import type { Builder } from "../core/builder.ts";
import { type Atom, bool, constant, isArray } from "../core/ir.ts";
import type { Pattern, Variable } from "../types/tree.ts";
import { captureIfAsked } from "./captures.ts";
import type { Frame } from "./frames.ts";
import { layoutOf } from "./layouts.ts";
import type { Lowering } from "./lowering.ts";
import { noteSizes, readSizes } from "./sizes.ts";
import { asAtom, asRecord, atomsOf, field, isAtom, isRecord, tagField, type Value } from "./values.ts";

/** The tag that a sum has when it holds that constructor. */
export const tagOf = (sum: Value, name: string): Atom =>
  constant(asAtom(field(sum, tagField)).element, BigInt([...asRecord(sum).keys()].indexOf(name) - 1));

export const holds = (b: Builder, sum: Value, name: string): Atom =>
  b.primitive("eq", asAtom(field(sum, tagField)), tagOf(sum, name));

function subpatterns(pattern: Pattern, value: Value): [Pattern, Value][] {
  if (pattern.kind === "record") return [...pattern.fields].map(([name, part]) => [part, field(value, name)]);
  if (pattern.kind !== "constructor") return [];
  return pattern.payload.map((part, at) => [part, field(field(value, pattern.name), `${at}`)]);
}

/** `sizes` are read from the value. */
export function bind(
  lowering: Lowering,
  pattern: Pattern,
  value: Value,
  frame: Frame,
  sizes: readonly Variable[] = [],
): void {
  const { b } = lowering;
  if (sizes.length > 0) readSizes(sizes, value, layoutOf(pattern.type, frame), frame);
  for (const size of sizes) nameAfter(b, size, frame);
  if (pattern.kind === "name") {
    frame.bind(pattern.variable, value);
    nameAfter(b, pattern.variable, frame);
    noteSizes(value, pattern.type, frame);
    captureIfAsked(lowering, pattern.variable, value, frame);
  }
  for (const [part, inner] of subpatterns(pattern, value)) bind(lowering, part, inner, frame);
}

/** Gives the atoms of a variable its name. The prelude's names would mean nothing to the user. */
export function nameAfter(b: Builder, variable: Variable, frame: Frame): void {
  const bound = frame.lookUp(variable);
  if (!bound || variable.span.file.isPrelude) return;
  if (!("kind" in bound) || bound.kind === "variable") nameValue(b, bound, variable.name);
}

export function nameValue(b: Builder, value: Value, name: string): void {
  if (isAtom(value)) b.name(value, name);
  else if (isRecord(value))
    for (const [key, part] of value) nameValue(b, part, `${name}.${key === tagField ? "tag" : key}`);
}

export function matches(b: Builder, pattern: Pattern, value: Value): Atom {
  if (pattern.kind === "literal") {
    const atom = asAtom(value);
    return b.primitive("eq", atom, constant(atom.element, pattern.value));
  }
  const own = pattern.kind === "constructor" ? holds(b, value, pattern.name) : bool(true);
  return b.all(own, ...subpatterns(pattern, value).map(([part, inner]) => matches(b, part, inner)));
}

/** For each atom of an argument, whether the parameter consumes it. */
export function consumedBy(pattern: Pattern | undefined, value: Value): boolean[] {
  if (pattern?.kind === "record" && isRecord(value)) {
    return [...value].flatMap(([name, part]) => consumedBy(pattern.fields.get(name), part));
  }
  const isUnique = pattern?.kind === "name" && pattern.unique === true;
  return atomsOf(value).map((atom) => isUnique && isArray(atom));
}
