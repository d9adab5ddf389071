/** Whether patterns match every value, by Maranget's method ("Warnings for pattern matching", 2007). */
import type { Pattern, Type } from "./tree.ts";
import { isTuple } from "./types.ts";

/** The patterns still to be matched in one case. A missing one matches anything. */
type Row = readonly (Pattern | undefined)[];

/** One of the finitely many forms that values of a type have. */
interface Form {
  readonly parts: readonly Type[];
  /** The sub-patterns of a pattern that has this form. */
  readonly split: (pattern: Pattern) => Row | undefined;
  readonly show: (parts: readonly string[]) => string;
}

/** A value that none of the patterns matches, if there is one. Their types must be final. */
export function findUnmatched(patterns: readonly Pattern[]): string | undefined {
  const rows = patterns.map((pattern) => [pattern]);
  return unmatched(rows, [patterns[0].type])?.[0];
}

const matchesAll = (pattern: Pattern | undefined) => !pattern || pattern.kind === "name" || pattern.kind === "wildcard";

function unmatched(rows: readonly Row[], types: readonly Type[]): string[] | undefined {
  if (rows.length === 0) return types.map(() => "_");
  if (rows.some((row) => row.every(matchesAll))) return undefined;
  const [type, ...others] = types;
  const forms = rows.every(([head]) => matchesAll(head)) ? [] : formsOf(type);
  const absent = forms.find((form) => !rows.some(([head]) => head && form.split(head)));
  if (absent || forms.length === 0) {
    const general = rows.filter(([head]) => matchesAll(head)).map((row) => row.slice(1));
    const rest = unmatched(general, others);
    return rest && [absent?.show(absent.parts.map(() => "_")) ?? otherNumber(rows), ...rest];
  }
  for (const { parts, split, show } of forms) {
    const special = rows.flatMap(([head, ...tail]) => {
      const inner = head && !matchesAll(head) ? split(head) : parts.map(() => undefined);
      return inner ? [[...inner, ...tail]] : [];
    });
    const found = unmatched(special, [...parts, ...others]);
    if (found) return [show(found.slice(0, parts.length)), ...found.slice(parts.length)];
  }
  return undefined;
}

function otherNumber(rows: readonly Row[]): string {
  const taken = new Set(rows.flatMap(([head]) => (head?.kind === "literal" ? Number(head.value) : [])));
  let number = 0;
  while (taken.has(number)) number++;
  return taken.size === 0 ? "_" : String(number);
}

/** None for a type with too many to list. */
function formsOf(type: Type): Form[] {
  if (type.kind === "record") {
    const names = [...type.fields.keys()];
    const split = (pattern: Pattern) => (pattern.kind === "record" ? [...pattern.fields.values()] : undefined);
    const show = (parts: readonly string[]) =>
      isTuple(type) ? `(${parts.join(", ")})` : `{${parts.map((part, at) => `${names[at]} = ${part}`).join(", ")}}`;
    return [{ parts: [...type.fields.values()], split, show }];
  }
  if (type.kind === "sum") {
    return [...type.constructors].map(([name, parts]) => ({
      parts,
      split: (pattern) => (pattern.kind === "constructor" && pattern.name === name ? pattern.payload : undefined),
      show: (shown) => [`#${name}`, ...shown.map((part) => (/^#.* /.test(part) ? `(${part})` : part))].join(" "),
    }));
  }
  if (type.kind !== "primitive" || type.name !== "bool") return [];
  return [false, true].map((value) => ({
    parts: [],
    split: (pattern) => (pattern.kind === "literal" && pattern.value === value ? [] : undefined),
    show: () => String(value),
  }));
}
