/** What a library or a server offers: entry points, and the types of their values under the names that Futhark gives. */
import { createHash } from "node:crypto";
import type { CheckedProgram } from "../check.ts";
import { tagType, unit } from "../lower/values.ts";
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import { arrowsOf, concrete } from "../types/entry-points.ts";
import { type Naming, partOf } from "../types/naming.ts";
import { showSize } from "../types/show.ts";
import { bareSize } from "../types/traversal.ts";
import type { Attribute, Definition, Size, Type, Variable } from "../types/tree.ts";
import { anyUnique, isTuple } from "../types/types.ts";

/** A scalar or an array of them, as `runtime/interface.h` describes. A size is a constant or stands for an unknown. */
export interface Leaf {
  readonly element: PrimitiveType;
  readonly sizes: readonly (bigint | Variable | string)[];
}

/** A field, which has one type, or a variant with its payload. */
export interface Part {
  readonly name: string;
  readonly types: readonly ApiType[];
}

export interface ApiType {
  readonly kind: "primitive" | "array" | "record" | "sum";
  /** Unique in the program. */
  readonly name: string;
  /** How the type is spelt within a C identifier, if it can be. */
  readonly word: string | undefined;
  /** Its name if nothing in it had one. */
  readonly structure: string;
  readonly leaves: readonly Leaf[];
  /** Those of an array of records are the arrays of each field. */
  readonly parts: readonly Part[];
  readonly rank: number;
  /** Of an array; never an array itself. */
  readonly element?: ApiType;
}

export interface ApiEntry {
  readonly name: string;
  readonly inputs: readonly { readonly name: string; readonly type: ApiType; readonly unique: boolean }[];
  readonly output: { readonly type: ApiType; readonly unique: boolean };
  readonly attributes: readonly string[];
  readonly doc: string | undefined;
}

export interface Api {
  /** Each comes after its parts. */
  readonly types: readonly ApiType[];
  readonly entries: readonly ApiEntry[];
}

export const isTransparent = (type: ApiType): boolean => (type.element ?? type).kind === "primitive";

/** What follows `futhark_`, `futhark_free_` and so on in C. */
export const stemOf = (type: ApiType): string =>
  isTransparent(type)
    ? `${type.leaves[0].element}_${type.rank}d`
    : `opaque_${type.word ?? createHash("md5").update(type.name).digest("hex")}`;

type Shape = Omit<ApiType, "name" | "word" | "structure">;

