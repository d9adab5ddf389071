/**
 * Replaces atomic additions by reductions, where the indices show which iterations add to each element. Reverse mode
 * makes such additions for an array that all iterations read, as in a matrix product.
 *
 *   sweep i { s = f i; sweep j { t[j] += s * a[i, j] } }    =>    ss = map f;  sweep j { t[j] += Σ i. ss[i] * a[i, j] }
 *
 * It is for GPUs only: a processor does better to read its arrays in order.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import {
  type Accumulate,
  asArray,
  type Atom,
  type Definition,
  type Dimension,
  i64,
  is,
  isArray,
  sameAtoms,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { isLight, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, freeInBlock, freeVariables, someStatement } from "../core/traverse.ts";
import { eachDefinition, type Pass, type PassContext, rewritten } from "../passes/pass.ts";
import { isCpu } from "../program-map.ts";
import { operationOf, sumOperator } from "./linear.ts";
import { dimensionsOf, isRegular, type Path, placesIn, Replay, type Slot, withEntries } from "./replay.ts";

export const gatherSums: Pass = {
  name: "gather-sums",
  stage: "parallel",
  run: (program, context) =>
    eachDefinition(program, (definition) =>
      !isCpu(context.backend) && someStatement(definition.body.statements, isAddition)
        ? rewritten(definition, (b) => new Gatherer(b, definition, context))
        : definition,
    ),
};

const isAddition = (statement: Statement): statement is Statement<Accumulate> =>
  is(statement, "accumulate") && !!statement.operation.operator && operationOf(statement.operation.operator) === "add";

interface Plan {
  readonly write: Statement<Accumulate>;
  /** The sweeps whose indices are among those of the write, in that order, and the others. */
  readonly kept: readonly Dimension[];
  readonly summed: readonly Dimension[];
  /** What computes the value again, from outside arrays and from the slots. */
  readonly statements: readonly Statement[];
  readonly slots: readonly (Slot & { readonly atom: Variable })[];
}

class Gatherer extends Replay {
  private readonly aliases: Aliases;
  private readonly context: PassContext;
  private readonly begun = new Set<Statement>();

  constructor(b: Builder, definition: Definition, context: PassContext) {
    super(b);
    this.aliases = Aliases.of(definition);
    this.context = context;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    if (!is(statement, "sweep") || statement.operation.targets.length === 0) return super.rewrite(statement);
    if (this.begun.has(statement) || this.isRecording(statement)) return super.rewrite(statement);
    const { operation } = statement;
    const { targets } = operation;
    const plans = placesIn(statement).flatMap(({ statement: write, path }) =>
      isAddition(write) && targets.includes(write.operation.targets[0]) ? (this.plan(write, path) ?? []) : [],
    );
    const written = writesOutside([statement], true)
      .filter((write) => !plans.some((plan) => plan.write === write))
      .flatMap((write) => write.operation.targets);
    const isLeft = (_: Variable, at: number) => at >= targets.length || written.includes(targets[at]);
    const rest = {
      ...statement,
      results: statement.results.filter(isLeft),
      operation: { ...operation, targets: targets.filter(isLeft) },
    };
    this.begun.add(rest);
    const removed = plans.map(({ write }) => [write, () => []] as const);
    const slots = plans
      .flatMap((plan) => plan.slots)
      .map(({ atom, path }) => ({ atom, path: path.with(0, { statement: rest, block: operation.body }) }));
    const tapes = withEntries(this.taped, removed, () => this.record(rest, slots));
    const results = statement.results.map((result, at) => this.atom(isLeft(result, at) ? result : targets[at]));
    for (const plan of plans) {
      const at = targets.indexOf(plan.write.operation.targets[0]);
      results[at] = this.gathered(plan, asArray(results[at]), tapes.splice(0, plan.slots.length));
      this.context.remark(statement.origin, true, "adds up by a reduction for each element, without contention");
    }
    return results;
  }

  private plan(write: Statement<Accumulate>, path: Path): Plan | undefined {
    const { indices, values } = write.operation;
    const isParallel = ({ statement }: Path[number]) => is(statement, "sweep") && !statement.operation.sequential;
    if (!path.every(isParallel) || !isRegular(path)) return undefined;
    const outside = freeVariables(path[0].statement);
    const isFixed = (atom: Atom) => atom.kind === "constant" || outside.has(atom);
    const dimensions = dimensionsOf(path);
    const kept = [...new Set(indices)].flatMap((atom) => dimensions.filter(({ index }) => index === atom));
    const summed = dimensions.filter((dimension) => !kept.includes(dimension));
    const isPlain = (atom: Atom) => isFixed(atom) || kept.some(({ index }) => index === atom);
    if (summed.length === 0 || !indices.every(isPlain)) return undefined;

    const isRepeated = (statement: Statement, level: number) =>
      isLight(statement) &&
      (level === path.length - 1 || statement.results.some((result) => result.element === "i64" || isArray(result)));
    const repeatable = path.flatMap(({ block }, level) => block.statements.filter((each) => isRepeated(each, level)));
    const statements = backwardSlice(repeatable, values);
    const slots = [...freeInBlock({ statements, results: values })].flatMap((atom) => {
      const level = path.findIndex(({ block }) => block.statements.some(({ results }) => results.includes(atom)));
      return level < 0 ? [] : [{ atom, path: path.slice(0, level + 1) }];
    });
    // A tape as large as the whole nest would cost more than the contention.
    const isModest = ({ atom, path: own }: Slot) => own.length + atom.shape.length <= Math.max(2, path.length - 1);
    const canKeep = (slot: Plan["slots"][number]) =>
      isModest(slot) && slot.atom.shape.every(isFixed) && !this.aliases.isEverConsumed(slot.atom);
    return slots.every(canKeep) ? { write, kept, summed, statements, slots } : undefined;
  }

  private gathered({ write, kept, summed, statements, slots }: Plan, target: Variable, tapes: readonly Atom[]): Atom {
    const { b } = this;
    const { indices, values } = write.operation;
    const plus = () => sumOperator(b, target.element);
    const sum = ([dimension, ...inner]: readonly Dimension[]): readonly Atom[] => {
      if (!dimension) {
        slots.forEach(({ atom, path }, at) => this.bind([atom], [b.index(tapes[at], this.position(path))]));
        return this.block({ statements, results: values });
      }
      return b.sweep({ width: this.atom(dimension.width), reductions: [plus()] }, (index) => {
        this.bind([dimension.index], [index]);
        return sum(inner);
      });
    };
    const widths = kept.map(({ width }) => this.atom(width));
    const [sums] = b.tabulate(widths, (place) => {
      kept.forEach(({ index }, at) => this.bind([index], [place[at]]));
      return sum(summed);
    });
    if (indices.length === kept.length && sameAtoms(widths, target.shape)) {
      return b.tabulate(widths, (place) => [b.add(b.index(target, place), b.index(sums, place))])[0];
    }
    // Where nothing was summed, nothing has checked the indices.
    return b.sweep({ width: widths[0] ?? i64(1), targets: [target] }, (first) =>
      b.tabulate(widths.slice(1), (rest) => {
        const place = [first, ...rest].slice(0, kept.length);
        kept.forEach(({ index }, at) => this.bind([index], [place[at]]));
        const written = this.atoms(indices);
        b.when(b.inBounds(written, target.shape), () =>
          b.accumulate([target], written, [b.index(sums, place)], plus()),
        );
        return [];
      }),
    )[0];
  }
}
