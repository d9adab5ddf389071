/** The one walk over types and sizes, and what is built on it. Every result is free of solved variables. */
import { bindersOf, childrenOf, withChildren } from "./children.ts";
import type { Expression, Size, Type, TypeName, Variable } from "./tree.ts";
import { componentsOf, resolve, resolveSize, sizeOf } from "./types.ts";

/** Each hook sees a node before its children, and replaces it by returning something. */
export interface Rewrite {
  readonly type?: (type: Type) => Type | undefined;
  readonly size?: (size: Size) => Size | undefined;
  /** Told of the variables that a type or size binds, before their uses. */
  readonly binder?: (variable: Variable) => void;
}

/** The same list if no element changes. */
export function mapList<T>(list: readonly T[], change: (element: T) => T): readonly T[] {
  let changed: T[] | undefined;
  for (let position = 0; position < list.length; position++) {
    const element = change(list[position]);
    if (element !== list[position]) (changed ??= list.slice())[position] = element;
  }
  return changed ?? list;
}

export function mapEntries<T>(map: ReadonlyMap<string, T>, change: (value: T) => T): ReadonlyMap<string, T> {
  let changed: Map<string, T> | undefined;
  for (const [key, value] of map) {
    const result = change(value);
    if (result !== value) (changed ??= new Map(map)).set(key, result);
  }
  return changed ?? map;
}

/** Rebuilds a type from its changed children, or gives the same one if none changes. */
export function mapChildren(type: Type, onType: (type: Type) => Type, onSize: (size: Size) => Size): Type {
  switch (type.kind) {
    case "primitive":
    case "parameter":
      return type;
    case "array": {
      const size = onSize(type.size);
      const element = onType(type.element);
      return size === type.size && element === type.element ? type : { kind: "array", size, element };
    }
    case "record": {
      const fields = mapEntries(type.fields, onType);
      return fields === type.fields ? type : { kind: "record", fields, rest: type.rest };
    }
    case "sum": {
      const constructors = mapEntries(type.constructors, (payload) => mapList(payload, onType));
      return constructors === type.constructors ? type : { kind: "sum", constructors, rest: type.rest };
    }
    case "function": {
      const parameter = onType(type.parameter);
      const result = onType(type.result);
      return parameter === type.parameter && result === type.result ? type : { ...type, parameter, result };
    }
    case "abstract": {
      const typeArguments = mapList(type.typeArguments, onType);
      const sizeArguments = mapList(type.sizeArguments, onSize);
      const isSame = typeArguments === type.typeArguments && sizeArguments === type.sizeArguments;
      return isSame ? type : { kind: "abstract", name: type.name, typeArguments, sizeArguments };
    }
    case "exists": {
      const inner = onType(type.type);
      return inner === type.type ? type : { kind: "exists", sizes: type.sizes, type: inner };
    }
  }
}

export interface Rewriter {
  readonly type: (type: Type) => Type;
  readonly size: (size: Size) => Size;
}

/** A size holds types that hold sizes again, many times over, so each compound size is visited only once. */
export function rewriter(rewrite: Rewrite): Rewriter {
  let done: Map<Size, Size> | undefined;
  function type(original: Type): Type {
    const resolved = resolve(original);
    if (resolved.kind === "primitive") return resolved;
    if (rewrite.binder) {
      if (resolved.kind === "function" && resolved.name) rewrite.binder(resolved.name);
      if (resolved.kind === "exists") resolved.sizes.forEach(rewrite.binder);
    }
    return rewrite.type?.(resolved) ?? mapChildren(resolved, type, size);
  }
  function size(original: Size): Size {
    const resolved = resolveSize(original);
    let result = done?.get(resolved);
    if (result) return result;
    if (rewrite.binder) bindersOf(resolved).forEach(rewrite.binder);
    result = rewrite.size?.(resolved) ?? mapSizeChildren(resolved, type, size);
    if (resolved.kind !== "name" && resolved.kind !== "literal") (done ??= new Map()).set(resolved, result);
    return result;
  }
  return { type, size };
}

export function mapSizeChildren(size: Size, onType: (type: Type) => Type, onSize: (size: Size) => Size): Size {
  const type = onType(size.type);
  if (size.kind === "name") {
    const typeArguments = mapList(size.typeArguments, onType);
    const sizeArguments = mapList(size.sizeArguments, onSize);
    const isSame = type === size.type && typeArguments === size.typeArguments && sizeArguments === size.sizeArguments;
    return isSame ? size : { ...size, type, typeArguments, sizeArguments };
  }
  if (size.kind === "literal" && type.kind === "primitive" && type.name[0] === "f" && typeof size.value === "bigint") {
    return { ...size, type, value: Number(size.value) };
  }
  const before = childrenOf(size);
  const after = mapList(before, onSize);
  if (after === before && type === size.type) return size;
  if (size.kind !== "lambda") return withChildren({ ...size, type }, after);
  const parameters = size.parameters.map((parameter) => ({ ...parameter, type: onType(parameter.type) }));
  return { ...size, type, parameters, body: after[0] };
}

/** The name of the parameter in the lambda that `(.field)` stands for. No program can spell it. */
export const selectorParameter = "(.)";

/** Substitution could otherwise double a size with every `let`. */
const largestSize = 150;

