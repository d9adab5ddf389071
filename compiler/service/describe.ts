/** Declarations as they are shown to a reader: a heading in Futhark's notation, and the documentation. */
import { docCommentAt } from "../syntax/doc-comments.ts";
import { liftingMarks, showHead } from "../types/matching.ts";
import type { Member, Value } from "../types/scope.ts";
import { showType } from "../types/show.ts";
import type { Type, Uniqueness } from "../types/tree.ts";
import { resolve } from "../types/types.ts";
import { meaningOf } from "./name-index.ts";

export type Kind = "function" | "constant" | "variable" | "field" | "type" | "module" | "signature";

/** A function's type in the parts that its definition would have. */
export interface Heading {
  readonly start: string;
  readonly parameters: readonly string[];
  readonly result: string;
}

export function kindOf(member: Member): Kind {
  const meaning = meaningOf(member);
  switch (meaning.kind) {
    case "value":
      return resolve(meaning.type).kind === "function"
        ? "function"
        : meaning.variable.meaning
          ? "constant"
          : "variable";
    case "structure":
    case "functor":
      return "module";
    case "operator":
    case "broken":
      return "function";
    default:
      return meaning.kind;
  }
}

/** Takes off at most `arity` parameters. */
export function headingOf(name: string, value: Value, arity = value.parameters.length): Heading {
  const parameters: string[] = [];
  let type: Type = resolve(value.type);
  let fresh: Uniqueness = false;
  for (; type.kind === "function" && parameters.length < arity; type = resolve(type.result)) {
    const pattern = value.parameters.at(parameters.length);
    const label = pattern?.kind === "name" ? pattern.variable.name : (type.name?.name ?? "_");
    parameters.push(`(${label}: ${showType(type.parameter, type.consumes)})`);
    fresh = type.fresh;
  }
  const sizes = value.sizeParameters.map(({ name }) => `[${name}]`);
  const types = value.typeParameters.map(({ name, lifting }) => `'${liftingMarks[lifting]}${name}`);
  const start = [/^[\p{L}_]/u.test(name) ? name : `(${name})`, ...sizes, ...types].join(" ");
  return { start, parameters, result: showType(type, fresh) };
}

export const showHeading = ({ start, parameters, result }: Heading): string =>
  `${[start, ...parameters].join(" ")} : ${result}`;

export function declarationOf(name: string, member: Member): string {
  const meaning = meaningOf(member);
  switch (meaning.kind) {
    case "value":
      if (!meaning.variable.meaning && meaning.parameters.length === 0) return `${name}: ${showType(meaning.type)}`;
      return `${meaning.variable.meaning ? "def" : "let"} ${showHeading(headingOf(name, meaning))}`;
    case "type": {
      const definition = showType(meaning.type, meaning.marks);
      const isOpaque =
        definition === name || (meaning.type.kind === "abstract" && meaning.type.name.span === meaning.site);
      return showHead(name, meaning) + (isOpaque ? "" : ` = ${definition}`);
    }
    case "structure":
    case "functor":
      return `module ${name}`;
    case "signature":
      return `module type ${name}`;
    case "operator":
      return `(${name})`;
    case "broken":
      return name;
  }
}

/** A module type's word on a value comes before its implementation's. */
export function documentationOf(member: Member): string | undefined {
  const own = member.site && docCommentAt(member.site);
  return own ?? (member.kind === "value" ? docCommentAt(member.variable.span) : undefined);
}
