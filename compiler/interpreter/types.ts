/** Types at run time. They are consulted only where a value cannot speak for itself, as when an array is empty. */
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { Size, Type, Variable } from "../types/tree.ts";
import { scalars } from "../types/types.ts";
import { arrayLike, build, checkLength } from "./arrays.ts";
import { compile } from "./expressions.ts";
import { Frame, homeOf, memoised, Scope, type Code, type Environment } from "./scopes.ts";
import { ArrayValue, Sum, toNumber, type Value } from "./values.ts";

/** A type, with what the names in it stand for. */
export interface LiveType extends Environment {
  readonly type: Type;
}

export interface LiveSize extends Environment {
  readonly size: Size;
}

export const live = (type: Type, { scope, frame }: Environment): LiveType => ({ type, scope, frame });

/** What is known of a type before its routine runs: the parameters are opaque. */
export const beforeRunning = (type: Type, scope: Scope): LiveType => ({ type, scope, frame: new Frame(0) });

/** Looks through parameters and abstract types, as far as they are known, but not through the parameters of `keep`. */
export function unfold(given: LiveType, keep?: Frame): LiveType {
  const { type, scope, frame } = given;
  if (type.kind === "exists") return unfold(live(type.type, given), keep);
  if (type.kind === "parameter") {
    const binding = scope.lookUp(type.name);
    if (binding?.kind !== "parameter" || frame === keep) return given;
    const { instantiation } = homeOf(binding, given);
    return instantiation ? unfold(live(instantiation.typeArguments[binding.position], instantiation), keep) : given;
  }
  if (type.kind !== "abstract") return given;
  const { machine, instance, name } = scope.routine;
  const resolved = instance.type(type.name);
  if (typeof resolved === "string") return given;
  const { definition } = resolved;
  const inside = memoised(machine.typeScopes, resolved.instance, definition, () => {
    const inside = Scope.outermost(machine, resolved.instance, name);
    definition.typeParameters.forEach((parameter, position) => inside.bindParameter(parameter, position));
    definition.sizeParameters.forEach((parameter, position) => inside.bindParameter(parameter, position));
    return inside;
  });
  const instantiation = { typeArguments: type.typeArguments, sizeArguments: type.sizeArguments, scope, frame };
  const insideFrame = new Frame(inside.routine.slotCount, undefined, instantiation);
  return unfold({ type: definition.type, scope: inside, frame: insideFrame }, keep);
}

export function primitiveOf(given: LiveType): PrimitiveType | undefined {
  const { type } = unfold(given);
  return type.kind === "primitive" ? type.name : undefined;
}

/** Thrown by the use of a size that only a value could tell, and that none has. */
export const unknownSize = new Error("a size is used before it is known");

/** The expression is evaluated in a frame of its own, as it may bind sizes. */
export function evaluateSize({ size, scope, frame }: LiveSize): Value {
  const codes = (scope.sizes ??= new Map<Size, Code>());
  if (!codes.has(size)) {
    const noted = scope.lookUp(size);
    const inside = scope.nested();
    const code: Code =
      noted?.kind === "slot"
        ? (frame) => homeOf(noted, { scope: inside, frame }).slots[noted.slot]
        : compile(size, inside);
    codes.set(size, (outer) => code(new Frame(inside.routine.slotCount, outer)));
  }
  return codes.get(size)!(frame);
}

export function sizeIfKnown(size: LiveSize): number | undefined {
  const { machine } = size.scope.routine;
  const { top } = machine;
  try {
    return toNumber(evaluateSize(size));
  } catch (error) {
    if (error !== unknownSize) throw error;
    machine.top = top;
    return undefined;
  }
}

