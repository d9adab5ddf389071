/** Forward mode by dual numbers, and reverse mode by a tape. */
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { Type } from "../types/tree.ts";
import { build } from "./arrays.ts";
import { accumulate, trackedBy, untracked } from "./derivatives.ts";
import type { Machine } from "./scopes.ts";
import { live, unfold, type LiveType } from "./types.ts";
import { apply, Sum, Tracked, type ArrayValue, type Differentiation, type Scalar, type Value } from "./values.ts";

/** `other` is the scalar in the same place of a second value, if there is one and it holds the same constructors. */
type Change = (scalar: Scalar, type: PrimitiveType, other: Scalar | undefined) => Scalar;

/** A new value with each scalar changed. */
function mapScalars(given: LiveType, value: Value, change: Change, other?: Value): Value {
  const here = unfold(given);
  const { type } = here;
  const mapAll = (types: Iterable<Type>, values: readonly Value[], others?: readonly Value[]) =>
    [...types].map((part, at) => mapScalars(live(part, here), values[at], change, others?.[at]));
  switch (type.kind) {
    case "primitive":
      return change(value as Scalar, type.name, other as Scalar | undefined);
    case "array": {
      const [array, second, row] = [
        value as ArrayValue,
        other as ArrayValue | undefined,
        unfold(live(type.element, here)),
      ];
      return build(
        array.length,
        (at) => mapScalars(row, array.at(at), change, second?.at(at)),
        () => array.rowSample,
      );
    }
    case "record":
      return mapAll(type.fields.values(), value as Value[], other as Value[] | undefined);
    case "sum": {
      const { tag, payload, samples } = value as Sum;
      const others = other instanceof Sum && other.tag === tag ? other.payload : undefined;
      return new Sum(tag, mapAll([...type.constructors.values()][tag], payload, others), samples);
    }
    default:
      return value;
  }
}

const primalsOf = (by: Differentiation, type: LiveType, value: Value): Value =>
  mapScalars(type, value, (scalar) => untracked(by, scalar));

const derivativesOf = (by: Differentiation, type: LiveType, value: Value): Value =>
  mapScalars(
    type,
    value,
    (scalar, type) => (trackedBy(by, scalar) ? scalar.derivative : undefined) ?? (type === "bool" ? false : 0),
  );

function addAdjoints(by: Differentiation, type: LiveType, value: Value, adjoints: Value): void {
  const add: Change = (scalar, type, adjoint) => {
    if (trackedBy(by, scalar) && adjoint !== undefined) accumulate(scalar, type, untracked(by, adjoint));
    return scalar;
  };
  mapScalars(type, value, add, adjoints);
}

function within(machine: Machine, tape: Differentiation["tape"], run: (by: Differentiation) => Value) {
  const outer = machine.differentiation;
  const by = (machine.differentiation = { level: (outer?.level ?? 0) + 1, tape });
  const result = run(by);
  machine.differentiation = outer;
  return { by, result };
}

export function forwardMode(
  [f, x, tangent]: readonly Value[],
  [input, output]: readonly LiveType[],
  machine: Machine,
): Value {
  const { by, result } = within(machine, undefined, (by) =>
    apply(f, [mapScalars(input, x, (scalar, _, other) => new Tracked(by, scalar, other), tangent)]),
  );
  return [primalsOf(by, output, result), derivativesOf(by, output, result)];
}

export function reverseMode(
  [f, x, adjoint]: readonly Value[],
  [input, output]: readonly LiveType[],
  machine: Machine,
): Value {
  const tape: (() => void)[] = [];
  let start = x;
  const { by, result } = within(machine, tape, (by) => {
    start = mapScalars(input, x, (scalar) => new Tracked(by, scalar));
    return apply(f, [start]);
  });
  addAdjoints(by, output, result, adjoint);
  for (let at = tape.length - 1; at >= 0; at--) tape[at]();
  return [primalsOf(by, output, result), derivativesOf(by, input, start)];
}

export function withAdjoint(
  [f, back, x]: readonly Value[],
  [input, output]: readonly LiveType[],
  machine: Machine,
): Value {
  const by = machine.differentiation;
  if (!by?.tape) return apply(f, [x]);
  // Both are kept as copies, since the program may go on to update the originals.
  const start = mapScalars(input, x, (scalar) => scalar);
  const result = mapScalars(
    output,
    apply(f, [primalsOf(by, input, x)]),
    (scalar) => new Tracked(by, untracked(by, scalar)),
  );
  by.tape.push(() =>
    addAdjoints(by, input, start, apply(back, [primalsOf(by, output, result), derivativesOf(by, output, result)])),
  );
  return mapScalars(output, result, (scalar) => scalar);
}
