/** Sends writes to one part of a larger array in place of their own target. */
import type { Atom, Statement, Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { freeLock } from "./resources.ts";

export class Retargeter extends Rewriter {
  private readonly destinations = new Map<Variable, Variable>();
  private readonly locks = new Map<Variable, Variable | undefined>();
  private outerIndices: readonly Atom[] = [];

  /** Writes to `targets[t]` go to `arrays[t][...indices]`. A sweep that owned them no longer does. One more array holds locks. */
  retarget(targets: readonly Variable[], arrays: readonly Variable[], indices: readonly Atom[]): void {
    targets.forEach((target, at) => this.destinations.set(target, arrays[at]));
    this.locks.set(targets[0], arrays.at(targets.length));
    this.outerIndices = indices;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    if ((op.kind !== "accumulate" && op.kind !== "sweep") || !this.destinations.has(op.targets[0]))
      return this.copy(statement);
    const targets = op.targets.map((target) => this.destinations.get(target) ?? target);
    if (op.kind === "accumulate") {
      const indices = [...this.outerIndices, ...op.indices];
      const [locks, { operator }] = [this.locks.get(op.targets[0]), op];
      if (!locks || !operator) return this.copy({ ...statement, operation: { ...op, targets, indices } });
      const withLock = this.b.operator([...this.atoms(operator.neutral), freeLock], true, (left, right) => [
        ...this.apply(operator, left.slice(0, -1), right.slice(0, -1)),
        freeLock,
      ]);
      this.b.accumulate([...targets, locks], this.atoms(indices), [...this.atoms(op.values), freeLock], withLock);
      return [];
    }
    const own = results.slice(targets.length);
    return [...targets, ...this.copy({ ...statement, results: own, operation: { ...op, targets: [] } })];
  }
}
