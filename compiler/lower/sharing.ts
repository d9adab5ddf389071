/**
 * Keeps module-level constants from being updated.
 *
 * The language lets a caller consume a function's result unless that aliases an argument. Yet a function may return a
 * constant, where its type is abstract or a closure holds it. Such a result is copied; a later pass drops the copy if
 * nothing updates it.
 */
import { type Atom, isArray, type Variable } from "../core/ir.ts";
import type { Lowering } from "./lowering.ts";
import { copy } from "./sweeps.ts";
import { atomsOf, mapAtoms, tuple, type Value } from "./values.ts";

/** For each array that has been asked about, the arrays of constants whose memory it may share. */
export type Sharing = Map<Variable, readonly Variable[]>;

function sharedBy(lowering: Lowering, atom: Atom): readonly Variable[] {
  if (!isArray(atom)) return [];
  const { sharing, b } = lowering;
  const array = b.definitions.base(atom);
  const shared = sharing.get(b.foreign.get(array) ?? array) ?? sharedByAny(lowering, sourcesOf(lowering, array));
  sharing.set(array, shared);
  return shared;
}

const sharedByAny = (lowering: Lowering, atoms: readonly Atom[]): Variable[] => [
  ...new Set(atoms.flatMap((atom) => sharedBy(lowering, atom))),
];

/** The arrays that one which is no view may turn out to be. */
function sourcesOf({ b }: Lowering, array: Variable): readonly Atom[] {
  const statement = b.definitions.statement(array);
  if (!statement) return [];
  const { operation, results } = statement;
  switch (operation.kind) {
    case "opaque":
      return [operation.value];
    case "branch":
      return [operation.whenTrue, operation.whenFalse].map((side) => side.results[results.indexOf(array)]);
    case "loop":
      // An iteration may pass one parameter on as another.
      return [...operation.initial, ...operation.body.results].filter(({ element }) => element === array.element);
    default:
      return [];
  }
}

/** The arrays were made for a constant. */
export function noteConstant({ sharing, entry }: Lowering, made: readonly Variable[]): void {
  for (const array of made) if (isArray(array)) sharing.set(array, [entry.definitions.base(array)]);
}

/** The results of a call may be its arguments. */
export function noteCall(lowering: Lowering, results: readonly Variable[], args: readonly Atom[]): void {
  const shared = sharedByAny(lowering, args);
  for (const result of results.filter(isArray)) {
    lowering.sharing.set(
      result,
      shared.filter(({ element }) => element === result.element),
    );
  }
}

/** A function's result, with a copy of each array that may share a constant's memory where no argument does. */
export function unshared(lowering: Lowering, result: Value, args: readonly Value[]): Value {
  if (lowering.sharing.size === 0) return result;
  const isExpected = (constant: Variable) => sharedByAny(lowering, atomsOf(tuple(args))).includes(constant);
  return mapAtoms(result, (atom) => (sharedBy(lowering, atom).every(isExpected) ? atom : copy(lowering, atom)));
}
