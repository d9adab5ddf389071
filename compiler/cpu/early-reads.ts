/**
 * Moves a read that is in bounds in any case out of its branch, in an innermost sweep. The C compiler cannot tell that
 * it is harmless, and so would make no vectors of the loop.
 */
import { isWithinOnePeriod } from "../core/fold.ts";
import { type Atom, is, isArray, isConstant, type Statement, type Sweep } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasLoops } from "../core/sweeps.ts";
import { canFail, freeVariables, nestedIn } from "../core/traverse.ts";
import { rewritingPass } from "../passes/pass.ts";

export const readEarly = rewritingPass("read-early", "parallel", (b) => new EarlyReader(b));

class EarlyReader extends Rewriter {
  /** The arrays that the innermost sweep only reads, while its body is copied. */
  private inputs: ReadonlySet<Atom> = new Set();

  override iteration(statement: Statement<Sweep>, position: Atom): { operands: Atom[]; rows: Atom[] } {
    const { body, targets } = statement.operation;
    if (hasLoops(body.statements) || canFail([statement])) return super.iteration(statement, position);
    this.inputs = new Set([...freeVariables(statement)].filter((each) => !targets.includes(each)));
    const made = super.iteration(statement, position);
    this.inputs = new Set();
    return made;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    if (this.inputs.size > 0 && is(statement, "branch")) this.readAhead(statement, freeVariables(statement));
    return this.copy(statement);
  }

  /** The builder finds these reads again when it meets them in the branch. */
  private readAhead({ operation, results }: Statement, outside: ReadonlySet<Atom>): void {
    const { b } = this;
    for (const { block } of nestedIn(operation)) for (const each of block.statements) this.readAhead(each, outside);
    if (operation.kind !== "index" || isArray(results[0]) || !this.inputs.has(operation.array)) return;
    if (!operation.indices.every((index) => index.kind === "constant" || outside.has(index))) return;
    const [array, indices] = [this.atom(operation.array), this.atoms(operation.indices)];
    const isSafe = isArray(array) && b.inBounds(indices, array.shape);
    if (isSafe && isConstant(isSafe, true) && this.wrapsHold(indices)) b.index(array, indices);
  }

  /** A `wrap` may have risen out of the very branch whose condition keeps its argument in range. */
  private wrapsHold(indices: readonly Atom[]): boolean {
    const { b } = this;
    const sources = new Set(indices);
    for (const atom of sources) {
      const operation = b.definitions.operation(atom);
      if (operation?.kind !== "primitive") continue;
      if (operation.name === "wrap" && !isWithinOnePeriod(b, operation.args[0], operation.args[1])) return false;
      for (const arg of operation.args) sources.add(arg);
    }
    return true;
  }
}
