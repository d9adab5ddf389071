/** Copies IR with some calls replaced by the called function's body. */
import type { Atom, Definition, Origin, Signature, Statement } from "./ir.ts";
import { Rewriter } from "./rewrite.ts";
import { countStatements } from "./traverse.ts";

export abstract class Inliner extends Rewriter {
  /** The statements that inlining has added so far. */
  protected growth = 0;
  /** Gives the origins of the function being inlined their callers. */
  private relocate = (origin: Origin): Origin => origin;

  /** The function to put in place of a call, if any. */
  protected abstract inlined(callee: Signature, args: readonly Atom[]): Definition | undefined;

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation } = statement;
    const { b, relocate } = this;
    b.origin = relocate(statement.origin);
    const definition = operation.kind === "call" && this.inlined(operation.callee, operation.args);
    if (!definition) return this.copy(statement);
    this.growth += countStatements(definition.body.statements);
    this.bind(definition.parameters, this.atoms(operation.args));
    this.relocate = calledFrom(b.origin);
    const results = this.block(definition.body);
    this.relocate = relocate;
    return results;
  }
}

function calledFrom(call: Origin): (origin: Origin) => Origin {
  const known = new Map<Origin, Origin>();
  const relocate = (origin: Origin): Origin => {
    const moved = known.get(origin) ?? { ...origin, caller: origin.caller ? relocate(origin.caller) : call };
    known.set(origin, moved);
    return moved;
  };
  return relocate;
}
