/**
 * Flattening: runs an irregular nest, whose iterations have sweeps and arrays of different sizes, with all of its
 * parallelism and no more memory than its arrays add up to.
 *
 *   map (\n -> sum (iota n)) ns    =>    one segmented scan over all the elements of all the iotas
 *
 * The body is taken a statement at a time. Each becomes ordinary sweeps on the host, which are extracted in their turn.
 */
import { Aliases, previousVersion } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import { asArray, type Atom, type Block, is, isArray, type Statement } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { isRepeatable, operatorsOf, ownRow, prefixOf, ravel, unravel } from "../core/sweeps.ts";
import { canFail, contains, freeVariables, nestedIn, someStatement, usedByOperator } from "../core/traverse.ts";
import { invariantIn, type Nest, widthsOf } from "../gpu/nest.ts";
import { liftBranch, liftLoop } from "./control.ts";
import { Lifted } from "./lifted.ts";
import { viewOf } from "./segments.ts";
import { liftSweep } from "./sweeps.ts";

/** Gives nothing if the nest is regular, or holds a sweep that has no segmented form. */
export function flattening(b: Builder, nest: Nest): (() => readonly Atom[]) | undefined {
  const flattener = new Flattener(b, nest);
  const { statements } = nest.body;
  return statements.some((each) => flattener.isIrregular(each)) && flattener.canLift(statements)
    ? () => flattener.run()
    : undefined;
}

class Flattener {
  private readonly b: Builder;
  private readonly nest: Nest;
  private readonly aliases: Aliases;
  private readonly isInvariant: (atom: Atom) => boolean;

  constructor(b: Builder, nest: Nest) {
    this.b = b;
    this.nest = nest;
    this.aliases = new Aliases(nest.body.statements);
    this.isInvariant = invariantIn(nest);
  }

  isIrregular(statement: Statement): boolean {
    return someStatement([statement], ({ operation, results }) => {
      if (operation.kind === "sweep" && !operation.sequential && !this.isInvariant(operation.width)) return true;
      const isView = ["slice", "permute", "reshape", "opaque"].includes(operation.kind);
      return (
        !isView &&
        results.some((result) => !result.shape.every(this.isInvariant) && !previousVersion(this.b.definitions, result))
      );
    });
  }

  canLift(statements: readonly Statement[]): boolean {
    return statements.every((statement) => {
      if (!this.isIrregular(statement)) return true;
      if (!is(statement, "sweep"))
        return nestedIn(statement.operation).every(({ block }) => this.canLift(block.statements));
      const { operation } = statement;
      const readsTargets = operation.sequential && contains([statement], "opaque");
      const operands = operatorsOf(operation).flatMap(usedByOperator);
      return (
        !readsTargets && operands.every(this.isInvariant) && !(prefixOf(operation) && operation.reductions.length > 0)
      );
    });
  }

  run(): readonly Atom[] {
    const { b, nest } = this;
    const widths = widthsOf(nest);
    const lifted = new Lifted(b, b.multiply(...widths), new Map(nest.targets.map((target) => [target, target])));
    nest.space.forEach(({ index }, at) => lifted.scalars.set(index, (iteration) => unravel(b, iteration, widths)[at]));
    this.lift(lifted, nest.body);
    const arrays = b.tabulate(widths, (indices) => {
      const iteration = ravel(b, indices, widths);
      return lifted.valuesAt(iteration, nest.body.results).map((row) => ownRow(b, row));
    });
    return [...lifted.targets.values(), ...arrays];
  }

  private readonly lift = (lifted: Lifted, { statements }: Block): void => {
    const { b } = this;
    const { origin } = b;
    for (const statement of statements) {
      b.origin = statement.origin;
      const { results } = statement;
      if (isRepeatable(statement, this.aliases)) {
        for (const result of results) lifted.recipes.set(result, statement);
        if (canFail([statement])) this.regular(lifted, statement, []);
      } else if (!this.isIrregular(statement)) this.regular(lifted, statement, results);
      else if (is(statement, "sweep")) liftSweep(lifted, statement);
      else if (is(statement, "branch")) liftBranch(lifted, statement, this.lift);
      else if (is(statement, "loop")) liftLoop(lifted, statement, this.lift);
      else lifted.arrays.set(results[0], lifted.allocate(results[0], lifted.segments(results[0].shape)));
    }
    b.origin = origin;
  };

  /** A map over the iterations. Arrays of varying size can only be updated there, which happens in place. */
  private regular(lifted: Lifted, statement: Statement, results: Statement["results"]): void {
    const { b } = this;
    const updated = results.filter((result) => isArray(result) && !result.shape.every(this.isInvariant));
    const rows = results.filter((result) => !updated.includes(result));
    const before = updated.map((result) => asArray(previousVersion(b.definitions, result) ?? result));
    const places = before.map((array) => lifted.writable(array));
    const data = places.map((place) => place.data);
    const arrays = lifted.sweep(lifted.count, data, (iteration) => {
      const copier = lifted.enter(new Rewriter(b), iteration, freeVariables(statement));
      copier.bind(
        before,
        places.map((place, at) =>
          viewOf(b, { ...place, data: b.opaque(place.data) }, iteration, copier.atoms(before[at].shape)),
        ),
      );
      copier.statement(statement);
      copier.atoms(updated).forEach((array, at) => b.accumulate([data[at]], [], [array]));
      return copier.atoms(rows).map((row) => ownRow(b, row));
    });
    updated.forEach((array, at) => lifted.arrays.set(array, { ...places[at], data: arrays[at] }));
    rows.forEach((row, at) => lifted.store(row, arrays[updated.length + at]));
  }
}
