/**
 * Turns a sweep over a flattened array back into a nest, which needs no division and shows the range of each index.
 *
 *   sweep k < n * m { f (k / m) (k % m) }    =>    sweep i < n { sweep j < m { f i j } }
 *
 * An outermost reduction on a GPU stays flat: one long reduction uses the device better than many short ones.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, is, sameAtom, type Statement, type Sweep } from "../core/ir.ts";
import { worksOnArrays } from "../core/operators.ts";
import { Rewriter } from "../core/rewrite.ts";
import { prefixOf } from "../core/sweeps.ts";
import { isCpu } from "../program-map.ts";
import { rewritingPass } from "./pass.ts";

export const splitSweeps = rewritingPass(
  "split-sweeps",
  "parallel",
  (b, _, { backend }) => new Splitter(b, isCpu(backend)),
);

class Splitter extends Rewriter {
  private splitsReductions: boolean;

  constructor(b: Builder, splitsReductions: boolean) {
    super(b);
    this.splitsReductions = splitsReductions;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    if (!is(statement, "sweep")) return this.copy(statement);
    const factors = this.factorsOf(statement.operation);
    const outside = this.splitsReductions;
    this.splitsReductions = true;
    const results = factors ? this.split(statement, ...factors) : this.copy(statement);
    this.splitsReductions = outside;
    return results;
  }

  private factorsOf(sweep: Sweep): [Atom, Atom] | undefined {
    const { b } = this;
    const { index, width, reductions, body } = sweep;
    if (prefixOf(sweep) || reductions.some(worksOnArrays) || (reductions.length > 0 && !this.splitsReductions))
      return undefined;
    const total = this.atom(width);
    for (const { operation } of body.statements) {
      if (operation.kind !== "primitive" || !["quot", "rem"].includes(operation.name) || operation.args[0] !== index)
        continue;
      const divisor = operation.args[1];
      const isOutside =
        divisor.kind === "constant" || !body.statements.some(({ results }) => results.includes(divisor));
      if (!isOutside || divisor === index) continue;
      const inner = this.atom(divisor);
      const factors = b.definitions.argumentsOf(total, "mul") ?? [];
      const at = factors.findIndex((factor) => sameAtom(factor, inner));
      const outer =
        at >= 0 ? factors[1 - at] : total.kind === "constant" ? b.primitive("quot", total, inner) : undefined;
      if (
        outer &&
        sameAtom(b.multiply(outer, inner), total) &&
        [outer, inner].every((size) => b.facts.proves(b.facts.exact(size)))
      ) {
        return [outer, inner];
      }
    }
    return undefined;
  }

  private split(statement: Statement<Sweep>, outer: Atom, inner: Atom): readonly Atom[] {
    const { b } = this;
    const { targets, reductions, sequential } = statement.operation;
    const options = (width: Atom) => ({ width, sequential, reductions: reductions.map((each) => this.operator(each)) });
    const results = b.sweep({ ...options(outer), targets: this.arrays(targets) }, (i) =>
      b.sweep(options(inner), (j) => {
        const { operands, rows } = this.iteration(statement, b.add(b.multiply(i, inner), j));
        return [...operands, ...rows];
      }),
    );
    return results.map((result, at) => b.reshape(result, this.atoms(statement.results[at].shape)));
  }
}
