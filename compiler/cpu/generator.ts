/** ImpCode for the CPU back ends: loops in the forms that a C compiler makes vectors of, or that need no prediction. */
import {
  type Accumulate,
  type Atom,
  type Branch,
  is,
  isArray,
  type Origin,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import { hasLoops, prefixOf } from "../core/sweeps.ts";
import { canFail, contains, dependents, knownBefore, someStatement } from "../core/traverse.ts";
import type { Expression, Scalar } from "../imp/code.ts";
import { HostGenerator } from "../imp/host.ts";
import type { Portion } from "../imp/sequential.ts";
import { address, call, convert, infix, integer, numberOf, primitive, truth } from "../imp/writer.ts";
import { isInteger, type PrimitiveType } from "../syntax/primitive-types.ts";
import { Lanes } from "./lanes.ts";
import { hasInstruction, type LanePlan, planLanes } from "./plan.ts";

/** The functions of which `vector-maths.h` has versions for vectors. */
const vectorFunctions: ReadonlySet<PrimitiveName> = new Set(["exp", "log", "sin", "cos", "pow", "tanh", "erf", "erfc"]);
const hasVectorFunction = (name: PrimitiveName, type: PrimitiveType) => type === "f32" && vectorFunctions.has(name);

/** The most statements of a branch that a vector runs for lanes that do not need them. */
const mostSpeculated = 24;

export class CpuGenerator extends HostGenerator {
  /** The conditions that are known in the part of a loop that is being generated. */
  private readonly decided = new Map<Statement, Expression>();
  /** Inside a scan, the values that depend on what it reads. No processor can predict a branch on those. */
  private erratic: ReadonlySet<Atom> = new Set();
  private makesVectors = false;

  protected lanesFor(statement: Statement<Sweep>): LanePlan | undefined {
    return planLanes(this.bindings.definitions, statement);
  }

  protected override runPortion(
    statement: Statement<Sweep>,
    { start, end }: Portion,
    totals: readonly Scalar[][],
  ): void {
    const { w } = this;
    const range = this.rangeTestIn(statement);
    if (!range) return this.runEvenly(statement, start, end, totals);
    this.tables.remark(statement.origin, "the iterations at its edges run apart, so that the others need no tests");
    const clamped = (bound: Expression, least: Expression) => primitive("min", primitive("max", bound, least), end);
    const low = range.low ? w.define("low", clamped(range.low, start)) : start;
    const high = w.define("high", clamped(range.high, low));
    const part = (holds: boolean, write: () => void) => {
      this.decided.set(range.test, truth(holds));
      write();
      this.decided.delete(range.test);
    };
    const inside = () => part(true, () => this.runEvenly(statement, low, high, totals));
    const outside = (from: Expression, to: Expression) =>
      part(false, () => super.runPortion(statement, { start: from, end: to }, totals));
    w.for("side", { start: range.low ? 0 : 1, end: 2, hint: "rolled" }, (side) => {
      const isAfter = infix(side, "==", 1);
      w.if(isAfter, inside);
      outside(
        w.define("from", primitive("select", isAfter, high, start)),
        w.define("to", primitive("select", isAfter, end, low)),
      );
    });
  }

  /** A branch on whether the index lies between two bounds from outside the sweep, or below one. */
  private rangeTestIn(
    statement: Statement<Sweep>,
  ): { test: Statement; low?: Expression; high: Expression } | undefined {
    const { bindings } = this;
    const { definitions } = bindings;
    const { index, body } = statement.operation;
    const isOutside = knownBefore(statement);
    for (const { operation } of hasLoops(body.statements) ? [] : body.statements) {
      const test = operation.kind === "branch" && definitions.statement(operation.condition);
      if (!test || !body.statements.includes(test)) continue;
      const parts = definitions.argumentsOf(operation.condition, "and") ?? [operation.condition];
      const [position, high] = definitions.argumentsOf(parts[parts.length - 1], "lt") ?? [];
      const [low, other] = parts.length === 1 ? [undefined, index] : (definitions.argumentsOf(parts[0], "le") ?? []);
      if (position === index && other === index && isOutside(high) && (!low || isOutside(low)))
        return { test, low: low && bindings.value(low), high: bindings.value(high) };
    }
    return undefined;
  }

  private runEvenly(
    statement: Statement<Sweep>,
    start: Expression,
    end: Expression,
    totals: readonly Scalar[][],
  ): void {
    const { w, erratic } = this;
    const { index, body } = statement.operation;
    const plan = this.lanesFor(statement);
    if (!plan) {
      if (prefixOf(statement.operation)) this.erratic = dependents(readsIn(body.statements, index), body.statements);
      const plainly = () => super.runPortion(statement, { start, end }, totals);
      if (totals.length === 0) this.withVectorMaths(body.statements, plainly);
      else plainly();
      this.erratic = erratic;
      return;
    }
    this.tables.remark(statement.origin, `runs ${plan.lanes} iterations at once`);
    if (numberOf(start) === 0 && (numberOf(end) ?? NaN) % plan.lanes === 0)
      return new Lanes(this, statement, plan).run(start, end, totals);
    const rest = w.define(
      "rest",
      infix(end, "-", infix(primitive("max", infix(end, "-", start), integer(0)), "&", plan.lanes - 1)),
    );
    w.if(infix(start, "<", rest), () => new Lanes(this, statement, plan).run(start, rest, totals));
    super.runPortion(statement, { start: rest, end }, totals, "rolled");
  }

  /** Whether statements can run for several iterations at once, in any order. */
  isPlain(statements: readonly Statement[]): boolean {
    const combines = (each: Statement) => is(each, "accumulate") && each.operation.operator !== undefined;
    return (
      !hasLoops(statements) &&
      !contains(statements, "prefix", "scratch", "literal", "opaque") &&
      !someStatement(statements, combines)
    );
  }

  /** The versions of functions for vectors are slower on scalars, so they are used only in loops that can be vectors. */
  withVectorMaths(statements: readonly Statement[], write: () => void): void {
    const { makesVectors } = this;
    const blocks = (each: Statement) => (is(each, "branch") || is(each, "primitive")) && !isArithmetic(each);
    const live = statements.flatMap((each) => this.taken(each));
    this.makesVectors = this.isPlain(live) && !canFail(live) && !live.some(blocks);
    write();
    this.makesVectors = makesVectors;
  }

  private taken(statement: Statement): readonly Statement[] {
    if (!is(statement, "branch")) return [statement];
    const test = this.bindings.definitions.statement(statement.operation.condition);
    const known = test && this.decided.get(test);
    if (known?.kind !== "constant") return [statement];
    return statement.operation[known.value ? "whenTrue" : "whenFalse"].statements;
  }

  override statement(statement: Statement): void {
    const known = this.decided.get(statement);
    if (known) this.bindings.bind(statement.results, [known]);
    else if (is(statement, "branch") && this.choosesInVector(statement)) this.takeBoth(statement);
    else if (!is(statement, "branch") || !this.storeWithoutBranch(statement)) super.statement(statement);
  }

  private choosesInVector(branch: Statement<Branch>): boolean {
    return this.makesVectors && this.taken(branch)[0] === branch && isArithmetic(branch);
  }

  /** A vector has to, and the C compiler often fails to see that it may. */
  private takeBoth({ operation: { condition, whenTrue, whenFalse }, results }: Statement<Branch>): void {
    const { w, bindings } = this;
    this.statements([...whenTrue.statements, ...whenFalse.statements]);
    const chosen = (at: number) =>
      primitive("select", ...bindings.values([condition, whenTrue.results[at], whenFalse.results[at]]));
    bindings.bind(
      results,
      results.map(({ hint }, at) => w.define(hint || "chosen", chosen(at))),
    );
  }

  /** As in a filter. Where the condition fails, the value goes to a variable that nothing reads. */
  private storeWithoutBranch({ operation: { condition, whenTrue, whenFalse }, results }: Statement<Branch>): boolean {
    const { w, bindings } = this;
    const isStore = (each: Statement) =>
      is(each, "accumulate") &&
      !each.operation.operator &&
      each.operation.values.every((value) => !isArray(value) && value.element !== "f16");
    const isBoundsTest = bindings.definitions.argumentsOf(condition, "and") !== undefined;
    const onlyStores = results.length + whenFalse.statements.length === 0 && whenTrue.statements.every(isStore);
    if (!this.erratic.has(condition) || isBoundsTest || !onlyStores) return false;
    for (const { operation } of whenTrue.statements) {
      if (operation.kind !== "accumulate" || this.skips(operation)) continue;
      operation.targets.forEach((target, position) => {
        const place = address(bindings.element(target, operation.indices));
        w.do("kz_store_if", bindings.value(condition), place, bindings.value(operation.values[position]));
      });
    }
    return true;
  }

  protected skips(_write: Accumulate): boolean {
    return false;
  }

  protected override primitive(
    name: PrimitiveName,
    args: readonly Atom[],
    type: PrimitiveType,
    origin: Origin,
  ): Expression {
    const values = this.bindings.values(args);
    if (name === "select" && isInteger(type) && this.erratic.size > 0)
      return convert(type, call("u64", "kz_blend", ...values));
    if (this.makesVectors && hasVectorFunction(name, type)) return call(type, `kz_vector_${name}`, ...values);
    return super.primitive(name, args, type, origin);
  }
}

function readsIn(statements: readonly Statement[], index: Variable): Variable[] {
  const varying = dependents([index], statements);
  return statements.flatMap((each) => (is(each, "index") && varying.has(each.results[0]) ? each.results : []));
}

function hasVectorForm(name: PrimitiveName, from: PrimitiveType, to: PrimitiveType): boolean {
  if (name === "convert")
    return isInteger(from) === isInteger(to) || ![from, to].some((type) => type === "i64" || type === "u64");
  return hasInstruction(name, from) || hasVectorFunction(name, from);
}

/** Whether it only computes, on vectors as well, and can do so where the program would not. */
function isArithmetic({ operation, results }: Statement): boolean {
  if (operation.kind === "primitive")
    return hasVectorForm(operation.name, operation.args[0].element, results[0].element);
  if (operation.kind !== "branch" || results.some(isArray)) return false;
  const both = [...operation.whenTrue.statements, ...operation.whenFalse.statements];
  return both.length <= mostSpeculated && both.every(isArithmetic);
}
