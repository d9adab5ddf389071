/**
 * Runs several iterations of a sweep at once. Each value that differs between them is a short array, and each stretch
 * of statements a loop over its lanes, which the C compiler turns into vector instructions.
 *
 *   sweep i { s = reduce j { f i j } }    =>    for j { for lane { s[lane] += f (first + lane) j } }
 */
import {
  type Atom,
  type Block,
  is,
  isArray,
  type Loop,
  perOperator,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import { isLight } from "../core/sweeps.ts";
import { canFail, freeInBlock, freeVariables, operandsOf } from "../core/traverse.ts";
import type { Expression, Memory, Scalar } from "../imp/code.ts";
import { rowMajor } from "../imp/views.ts";
import { at, convert, expression, infix, integer, load, primitive, product, sum } from "../imp/writer.ts";
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { CpuGenerator } from "./generator.ts";
import type { LanePlan } from "./plan.ts";

/** Index arithmetic is written out where it is used, so that the C compiler sees which accesses are neighbours. */
const writtenOut = new Set(["add", "sub", "mul"]);
const longestWrittenOut = 12;

export class Lanes {
  private readonly g: CpuGenerator;
  private readonly plan: LanePlan;
  private readonly sweep: Sweep;
  /** Every loop over the lanes has this index. */
  private readonly lane: Scalar;
  /** The length of each variable's expression, if it is written out. */
  private readonly lengths = new Map<Atom, number>();
  /** The other variables that differ between lanes. */
  private readonly perLane = new Set<Atom>();

  constructor(g: CpuGenerator, { operation }: Statement<Sweep>, plan: LanePlan) {
    this.g = g;
    this.plan = plan;
    this.sweep = operation;
    this.lane = g.w.scalar("lane", "i64");
  }

  /** Runs the iterations from `start` to `end`, whose number the lanes divide. */
  run(start: Expression, end: Expression, totals: readonly Scalar[][]): void {
    const { g, plan, sweep } = this;
    const { w, bindings } = g;
    const { reductions, body, index } = sweep;
    const partials = plan.reducesApart
      ? reductions.map((operator) => this.arraysOf("partial", g.neutral(operator)))
      : [];
    const reduce = () =>
      perOperator(reductions, bindings.values(body.results)).forEach((operands, position) => {
        const operator = reductions[position];
        if (!plan.reducesApart) return g.combine(operator, totals[position], operands);
        this.put(partials[position], g.apply(operator, this.get(partials[position]), operands));
      });
    w.for("first", { start, end, step: plan.lanes }, (first) => {
      bindings.bind([index], [sum(first, this.lane)]);
      this.lengths.set(index, 1);
      this.block(body, reduce, plan.reducesApart || reductions.length === 0);
    });
    partials.forEach((arrays, position) => {
      const operator = reductions[position];
      for (let half = plan.lanes / 2; half >= 1; half /= 2) {
        const upper = () => this.get(arrays, sum(this.lane, half));
        this.each(() => this.put(arrays, g.apply(operator, this.get(arrays), upper())), true, half);
      }
      g.combine(operator, totals[position], this.get(arrays, expression(0)));
    });
  }

  private each(write: () => void, isIndependent = true, count = this.plan.lanes): void {
    const { w } = this.g;
    const { lane } = this;
    const hint = !isIndependent ? undefined : this.plan.lanes > 4 && count > 2 ? "lanes" : "unroll";
    w.add({
      kind: "for",
      index: lane,
      start: integer(0),
      end: integer(count),
      next: sum(lane, 1),
      hint,
      body: w.collect(write),
    });
  }

  /** Truth values take 32 bits, so that they make vectors of the same length as the numbers beside them. */
  private array(hint: string, type: PrimitiveType): Held {
    return {
      type,
      memory: this.g.w.privateArray(
        hint || "lanes",
        type === "bool" ? "i32" : type === "f16" ? "f32" : type,
        this.plan.lanes,
      ),
    };
  }

  private arraysOf(hint: string, values: readonly Expression[]): Held[] {
    const arrays = values.map(({ type }) => this.array(hint, type));
    if (arrays.length > 0) this.each(() => this.put(arrays, values));
    return arrays;
  }

  private get(arrays: readonly Held[], lane: Expression = this.lane): Expression[] {
    return arrays.map(({ type, memory }) => convert(type, load(at(memory, lane))));
  }

  private put(arrays: readonly Held[], values: readonly Expression[]): void {
    const { w } = this.g;
    const settled = values.map((value) =>
      arrays.length > 1 && value.kind !== "scalar" ? w.define("next", value) : value,
    );
    arrays.forEach(({ memory }, position) =>
      w.store(at(memory, this.lane), convert(memory.element, settled[position])),
    );
  }

  private differs(atom: Atom): boolean {
    return this.lengths.has(atom) || this.perLane.has(atom);
  }

  /** A count on which all lanes agree, though each may have worked it out for itself. */
  private common(count: Atom): Expression {
    const { w, bindings } = this.g;
    const value = bindings.value(count);
    if (!this.differs(count)) return value;
    const first = w.variable("count", value.type, convert(value.type, integer(0)));
    this.each(() => w.assign(first, value), false, 1);
    return first;
  }

  /** `finish` runs for each lane, with the block's results in scope. */
  private block({ statements, results }: Block, finish: () => void, isIndependent = true): void {
    let stretch: Statement[] = [];
    const flush = (later: readonly Statement[]) => {
      if (stretch.length > 0) this.stretch(stretch, freeInBlock({ statements: later, results }), () => {}, true);
      stretch = [];
    };
    let isGuarded = false;
    statements.forEach((statement, position) => {
      const isJoined = this.plan.joined.has(statement);
      if (isJoined || is(statement, "scratch")) {
        flush(statements.slice(position));
        isGuarded = false;
        if (is(statement, "scratch")) this.scratch(statement);
        else if (is(statement, "sweep") || is(statement, "loop")) this.loop(statement);
        return;
      }
      // What is the same in all lanes is done once, before the stretch, unless a check in that has to come first.
      const isCommon = ![...freeVariables(statement)].some((each) => this.differs(each));
      if (isCommon && !isGuarded && isLight(statement)) return this.g.statement(statement);
      if (this.writeOut(statement)) return;
      stretch.push(statement);
      isGuarded ||= canFail([statement]);
      for (const result of statement.results) this.perLane.add(result);
    });
    this.stretch(stretch, new Set(), finish, isIndependent);
  }

  private writeOut({ operation, results: [result] }: Statement): boolean {
    if (operation.kind !== "primitive" || result.element !== "i64" || !writtenOut.has(operation.name)) return false;
    const { name, args } = operation;
    const length = args.reduce((all, arg) => all + (this.lengths.get(arg) ?? (this.differs(arg) ? Infinity : 1)), 0);
    if (length > longestWrittenOut) return false;
    this.lengths.set(result, length);
    this.g.bindings.bind([result], [primitive(name, ...this.g.bindings.values(args))]);
    return true;
  }

  private stretch(
    statements: readonly Statement[],
    needed: Set<Atom>,
    finish: () => void,
    isIndependent: boolean,
  ): void {
    const { g } = this;
    // A view's place is worked out from its operands wherever it is used.
    for (const { operation, results } of statements)
      if (needed.size > 0 && operation.kind === "slice" && isArray(results[0]))
        for (const operand of operandsOf(operation)) needed.add(operand);
    const kept = statements.flatMap(({ results }) =>
      results.filter((result) => !isArray(result) && needed.has(result)),
    );
    const arrays = kept.map(({ hint, element }) => this.array(hint, element));
    const write = () => {
      g.withVectorMaths(statements, () => g.statements(statements));
      this.put(arrays, g.bindings.values(kept));
      finish();
    };
    this.each(write, isIndependent && g.isPlain(statements));
    g.bindings.bind(kept, this.get(arrays));
  }

  private scratch({
    operation,
    results: [array],
    origin,
  }: Statement<Extract<Statement["operation"], { kind: "scratch" }>>): void {
    const { bindings, buffers, w } = this.g;
    const sizes = array.shape.map((size) => this.common(size));
    const memory = buffers.allocate(
      array.hint,
      array.element,
      [integer(this.plan.lanes), ...sizes],
      origin,
      operation.reason,
    );
    const offset = product(this.lane, w.define("lane_size", product(...sizes)));
    bindings.place(array, rowMajor(memory, array.shape, bindings.polynomial(offset)));
    this.perLane.add(array);
  }

  private loop(statement: Statement<Sweep | Loop>): void {
    const { g } = this;
    const { w, bindings } = g;
    const { operation, results } = statement;
    w.comesFrom(statement.origin);
    const place = (arrays: readonly Variable[], where: readonly Atom[]) =>
      arrays.forEach((array, position) => {
        this.perLane.add(array);
        if (isArray(array)) bindings.place(array, bindings.view(where[position]));
      });
    const scalars = <A extends Atom>(atoms: readonly A[]) => atoms.filter((atom) => !isArray(atom));
    if (is(statement, "sweep")) {
      const { index, width, reductions, targets, body } = statement.operation;
      const totals = reductions.map((operator) => this.arraysOf("total", g.neutral(operator)));
      const reduce = () =>
        perOperator(reductions, bindings.values(body.results)).forEach((operands, position) =>
          this.put(totals[position], g.apply(reductions[position], this.get(totals[position]), operands)),
        );
      w.for(index.hint || "i", { end: this.common(width) }, (position) => {
        bindings.bind([index], [position]);
        this.block(body, reduce);
      });
      place(results, targets);
      bindings.bind(sweepParts(statement).reduced, this.get(totals.flat()));
    } else if (operation.kind === "loop") {
      const { parameters, initial, counter, body } = operation;
      const state = this.arraysOf("state", bindings.values(scalars(initial)));
      const next = () => bindings.values(scalars(body.results));
      place(parameters, initial);
      bindings.bind(scalars(parameters), this.get(state));
      if (!counter) this.whileAny(state, body, next);
      else {
        w.for(counter.index.hint || "i", { end: this.common(counter.count) }, (index) => {
          bindings.bind([counter.index], [index]);
          this.block(body, () => this.put(state, next()));
        });
      }
      place(results, initial);
      bindings.bind(scalars(results), this.get(state));
    }
  }

  /** The lanes that are done keep their values while the others go on. */
  private whileAny(state: readonly Held[], body: Block, next: () => Expression[]): void {
    const { w } = this.g;
    const isActive = w.variable("any", "i32", expression(1));
    w.while(infix(isActive, "!=", 0), () => {
      w.assign(isActive, expression(0));
      this.block(body, () => {
        const before = this.get(state).map((value) => w.define("before", value));
        const after = next().map((value, position) =>
          w.define("after", primitive("select", before[0], w.define("next", value), before[position])),
        );
        this.put(state, after);
        w.assign(isActive, infix(isActive, "|", convert("i32", after[0])));
      });
    });
  }
}

interface Held {
  readonly type: PrimitiveType;
  readonly memory: Memory;
}
