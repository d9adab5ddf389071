/** Solving type and size variables by unification. Partly known records and sums are rows, with a variable as the rest. */
import type { Span } from "../syntax/source.ts";
import { hide } from "./existentials.ts";
import { bareSize, mapChildren, renameSizes, similarSizes, substitute, visitor, type Rewriter } from "./traversal.ts";
import type { FunctionType, Lifting, RecordType, Size, SumType, Type, TypeName, Uniqueness, Variable } from "./tree.ts";
import {
  canAlias,
  componentsOf,
  exceeds,
  exists,
  named,
  anyPart,
  resolve,
  resolveSize,
  sizeOf,
  sizeVariableOf,
  uniquenessOf,
  variableOf,
} from "./types.ts";
import type { Scheme } from "./scope.ts";
import {
  Arbitrary,
  Local,
  LocalType,
  SizeVariable,
  TypeVariable,
  UnknownSize,
  type Overloading,
  type Site,
} from "./variables.ts";

/** Why two types do not fit: the innermost place at which they disagree. */
export type Clash =
  | { readonly kind: "types"; readonly expected: Type; readonly actual: Type }
  | { readonly kind: "sizes"; readonly expected: Size; readonly actual: Size }
  | { readonly kind: "labels"; readonly of: Row["kind"]; readonly missing: string[]; readonly extra: string[] }
  | { readonly kind: "payload"; readonly constructor: string; readonly expected: number; readonly actual: number }
  | { readonly kind: "overloading"; readonly overloading: Overloading; readonly type: Type }
  | { readonly kind: "lifting"; readonly reason: string; readonly type: Type }
  | { readonly kind: "equality"; readonly type: Type }
  | { readonly kind: "circular" | "huge" }
  | { readonly kind: "scope"; readonly name: Variable | TypeName }
  | { readonly kind: "consumes" | "fresh" };

type Row = RecordType | SumType;

const labelsOf = (row: Row): ReadonlyMap<string, unknown> => (row.kind === "record" ? row.fields : row.constructors);

/** What holds throughout one comparison. */
interface Mode {
  readonly ignoresSizes: boolean;
  /** The arguments and hidden sizes that the results now being compared may mention. */
  readonly bound: readonly Variable[];
}

/** A chain of `let x = (x, x)` doubles a type at every step. */
export const largestType = 20_000;

const exactly: Mode = { ignoresSizes: false, bound: [] };
const byShape: Mode = { ignoresSizes: true, bound: [] };

export const subscript = (count: number) => String(count).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[+digit]);

export class Solver {
  time = 0;
  readonly typeVariables: TypeVariable[] = [];
  private unknownSizes = 0;
  /** The expression whose type is being unified. */
  private site: Site | undefined;
  /** The spans of time in which the parameters of the enclosing definitions and loops were made. */
  readonly headers: { readonly from: number; readonly to: number }[] = [];

  /** The parameter list that has this size, if any. */
  headerOf({ time }: SizeVariable) {
    return this.headers.find(({ from, to }) => time > from && time <= to);
  }

  typeVariable(span: Span, name = "t"): TypeVariable {
    const variable = new TypeVariable(name, span, ++this.time);
    this.typeVariables.push(variable);
    return variable;
  }

  anyType(span: Span): Type {
    return named(this.typeVariable(span));
  }

  overloaded(span: Span, overloading: Overloading): Type {
    const variable = this.typeVariable(span);
    variable.overloading = overloading;
    return named(variable);
  }

  rest(span: Span, kind: Row["kind"]) {
    const variable = this.typeVariable(span, kind);
    variable.isRest = true;
    return named(variable);
  }

  sizeVariable(span: Span, origin: string, name = ""): SizeVariable {
    const variable = new SizeVariable(name, span, ++this.time);
    variable.origin = origin;
    return variable;
  }

  unknownSize(span: Span, origin: string): UnknownSize {
    const variable = new UnknownSize(`k${subscript(++this.unknownSizes)}`, span, ++this.time);
    variable.origin = origin;
    return variable;
  }

  local(name: string, span: Span): Local {
    return new Local(name, span, ++this.time);
  }

  /** The same type with a new variable for every dimension of its values. */
  withAnySizes(type: Type, make: (size: Size) => Size, onVariable = (variable: Type) => variable): Type {
    const resolved = resolve(type);
    if (variableOf(resolved)) return onVariable(resolved);
    if (resolved.kind === "function") return resolved;
    const onType = resolved.kind === "abstract" ? resolve : (part: Type) => this.withAnySizes(part, make, onVariable);
    return mapChildren(resolved, onType, make);
  }

