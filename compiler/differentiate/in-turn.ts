/**
 * The last resort for a histogram that has no parallel rule: its writes become in-place updates in a loop of their own.
 * That is so for an operator on whole arrays, and for a stream that writes in several places or a varying number of times.
 */
import type { Builder } from "../core/builder.ts";
import {
  type Accumulate,
  type Atom,
  type Block,
  i64,
  is,
  type Operator,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { operationOf } from "../core/operators.ts";
import { prefixOf, writesOutside } from "../core/sweeps.ts";
import { knownBefore, usedByOperator } from "../core/traverse.ts";
import { isRegular, muted, placesIn, Replay, withEntries } from "./replay.ts";

function unruledTargets(statement: Statement<Sweep>): Variable[] {
  const { targets } = statement.operation;
  const places = targets.length > 0 ? placesIn(statement) : [];
  const writes = places.flatMap(({ statement: write, path }) =>
    is(write, "accumulate") ? [{ ...write.operation, path }] : [],
  );
  const isFixed = (operator: Operator) => usedByOperator(operator).every(knownBefore(statement));
  const isUnruled = (target: Variable) => {
    if (places.some(({ statement: read }) => is(read, "opaque") && read.operation.value === target)) return true;
    const own = writes.filter((write) => write.targets.includes(target));
    const kinds = new Set(own.map(({ operator }) => (!operator ? "write" : operationOf(operator))));
    if (kinds.size <= 1 && (own.length === 0 || kinds.has("write") || kinds.has("add"))) return false;
    const [{ operator, path }] = own;
    return own.length > 1 || !isRegular(path) || (!!operator && !isFixed(operator));
  };
  const together = (target: Variable) => writes.filter((write) => write.targets.includes(target));
  return targets.filter((target) => together(target).some((write) => write.targets.some(isUnruled)));
}

/** Each target that is being updated in turn stands for its latest version. */
export class InTurn extends Replay {
  private readonly active: ReadonlySet<Atom>;
  private readonly updated = new Set<Atom>();

  constructor(b: Builder, active: ReadonlySet<Atom>) {
    super(b);
    this.active = active;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    if (op.kind === "opaque" && this.updated.has(op.value)) return [this.atom(op.value)];
    const outer = this.updated.size > 0 ? writesOutside([statement]).flatMap(({ operation }) => operation.targets) : [];
    const targets = [...new Set(outer)].filter((target) => this.updated.has(target) && !this.writers.has(target));
    if (is(statement, "sweep")) {
      const own = results.some((result) => this.active.has(result)) ? unruledTargets(statement) : [];
      return own.length + targets.length > 0 ? this.sweep(statement, own, targets) : super.rewrite(statement);
    }
    if (targets.length === 0) return super.rewrite(statement);
    if (op.kind === "accumulate") return this.update(op);
    const initial = this.atoms(targets);
    const run = (block: Block, start: readonly Atom[]) => {
      this.bind(targets, start);
      return [...this.block(block), ...this.atoms(targets)];
    };
    let values: readonly Atom[] = [];
    if (op.kind === "branch") {
      const [ifTrue, ifFalse] = [op.whenTrue, op.whenFalse].map((block) => () => run(block, initial));
      values = this.b.branch(this.atom(op.condition), ifTrue, ifFalse);
    } else if (op.kind === "loop") {
      const carriers = targets.map((target) => ({ ...target }));
      const loop = { ...op, parameters: [...op.parameters, ...carriers], initial: [...op.initial, ...initial] };
      values = this.loop(loop, loop.parameters, () => run(op.body, this.atoms(carriers)));
    }
    this.bind(targets, values.slice(results.length));
    return values;
  }

  private update({ targets, indices, values, operator }: Accumulate): readonly Atom[] {
    const { b } = this;
    const [arrays, place, given] = [this.arrays(targets), this.atoms(indices), this.atoms(values)];
    const before = () => arrays.map((array) => b.index(array, place));
    const after = operator ? this.apply(operator, before(), given) : given;
    this.bind(
      targets,
      arrays.map((array, at) => b.update(array, place, after[at])),
    );
    return [];
  }

  /** A loop for the writes to the sweep's `own` and to `outer` targets, and then the sweep without them. */
  private sweep(statement: Statement<Sweep>, own: Variable[], outer: Variable[]): readonly Atom[] {
    const { operation, results } = statement;
    const targets = [...own, ...outer];
    const others = writesOutside([statement], true)
      .flatMap((write) => write.operation.targets)
      .filter((target) => !targets.includes(target));
    const original = this.atoms(own);
    for (const target of own) this.updated.add(target);
    withEntries(this.writers, muted(others), () => this.inLoop(operation, targets));
    const isKept = (_: Variable, at: number) => !own.includes(operation.targets[at]);
    const rest = { ...operation, targets: operation.targets.filter(isKept) };
    const kept = results.filter(isKept);
    withEntries(this.writers, muted(targets), () =>
      this.bind(kept, this.copy({ ...statement, results: kept, operation: rest })),
    );
    const values = results.map((result, at) => this.atom(isKept(result, at) ? result : operation.targets[at]));
    for (const target of own) this.updated.delete(target);
    this.bind(own, original);
    return values;
  }

  private inLoop(sweep: Sweep, targets: readonly Variable[]): void {
    const prefix = prefixOf(sweep);
    const initial = this.atoms([...targets, ...(prefix?.operation.initial ?? [])]);
    const final = this.b.loop({ initial, count: this.atom(sweep.width) }, (carried, index) => {
      this.bind([...targets, sweep.index], [...carried.slice(0, targets.length), index ?? i64(0)]);
      for (const statement of sweep.body.statements) {
        if (statement !== prefix) this.statement(statement);
        else {
          const { operator, values } = prefix.operation;
          this.bind(prefix.results, this.apply(operator, carried.slice(targets.length), this.atoms(values)));
        }
      }
      return this.atoms([...targets, ...(prefix?.results ?? [])]);
    });
    this.bind(targets, final);
  }
}
