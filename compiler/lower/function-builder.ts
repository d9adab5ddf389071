/** A builder that turns the variables of other functions into further parameters of its own, as it meets them. */
import { Builder } from "../core/builder.ts";
import { Facts } from "../core/facts.ts";
import type { Atom, Type, ValueKind, Variable } from "../core/ir.ts";
import { mapAtoms, type Value } from "./values.ts";

export const kindOf = ({ element, shape }: Type): ValueKind => ({ element, rank: shape.length });

export class FunctionBuilder extends Builder {
  /** Each foreign variable, and the parameter that takes its place. */
  readonly captured = new Map<Variable, Variable>();
  /** The inverse of `captured`. */
  readonly foreign = new Map<Variable, Variable>();
  /** By id. */
  readonly own: Variable[] = [];

  override variable(type: Type, hint?: string): Variable {
    const variable = super.variable(type, hint);
    this.own[variable.id] = variable;
    return variable;
  }

  local(value: Value): Value {
    return mapAtoms(value, (atom) => this.localAtom(atom));
  }

  localAtom(atom: Atom): Atom {
    if (atom.kind === "constant" || this.own[atom.id] === atom) return atom;
    const shape = atom.shape.map((size) => this.localAtom(size));
    return this.reshape(this.capture(atom), shape);
  }

  capture(foreign: Variable): Variable {
    const parameter = this.captured.get(foreign) ?? this.outside(0, () => this.sizedVariables([kindOf(foreign)])[0]);
    this.captured.set(foreign, parameter);
    this.foreign.set(parameter, foreign);
    return this.name(parameter, foreign.hint);
  }

  /** Emits into the outermost block, knowing nothing of what holds in the open ones. */
  atTop<Result>(build: () => Result): Result {
    const { facts, origin } = this;
    this.facts = new Facts(this.definitions, (variable) => this.depthOf(variable));
    try {
      return this.outside(0, build);
    } finally {
      this.facts = facts;
      this.origin = origin;
    }
  }
}