  /** Makes `actual`, the type of the expression at `span`, fit `expected`. */
  unify(expected: Type, actual: Type, span: Span, ignoresSizes = false): Clash | undefined {
    this.site = { span, type: actual };
    return this.types(expected, actual, ignoresSizes ? byShape : exactly);
  }

  private types(wanted: Type, given: Type, mode: Mode): Clash | undefined {
    const [expected, actual] = [resolve(wanted), resolve(given)];
    if (expected === actual) return undefined;
    if (actual.kind === "exists") {
      const sizes = actual.sizes.map((size) => this.arbitrary(size));
      const opened = renameSizes(actual.type, actual.sizes, sizes);
      return this.types(expected, opened, { ...mode, bound: [...mode.bound, ...sizes] });
    }
    if (expected.kind === "exists") {
      const sizes = expected.sizes.map(({ span }) => this.sizeVariable(span, "this size"));
      for (const size of sizes) size.time = Infinity;
      const opened = renameSizes(expected.type, expected.sizes, sizes);
      return this.types(opened, actual, { ...mode, bound: [...mode.bound, ...sizes] });
    }
    const [left, right] = [variableOf(expected), variableOf(actual)];
    if (left && left === right) return undefined;
    if (left && !(right && right.time > left.time)) return this.solve(left, actual, mode, Arbitrary);
    if (right) return this.solve(right, expected, mode, SizeVariable);

    if (expected.kind === "array" && actual.kind === "array") {
      const outer = this.sizes(expected.size, actual.size, mode);
      const inner = this.types(expected.element, actual.element, mode);
      return inner?.kind === "sizes" ? (outer ?? inner) : (inner ?? outer);
    }
    if ((expected.kind === "record" || expected.kind === "sum") && actual.kind === expected.kind) {
      return this.rows(expected, actual, mode);
    }
    if (expected.kind === "function" && actual.kind === "function") return this.functions(expected, actual, mode);
    if (expected.kind === "abstract" && actual.kind === "abstract" && expected.name === actual.name) {
      return (
        each(expected.typeArguments, actual.typeArguments, (a, b) => this.types(a, b, exactly)) ??
        each(expected.sizeArguments, actual.sizeArguments, (a, b) => this.sizes(a, b, mode))
      );
    }
    const isSame = expected.kind === "parameter" && actual.kind === "parameter" && expected.name === actual.name;
    return isSame ? undefined : { kind: "types", expected, actual };
  }

  private arbitrary({ name, span }: Variable): Variable {
    return new Arbitrary(name, span, ++this.time);
  }

  private rows(expected: Row, actual: Row, mode: Mode): Clash | undefined {
    const [wanted, given] = [labelsOf(expected), labelsOf(actual)];
    const missing = [...wanted.keys()].filter((label) => !given.has(label));
    const extra = [...given.keys()].filter((label) => !wanted.has(label));
    if ((missing.length > 0 && !actual.rest) || (extra.length > 0 && !expected.rest)) {
      return {
        kind: "labels",
        of: expected.kind,
        missing: actual.rest ? [] : missing,
        extra: expected.rest ? [] : extra,
      };
    }
    if (expected.rest?.name !== actual.rest?.name) {
      const rest = expected.rest && actual.rest && this.rest(expected.rest.name.span, expected.kind);
      const clash =
        (expected.rest && this.types(expected.rest, only(actual, extra, rest), mode)) ??
        (actual.rest && this.types(only(expected, missing, rest), actual.rest, mode));
      if (clash) return clash;
    } else if (missing.length + extra.length > 0) {
      return { kind: "labels", of: expected.kind, missing, extra };
    }
    for (const label of wanted.keys()) {
      if (!given.has(label)) continue;
      const [a, b] = [partsAt(expected, label), partsAt(actual, label)];
      if (a.length !== b.length) return { kind: "payload", constructor: label, expected: a.length, actual: b.length };
      const clash = each(a, b, (x, y) => this.types(x, y, mode));
      if (clash) return clash;
    }
    return undefined;
  }

