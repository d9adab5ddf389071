/** The names that annotations give to a type and its parts. Types forget them, but a library's C types bear them. */
import type * as ast from "../syntax/ast.ts";
import type { Scope } from "./scope.ts";
import { mapValues } from "./types.ts";

export interface Naming {
  /** Without sizes. */
  readonly name?: string;
  /** By field; "" is an array's element, "#name" a payload, and a function has "parameter" and "result". */
  readonly parts?: ReadonlyMap<string, Naming>;
  /** In an abbreviation, stands for its type parameter at this position. */
  readonly parameter?: number;
}

export const partOf = ({ parts }: Naming, key: string | number): Naming => parts?.get(String(key)) ?? {};

const listed = (parts: readonly Naming[]): Naming => ({ parts: new Map(parts.map((part, at) => [`${at}`, part])) });

const byField = <T>(fields: readonly ast.Field<T>[], name: (value: T) => Naming, prefix = ""): Naming => ({
  parts: new Map(fields.map(({ field, value }) => [prefix + field.name, name(value)])),
});

const arrow = (parameter: Naming, result: Naming): Naming => ({
  parts: new Map(Object.entries({ parameter, result })),
});

function applied(naming: Naming, args: readonly Naming[]): Naming {
  if (args.length === 0) return naming;
  if (naming.parameter !== undefined) return args[naming.parameter];
  return { ...naming, parts: naming.parts && mapValues(naming.parts, (part) => applied(part, args)) };
}

const sizeless = ({ span: { file, start, end } }: ast.Type): string =>
  file.text
    .slice(start, end)
    .replace(/\[[^\]]*\]/g, "[]")
    .replace(/\s+/g, " ");

/** `written` must have been checked in this scope, with those parameters. */
export function typeNaming(scope: Scope, written: ast.Type, parameters: readonly ast.TypeParameter[] = []): Naming {
  const each = (part: ast.Type) => typeNaming(scope, part, parameters);
  switch (written.kind) {
    case "named": {
      const path = written.path.map(({ name }) => name).join(".");
      const parameter = parameters.filter(({ kind }) => kind === "type").findIndex(({ name }) => name === path);
      if (parameter >= 0) return { parameter };
      const args = written.arguments.filter((argument) => argument.kind !== "dimension");
      const { parts } = applied(scope.find("types", written.path).naming ?? {}, args.map(each));
      return { name: [path, ...args.map(sizeless)].join(" "), parts };
    }
    case "array":
      return { parts: new Map([["", each(written.element)]]) };
    case "tuple":
      return listed(written.elements.map(each));
    case "record":
      return byField(written.fields, each);
    case "sum":
      return byField(written.constructors, (payload) => listed(payload.map(each)), "#");
    case "function":
      return arrow(each(written.parameter), each(written.result));
    case "unique":
    case "exists":
      return each(written.type);
  }
}

/** That of the definition's whole type. */
export function definitionNaming(scope: Scope, { typeParameters, parameters, result }: ast.Definition): Naming {
  function ofPattern(pattern: ast.Pattern): Naming {
    if (pattern.kind === "ascription") return typeNaming(scope, pattern.type, typeParameters);
    if (pattern.kind === "attribute") return ofPattern(pattern.pattern);
    if (pattern.kind === "tuple") return listed(pattern.elements.map(ofPattern));
    return pattern.kind === "record" ? byField(pattern.fields, ofPattern) : {};
  }
  const last = result ? typeNaming(scope, result, typeParameters) : {};
  return parameters.reduceRight((rest, pattern) => arrow(ofPattern(pattern), rest), last);
}
