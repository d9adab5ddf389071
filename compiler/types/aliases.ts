/** Which memory the parts of a value may occupy. Two values alias when they have a `Memory` in common. */
import type { Span } from "../syntax/source.ts";
import type { Type, Uniqueness } from "./tree.ts";
import { canAlias, mapValues, uniquenessOf } from "./types.ts";

export interface Memory {
  /** The first name that it had, if any. */
  readonly name: string | undefined;
  readonly span: Span;
  /** `observed` is a parameter without `*`, and `opaque` a constant that shows no array. Only `owned` memory can be consumed. */
  readonly kind: "owned" | "observed" | "global" | "opaque";
  readonly time: number;
}

/** A set for each field of a record. An empty set is a new value that nothing else can see. */
export type Aliases = ReadonlySet<Memory> | Fields;

type Fields = ReadonlyMap<string, Aliases>;

export const nothing: ReadonlySet<Memory> = new Set();

const isFields = (aliases: Aliases): aliases is Fields => aliases instanceof Map;

export const fieldOf = (aliases: Aliases, field: string): Aliases =>
  isFields(aliases) ? aliases.get(field)! : aliases;

export const leavesOf = (aliases: Aliases): ReadonlySet<Memory>[] =>
  isFields(aliases) ? [...aliases.values()].flatMap(leavesOf) : [aliases];

export const union = (a: ReadonlySet<Memory>, b: ReadonlySet<Memory>): ReadonlySet<Memory> =>
  a.size === 0 || a === b ? b : b.size === 0 ? a : new Set([...a, ...b]);

export const allOf = (aliases: Aliases): ReadonlySet<Memory> =>
  isFields(aliases) ? leavesOf(aliases).reduce(union, nothing) : aliases;

/** Builds the aliases of a value of a type, one leaf at a time and in the order of its fields. */
export function byLeaf(
  type: Type,
  aliases: Aliases,
  marks: Uniqueness,
  leaf: (aliases: ReadonlySet<Memory>, isMarked: boolean, type: Type) => ReadonlySet<Memory>,
): Aliases {
  if (type.kind === "exists") return byLeaf(type.type, aliases, marks, leaf);
  if (type.kind !== "record") return canAlias(type) ? leaf(allOf(aliases), marks === true, type) : nothing;
  return mapValues(type.fields, (part, field) =>
    byLeaf(part, fieldOf(aliases, field), uniquenessOf(marks, field), leaf),
  );
}

/** What a part of a value may alias, given its type: a number aliases nothing. */
export const shaped = (type: Type, aliases: Aliases): Aliases => byLeaf(type, aliases, false, (leaf) => leaf);

export function join(a: Aliases, b: Aliases): Aliases {
  if (isFields(a)) return mapValues(a, (part, field) => join(part, fieldOf(b, field)));
  return isFields(b) ? join(b, a) : union(a, b);
}

/** The memory that occurs in more than one leaf. */
export function sharedWithin(aliases: Aliases): Set<Memory> {
  const seen = new Set<Memory>();
  const shared = new Set<Memory>();
  for (const leaf of leavesOf(aliases)) for (const memory of leaf) (seen.has(memory) ? shared : seen).add(memory);
  return shared;
}

/** Marks the leaves that pass a test. */
export function marksOf(aliases: Aliases, test: (leaf: ReadonlySet<Memory>) => boolean): Uniqueness {
  if (!isFields(aliases)) return test(aliases);
  return mapValues(aliases, (part) => marksOf(part, test));
}
