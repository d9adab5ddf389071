/**
 * Reverse mode: runs a block forwards, and then goes through its statements backwards, from the adjoints of each one's
 * results to those of its operands.
 *
 *   y = x * z    =>    y = x * z;  ...;  x̄ += ȳ * z;  z̄ += ȳ * x
 *
 * The values inside a branch, loop or sweep are not kept. Its reverse computes them again, one iteration at a time, and
 * so only a loop needs a tape: its parameters at the start of each iteration. What proves unneeded is dead code.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  type Block,
  type Branch,
  type Definition,
  i64,
  is,
  isArray,
  type Loop,
  type Operator,
  type Signature,
  type Statement,
  type Variable,
  withSizes,
} from "../core/ir.ts";
import { writesOutside } from "../core/sweeps.ts";
import { freeIn, freeVariables, nestedIn } from "../core/traverse.ts";
import { activeVariables } from "./activity.ts";
import { type Adjoint, Adjoints, borrowed, owned } from "./adjoints.ts";
import { chosen, type CustomReverse, type Library, spread } from "./library.ts";
import { whole, zero } from "./linear.ts";
import { planPreservation } from "./overwritten.ts";
import { adjointOf, differentiableArguments } from "./partials.ts";
import { prepared } from "./prepare.ts";
import { Replay, type Slot, withEntries } from "./replay.ts";
import { reverseSweep } from "./reverse-sweep.ts";

/** Emits a function's body. Gives its results, and then the adjoints of the arguments that `activity` marks. */
export function vjp(
  b: Builder,
  library: Library,
  definition: Definition,
  args: readonly Atom[],
  activity: readonly boolean[],
  seeds: readonly (Atom | undefined)[],
): Atom[] {
  const activeIn = ({ parameters, body }: Definition) => {
    const outputs = body.results.filter((_, at) => seeds[at]);
    return activeVariables(body, chosen(parameters, activity), outputs);
  };
  const ready = prepared(definition, library, activeIn);
  const { parameters, body } = ready;
  const reverse = new Reverse(new Replay(b), library, Aliases.of(ready), activeIn(ready));
  const { primal, adjoints } = reverse;
  primal.bind(parameters, withSizes(args));
  const back = reverse.forward(body);
  const results = primal.atoms(body.results.slice(0, seeds.length));
  seeds.forEach((seed, at) => adjoints.add(body.results[at], seed && borrowed(seed)));
  back();
  return [...results, ...chosen(parameters, activity).map((input) => adjoints.readable(input, adjoints.take(input)))];
}

/** Emits the reverse of something whose forward part has been emitted. */
export type Back = () => void;

/** A statement that has been emitted, and what is needed to run its inside again. */
export interface Recorded {
  readonly tapes: readonly Variable[];
  /** The parameters of a loop whose contents do not matter. */
  readonly unread: ReadonlySet<Atom>;
  /** Emits code that sees the arrays as the statement saw them. */
  readonly again: (emit: () => void) => void;
}

export class Reverse {
  readonly b: Builder;
  readonly primal: Replay;
  readonly adjoints: Adjoints;
  readonly active: ReadonlySet<Atom>;
  /** The reverse of each `prefix` and `accumulate`, which the sweep that it belongs to decides. */
  readonly rules = new Map<Statement, Back>();
  private readonly library: Library;
  private readonly aliases: Aliases;

  constructor(primal: Replay, library: Library, aliases: Aliases, active: ReadonlySet<Atom>) {
    this.b = primal.b;
    this.primal = primal;
    this.library = library;
    this.aliases = aliases;
    this.active = active;
    this.adjoints = new Adjoints(primal, active);
  }

  /** Emits a block's statements. Its reverse starts from what has by then been added to the adjoints. */
  forward({ statements }: Block): Back {
    const { aliases } = this;
    const lastConsumer = new Map<Variable, number>();
    statements.forEach((statement, at) => aliases.consumedBy(statement).forEach((each) => lastConsumer.set(each, at)));
    const backs = statements.map((statement, at) => {
      const isOverwritten = (array: Variable) => (lastConsumer.get(aliases.classOf(array)) ?? -1) >= at;
      return this.charged(statement, () => this.statement(statement, isOverwritten));
    });
    return () => {
      for (let at = statements.length - 1; at >= 0; at--) {
        const back = backs[at];
        if (back) this.charged(statements[at], back);
      }
    };
  }

  /** Emits a block and its reverse. */
  pullBack(block: Block, seeds: readonly (Adjoint | undefined)[]): void {
    const back = this.forward(block);
    seeds.forEach((seed, at) => this.adjoints.add(block.results[at], seed));
    back();
  }

