/** What is known about each variable of a function from the way it is defined. */
import type { Atom, Operation, Statement, Variable } from "./ir.ts";
import { fromAtom, type Polynomial, polynomialOfOperation } from "./polynomial.ts";
import type { PrimitiveName } from "./primitives.ts";

export class Definitions {
  private readonly statements: (Statement | undefined)[] = [];
  private readonly polynomials: (Polynomial | undefined)[] = [];

  /** `polynomial` spares working out again what `expand` has given for the operation. */
  record(statement: Statement, polynomial?: Polynomial): void {
    const { results, operation } = statement;
    for (const result of results) this.statements[result.id] = statement;
    if (operation.kind === "primitive")
      this.polynomials[results[0].id] = polynomial ?? this.expand(operation.name, operation.args);
  }

  statement(atom: Atom): Statement | undefined {
    return atom.kind === "variable" ? this.statements[atom.id] : undefined;
  }

  operation(atom: Atom): Operation | undefined {
    return this.statement(atom)?.operation;
  }

  /** The arguments, if the atom is the result of the named operation. */
  argumentsOf(atom: Atom, name: PrimitiveName): readonly Atom[] | undefined {
    const operation = this.operation(atom);
    return operation?.kind === "primitive" && operation.name === name ? operation.args : undefined;
  }

  /** An integer atom with its `i64` sums and products written out. */
  polynomial(atom: Atom): Polynomial {
    return (atom.kind === "variable" && this.polynomials[atom.id]) || fromAtom(atom);
  }

  expand(name: PrimitiveName, args: readonly Atom[]): Polynomial | undefined {
    if (args[0].element !== "i64" || (name !== "add" && name !== "sub" && name !== "mul")) return undefined;
    return polynomialOfOperation(name, [this.polynomial(args[0]), this.polynomial(args[1])]);
  }

  /** The array that a chain of views looks at. */
  base(array: Variable): Variable {
    const operation = this.operation(array);
    const isView = operation?.kind === "slice" || operation?.kind === "permute" || operation?.kind === "reshape";
    return isView ? this.base(operation.array) : array;
  }
}