  private functions(expected: FunctionType, actual: FunctionType, mode: Mode): Clash | undefined {
    if (actual.consumes && !expected.consumes) return { kind: "consumes" };
    const clash = this.types(actual.parameter, expected.parameter, { ...mode, ignoresSizes: false });
    if (clash) return "actual" in clash && clash.kind !== "payload" ? swapped(clash) : clash;
    const name = expected.name ?? actual.name;
    const argument = name && this.arbitrary(name);
    const resultOf = (type: FunctionType) =>
      type.name && argument ? renameSizes(type.result, [type.name], [argument]) : type.result;
    const inner = argument ? { ...mode, bound: [...mode.bound, argument] } : mode;
    return (
      this.types(resultOf(expected), resultOf(actual), inner) ??
      (isAsFresh(actual.fresh, expected.fresh, expected.result) ? undefined : { kind: "fresh" })
    );
  }

  private sizes(expected: Size, actual: Size, mode: Mode): Clash | undefined {
    if (mode.ignoresSizes) return undefined;
    let problem: Clash | undefined;
    const unify = (wanted: Size, given: Size): boolean => {
      const [a, b] = [bareSize(wanted), bareSize(given)];
      const [left, right] = [sizeVariableOf(a), sizeVariableOf(b)];
      if (a === b || (left && left === right)) return true;
      if (left && !(right && right.time > left.time)) problem = this.solveSize(left, b);
      else if (right) problem = this.solveSize(right, a);
      else return similarSizes(a, b, unify);
      return !problem;
    };
    if (unify(expected, actual)) return undefined;
    return problem?.kind === "scope" && !(problem.name instanceof UnknownSize)
      ? problem
      : { kind: "sizes", expected, actual };
  }

  solveSize(variable: SizeVariable, size: Size): Clash | undefined {
    const clash = this.admit(variable, (scan) => scan.size(size));
    if (clash) return clash;
    variable.solution = resolveSize(size);
    variable.solvedBy = this.site;
    return undefined;
  }

  /** The bound sizes of class `Hidable` may be hidden: those whose hiding loses knowledge, and does not invent it. */
  private solve(variable: TypeVariable, type: Type, mode: Mode, Hidable: typeof Arbitrary): Clash | undefined {
    let parts = 0;
    if (anyPart(type, () => ++parts > largestType)) return { kind: "huge" };
    let solution = type;
    if (variable.mayHideSizes && mode.bound.length > 0) {
      const isBound = (size: Variable) => size instanceof Hidable && mode.bound.includes(size);
      const hidden = hide(type, isBound, ({ span }) => this.unknownSize(span, "hidden"));
      solution = exists(hidden.sizes, hidden.type);
    }
    const clash =
      (variable.overloading && this.overload(solution, variable.overloading)) ??
      (variable.needsEquality ? this.requireEquality(solution) : undefined) ??
      this.restrict(solution, variable.lifting, variable.liftingReason) ??
      (solution.kind === "primitive" ? undefined : this.admit(variable, (scan) => scan.type(solution)));
    if (clash) return clash;
    if (!variable.mayHideSizes) forbidHiding(solution);
    variable.solution = solution;
    return undefined;
  }

  /** Checks that a solution is in scope at a variable and does not hold it, and makes its variables as old. */
  private admit(variable: SizeVariable | TypeVariable, walk: (scan: Rewriter) => unknown): Clash | undefined {
    const header = variable instanceof SizeVariable ? this.headerOf(variable) : undefined;
    let clash: Clash | undefined;
    const check = (name: Variable | TypeName) => {
      if (name instanceof TypeVariable || name instanceof SizeVariable) {
        if (name === variable) clash = { kind: "circular" };
        name.time = Math.min(name.time, variable.time);
      } else if (name instanceof Local || name instanceof LocalType || name instanceof Arbitrary) {
        if (name.time > variable.time) clash ??= { kind: "scope", name };
      } else if (header && name instanceof UnknownSize && name.time > header.to) {
        clash ??= { kind: "scope", name };
      }
    };
    walk(visitor(check, check));
    return clash;
  }

  overload(type: Type, overloading: Overloading): Clash | undefined {
    const resolved = resolve(type);
    if (resolved.kind === "primitive" && overloading.types.includes(resolved.name)) return undefined;
    const variable = variableOf(resolved);
    const common = variable && intersect(variable.overloading ?? overloading, overloading);
    if (!variable || !common) return { kind: "overloading", overloading, type };
    variable.overloading = common;
    return undefined;
  }

  /** Requires that a type be lifted no further than `lifting`. `reason` names what it is the type of. */
  restrict(type: Type, lifting: Lifting, reason: string): Clash | undefined {
    if (lifting === "full") return undefined;
    return everyPart(type, (part) => {
      const variable = variableOf(part);
      if (variable && exceeds(variable.lifting, lifting)) {
        variable.lifting = lifting;
        variable.liftingReason = reason;
        variable.mayHideSizes &&= lifting !== "plain";
      }
      return exceeds(ownLifting(part), lifting) ? { kind: "lifting", reason, type: part } : undefined;
    });
  }

