/** What stands for each variable of one function in ImpCode. The host's code and its kernels' share this. */
import type { Definitions } from "../core/definitions.ts";
import { type Atom, type Block, type Definition, scalar, type Variable } from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { definitionsIn, nestedIn, operandsOf } from "../core/traverse.ts";
import { nameAllocations } from "./array-names.ts";
import type { Element, Expression } from "./code.ts";
import { offsetOf, type View } from "./views.ts";
import { convert, infix, integer, Names, product } from "./writer.ts";

export class Bindings {
  readonly names = new Names();
  readonly definitions: Definitions;
  /** Unnamed scalars that only the next few statements of their own block use, once. They need no variable. */
  readonly fleeting: ReadonlySet<Variable>;
  private readonly scalars = new Map<Variable, Expression>();
  private readonly views = new Map<Atom, View>();
  private extraVariables = 0;

  constructor({ body }: Definition) {
    this.definitions = definitionsIn(body);
    this.fleeting = fleetingIn(body);
    nameAllocations(body, this.definitions);
  }

  bind(variables: readonly Variable[], values: readonly Expression[]): void {
    variables.forEach((variable, at) => this.scalars.set(variable, values[at]));
  }

  place(array: Variable, view: View): void {
    this.views.set(array, view);
  }

  value(atom: Atom): Expression {
    if (atom.kind === "constant") return { kind: "constant", type: atom.element, value: atom.value };
    const value = this.scalars.get(atom);
    if (!value) throw new Error(`${atom.hint}_${atom.id} has no value`);
    return value;
  }

  values(atoms: readonly Atom[]): Expression[] {
    return atoms.map((atom) => this.value(atom));
  }

  view(array: Atom): View {
    const view = this.views.get(array);
    if (!view) throw new Error("an array has no place in memory");
    return view;
  }

  /** Lets an integer that the IR does not have appear in views. */
  polynomial(value: Expression): P.Polynomial {
    if (value.kind === "constant") return P.fromInteger(BigInt(value.value));
    const variable: Variable = { kind: "variable", id: -++this.extraVariables, hint: "", ...scalar("i64") };
    this.bind([variable], [value]);
    return P.fromAtom(variable);
  }

  evaluate(polynomial: P.Polynomial): Expression {
    return polynomial.toReversed().reduce((sum: Expression, { factors, coefficient }) => {
      const values = this.values(factors).map((value) => convert("i64", value));
      const magnitude = coefficient < 0n ? -coefficient : coefficient;
      return infix(sum, coefficient < 0n ? "-" : "+", product(...values, integer(BigInt.asIntN(64, magnitude))));
    }, integer(0));
  }

  element(array: Atom, indices: readonly Atom[]): Element {
    const view = this.view(array);
    return { memory: view.memory, index: this.evaluate(offsetOf(view, indices.map(P.fromAtom))) };
  }
}

const fleetingReach = 8;

function fleetingIn(body: Block): Set<Variable> {
  const useCounts = new Map<Atom, number>();
  const count = (atoms: readonly Atom[]) =>
    atoms.forEach((atom) => useCounts.set(atom, (useCounts.get(atom) ?? 0) + 1));
  const candidates: Variable[] = [];
  const visit = ({ statements, results: yielded }: Block) => {
    count(yielded);
    /** Each unnamed result so far, with the position at which its expression starts. */
    const starts = new Map<Atom, number>();
    statements.forEach(({ operation, results }, position) => {
      const operands = operandsOf(operation);
      count(operands);
      for (const result of results) count(result.shape);
      for (const { block } of nestedIn(operation)) visit(block);
      if (!["primitive", "assert", "index", "branch"].includes(operation.kind)) return;
      const near = operands.filter((atom) => position - (starts.get(atom) ?? -Infinity) <= fleetingReach);
      for (const atom of near) if (atom.kind === "variable") candidates.push(atom);
      if (operation.kind !== "primitive" || results[0].hint) return;
      starts.set(results[0], Math.min(position, ...near.map((atom) => starts.get(atom) ?? position)));
    });
  };
  visit(body);
  return new Set(candidates.filter((variable) => useCounts.get(variable) === 1));
}
