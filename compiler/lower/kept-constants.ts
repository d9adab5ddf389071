/**
 * A library computes its constants once, when a context is made, in a function of their own. Those that take work are
 * kept, and passed to every entry point after its arguments. The rest are computed again where they are used, so that
 * they can be folded and fused.
 */
import type { Operation, Variable } from "../core/ir.ts";
import type { Definition } from "../types/tree.ts";
import { type Closure, constantValue, moduleClosure } from "./functions.ts";
import type { Lowering } from "./lowering.ts";
import { isAtom, leavesOf, type Value } from "./values.ts";

/** `iota` and `replicate` are sweeps that do nothing. */
const takesWork = (operation: Operation | undefined): boolean =>
  operation?.kind === "sweep"
    ? operation.body.statements.length + operation.reductions.length > 0
    : operation?.kind === "loop" || operation?.kind === "call" || operation?.kind === "branch";

export class KeptConstants {
  /** Builds the function that computes them. */
  readonly lowering: Lowering;
  /** Its results. */
  readonly variables = new Set<Variable>();

  constructor(lowering: Lowering) {
    this.lowering = lowering;
  }

  /** The constant as parameters of the entry point that `user` builds, if it is kept. */
  valueIn(user: Lowering, { code, home }: Closure): Value | undefined {
    const closure = moduleClosure(this.lowering, code as Definition, home.instance);
    const value = constantValue(this.lowering, closure);
    const { entry, madeFor } = this.lowering;
    const isWork = madeFor.get(closure)?.some((variable) => takesWork(entry.definitions.operation(variable)));
    if (!isWork || !leavesOf(value).every(isAtom)) return undefined;
    const local = user.entry.local(value);
    for (const [variable, parameter] of user.entry.captured) {
      this.variables.add(variable);
      user.sharing.set(variable, [parameter]);
    }
    return local;
  }
}