/** Whether inference may use an expression as a size: it binds nothing, updates nothing, and is not huge. */
export function canBeSize(expression: Expression): boolean {
  if (expression.kind === "name" || expression.kind === "literal") return true;
  let count = 0;
  const test = (original: Expression): boolean => {
    const part = resolveSize(original);
    switch (part.kind) {
      case "block":
      case "loop":
      case "match":
      case "update":
      case "remember":
        return false;
      case "lambda":
        if (bindersOf(part)[0]?.name !== selectorParameter) return false;
    }
    return ++count <= largestSize && childrenOf(part).every(test);
  };
  if (!test(expression)) return false;
  rewriter({ size: (size) => (++count > 2 * largestSize ? size : undefined) }).size(expression);
  return count <= 2 * largestSize;
}

/** Calls back with each variable that occurs free, and with each type name. */
export function visitor(onVariable: (variable: Variable) => void, onName?: (name: TypeName) => void): Rewriter {
  let bound: Set<Variable> | undefined;
  return rewriter({
    binder: (variable) => void (bound ??= new Set()).add(variable),
    size(size) {
      if (size.kind === "name" && !bound?.has(size.variable)) onVariable(size.variable);
      return undefined;
    },
    type(type) {
      if (type.kind === "parameter" || type.kind === "abstract") onName?.(type.name);
      else if ((type.kind === "record" || type.kind === "sum") && type.rest) onName?.(type.rest.name);
      return undefined;
    },
  });
}

export function freeVariables(type: Type): Set<Variable> {
  const found = new Set<Variable>();
  visitor((variable) => found.add(variable)).type(type);
  return found;
}

/** The dimensions that can be read from a value of the type. */
export function dimensionsOf(type: Type, found: Size[] = []): Size[] {
  const resolved = resolve(type);
  if (resolved.kind === "array") found.push(resolveSize(resolved.size));
  if (resolved.kind === "abstract") for (const size of resolved.sizeArguments) found.push(resolveSize(size));
  for (const component of componentsOf(resolved)) dimensionsOf(component, found);
  return found;
}

/** The variables that can be read from a value of the type. */
export const witnessedBy = (type: Type): Set<Variable> =>
  new Set(dimensionsOf(type).flatMap((size) => (size.kind === "name" ? size.variable : [])));

export function substitute(type: Type, sizes: ReadonlyMap<Variable, Size>, types?: ReadonlyMap<TypeName, Type>): Type {
  if (sizes.size === 0 && !types?.size) return type;
  return rewriter({
    size: (size) => (size.kind === "name" ? sizes.get(size.variable) : undefined),
    type: types && ((part) => (part.kind === "parameter" ? types.get(part.name) : undefined)),
  }).type(type);
}

export const pairUp = <K, V>(keys: readonly K[], values: readonly V[]): Map<K, V> =>
  new Map(keys.map((key, position) => [key, values[position]]));

export const renameSizes = (type: Type, from: readonly Variable[], to: readonly Variable[]): Type =>
  substitute(type, pairUp(from, to.map(sizeOf)));

/** What does not change the value of a size: assertions, attributes and the reading of other sizes. */
export function bareSize(size: Size): Size {
  const resolved = resolveSize(size);
  const isWrapper = resolved.kind === "assert" || resolved.kind === "attribute" || resolved.kind === "unpack";
  return isWrapper ? bareSize(resolved.body) : resolved;
}

/** What, besides its kind and its children, tells one size from another. */
function labelOf(size: Size): unknown {
  switch (size.kind) {
    case "name":
      return size.variable.name === selectorParameter ? selectorParameter : size.variable;
    case "literal":
      return String(size.value);
    case "string":
      return size.bytes.join();
    case "operator":
    case "binary":
    case "unary":
    case "range":
      return size.operator;
    case "apply":
      return size.isInfix;
    case "record":
      return [...size.fields.keys()].join();
    case "project":
      return size.field;
    case "constructor":
      return size.name;
    case "block":
    case "loop":
    case "match":
    case "update":
      return size.span;
    case "index":
      return size.indices.map((index) => (index.kind === "slice" ? [!index.start, !index.end] : "at")).join();
    default:
      return undefined;
  }
}

/** Whether two bare sizes are the same operation, with children that pass the test. */
export function similarSizes(a: Size, b: Size, test: (a: Size, b: Size) => boolean): boolean {
  if (a.kind !== b.kind || labelOf(a) !== labelOf(b)) return false;
  const [left, right] = [childrenOf(a), childrenOf(b)];
  return left.length === right.length && left.every((child, position) => test(child, right[position]));
}

/** Sizes are equal when they are written alike: `n + 1` is not `1 + n`. */
export const sameSize = (a: Size, b: Size): boolean => a === b || similarSizes(bareSize(a), bareSize(b), sameSize);

/** Rebuilds the first of two types of one shape, combining the sizes that stand in the same place in both. */
export function zipSizes(first: Type, second: Type, combine: (first: Size, second: Size) => Size): Type {
  const [a, b] = [resolve(first), resolve(second)];
  if (a === b || a.kind !== b.kind) return a;
  const types: Type[] = [];
  const sizes: Size[] = [];
  mapChildren(
    b,
    (type) => (types.push(type), type),
    (size) => (sizes.push(size), size),
  );
  return mapChildren(
    a,
    (type) => zipSizes(type, types.shift() ?? type, combine),
    (size) => combine(size, sizes.shift() ?? size),
  );
}
