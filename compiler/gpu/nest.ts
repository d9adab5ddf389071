/** Nests of maps: what kernel extraction works on. */
import type { Builder } from "../core/builder.ts";
import {
  type Atom,
  type Block,
  type Dimension,
  is,
  type Origin,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { isIndependent, isLight, ownRow } from "../core/sweeps.ts";
import { forEachStatement, freeIn, nestedIn, usesAny } from "../core/traverse.ts";
import { withoutDeadCode } from "../passes/dead-code.ts";

/**
 * `body` runs at every point of `space`. The nest yields its updated targets, then an array for each result of the
 * body. It is a template, made by the function's builder but not part of the function: each use copies it.
 */
export interface Nest {
  readonly space: readonly Dimension[];
  readonly targets: readonly Variable[];
  readonly body: Block;
  readonly fused: readonly Origin[];
}

export const widthsOf = (nest: Nest): Atom[] => nest.space.map(({ width }) => width);
export const indicesOf = (nest: Nest): Variable[] => nest.space.map(({ index }) => index);

export function makeNest(
  b: Builder,
  widths: readonly Atom[],
  targets: readonly Variable[],
  build: (indices: Variable[]) => readonly Atom[],
): Nest {
  const { space, body, fused } = b.iterations(widths, (indices) => build(indices).map((row) => ownRow(b, row)));
  return { space, targets, body: withoutDeadCode(body), fused };
}

/** Readies a rewriter to copy parts of a nest's body at the given indices, writing to the given targets. */
export function enter<Copier extends Rewriter>(
  copier: Copier,
  nest: Nest,
  indices: readonly Atom[],
  targets = nest.targets,
): Copier {
  copier.b.noteFused(nest.fused);
  copier.bind(indicesOf(nest), indices);
  copier.bind(nest.targets, targets);
  return copier;
}

export const copierAt = (b: Builder, nest: Nest, indices: readonly Atom[], targets = nest.targets): Rewriter =>
  enter(new Rewriter(b), nest, indices, targets);

export const freeInNest = (nest: Nest): Set<Variable> => freeIn({ bound: indicesOf(nest), block: nest.body });

/** Tells the host's atoms from those that the nest binds. */
export function invariantIn(nest: Nest): (atom: Atom) => boolean {
  const bound = new Set<Atom>(indicesOf(nest));
  forEachStatement(nest.body.statements, ({ results, operation }) => {
    for (const variable of results) bound.add(variable);
    for (const nested of nestedIn(operation)) for (const variable of nested.bound) bound.add(variable);
  });
  return (atom) => !bound.has(atom);
}

/** Whether a sweep can be a dimension of a nest. */
export const isDimension = (statement: Statement): statement is Statement<Sweep> =>
  is(statement, "sweep") && isIndependent(statement.operation) && !statement.operation.sequential;

/**
 * Takes inner maps into the space for as long as each is all that its body does, but for a little scalar work, which
 * moves inside. A map under a condition counts too, as when a scatter writes a row.
 */
export function deepened(nest: Nest): Nest {
  const heavy = nest.body.statements.filter((statement) => !isLight(statement));
  const found = heavy.length === 1 ? innerDimension(heavy[0]) : undefined;
  if (!found || !invariantIn(nest)(found.map.operation.width)) return nest;
  const { map, body } = found;
  const positions = nest.body.results.map((result) => map.results.findIndex((own) => own === result));
  const made = new Set(map.results);
  if (positions.includes(-1) || nest.body.statements.some((statement) => usesAny(statement, made))) return nest;
  const rows = positions.map((at) => map.operation.body.results[at]);
  const deeper = {
    space: [...nest.space, { index: map.operation.index, width: map.operation.width }],
    targets: nest.targets,
    body: { statements: [...nest.body.statements.filter(isLight), ...body], results: rows },
    fused: [...nest.fused, map.origin, ...map.operation.fused],
  };
  const isInvariant = invariantIn(deeper);
  return rows.every((row) => row.shape.every(isInvariant)) ? deepened(deeper) : nest;
}

/** The map that a statement amounts to, and the statements that take its place once it is a dimension. */
export function innerDimension(
  statement: Statement,
): { map: Statement<Sweep>; body: readonly Statement[] } | undefined {
  if (isDimension(statement) && statement.operation.targets.length === 0) {
    return { map: statement, body: statement.operation.body.statements };
  }
  if (!is(statement, "branch") || statement.results.length > 0) return undefined;
  const { whenTrue, whenFalse } = statement.operation;
  const last = whenTrue.statements.at(-1);
  const before = whenTrue.statements.slice(0, -1);
  const inner = last && whenFalse.statements.length === 0 && before.every(isLight) ? innerDimension(last) : undefined;
  if (!inner) return undefined;
  const guarded = { statements: [...before, ...inner.body], results: [] };
  return { map: inner.map, body: [{ ...statement, operation: { ...statement.operation, whenTrue: guarded } }] };
}