  /** The adjoints of an operator's two arguments. The variables that it uses from outside get theirs too. */
  pullThrough(operator: Operator, left: readonly Atom[], right: readonly Atom[], seeds: readonly (Atom | undefined)[]) {
    this.primal.bind([...operator.left, ...operator.right], [...left, ...right]);
    this.pullBack(
      operator.body,
      seeds.map((seed) => seed && borrowed(seed)),
    );
    const taken = (parameters: readonly Variable[]) => parameters.map((each) => this.adjoints.take(each)?.value);
    return { left: taken(operator.left), right: taken(operator.right) };
  }

  /** As `pullThrough`, for the left argument alone and with no effect on any adjoint. */
  pullLeft(operator: Operator, left: readonly Atom[], right: readonly Atom[], seeds: readonly (Atom | undefined)[]) {
    const inputs = operator.left.filter((parameter) => this.active.has(parameter));
    const active = activeVariables(operator.body, inputs, operator.body.results);
    return new Reverse(this.primal, this.library, this.aliases, active).pullThrough(operator, left, right, seeds).left;
  }

  private charged<Result>({ origin }: Statement, emit: () => Result): Result {
    const outer = this.b.origin;
    this.b.origin = origin;
    const result = emit();
    this.b.origin = outer;
    return result;
  }

  private statement(statement: Statement, isOverwritten: (array: Variable) => boolean): Back | undefined {
    const { operation: op, results } = statement;
    const isActive =
      results.some((result) => this.active.has(result)) ||
      writesOutside([statement]).some((write) => this.rules.has(write));
    const record = (slots: readonly Slot[]) => this.record(statement, slots, isOverwritten);
    if (isActive && is(statement, "sweep")) return reverseSweep(this, statement, record);
    if (isActive && is(statement, "loop")) return this.loop(statement, record);
    if (isActive && is(statement, "branch")) return this.branch(statement, record([]));
    if (isActive && op.kind === "call") return this.call(op.callee, op.args, results, record([]));
    this.primal.statement(statement);
    return isActive ? () => this.simple(statement) : undefined;
  }

  private record(statement: Statement, slots: readonly Slot[], isOverwritten: (array: Variable) => boolean): Recorded {
    const { b, primal } = this;
    const { operation } = statement;
    const isLoop = operation.kind === "loop";
    const used = isLoop ? freeIn(nestedIn(operation)[0]) : freeVariables(statement);
    const outer = [...used].filter((variable) => isArray(variable) && isOverwritten(variable));
    const plan = planPreservation(statement, [...outer, ...(isLoop ? operation.parameters.filter(isArray) : [])]);
    const { unread } = plan;
    const reads = plan.reads.filter((read) => !primal.taped.has(read.statement));
    const kept = outer.map((array): [Variable, Atom] => {
      const value = primal.atom(array);
      return [array, unread.has(array) ? b.scratch(value) : b.copy(value)];
    });
    const readSlots = reads.map(({ statement, path }) => ({ atom: statement.results[0], path }));
    const tapes = primal.record(statement, [...readSlots, ...slots]);
    const taped = reads.map(({ statement, path }, at) => {
      return [statement, () => [b.index(tapes[at], primal.position(path))]] as const;
    });
    const again = (emit: () => void) => primal.withValues(kept, () => withEntries(primal.taped, taped, emit));
    return { tapes: tapes.slice(reads.length), unread, again };
  }

  private simple(statement: Statement): void {
    const { b, primal, adjoints } = this;
    const { operation: op, results } = statement;
    if (op.kind === "prefix" || op.kind === "accumulate") return this.rules.get(statement)?.();
    const adjoint = adjoints.take(results[0]);
    if (!adjoint) return;
    const { value } = adjoint;
    switch (op.kind) {
      case "primitive": {
        const [operation, result] = [{ ...op, args: primal.atoms(op.args) }, primal.atom(results[0])];
        return differentiableArguments(op).forEach((arg, at) => {
          if (this.active.has(arg)) adjoints.add(arg, owned(adjointOf(b, operation, result, at, value)));
        });
      }
      case "index":
        return adjoints.addAt(op.array, primal.atoms(op.indices), adjoint);
      case "slice":
        return adjoints.addAt(op.array, primal.selection(op.selection), adjoint);
      case "permute": {
        const inverse = op.order.map((_, dimension) => op.order.indexOf(dimension));
        return adjoints.add(op.array, borrowed(b.permute(asArray(value), inverse)));
      }
      case "reshape":
        return adjoints.add(op.array, op.shape.length === op.array.shape.length ? adjoint : borrowed(value));
      case "opaque":
        return adjoints.add(op.value, adjoint);
      case "literal":
        return op.rows.forEach(
          (row, at) => this.active.has(row) && adjoints.add(row, borrowed(b.index(value, [i64(at)]))),
        );
      case "update": {
        const selection = primal.selection(op.selection);
        adjoints.add(op.value, owned(b.slice(asArray(value), selection)));
        if (!this.active.has(op.array)) return;
        const array = asArray(adjoints.writable(results[0], adjoint));
        return adjoints.add(op.array, owned(b.update(array, selection, zero(array.element))));
      }
      default:
        throw new Error(`${op.kind} has no adjoint`);
    }
  }

