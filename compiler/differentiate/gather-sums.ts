/**
 * Replaces atomic additions by reductions, where the indices show which iterations add to each element. Reverse mode
 * makes such additions for an array that all iterations read, as in a matrix product.
 *
 *   sweep i { s = f i; sweep j { t[j] += s * a[i, j] } }    =>    ss = map f;  sweep j { t[j] += Σ i. ss[i] * a[i, j] }
 *
 * A processor needs no atomics, but should go through memory in order. There a sum is taken out only if another
 * innermost loop does that better, and it stays an addition in place if that loop is over the elements of the target.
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
  isConstant,
  type Operator,
  sameAtoms,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { operationOf, plainOperator } from "../core/operators.ts";
import { isLight, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, freeInBlock, knownBefore, someStatement } from "../core/traverse.ts";
import { eachDefinition, type Pass, type PassContext, rewritten } from "../passes/pass.ts";
import { isCpu } from "../program-map.ts";
import { zero } from "./linear.ts";
import { dimensionsOf, isRegular, type Path, placesIn, Replay, type Slot, withEntries } from "./replay.ts";

export const gatherSums: Pass = {
  name: "gather-sums",
  stage: "parallel",
  run: (program, context) =>
    eachDefinition(program, (definition) =>
      someStatement(definition.body.statements, isAddition)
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
  /** The one of `kept` to run inside the others, if there is to be no reduction. */
  readonly innermost: Dimension | undefined;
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
      this.context.remark(statement.origin, true, "adds up in a pass of its own, element by element");
    }
    return results;
  }

  private plan(write: Statement<Accumulate>, path: Path): Plan | undefined {
    const { indices, values } = write.operation;
    const isParallel = ({ statement }: Path[number]) => is(statement, "sweep") && !statement.operation.sequential;
    if (!path.every(isParallel) || !isRegular(path)) return undefined;
    const isFixed = knownBefore(path[0].statement);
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
    if (!slots.every(canKeep)) return undefined;
    const plan = { write, kept, summed, statements, slots, innermost: undefined };
    if (!isCpu(this.context.backend)) return plan;

    const best = bestInnermost(dimensions, plan);
    if (best === dimensions.at(-1)) return undefined;
    if (kept.includes(best)) return { ...plan, innermost: best };
    return { ...plan, summed: [...summed.filter((dimension) => dimension !== best), best] };
  }

  private gathered(plan: Plan, target: Variable, tapes: readonly Atom[]): Atom {
    const { b } = this;
    const { write, kept, summed, innermost, statements, slots } = plan;
    const { indices, values, operator } = write.operation;
    // Starting from 0 in place of -0 would change the sign of a sum of negative zeros.
    const start = operator?.neutral.find((atom) => isConstant(atom, -0)) ?? zero(target.element);
    const plus = () => plainOperator(b, "add", start);
    const term = () => {
      slots.forEach(({ atom, path }, at) => this.bind([atom], [b.index(tapes[at], this.position(path))]));
      return this.block({ statements, results: values });
    };
    const add = (value: readonly Atom[]) => b.accumulate([target], this.atoms(indices), value, plus());
    if (innermost) {
      const order = [...kept.filter((dimension) => dimension !== innermost), ...summed, innermost];
      return this.writing(target, order, () => add(term()));
    }
    const [sums] = this.nest(kept, () => this.nest(summed, term, plus));
    const read = (array: Atom) => b.index(array, this.atoms(kept.map(({ index }) => index)));
    if (indices.length === kept.length && sameAtoms(sums.shape, target.shape)) {
      return this.nest(kept, () => [b.add(read(target), read(sums))])[0];
    }
    // Where nothing was summed, nothing has checked the indices.
    return this.writing(target, kept, () =>
      b.when(b.inBounds(this.atoms(indices), target.shape), () => add([read(sums)])),
    );
  }

  /** Maps, or with an operator reduces, over some of the original dimensions. */
  private nest(dimensions: readonly Dimension[], body: () => readonly Atom[], by?: () => Operator): readonly Atom[] {
    if (dimensions.length === 0) return body();
    const [{ index, width }, ...inner] = dimensions;
    return this.b.sweep({ width: this.atom(width), reductions: by ? [by()] : [] }, (at) => {
      this.bind([index], [at]);
      return this.nest(inner, body, by);
    });
  }

  private writing(target: Variable, [first, ...inner]: readonly Dimension[], body: () => void): Variable {
    return this.b.sweep({ width: first ? this.atom(first.width) : i64(1), targets: [target] }, (at) => {
      if (first) this.bind([first.index], [at]);
      return this.nest(inner, () => {
        body();
        return [];
      });
    })[0];
  }
}

/** The dimension along which the fewest accesses jump through memory. A tie goes to the inner one. */
function bestInnermost(dimensions: readonly Dimension[], { write, statements, slots }: Plan): Dimension {
  const accesses = [
    write.operation.indices,
    ...statements.flatMap(({ operation }) => (operation.kind === "index" ? [operation.indices] : [])),
    ...slots.map(({ atom, path }) => [...dimensionsOf(path).map(({ index }) => index), ...atom.shape]),
  ];
  const jumps = ({ index }: Dimension) => accesses.filter((indices) => indices.slice(0, -1).includes(index)).length;
  return dimensions.reduceRight((best, dimension) => (jumps(dimension) < jumps(best) ? dimension : best));
}
