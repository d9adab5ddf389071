/**
 * A value that is captured in every iteration of a sweep becomes one array, as the iterations have no order.
 *
 *   sweep i { x = f i; capture x }    =>    xs = sweep i { yield f i }; capture xs
 *
 * To get there it first leaves the branches and counted loops within the sweep, as zero where the branch is not taken,
 * and with a dimension for each loop.
 */
import {
  asArray,
  type Atom,
  type Block,
  type Branch,
  i64,
  is,
  type Loop,
  type Statement,
  type Sweep,
  type Type,
  type Variable,
} from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { forEachStatement, knownBefore, someStatement } from "../core/traverse.ts";
import { eachDefinition, type Pass, type PassContext, rewritten } from "./pass.ts";

type Capture = Statement<Extract<Statement["operation"], { kind: "trace" }>>;

export const isCapture = (statement: Statement): statement is Capture =>
  is(statement, "trace") && statement.operation.toFile === true;

export const liftCaptures: Pass = {
  name: "lift-captures",
  stage: "parallel",
  run: (program, context) =>
    eachDefinition(program, (definition) => {
      if (!someStatement(definition.body.statements, isCapture)) return definition;
      const canLift = (statement: Statement) =>
        is(statement, "sweep") && someStatement([statement], (inner) => liftable(inner).length > 0);
      while (someStatement(definition.body.statements, canLift))
        definition = rewritten(definition, (b) => new Lifter(b));
      const lost = lostIn(definition.body.statements, context);
      return rewritten(definition, (b) => Object.assign(new Lifter(b), { lost }));
    }),
};

function blocksToLeave({ operation }: Statement): readonly Block[] {
  if (operation.kind === "branch") return [operation.whenTrue, operation.whenFalse];
  return operation.kind === "sweep" || (operation.kind === "loop" && operation.counter) ? [operation.body] : [];
}

function liftable(statement: Statement): Capture[] {
  return blocksToLeave(statement)
    .flatMap(({ statements }) => statements.filter(isCapture))
    .filter(({ operation }) => operation.value.shape.every(knownBefore(statement)));
}

function lostIn(statements: readonly Statement[], { remark }: PassContext): ReadonlySet<Statement> {
  const lost = new Set<Statement>();
  forEachStatement(statements, (outer) => {
    if (is(outer, "sweep")) forEachStatement([outer], (inner) => isCapture(inner) && lost.add(inner));
  });
  for (const { origin } of lost)
    remark(
      origin,
      false,
      "not captured: within a parallel operation, it is in an operator, or its size or its number of steps varies",
    );
  return lost;
}

/** Only ever substituted, so the builder need not know it. */
const placeholder = ({ element, shape }: Type): Variable => ({ kind: "variable", id: -1, element, shape, hint: "" });

class Lifter extends Rewriter {
  lost: ReadonlySet<Statement> = new Set();
  /** What stands for a copy made at each capture, as the array may be changed in place before its block ends. */
  private readonly copies = new Map<Statement, Variable>();
  private sweeps = 0;

  protected override rewrite(statement: Statement): readonly Atom[] {
    const copy = this.copies.get(statement);
    if (copy && isCapture(statement)) this.bind([copy], [this.b.copy(this.atom(statement.operation.value))]);
    if (copy || this.lost.has(statement)) return [];
    const deeper = Number(is(statement, "sweep"));
    this.sweeps += deeper;
    const captures = this.sweeps > 0 ? liftable(statement) : [];
    const made = captures.length > 0 ? this.alsoGiving(statement, captures) : this.copy(statement);
    this.sweeps -= deeper;
    const count = statement.results.length;
    captures.forEach(({ operation, origin }, at) => {
      this.b.origin = origin;
      this.b.append([], { ...operation, value: made[count + at] });
    });
    return made.slice(0, count);
  }

  private alsoGiving(statement: Statement, captures: readonly Capture[]): readonly Atom[] {
    const values = captures.map(({ operation }) => placeholder(operation.value));
    captures.forEach((capture, at) => this.copies.set(capture, values[at]));
    if (is(statement, "sweep")) return this.fromSweep(statement, values);
    if (is(statement, "branch")) return this.fromBranch(statement.operation, values);
    return is(statement, "loop") ? this.fromLoop(statement.operation, values) : [];
  }

  private fromSweep(statement: Statement<Sweep>, values: readonly Atom[]): readonly Atom[] {
    const { operation, results } = statement;
    const arrays = values.map(({ element, shape }) => placeholder({ element, shape: [operation.width, ...shape] }));
    const body = { ...operation.body, results: [...operation.body.results, ...values] };
    return this.copy({ ...statement, results: [...results, ...arrays], operation: { ...operation, body } });
  }

  private fromBranch({ condition, whenTrue, whenFalse }: Branch, values: readonly Atom[]): readonly Atom[] {
    const { b } = this;
    const zeros = ({ element, shape }: Atom) => b.tabulate(this.atoms(shape), () => [b.convert(element, i64(0))])[0];
    const side = (block: Block) => () => {
      const made = new Set<Atom | undefined>(block.statements.map((each) => this.copies.get(each)));
      return [...this.block(block), ...values.map((value) => (made.has(value) ? this.atom(value) : zeros(value)))];
    };
    return b.branch(this.atom(condition), side(whenTrue), side(whenFalse));
  }

  private fromLoop(loop: Loop, values: readonly Atom[]): readonly Atom[] {
    const { b } = this;
    const { index, count } = loop.counter!;
    const steps = b.primitive("max", b.convert("i64", this.atom(count)), i64(0));
    const logs = values.map(({ element, shape }) => b.scratch({ element, shape: [steps, ...this.atoms(shape)] }));
    const kept = logs.map(placeholder);
    const logging = { ...loop, parameters: [...loop.parameters, ...kept], initial: [...loop.initial, ...logs] };
    return this.loop(logging, logging.parameters, () => {
      const results = this.block(loop.body);
      const step = b.convert("i64", this.atom(index));
      return [...results, ...kept.map((log, at) => b.update(asArray(this.atom(log)), [step], this.atom(values[at])))];
    });
  }
}
