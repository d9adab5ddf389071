/**
 * The interior of a sweep: the iterations that keep a margin from both its ends. Tests for the edges fall away there.
 *
 * Programs often compute with indices as `i32`. Where sizes are known to be small enough for that, the arithmetic is done
 * in `i64`, in which the builder can reason about it.
 *
 *   let k = i32.i64 i in if k == 0 then 0 else a[i64.i32 (k - 1)]    =>    a[i - 1]
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, i64, type Statement, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";

/** Sums of a few numbers below this stay within `i32`. */
export const mostWidened = 2 ** 27;
const deepest = 3;

export const widestMargin = 8;

/** The least margin that gives the smallest body. */
export function bestMargin(sizeAt: (margin: number) => number): number {
  const least = sizeAt(widestMargin);
  let margin = 0;
  while (margin < widestMargin && sizeAt(margin) > least) margin++;
  return margin;
}

/** Has the builder assume that `count` iterations from `first` on are in the interior. */
export function assumeInterior(b: Builder, first: Variable, count: number, width: Atom, margin: number): void {
  b.facts.assumeSize(first);
  b.facts.assumeSize(width);
  b.facts.assume(b.primitive("le", i64(margin), first), true);
  b.facts.assume(b.primitive("le", b.add(first, i64(count + margin)), width), true);
}

export class IndexWidener extends Rewriter {
  private readonly small: ReadonlySet<Atom>;

  /** The `small` atoms, as they are after copying, lie between 0 and `mostWidened`. */
  constructor(b: Builder, small: ReadonlySet<Atom>, substitution?: Map<Variable, Atom>) {
    super(b, substitution);
    this.small = small;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation, results } = statement;
    if (operation.kind !== "primitive" || operation.args[0].element !== "i32") return this.copy(statement);
    const { name } = operation;
    const args = this.atoms(operation.args).map((arg) => this.widened(arg, deepest));
    if (!args.every((arg) => arg !== undefined)) return this.copy(statement);
    if (name === "convert" && results[0].element === "i64") return args;
    if (name === "eq" || name === "ne" || name === "lt" || name === "le") return [this.b.primitive(name, ...args)];
    if (name !== "min" && name !== "max" && name !== "mod") return this.copy(statement);
    const wide = this.b.primitive(name, ...args);
    const at = args.indexOf(wide);
    return at < 0 ? this.copy(statement) : [this.atom(operation.args[at])];
  }

  private widened(atom: Atom, depth: number): Atom | undefined {
    if (atom.kind === "constant")
      return Math.abs(Number(atom.value)) <= mostWidened ? i64(BigInt(atom.value)) : undefined;
    const operation = this.b.definitions.operation(atom);
    if (operation?.kind !== "primitive") return undefined;
    const { name, args } = operation;
    if (name === "convert") return this.small.has(args[0]) ? args[0] : undefined;
    if ((name !== "add" && name !== "sub") || depth === 0) return undefined;
    const [x, y] = args.map((arg) => this.widened(arg, depth - 1));
    return x && y && this.b.primitive(name, x, y);
  }
}