  requireEquality(type: Type): Clash | undefined {
    return everyPart(type, (part) => {
      const variable = variableOf(part);
      if (variable) variable.needsEquality = true;
      const isOpaque = part.kind === "function" || part.kind === "abstract" || part.kind === "parameter";
      return isOpaque && !variable ? { kind: "equality", type: part } : undefined;
    });
  }

  /** The type of one use of a polymorphic name. */
  instantiate(scheme: Scheme, name: string, span: Span) {
    const types = new Map<TypeName, Type>();
    const sizes = new Map<Variable, Size>();
    for (const parameter of scheme.typeParameters) {
      const variable = this.typeVariable(span, parameter.name);
      variable.lifting = parameter.lifting;
      variable.liftingReason = `the type \`${parameter.name}\` of \`${name}\``;
      variable.mayHideSizes = parameter.lifting !== "plain";
      types.set(parameter, named(variable));
    }
    for (const parameter of scheme.sizeParameters) {
      const origin = parameter.name ? `the size \`${parameter.name}\` of \`${name}\`` : `a size of \`${name}\``;
      sizes.set(parameter, sizeOf(this.sizeVariable(span, origin, parameter.name)));
    }
    const type = substitute(scheme.type, sizes, types);
    return { type, typeArguments: [...types.values()], sizeArguments: [...sizes.values()] };
  }
}

/** How lifted a resolved type is, apart from its components. */
function ownLifting(type: Type): Lifting {
  if (type.kind === "parameter" || type.kind === "abstract") return type.name.lifting;
  return type.kind === "function" ? "full" : type.kind === "exists" ? "size" : "plain";
}

function everyPart(type: Type, test: (part: Type) => Clash | undefined): Clash | undefined {
  const resolved = resolve(type);
  let clash = test(resolved);
  if ((resolved.kind === "record" || resolved.kind === "sum") && resolved.rest) clash ??= test(resolved.rest);
  for (const component of componentsOf(resolved)) clash ??= everyPart(component, test);
  return clash;
}

function forbidHiding(type: Type): void {
  everyPart(type, (part) => {
    const variable = variableOf(part);
    if (variable) variable.mayHideSizes = false;
    return undefined;
  });
}

function each<T>(left: readonly T[], right: readonly T[], test: (a: T, b: T) => Clash | undefined): Clash | undefined {
  let clash: Clash | undefined;
  for (let position = 0; position < left.length; position++) clash ??= test(left[position], right[position]);
  return clash;
}

const swapped = (clash: Clash & { kind: "types" | "sizes" }): Clash =>
  clash.kind === "types"
    ? { kind: "types", expected: clash.actual, actual: clash.expected }
    : { kind: "sizes", expected: clash.actual, actual: clash.expected };

const partsAt = (row: Row, label: string): readonly Type[] =>
  row.kind === "record" ? [row.fields.get(label)!] : row.constructors.get(label)!;

function only(row: Row, labels: readonly string[], rest: Row["rest"]): Type {
  if (rest && labels.length === 0) return rest;
  const pick = <T>(map: ReadonlyMap<string, T>) => new Map(labels.map((label) => [label, map.get(label)!]));
  return row.kind === "record"
    ? { kind: "record", fields: pick(row.fields), rest }
    : { kind: "sum", constructors: pick(row.constructors), rest };
}

function intersect(a: Overloading, b: Overloading): Overloading | undefined {
  if (a === b) return a;
  const types = a.types.filter((type) => b.types.includes(type));
  if (types.length === 0) return undefined;
  return types.length === a.types.length
    ? a
    : types.length === b.types.length
      ? b
      : { types, description: "an integer" };
}

/** Whether a result marked `given` keeps the promise of one marked `promised`. */
function isAsFresh(given: Uniqueness, promised: Uniqueness, type: Type): boolean {
  if (given === true || promised === false) return true;
  const resolved = resolve(type);
  if (resolved.kind === "exists") return isAsFresh(given, promised, resolved.type);
  if (resolved.kind !== "record") return !canAlias(resolved);
  return [...resolved.fields].every(([field, part]) =>
    isAsFresh(uniquenessOf(given, field), uniquenessOf(promised, field), part),
  );
}
