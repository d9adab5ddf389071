/** Making types and sizes, and looking at them through solved variables. */
import { isFloat, isInteger, isSigned, primitiveTypes, type PrimitiveType } from "../syntax/primitive-types.ts";
import type { Span } from "../syntax/source.ts";
import type {
  FunctionType,
  Lifting,
  Name,
  RecordType,
  ScalarType,
  Size,
  SumType,
  Type,
  TypeName,
  Uniqueness,
  Variable,
} from "./tree.ts";
import { SizeVariable, TypeVariable, type Overloading } from "./variables.ts";

export const none: readonly never[] = [];

export const scalars = Object.fromEntries(
  primitiveTypes.map((name) => [name, { kind: "primitive", name }]),
) as Readonly<Record<PrimitiveType, ScalarType>>;

export const overloadings = {
  primitive: { types: primitiveTypes, description: "a number or `bool`" },
  number: { types: primitiveTypes.filter((type) => type !== "bool"), description: "a number" },
  bits: { types: primitiveTypes.filter((type) => !isFloat(type)), description: "an integer or `bool`" },
  integer: { types: primitiveTypes.filter(isInteger), description: "an integer" },
  signed: { types: primitiveTypes.filter(isSigned), description: "a signed integer" },
  float: { types: primitiveTypes.filter(isFloat), description: "a float" },
} satisfies Record<string, Overloading>;

const liftingOrder = { plain: 0, size: 1, full: 2 };
export const exceeds = (a: Lifting, b: Lifting): boolean => liftingOrder[a] > liftingOrder[b];

/** Numbers by value, then names. */
function compareLabels(a: string, b: string): number {
  const [isNumberA, isNumberB] = [a[0] <= "9", b[0] <= "9"];
  return +isNumberB - +isNumberA || (isNumberA ? a.length - b.length : 0) || (a < b ? -1 : 1);
}

export const inOrder = <T>(entries: Iterable<readonly [string, T]>): Map<string, T> =>
  new Map([...entries].sort((a, b) => compareLabels(a[0], b[0])));

export const numbered = <T>(elements: readonly T[]): Map<string, T> =>
  new Map(elements.map((element, position) => [String(position), element]));

export function mapValues<A, B>(map: ReadonlyMap<string, A>, change: (value: A, key: string) => B): Map<string, B> {
  const changed = new Map<string, B>();
  for (const [key, value] of map) changed.set(key, change(value, key));
  return changed;
}

export function memoised<K, V>(make: (key: K) => V): (key: K) => V {
  const made = new Map<K, V>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

export const isTuple = ({ fields }: { readonly fields: ReadonlyMap<string, unknown> }): boolean =>
  fields.size !== 1 && [...fields.keys()].every((field, position) => field === String(position));

export const unit: Type = { kind: "record", fields: new Map() };
export const arrayOf = (size: Size, element: Type): Type => ({ kind: "array", size, element });
export const named = (name: TypeName) => ({ kind: "parameter", name }) as const;

export const arrow = (parameter: Type, result: Type): FunctionType => ({
  kind: "function",
  name: undefined,
  parameter,
  consumes: false,
  result,
  fresh: false,
});

export const exists = (sizes: readonly Variable[], type: Type): Type =>
  sizes.length === 0 ? type : { kind: "exists", sizes, type };

export const nameOf = (variable: Variable, type: Type, span = variable.span): Name => ({
  kind: "name",
  span,
  type,
  variable,
  typeArguments: none,
  sizeArguments: none,
});

export const sizeOf = (variable: Variable): Size => nameOf(variable, scalars.i64);

export const constantSize = (value: number | bigint, span: Span): Size => ({
  kind: "literal",
  span,
  type: scalars.i64,
  value: BigInt(value),
});

export const anyUnique = (marks: Uniqueness): boolean =>
  typeof marks === "boolean" ? marks : [...marks.values()].some(anyUnique);

export const uniquenessOf = (marks: Uniqueness, field: string): Uniqueness =>
  typeof marks === "boolean" ? marks : (marks.get(field) ?? false);

/** The unsolved variable that a resolved type is, if it is one. */
export const variableOf = (type: Type): TypeVariable | undefined =>
  type.kind === "parameter" && type.name instanceof TypeVariable ? type.name : undefined;

export const sizeVariableOf = (size: Size): SizeVariable | undefined =>
  size.kind === "name" && size.variable instanceof SizeVariable ? size.variable : undefined;

/** The type as far as it is known, at its outermost level. */
export function resolve(type: Type): Type {
  let found = type;
  for (let variable = variableOf(found); variable?.solution; variable = variableOf(found)) found = variable.solution;
  if ((found.kind === "record" || found.kind === "sum") && found.rest) found = withKnownRest(found, found.rest);
  for (let variable = variableOf(type); variable?.solution;) {
    const next = variableOf(variable.solution);
    variable.solution = found;
    variable = next;
  }
  return found;
}

function withKnownRest(type: RecordType | SumType, rest: Type): Type {
  const more = resolve(rest);
  if (more.kind === "record" && type.kind === "record") {
    return { kind: "record", fields: inOrder([...type.fields, ...more.fields]), rest: more.rest };
  }
  if (more.kind === "sum" && type.kind === "sum") {
    return { kind: "sum", constructors: inOrder([...type.constructors, ...more.constructors]), rest: more.rest };
  }
  return more === rest || more.kind !== "parameter" ? type : { ...type, rest: more };
}

export function resolveSize(size: Size): Size {
  let found = size;
  for (let variable = sizeVariableOf(found); variable?.solution; variable = sizeVariableOf(found)) {
    found = variable.solution;
  }
  return found;
}

/** The types of the values inside a value of a resolved type. */
export function componentsOf(type: Type): Iterable<Type> {
  switch (type.kind) {
    case "array":
      return [type.element];
    case "record":
      return type.fields.values();
    case "sum":
      return [...type.constructors.values()].flat();
    case "exists":
      return [type.type];
    default:
      return none;
  }
}

/** Whether the test holds for the type of the value or of any part of it. */
export function anyPart(type: Type, test: (part: Type) => boolean): boolean {
  const resolved = resolve(type);
  if (test(resolved)) return true;
  for (const component of componentsOf(resolved)) if (anyPart(component, test)) return true;
  return false;
}

export const holdsFunction = (type: Type): boolean => anyPart(type, ({ kind }) => kind === "function");

/** Whether two values of the type can share memory. */
export const canAlias = (type: Type): boolean =>
  anyPart(type, ({ kind }) => kind !== "primitive" && kind !== "record" && kind !== "sum" && kind !== "exists");
