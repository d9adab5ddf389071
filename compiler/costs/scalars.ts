/** What the sizes and the loops' indices say about the scalars of one kernel. */
import type { Atom, Variable } from "../core/ir.ts";
import type { Polynomial } from "../core/polynomial.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import { apply, type Formula, isOperator } from "./formula.ts";

export interface Known {
  /** Absent if the value depends on data. */
  readonly formula: Formula | undefined;
  /** A bit for each depth of loop along which it may change. */
  readonly loops: number;
  /** Of the formula, as a tree. */
  readonly nodes: number;
}

export const loopBit = (depth: number): number => 1 << Math.min(depth, 30);

export const fromData = (loops: number): Known => ({ formula: undefined, loops, nodes: 0 });

const fixed = (formula: Formula): Known => ({ formula, loops: 0, nodes: 1 });

/** Shared subexpressions make a tree exponentially large. Past this, a value counts as data. */
const mostNodes = 200;

function combine(args: readonly Known[], build: (...formulas: Formula[]) => Formula | undefined): Known {
  const loops = args.reduce((all, arg) => all | arg.loops, 0);
  const nodes = args.reduce((all, arg) => all + arg.nodes, 1);
  const formulas = args.flatMap(({ formula }) => (formula === undefined ? [] : [formula]));
  return {
    formula: formulas.length === args.length && nodes <= mostNodes ? build(...formulas) : undefined,
    loops,
    nodes,
  };
}

function formulaOf(name: PrimitiveName, isLogical: boolean, args: Formula[]): Formula | undefined {
  if (isOperator(name)) return apply(name, ...args);
  if (name === "convert") return isLogical ? apply("ne", args[0], 0) : args[0];
  if (name === "neg" && !isLogical) return apply("sub", 0, args[0]);
  if (!isLogical) return undefined;
  if (name === "not" || name === "neg") return apply("eq", args[0], 0);
  return name === "and" ? apply("min", ...args) : name === "or" ? apply("max", ...args) : undefined;
}

export class Scalars {
  private readonly own = new Map<Atom, Known>();
  private readonly fromHost: (variable: Variable) => Formula;

  /** `fromHost` gives the formula of an integer or a truth value that the kernel does not define. */
  constructor(fromHost: (variable: Variable) => Formula) {
    this.fromHost = fromHost;
  }

  of(atom: Atom): Known {
    const own = this.own.get(atom);
    if (own) return own;
    if (isFloat(atom.element) || atom.shape.length > 0) return fromData(0);
    return fixed(atom.kind === "constant" ? Number(atom.value) : this.fromHost(atom));
  }

  loopsOf(atoms: Iterable<Atom>): number {
    let loops = 0;
    for (const atom of atoms) loops |= this.own.get(atom)?.loops ?? 0;
    return loops;
  }

  define(variables: readonly Atom[], known: Known): void {
    for (const variable of variables) this.own.set(variable, known);
  }

  defineIndex(index: Variable, depth: number): void {
    this.define([index], { formula: ["index", depth], loops: loopBit(depth), nodes: 1 });
  }

  definePrimitive(result: Variable, name: PrimitiveName, args: readonly Atom[]): void {
    const known = isFloat(result.element)
      ? fromData(this.loopsOf(args))
      : combine(
          args.map((arg) => this.of(arg)),
          (...formulas) => formulaOf(name, result.element === "bool", formulas),
        );
    this.define([result], known);
  }

  ofPolynomial(polynomial: Polynomial): Known {
    const fold = (name: "add" | "mul", first: Known, others: readonly Known[]) =>
      others.reduce((all, next) => combine([all, next], (a, b) => apply(name, a, b)), first);
    const terms = polynomial.map(({ coefficient, factors }) =>
      fold(
        "mul",
        fixed(Number(coefficient)),
        factors.map((factor) => this.of(factor)),
      ),
    );
    return fold("add", fixed(0), terms);
  }
}