/** A value with the sizes of the type, where an unknown size is 0. Unless it `isFilled` with zeros, do not read it. */
export function sampleOf(given: LiveType, isFilled = false): Value {
  const here = unfold(given);
  const { type, scope, frame } = here;
  const inner = (part: Type) => sampleOf(live(part, here), isFilled);
  switch (type.kind) {
    case "array": {
      const length = sizeIfKnown({ size: type.size, scope, frame }) ?? 0;
      if (length < 0) checkLength(length);
      const row = inner(type.element);
      return isFilled
        ? build(
            length,
            () => row,
            () => row,
          )
        : arrayLike(length, row);
    }
    case "record":
      return [...type.fields.values()].map(inner);
    case "sum": {
      const samples = [...type.constructors.values()].map((payload) => payload.map(inner));
      return new Sum(0, samples[0], samples);
    }
    default:
      return type.kind === "primitive" && type.name === "bool" ? false : 0;
  }
}

/** The way from a value to one of the arrays in it. A number picks a field, a constructor or a part of a payload. */
export type Path = readonly (number | "row")[];

export interface Dimension extends LiveSize {
  readonly path: Path;
}

/** The dimensions that can be read from a value of the type, but for those within its own frame's type parameters. */
export function dimensionsOf(whole: LiveType): Dimension[] {
  const found: Dimension[] = [];
  function visit(given: LiveType, path: Path): void {
    const here = unfold(given, whole.frame);
    const { type, scope, frame } = here;
    const visitAll = (parts: Iterable<Type>, path: Path) => {
      let position = 0;
      for (const part of parts) visit(live(part, here), [...path, position++]);
    };
    if (type.kind === "array") {
      found.push({ ...argumentFor({ size: type.size, scope, frame }, whole.frame), path });
      visit(live(type.element, here), [...path, "row"]);
    } else if (type.kind === "record") visitAll(type.fields.values(), path);
    else if (type.kind === "sum")
      [...type.constructors.values()].forEach((parts, tag) => visitAll(parts, [...path, tag]));
  }
  visit(whole, []);
  return found;
}

/** Looks through the size parameters of abstract types. */
function argumentFor(given: LiveSize, outermost: Frame): LiveSize {
  const { size, scope, frame } = given;
  const binding = size.kind === "name" && frame !== outermost ? scope.lookUp(size.variable) : undefined;
  if (binding?.kind !== "parameter") return given;
  const { sizeArguments, ...environment } = frame.instantiation!;
  return argumentFor({ size: sizeArguments[binding.position], ...environment }, outermost);
}

export function lengthAt(whole: Value, path: Path): number {
  let value = whole;
  for (const step of path) {
    if (step === "row") value = (value as ArrayValue).rowSample;
    else if (value instanceof Sum) value = step === value.tag ? value.payload : value.samples[step];
    else value = (value as readonly Value[])[step];
  }
  return (value as ArrayValue).length;
}

/** Stores a value, or what it tells, in a frame. */
export type Binder = (frame: Frame, value: Value) => void;

/** Binds each size that passes the test to the first dimension of the type that is exactly that size. */
function bindDimensions(type: Type, scope: Scope, keyOf: (size: Size) => Size | Variable | undefined) {
  if (type.kind === "primitive") return undefined;
  const whole = beforeRunning(type, scope);
  const reads: { slot: number; path: Path }[] = [];
  for (const { size, frame, path } of dimensionsOf(whole)) {
    const key = frame === whole.frame ? keyOf(size) : undefined;
    if (key) reads.push({ slot: scope.bind(key, scalars.i64), path });
  }
  const binder: Binder = (frame, value) => {
    for (const { slot, path } of reads) frame.slots[slot] = lengthAt(value, path);
  };
  return reads.length > 0 ? binder : undefined;
}

/** Binds those of the variables that a value of the type shows, and takes them out of the set. */
export const readSizes = (unread: Set<Variable>, type: Type, scope: Scope): Binder | undefined =>
  bindDimensions(type, scope, (size) =>
    size.kind === "name" && unread.delete(size.variable) ? size.variable : undefined,
  );

export const noteSizes = (type: Type, scope: Scope): Binder | undefined =>
  bindDimensions(type, scope, (size) =>
    size.kind === "name" || size.kind === "literal" || scope.lookUp(size) ? undefined : size,
  );
