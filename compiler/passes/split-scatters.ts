/**
 * Writes the two halves of a concatenation separately, so that each can fuse with what makes it.
 *
 *   scatter a (is ++ js) (xs ++ ys)    =>    scatter (scatter a is xs) js ys
 *
 * Halves of the same length share one sweep.
 */
import { asArray, type Atom, is, isConstant, sameAtom, type Statement, type Sweep } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasLoops, isIndependent, isMap } from "../core/sweeps.ts";
import { countStatements } from "../core/traverse.ts";
import { type PassContext, rewritingPass } from "./pass.ts";

export const splitScatters = rewritingPass("split-scatters", "parallel", (b, _, context) => new Splitter(b, context));

const largestBody = 60;

class Splitter extends Rewriter {
  private readonly context: PassContext;

  constructor(b: Rewriter["b"], context: PassContext) {
    super(b);
    this.context = context;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const halves = is(statement, "sweep") ? this.halvesOf(statement) : undefined;
    if (!halves || !is(statement, "sweep")) return this.copy(statement);
    const { b } = this;
    const [first, second] = halves;
    this.context.remark(statement.origin, true, "the two halves of a concatenation are written separately");
    const write = (targets: readonly Atom[], width: Atom, indices: (index: Atom) => Atom[]) =>
      b.sweep({ width, targets: targets.map(asArray) }, (index) => {
        this.bind(statement.operation.targets, targets);
        for (const each of indices(index)) this.iteration(statement, each);
        return [];
      });
    const targets = this.arrays(statement.operation.targets);
    if (sameAtom(first, second)) return write(targets, first, (index) => [index, b.add(first, index)]);
    return write(
      write(targets, first, (index) => [index]),
      second,
      (index) => [b.add(first, index)],
    );
  }

  /** The lengths of the halves, if a sweep does nothing but write what it reads from a whole concatenation. */
  private halvesOf({ operation, results }: Statement<Sweep>): readonly Atom[] | undefined {
    const { b } = this;
    const { index, width, targets, body, sequential } = operation;
    const onlyWrites = targets.length > 0 && results.length === targets.length && isIndependent(operation);
    if (!onlyWrites || sequential || hasLoops(body.statements) || countStatements(body.statements) > largestBody)
      return undefined;
    for (const read of body.statements) {
      if (!is(read, "index") || read.operation.indices[0] !== index) continue;
      const producer = b.definitions.statement(this.atom(read.operation.array));
      if (!producer || !isMap(producer)) continue;
      const whole = producer.operation;
      const halves = b.definitions.argumentsOf(whole.width, "add");
      const [first] = whole.body.statements.flatMap((each) => {
        const [position, limit] =
          (is(each, "branch") && b.definitions.argumentsOf(each.operation.condition, "lt")) || [];
        return position === whole.index ? [limit] : [];
      });
      if (!halves || !first || !isConstant(b.primitive("eq", whole.width, this.atom(width)), true)) continue;
      const at = halves.findIndex((half) => sameAtom(half, first));
      if (at >= 0 && halves.every((half) => b.facts.proves(b.facts.exact(half)))) return [first, halves[1 - at]];
    }
    return undefined;
  }
}
