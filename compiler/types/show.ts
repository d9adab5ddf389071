/** Types and sizes in Futhark's notation. */
import { debuggingLevel } from "../debugging.ts";
import { onOneLine } from "../syntax/source.ts";
import { bareSize } from "./traversal.ts";
import type { Size, Type, Uniqueness, Variable } from "./tree.ts";
import { canAlias, isTuple, resolve, uniquenessOf, variableOf } from "./types.ts";
import { SizeVariable } from "./variables.ts";

/** What is still to be inferred shows as `_`, or as `[]` for a size. `marks` adds the `*`s. */
export function showType(original: Type, marks: Uniqueness = false): string {
  const type = resolve(original);
  if (marks === true && type.kind !== "exists" && canAlias(type)) {
    return `*${type.kind === "function" || type.kind === "sum" ? atom(type) : showType(type)}`;
  }
  switch (type.kind) {
    case "primitive":
      return type.name;
    case "array":
      return `${dimension(type.size)}${resolve(type.element).kind === "array" ? showType(type.element) : atom(type.element)}`;
    case "record": {
      const fields = [...type.fields].map(([field, part]) => [field, showType(part, uniquenessOf(marks, field))]);
      if (isTuple(type) && !type.rest) return `(${fields.map(([, part]) => part).join(", ")})`;
      return `{${[...fields.map(([field, part]) => `${field}: ${part}`), ...(type.rest ? ["..."] : [])].join(", ")}}`;
    }
    case "sum": {
      const constructors = [...type.constructors].map(([name, payload]) =>
        [`#${name}`, ...payload.map(atom)].join(" "),
      );
      return [...constructors, ...(type.rest ? ["..."] : [])].join(" | ");
    }
    case "function": {
      const parameter = showType(type.parameter, type.consumes);
      const isBracketed = ["function", "exists"].includes(resolve(type.parameter).kind);
      const left = type.name ? `(${type.name.name}: ${parameter})` : isBracketed ? `(${parameter})` : parameter;
      return `${left} -> ${showType(type.result, type.fresh)}`;
    }
    case "parameter": {
      const variable = variableOf(type);
      return variable
        ? (variable.overloading?.description.replace(/^an? (.*)/, "<$1>").replaceAll("`", "") ??
            numbered("_", variable))
        : numbered(type.name.name, type.name);
    }
    case "abstract":
      return [type.name.name, ...type.sizeArguments.map(dimension), ...type.typeArguments.map(atom)].join(" ");
    case "exists": {
      const names = type.sizes.filter(({ name }) => name).map(({ name }) => `[${name}]`);
      return `${names.length > 0 ? `?${names.join("")}.` : ""}${showType(type.type, marks)}`;
    }
  }
}

function atom(original: Type): string {
  const type = resolve(original);
  const text = showType(type);
  const isAtom =
    type.kind === "abstract" ? !text.includes(" ") : ["primitive", "record", "parameter"].includes(type.kind);
  return isAtom ? text : `(${text})`;
}

function dimension(size: Size): string {
  const text = showSize(size);
  return text === "_" ? "[]" : `[${text}]`;
}

/** For work on the checker: the time at which it made a name tells that apart from others that are spelt alike. */
const numbered = (text: string, name: object) =>
  debuggingLevel() > 0 && "time" in name ? `${text.replace(/_?$/, "_")}${String(name.time)}` : text;

const showVariable = (variable: Variable) =>
  numbered(variable instanceof SizeVariable ? "_" : variable.name || "_", variable);

export function showSize(original: Size): string {
  const size = bareSize(original);
  switch (size.kind) {
    case "name":
      return showVariable(size.variable);
    case "literal":
      return String(size.value);
    case "binary": {
      const left = bareSize(size.left);
      const isChain = left.kind === "binary" && ["++", "+-", "-+", "--", "**"].includes(left.operator + size.operator);
      return `${isChain ? showSize(left) : operand(left)} ${size.operator} ${operand(size.right)}`;
    }
    case "unary":
      return size.operator + argument(size.operand);
    case "project":
      return `${argument(size.record)}.${size.field}`;
    case "apply": {
      const [head, ...rest] = [size.function, ...size.arguments].map(argument);
      return (size.isInfix && !/^\w/.test(head) ? [rest[0], head, ...rest.slice(1)] : [head, ...rest]).join(" ");
    }
    default:
      return onOneLine(size.span);
  }
}

function operand(original: Size): string {
  const size = bareSize(original);
  return size.kind === "apply" && !size.isInfix ? showSize(size) : argument(size);
}

function argument(size: Size): string {
  const text = showSize(size);
  return /^[^([{].* /.test(text) || bareSize(size).kind === "binary" ? `(${text})` : text;
}