function spell({ kind, leaves, parts, rank, element }: Shape, form: "name" | "structure"): string {
  const atom = (type: ApiType) => (/^[^([{].* |^#/.test(type[form]) ? `(${type[form]})` : type[form]);
  if (element) return "[]".repeat(rank) + atom(element);
  if (kind === "primitive") return leaves[0].element;
  if (kind === "sum") return parts.map(({ name, types }) => [`#${name}`, ...types.map(atom)].join(" ")).join(" | ");
  return isTupleOf(parts)
    ? `(${parts.map(({ types }) => types[0][form]).join(", ")})`
    : `{${parts.map(({ name, types }) => `${name}: ${types[0][form]}`).join(", ")}}`;
}

const isTupleOf = (parts: readonly Part[]) => isTuple({ fields: new Map(parts.map((part) => [part.name, part])) });

function wordOf({ kind, leaves, parts, rank, element }: Shape): string | undefined {
  if (element) return element.word && `arr${rank}d_${element.word}`;
  if (kind === "primitive") return leaves[0].element;
  const words = parts.map(({ types }) => types.at(0)?.word);
  if (kind === "sum" || !isTupleOf(parts) || words.includes(undefined)) return undefined;
  return words.length > 0 ? `tup${words.length}_${words.join("_")}` : "unit";
}

function sizeKey(written: Size): Leaf["sizes"][number] {
  const size = bareSize(written);
  return size.kind === "literal" ? BigInt(size.value) : size.kind === "name" ? size.variable : showSize(size);
}

const leavesIn = (parts: readonly Part[]) => parts.flatMap(({ types }) => types.flatMap(({ leaves }) => leaves));

class Types {
  readonly byName = new Map<string, ApiType>();
  private readonly words = new Set<string>();

  /** The result has the sizes of this occurrence. The table keeps those of the first. */
  of(type: Type, naming: Naming): ApiType {
    switch (type.kind) {
      case "primitive":
        return this.add({ kind: "primitive", leaves: [{ element: type.name, sizes: [] }], parts: [], rank: 0 });
      case "array":
        return this.array([sizeKey(type.size)], this.of(type.element, partOf(naming, "")), naming.name);
      case "record": {
        const parts = [...type.fields].map(([name, part]) => ({ name, types: [this.of(part, partOf(naming, name))] }));
        const leaves = parts.length > 0 ? leavesIn(parts) : [{ element: unit.element, sizes: [] }];
        return this.add({ kind: "record", leaves, parts, rank: 0 }, naming.name);
      }
      case "sum": {
        const parts = [...type.constructors].map(([name, payload]) => ({
          name,
          types: payload.map((part, at) => this.of(part, partOf(partOf(naming, `#${name}`), at))),
        }));
        const leaves = [{ element: tagType(parts.length), sizes: [] }, ...leavesIn(parts)];
        return this.add({ kind: "sum", leaves, parts, rank: 0 }, naming.name);
      }
      default:
        throw new Error(`an entry point has a ${type.kind} type`);
    }
  }

  private array(outer: Leaf["sizes"], row: ApiType, name?: string): ApiType {
    const element = row.element ?? row;
    const leaves = row.leaves.map(({ element, sizes }) => ({ element, sizes: [...outer, ...sizes] }));
    const fields = element.kind === "record" ? row.parts : [];
    const parts = fields.map(({ name, types }) => ({ name, types: [this.array(outer, types[0])] }));
    const shape: Shape = { kind: "array", leaves, parts, rank: outer.length + row.rank, element };
    return this.add(shape, element.kind === "primitive" ? undefined : name);
  }

  /** A name or a word that another type has taken is not used. */
  private add(shape: Shape, given?: string): ApiType {
    const structure = spell(shape, "structure");
    const isFree = (name: string) => (this.byName.get(name)?.structure ?? structure) === structure;
    const name = [given, spell(shape, "name")].find((name) => name !== undefined && isFree(name)) ?? structure;
    const known = this.byName.get(name);
    if (known) return { ...known, ...shape };
    const wanted = name !== given ? wordOf(shape) : /^[\w.]+$/.test(name) ? name.replaceAll(".", "_") : undefined;
    const word = wanted && !this.words.has(wanted) ? wanted : undefined;
    if (word) this.words.add(word);
    const type = { ...shape, name, word, structure };
    this.byName.set(name, type);
    return type;
  }
}

const attributeText = ({ name, arguments: args }: Attribute): string =>
  args.length > 0 ? `${name}(${args.map(attributeText).join(", ")})` : name;

/** The comment that starts with `-- |` right above the definition and its attributes. */
function docOf({ span: { file, start } }: Definition): string | undefined {
  const above = file.text.slice(0, start).split(/\r?\n/).slice(0, -1);
  const lines = above.slice(above.findLastIndex((line) => !/^\s*(--|#\[)/.test(line)) + 1);
  const first = lines.findIndex((line) => /^\s*-- \|/.test(line));
  const comment = lines.slice(first).filter((line) => /^\s*--/.test(line));
  return first < 0 ? undefined : comment.map((line) => line.replace(/^\s*--( \|)? ?/, "")).join("\n");
}

export function describeApi({ entryPoints, entryDefinitions }: CheckedProgram): Api {
  const types = new Types();
  const entries = entryDefinitions.map((definition, position): ApiEntry => {
    const { name, parameters } = entryPoints[position];
    const arrows = arrowsOf(definition.type);
    let naming = definition.naming ?? {};
    const inputs = arrows.map(({ parameter, consumes }, at) => {
      const type = types.of(concrete(parameter), partOf(naming, "parameter"));
      naming = partOf(naming, "result");
      return { name: parameters[at].name || "_", type, unique: consumes };
    });
    const type = types.of(concrete(arrows.at(-1)?.result ?? definition.type), naming);
    const output = { type, unique: anyUnique(definition.declared ?? false) };
    return { name, inputs, output, attributes: definition.attributes.map(attributeText), doc: docOf(definition) };
  });
  return { types: [...types.byName.values()], entries };
}
