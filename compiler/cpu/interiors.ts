/**
 * Gives an innermost sweep a second body for its interior, without the tests for its edges. The two then run as
 * separate loops, so that the C compiler can make vectors of the simple one.
 *
 *   sweep j < w { a[max 0 (j - 1)] }    =>    sweep j < w { if 1 <= j < w - 1 then a[j - 1] else a[max 0 (j - 1)] }
 */
import { type Atom, i64, is, isArray, reducedCount, type Statement, type Sweep, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasLoops, prefixOf } from "../core/sweeps.ts";
import { countStatements, dependents, someStatement } from "../core/traverse.ts";
import { withoutDeadCode } from "../passes/dead-code.ts";
import { assumeInterior, bestMargin, IndexWidener, mostWidened, widestMargin } from "../passes/interiors.ts";
import { rewritingPass } from "../passes/pass.ts";

export const separateInteriors = rewritingPass("separate-interiors", "parallel", (b) => new Separator(b));

const largestBody = 600;
const edgeTests = new Set(["min", "max", "wrap", "mod", "lt", "le", "eq", "ne"]);

function mayTestEdges({ operation: { index, width, body } }: Statement<Sweep>): boolean {
  const { statements, results } = body;
  if (width.kind === "constant" && Number(width.value) < 4 * widestMargin) return false;
  if (hasLoops(statements) || results.some(isArray) || countStatements(statements) > largestBody) return false;
  const reads = statements.flatMap((each) => (is(each, "index") ? each.results : []));
  const [positions, loaded] = [dependents([index], statements), dependents(reads, statements)];
  return someStatement(
    statements,
    (each) =>
      is(each, "primitive") &&
      edgeTests.has(each.operation.name) &&
      positions.has(each.results[0]) &&
      !loaded.has(each.results[0]),
  );
}

class Separator extends Rewriter {
  override iteration(statement: Statement<Sweep>, position: Atom): { operands: Atom[]; rows: Atom[] } {
    if (position.kind === "constant" || prefixOf(statement.operation) || !mayTestEdges(statement))
      return super.iteration(statement, position);
    const { b } = this;
    const width = this.atom(statement.operation.width);
    const { index, body, fused } = statement.operation;
    const inside = (at: Variable, margin: number) => {
      assumeInterior(b, at, 1, width, margin);
      const copier = new IndexWidener(b, new Set([at, width]), this.substitution);
      copier.bind([index], [at]);
      return copier.block(body);
    };
    const sizeAt = (margin: number) =>
      countStatements(withoutDeadCode(b.iterations([width], ([at]) => inside(at, margin)).body).statements);
    const margin = bestMargin(sizeAt);
    if (margin === 0 && sizeAt(0) >= countStatements(body.statements)) return super.iteration(statement, position);
    b.noteFused(fused);
    const end = b.primitive(
      "select",
      b.primitive("lt", width, i64(mostWidened)),
      b.subtract(width, i64(margin)),
      i64(0),
    );
    const results = b.branch(
      b.all(b.primitive("le", i64(margin), position), b.primitive("lt", position, end)),
      () => inside(position, margin),
      () => {
        this.bind([index], [position]);
        return this.block(body);
      },
    );
    const reduced = reducedCount(statement.operation);
    return { operands: results.slice(0, reduced), rows: results.slice(reduced) };
  }
}
