/** Sends writes to one part of a larger array in place of their own target. */
import type { Atom, Statement, Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";

export class Retargeter extends Rewriter {
  private readonly destinations = new Map<Variable, Variable>();
  private outerIndices: readonly Atom[] = [];

  /** Writes to `targets[t]` go to `arrays[t][...indices]`. A sweep that owned them no longer does. */
  retarget(targets: readonly Variable[], arrays: readonly Variable[], indices: readonly Atom[]): void {
    targets.forEach((target, at) => this.destinations.set(target, arrays[at]));
    this.outerIndices = indices;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    if ((op.kind !== "accumulate" && op.kind !== "sweep") || !this.destinations.has(op.targets[0]))
      return this.copy(statement);
    const targets = op.targets.map((target) => this.destinations.get(target) ?? target);
    if (op.kind === "accumulate") {
      return this.copy({ ...statement, operation: { ...op, targets, indices: [...this.outerIndices, ...op.indices] } });
    }
    const own = results.slice(targets.length);
    return [...targets, ...this.copy({ ...statement, results: own, operation: { ...op, targets: [] } })];
  }
}
