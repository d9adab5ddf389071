/** Questions about the shape of sweeps, and common ways to make them, shared by the passes. */
import type { Aliases } from "./aliases.ts";
import type { Builder } from "./builder.ts";
import {
  type Accumulate,
  type Atom,
  type Block,
  i64,
  is,
  isArray,
  type Operator,
  type Prefix,
  reducedCount,
  sameAtom,
  type Selection,
  type Statement,
  type Sweep,
  type Variable,
} from "./ir.ts";
import { contains, forEachStatement, someStatement } from "./traverse.ts";

export const prefixOf = (sweep: Sweep): Statement<Prefix> | undefined =>
  sweep.body.statements.find((statement) => is(statement, "prefix"));

/** Its iterations know nothing of each other, though they may write to targets. */
export const isIndependent = (sweep: Sweep): boolean => sweep.reductions.length === 0 && !prefixOf(sweep);

export const isMap = (statement: Statement): statement is Statement<Sweep> =>
  is(statement, "sweep") &&
  isIndependent(statement.operation) &&
  statement.operation.targets.length + writesOutside([statement]).length === 0;

export const hasParallelism = (statements: readonly Statement[]): boolean =>
  someStatement(statements, ({ operation }) => operation.kind === "sweep" && !operation.sequential);

export const hasLoops = (statements: readonly Statement[]): boolean => contains(statements, "loop", "sweep", "call");

export function operatorsOf(sweep: Sweep): Operator[] {
  const prefix = prefixOf(sweep);
  return prefix ? [...sweep.reductions, prefix.operation.operator] : [...sweep.reductions];
}

/** The writes to targets that no sweep among the statements owns, or with `orOwn`, that no inner sweep owns. */
export function writesOutside(statements: readonly Statement[], orOwn = false): Statement<Accumulate>[] {
  const owned = new Set<Variable>();
  const writes: Statement<Accumulate>[] = [];
  forEachStatement(statements, (statement) => {
    if (is(statement, "sweep") && !(orOwn && statements.includes(statement))) {
      for (const target of statement.operation.targets) owned.add(target);
    }
    if (is(statement, "accumulate") && !statement.operation.targets.every((target) => owned.has(target))) {
      writes.push(statement);
    }
  });
  return writes;
}

/** A bounded amount of scalar work, without writes: it costs little to do again. */
export function isLight({ operation, results }: Statement): boolean {
  switch (operation.kind) {
    case "primitive":
    case "assert":
    case "index":
    case "slice":
    case "permute":
    case "reshape":
    case "opaque":
      return true;
    case "branch":
      return !results.some(isArray) && [operation.whenTrue, operation.whenFalse].every(isLightBlock);
    default:
      return false;
  }
}

const isLightBlock = (block: Block) => block.statements.every(isLight);

/** The indices in an array of an element of a selection from it. Dimensions past the selection are taken whole. */
export function selectedPlace(b: Builder, array: Atom, selection: Selection, indices: readonly Atom[]): Atom[] {
  let next = 0;
  return array.shape.map((_, at) => {
    const part = selection[at];
    if (!part) return indices[next++];
    return part.kind === "range" ? b.add(part.start, b.multiply(indices[next++], part.stride)) : part;
  });
}

/** Whether a statement can be run again later. A read cannot, if the array is overwritten in between. */
export function isRepeatable(statement: Statement, aliases: Aliases): boolean {
  const readsConsumed = (inner: Statement) => is(inner, "index") && aliases.isEverConsumed(inner.operation.array);
  return isLight(statement) && !someStatement([statement], readsConsumed);
}

/** Consumes `array`, and writes `value` to a selection of it, by a nest of sweeps. An array can be combined into it. */
export function writeArray(b: Builder, array: Variable, selection: Selection, value: Atom, by?: Operator): Variable {
  if (!isArray(value)) return b.update(array, selection, value);
  const [updated] = b.sweep({ width: value.shape[0], targets: [array] }, (first) => {
    b.tabulate(value.shape.slice(1), (rest) => {
      const indices = [first, ...rest];
      b.accumulate([array], selectedPlace(b, array, selection, indices), [b.index(value, indices)], by);
      return [];
    });
    return [];
  });
  return updated;
}

/** The position in row-major order of an element of an array of the given shape. */
export const ravel = (b: Builder, indices: readonly Atom[], shape: readonly Atom[]): Atom =>
  indices.reduce((position, index, at) => b.add(b.multiply(position, shape[at]), index), i64(0));

/** The indices of an array of the given shape that come at a position in row-major order. */
export function unravel(b: Builder, position: Atom, shape: readonly Atom[]): Atom[] {
  const indices: Atom[] = [];
  let rest = position;
  for (const size of shape.slice(1).reverse()) {
    indices.unshift(b.primitive("rem", rest, size));
    rest = b.primitive("quot", rest, size);
  }
  return [rest, ...indices];
}

/** Writes a scalar, or each element of an array, to a target of an enclosing sweep. */
export function writeElements(b: Builder, target: Variable, indices: readonly Atom[], value: Atom): void {
  b.tabulate(value.shape, (inner) => {
    b.accumulate([target], [...indices, ...inner], [b.index(value, inner)]);
    return [];
  });
}

/** A row that is a view, or comes from outside the current block, has to be copied into a sweep's result. */
export function ownRow(b: Builder, row: Atom): Atom {
  const isMadeHere = (array: Atom): boolean => {
    const operation = b.definitions.operation(array);
    if (operation?.kind === "reshape") return isMadeHere(operation.array);
    return b.depthOf(array) === b.depth && operation?.kind !== "slice" && operation?.kind !== "permute";
  };
  return !isArray(row) || isMadeHere(row) ? row : b.copy(row);
}

/** Whether a parallel sweep does nothing but reduce. */
export const reducedOnly = (statement: Statement<Sweep>): boolean =>
  !statement.operation.sequential &&
  statement.results.length > 0 &&
  statement.results.length === reducedCount(statement.operation) &&
  !prefixOf(statement.operation) &&
  writesOutside([statement]).length === 0;

/** The indices in shape `to` of the element that has these indices in shape `from`, the two being reshapes of each other. */
export function reindex(b: Builder, indices: readonly Atom[], from: readonly Atom[], to: readonly Atom[]): Atom[] {
  let shared = 0;
  const isShared = (count: number) => sameAtom(from[from.length - count], to[to.length - count]);
  while (shared + 1 < Math.min(from.length, to.length) && isShared(shared + 1)) shared++;
  const leading = indices.slice(0, indices.length - shared);
  return [...unravel(b, ravel(b, leading, from), to.slice(0, to.length - shared)), ...indices.slice(leading.length)];
}