  private branch(statement: Statement<Branch>, { again }: Recorded): Back {
    const { adjoints, primal } = this;
    const { condition, whenTrue, whenFalse } = statement.operation;
    return () => {
      const seeds = statement.results.map((result) => adjoints.take(result));
      if (!seeds.some(Boolean) && writesOutside([statement]).length === 0) return;
      const side = (block: Block) => () => this.pullBack(block, seeds);
      again(() => adjoints.branch(primal.atom(condition), freeVariables(statement), side(whenTrue), side(whenFalse)));
    };
  }

  private loop(statement: Statement<Loop>, record: (slots: readonly Slot[]) => Recorded): Back {
    const { b, adjoints, primal } = this;
    const { parameters, initial, counter, body } = statement.operation;
    if (!counter) throw new Error("a while loop was not counted");
    const path = [{ statement, block: body }];
    const { tapes, unread, again } = record(parameters.map((atom) => ({ atom, path })));
    const restore = (parameter: Variable, at: number): Atom => {
      const saved = b.index(tapes[at], primal.position(path));
      if (unread.has(parameter)) return b.scratch(saved);
      return isArray(parameter) && this.aliases.isEverConsumed(parameter) ? b.copy(saved) : saved;
    };
    const activity = parameters.map((parameter) => this.active.has(parameter));
    return () => {
      const seeds = chosen(statement.results, activity).map((result) => [result, adjoints.take(result)] as const);
      if (!seeds.some(([, seed]) => seed) && writesOutside([statement]).length === 0) return;
      const outer = adjoints.carried(freeIn(nestedIn(statement.operation)[0]));
      const start = [
        ...seeds.map(([result, seed]) => adjoints.writable(result, seed)),
        ...outer.map((variable) => adjoints.writable(variable)),
      ];
      const addAll = (own: readonly Atom[], values: readonly Atom[]) =>
        [...chosen(own, activity), ...outer].forEach((variable, at) => adjoints.add(variable, owned(values[at])));
      const count = primal.atom(counter.count);
      const iterate = (carried: readonly Variable[], step = zero(count.element)) => {
        primal.bind([counter.index], [b.subtract(b.subtract(count, whole(count.element, 1)), step)]);
        primal.bind(parameters, parameters.map(restore));
        const back = this.forward(body);
        addAll(body.results, carried);
        back();
        const next = [...chosen(parameters, activity), ...outer].map((variable) => adjoints.writable(variable));
        return next.map((value, at) => b.reshape(value, start[at].shape));
      };
      again(() => addAll(initial, b.loop({ initial: start, count }, iterate)));
    };
  }

  private call(callee: Signature, all: readonly Atom[], results: readonly Variable[], { again }: Recorded): Back {
    const { b, primal, adjoints, library } = this;
    const args = all.slice(0, callee.parameters.length);
    const values = results.slice(0, callee.results.length);
    const custom = library.customReverse(callee);
    if (custom) return this.customCall(custom, args, values, again);
    return () => {
      const seeds = values.map((result) => adjoints.take(result)?.value);
      const [isVaried, isSeeded] = [args.map((arg) => this.active.has(arg)), seeds.map(Boolean)];
      if (!isSeeded.includes(true)) return;
      const seedKinds = chosen(callee.results, isSeeded).map((kind) => ({ ...kind, consumed: false }));
      const kinds = { parameters: [...callee.parameters, ...seedKinds], results: chosen(callee.parameters, isVaried) };
      const variant = { mode: "vjp", activity: [...isVaried, ...isSeeded] } as const;
      const derived = library.derived(callee, variant, kinds, (inner, given) => {
        const [own, weights] = [given.slice(0, args.length), spread(given.slice(args.length), isSeeded)];
        return vjp(inner, library, library.definition(callee), own, isVaried, weights).slice(values.length);
      });
      again(() => {
        const found = b.call(derived, [...primal.atoms(args), ...seeds.filter((seed) => seed !== undefined)]);
        chosen(args, isVaried).forEach((arg, at) => adjoints.add(arg, borrowed(found[at])));
      });
    };
  }

  private customCall(
    { reverse, captured }: CustomReverse,
    args: readonly Atom[],
    results: readonly Variable[],
    again: Recorded["again"],
  ): Back {
    const { b, primal, adjoints } = this;
    const kept = results.map((result) =>
      this.aliases.isEverConsumed(result) ? b.copy(primal.atom(result)) : primal.atom(result),
    );
    return () => {
      const seeds = results.map((result) => adjoints.readable(result, adjoints.take(result)));
      again(() => {
        const found = b.call(reverse, [...kept, ...seeds, ...captured.map((at) => primal.atom(args[at]))]);
        found.forEach((adjoint, at) => adjoints.add(args[at], borrowed(adjoint)));
      });
    };
  }
}
