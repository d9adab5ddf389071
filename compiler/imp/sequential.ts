/** ImpCode for the core IR, run in order by one thread. The host and kernels differ only in memory and failure. */
import {
  type Accumulate,
  type Atom,
  type Block,
  type Branch,
  is,
  isArray,
  type Loop,
  type Operator,
  type Origin,
  perOperator,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import { hasLoops, prefixOf, writesOutside } from "../core/sweeps.ts";
import { contains } from "../core/traverse.ts";
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { Bindings } from "./bindings.ts";
import type { Element, Expression, LoopHint, Scalar } from "./code.ts";
import type { Tables } from "./tables.ts";
import { permuted, reshaped, sliced } from "./views.ts";
import { convert, integer, load, primitive, reference, truth, Writer } from "./writer.ts";

/** The arrays that a loop carries or a branch yields. */
export interface Carrier {
  /** Takes the arrays at the end of an iteration or of one side, while they are still in scope. */
  receive(values: readonly Atom[]): void;
  /** Once the block's own arrays are gone. */
  settle(): void;
  /** Makes the arrays available as these variables. */
  expose(variables: readonly Variable[]): void;
}

/** The iterations of a sweep that one loop runs. `initial` is what a prefix has reached before them. */
export interface Portion {
  readonly start: Expression;
  readonly end: Expression;
  readonly initial?: readonly Expression[];
}

export const functionName = (name: string): string =>
  `fn_${name.replace(/[^A-Za-z0-9]/g, (letter) => `_${letter === "_" ? "" : letter.charCodeAt(0)}_`)}`;

export abstract class SequentialGenerator {
  readonly w: Writer;
  readonly bindings: Bindings;
  readonly tables: Tables;
  /** The running value of each prefix whose sweep is being generated. */
  private readonly running = new Map<Statement, readonly Scalar[]>();

  constructor(bindings: Bindings, tables: Tables) {
    this.w = new Writer(bindings.names);
    this.bindings = bindings;
    this.tables = tables;
  }

  protected abstract fail(failure: number, args: readonly Expression[]): void;
  /** Scratch arrays, literals, settings and kernels. */
  protected abstract special(statement: Statement): void;
  /** `initial` is empty for a branch. */
  protected abstract carrier(statement: Statement<Loop | Branch>, initial: readonly Atom[]): Carrier;

  protected primitive(name: PrimitiveName, args: readonly Atom[], type: PrimitiveType, _origin: Origin): Expression {
    return { kind: "primitive", type, name, args: this.bindings.values(args) };
  }

  protected read(element: Element, result: Variable, _origin: Origin): Expression {
    return this.w.define(result.hint || element.memory.name.replace(/_\d+$/, "_at"), load(element));
  }

  protected write(element: Element, value: Expression, _origin: Origin): void {
    this.w.store(element, value);
  }

  /** `finish` runs while the block's results are in scope. */
  block(block: Block, finish: () => void = () => {}): void {
    this.statements(block.statements);
    finish();
  }

  statements(statements: readonly Statement[]): void {
    for (const statement of statements) this.statement(statement);
  }

  apply({ left, right, body }: Operator, a: readonly Expression[], b: readonly Expression[]): Expression[] {
    const simple = (value: Expression) => (value.kind === "scalar" ? value : this.w.define("operand", value));
    this.bindings.bind(left, a.map(simple));
    this.bindings.bind(right, b.map(simple));
    this.block(body);
    return this.bindings.values(body.results);
  }

  /** Combines values into variables, from the right. */
  combine(operator: Operator, variables: readonly Scalar[], values: readonly Expression[]): void {
    this.w.assignAll(variables, this.apply(operator, variables, values));
  }

  neutral(operator: Operator): Expression[] {
    return this.bindings.values(operator.neutral);
  }

  statement(statement: Statement): void {
    const { w, bindings } = this;
    const { operation: op, results, origin } = statement;
    const [result] = results;
    w.comesFrom(origin);
    if (is(statement, "branch")) return this.branch(statement);
    if (is(statement, "loop")) return this.loop(statement);
    if (is(statement, "sweep")) return this.sweep(statement);
    switch (op.kind) {
      case "primitive": {
        const value = this.primitive(op.name, op.args, result.element, origin);
        if (!bindings.fleeting.has(result)) return bindings.bind(results, [w.define(result.hint, value)]);
        if ("args" in value) this.tables.foldedOrigins.set(value, origin);
        return bindings.bind(results, [value]);
      }
      case "assert": {
        const numbers = op.message
          .filter((part) => typeof part !== "string")
          .map((atom) => convert("i64", bindings.value(atom)));
        const failure = this.tables.failure(op.message, origin);
        const holds = bindings.value(op.condition);
        const fails = holds.kind === "constant" ? truth(!holds.value) : primitive("not", holds);
        return w.if(fails, () => this.fail(failure, numbers));
      }
      case "index":
        return bindings.bind(results, [this.read(bindings.element(op.array, op.indices), result, origin)]);
      case "slice":
        return bindings.place(result, sliced(bindings.view(op.array), op.selection));
      case "permute":
        return bindings.place(result, permuted(bindings.view(op.array), op.order));
      case "reshape":
        return bindings.place(result, reshaped(bindings.view(op.array), op.shape));
      case "opaque":
        return isArray(op.value)
          ? bindings.place(result, bindings.view(op.value))
          : bindings.bind(results, [bindings.value(op.value)]);
      case "update": {
        const indices = op.selection.filter((part) => part.kind !== "range");
        this.write(bindings.element(op.array, indices), bindings.value(op.value), origin);
        return bindings.place(result, bindings.view(op.array));
      }
      case "accumulate":
        return op.values.some(isArray) ? undefined : this.accumulate(op, origin);
      case "prefix": {
        const running = this.running.get(statement) ?? [];
        this.combine(op.operator, running, bindings.values(op.values));
        return bindings.bind(results, running);
      }
      default:
        return this.special(statement);
    }
  }

  /** Only for functions on scalars. */
  protected callScalars(name: string, results: readonly Variable[], args: readonly Atom[]): void {
    const variables = results.map(({ hint, element }) => this.w.variable(hint, element));
    this.w.do(functionName(name), ...variables.map(reference), ...this.bindings.values(args));
    this.bindings.bind(results, variables);
  }

  protected accumulate({ targets, indices, values, operator }: Accumulate, origin: Origin): void {
    const elements = targets.map((target) => this.bindings.element(target, indices));
    const given = this.bindings.values(values);
    const before = () => elements.map((element, at) => this.read(element, targets[at], origin));
    const after = operator ? this.apply(operator, before(), given) : given;
    elements.forEach((element, at) => this.write(element, after[at], origin));
  }

  private scalarsAmong(variables: readonly Variable[], values: readonly Atom[]): Expression[] {
    return this.bindings.values(values.filter((_, at) => !isArray(variables[at])));
  }

  private branch(statement: Statement<Branch>): void {
    const { w, bindings } = this;
    const { operation, results } = statement;
    const scalars = results.filter((result) => !isArray(result));
    const variables = scalars.map(({ hint, element }) => w.variable(hint, element));
    const arrays = this.carrier(statement, []);
    const side = (block: Block) => () =>
      this.block(block, () => {
        w.assignAll(variables, this.scalarsAmong(results, block.results));
        arrays.receive(block.results);
      });
    w.if(bindings.value(operation.condition), side(operation.whenTrue), side(operation.whenFalse));
    bindings.bind(scalars, variables);
    arrays.expose(results);
  }

  protected loop(statement: Statement<Loop>): void {
    const { w, bindings } = this;
    const { operation, results } = statement;
    const { parameters, initial, counter, body } = operation;
    const scalars = parameters.filter((parameter) => !isArray(parameter));
    const variables = this.scalarsAmong(parameters, initial).map((value, at) =>
      w.variable(scalars[at].hint, value.type, value),
    );
    const arrays = this.carrier(statement, initial);
    const iterate = () => {
      bindings.bind(scalars, variables);
      arrays.expose(parameters);
      this.block(body, () => {
        arrays.receive(body.results);
        w.assignAll(variables, this.scalarsAmong(parameters, body.results));
      });
      arrays.settle();
    };
    if (!counter) w.while(variables[0], iterate);
    else {
      w.for(counter.index.hint || "i", { end: bindings.value(counter.count) }, (index) => {
        bindings.bind([counter.index], [index]);
        iterate();
      });
    }
    bindings.bind(
      results.filter((result) => !isArray(result)),
      variables,
    );
    arrays.expose(results);
  }

  protected sweep(statement: Statement<Sweep>): void {
    this.inTurn(statement);
  }

  protected portion({ operation }: Statement<Sweep>): Portion {
    return { start: integer(0), end: this.bindings.value(operation.width) };
  }

  protected inTurn(statement: Statement<Sweep>): void {
    const portion = this.portion(statement);
    const prefix = prefixOf(statement.operation);
    if (prefix)
      this.running.set(
        prefix,
        this.w.variables("prefix", portion.initial ?? this.bindings.values(prefix.operation.initial)),
      );
    const totals = this.startReductions(statement);
    this.runPortion(statement, portion, totals);
    this.finishSweep(statement, totals.flat());
  }

  protected runPortion(
    statement: Statement<Sweep>,
    { start, end }: Portion,
    totals: readonly Scalar[][],
    hint?: LoopHint,
  ): void {
    const { w, bindings } = this;
    const { index, reductions, body } = statement.operation;
    const isPlain =
      !hasLoops(body.statements) &&
      !statement.operation.sequential &&
      !contains(body.statements, "scratch", "literal", "opaque") &&
      !writesOutside([statement], true).some(({ operation }) => operation.operator);
    w.for(index.hint || "i", { start, end, hint: hint ?? (isPlain ? "independent" : undefined) }, (position) => {
      bindings.bind([index], [position]);
      this.block(body, () => {
        const operands = perOperator(reductions, bindings.values(body.results));
        reductions.forEach((operator, at) => this.combine(operator, totals[at], operands[at]));
      });
    });
  }

  /** For each reduction, variables that hold its neutral element. */
  startReductions(statement: Statement<Sweep>): Scalar[][] {
    const { reductions } = statement.operation;
    const names = perOperator(reductions, sweepParts(statement).reduced);
    return reductions.map((operator, at) =>
      this.neutral(operator).map((value, within) =>
        this.w.variable(names[at][within].hint || "total", value.type, value),
      ),
    );
  }

  finishSweep(statement: Statement<Sweep>, totals: readonly Expression[]): void {
    const { updated, reduced } = sweepParts(statement);
    updated.forEach((array, at) => this.bindings.place(array, this.bindings.view(statement.operation.targets[at])));
    this.bindings.bind(reduced, totals);
  }
}
