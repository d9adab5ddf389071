/**
 * A value that is captured in every iteration of a sweep becomes one array, as the iterations have no order.
 *
 *   sweep i { x = f i; capture x }    =>    xs = sweep i { yield f i }; capture xs
 */
import { type Atom, is, type Statement, type Sweep, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { forEachStatement, freeVariables, someStatement } from "../core/traverse.ts";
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
      const canLift = (statement: Statement) => is(statement, "sweep") && liftable(statement).length > 0;
      while (someStatement(definition.body.statements, canLift))
        definition = rewritten(definition, (b) => new Lifter(b));
      const lost = lostIn(definition.body.statements, context);
      return rewritten(definition, (b) => Object.assign(new Lifter(b), { lost }));
    }),
};

function liftable(statement: Statement<Sweep>): Capture[] {
  const isOutside = (size: Atom) => size.kind === "constant" || freeVariables(statement).has(size);
  return statement.operation.body.statements
    .filter(isCapture)
    .filter(({ operation }) => operation.value.shape.every(isOutside));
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
      "not captured: within a parallel operation, it is in a loop, a branch or an operator, or varies in size",
    );
  return lost;
}

class Lifter extends Rewriter {
  lost: ReadonlySet<Statement> = new Set();

  protected override rewrite(statement: Statement): readonly Atom[] {
    if (this.lost.has(statement)) return [];
    const captures = is(statement, "sweep") ? liftable(statement) : [];
    if (!is(statement, "sweep") || captures.length === 0) return this.copy(statement);
    const { operation, results } = statement;
    const values = captures.map((each) => each.operation.value);
    const arrays = values.map(({ element, shape }): Variable =>
      this.b.variable({ element, shape: [operation.width, ...shape] }),
    );
    const body = {
      statements: operation.body.statements.filter((each) => !captures.includes(each as Capture)),
      results: [...operation.body.results, ...values],
    };
    const made = this.copy({ ...statement, results: [...results, ...arrays], operation: { ...operation, body } });
    captures.forEach((each, at) => {
      this.b.origin = each.origin;
      this.b.append([], { ...each.operation, value: made[results.length + at] });
    });
    return made.slice(0, results.length);
  }
}
