/**
 * Copies each function through the builder, which folds constants, shares common subexpressions and removes the
 * assertions that it can prove. On the way it drops loop parameters that never change, and spells out every copy as a
 * sweep, so that copies fuse and run in parallel like anything else:
 *
 *   a with [i] = row    =>    sweep j < m into a { write a[i, j] = row[j] }
 */
import type { Builder } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  i64,
  is,
  isArray,
  type Loop,
  sameAtom,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { plainOperation } from "../core/operators.ts";
import { Rewriter } from "../core/rewrite.ts";
import { ownRow, reducedOnly, reindex, writeArray, writeElements } from "../core/sweeps.ts";
import { hasLayout } from "../memory/layout.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import { type PassContext, rewritingPass } from "./pass.ts";

export const simplify = rewritingPass(
  "simplify",
  "parallel",
  (b, _, context) => new Simplifier(b, context, context.switches.inPlaceLowering),
);

export class Simplifier extends Rewriter {
  /** Arrays that are read at one known outer index, and what stands for that row. */
  protected readonly rows = new Map<Variable, Atom>();

  private readonly remark: PassContext["remark"] | undefined;
  private readonly lowersInPlace: boolean;

  constructor(b: Builder, context?: PassContext, lowersInPlace = true) {
    super(b);
    this.remark = context?.remark;
    this.lowersInPlace = lowersInPlace;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { b } = this;
    const { operation: op, results } = statement;
    const row = (op.kind === "index" || op.kind === "slice") && this.rows.get(op.array);
    if (row && op.kind === "index") return [b.index(row, this.atoms(op.indices.slice(1)))];
    if (row && op.kind === "slice") return [b.slice(asArray(row), this.selection(op.selection.slice(1)))];
    if (op.kind === "index") return [this.readInPlace(this.array(op.array), this.atoms(op.indices))];
    const closed = is(statement, "sweep") ? this.inClosedForm(statement) : undefined;
    if (closed) return closed;
    if (op.kind === "loop") return this.loopWithoutInvariants(op);
    if (op.kind === "update") {
      // It is fusion that makes the value in place, and an opaque array does not fuse.
      const value = this.lowersInPlace || !isArray(op.value) ? this.atom(op.value) : b.opaque(this.atom(op.value));
      return [writeArray(b, this.array(op.array), this.selection(op.selection), value)];
    }
    if (op.kind === "literal" && op.rows.some(isArray)) {
      const empty = b.scratch({ element: results[0].element, shape: this.atoms(results[0].shape) });
      return [op.rows.reduce((array: typeof empty, row, at) => writeArray(b, array, [i64(at)], this.atom(row)), empty)];
    }
    if (op.kind !== "accumulate" || op.operator) return this.copy(statement);
    op.targets.forEach((target, at) =>
      writeElements(b, this.array(target), this.atoms(op.indices), this.atom(op.values[at])),
    );
    return [];
  }

  override iteration(statement: Statement<Sweep>, index: Atom): { operands: Atom[]; rows: Atom[] } {
    const { operands, rows } = super.iteration(statement, index);
    return { operands, rows: rows.map((row) => ownRow(this.b, row)) };
  }

  /** A sum, an extreme or the like of the same integer every time needs no loop. */
  private inClosedForm(statement: Statement<Sweep>): readonly Atom[] | undefined {
    const { b } = this;
    const { index, width, reductions, body } = statement.operation;
    if (body.statements.length > 0 || body.results.includes(index) || !reducedOnly(statement)) return undefined;
    const names = reductions.map((operator) => plainOperation(operator) ?? "xor");
    if (names.includes("xor") || body.results.some(({ element }) => isFloat(element))) return undefined;
    this.remark?.(statement.origin, true, "needs no loop, as all its operands are the same");
    return this.atoms(body.results).map((value, at) => {
      const [name, count, neutral] = [names[at], this.atom(width), this.atom(reductions[at].neutral[0])];
      if (name === "add") return b.add(neutral, b.primitive("mul", value, b.convert(value.element, count)));
      return b.primitive("select", b.primitive("lt", i64(0), count), b.primitive(name, neutral, value), neutral);
    });
  }

  /** Reshaping a transposed or strided array would copy it, so its elements are read where they are. */
  private readInPlace(array: Variable, indices: readonly Atom[]): Atom {
    const { b } = this;
    const viewed = b.definitions.operation(array);
    if (viewed?.kind !== "reshape" || hasLayout(b.definitions, viewed.array, "regular", () => undefined))
      return b.index(array, indices);
    return b.index(viewed.array, reindex(b, indices, array.shape, viewed.array.shape));
  }

  private loopWithoutInvariants(loop: Loop): readonly Atom[] {
    const { parameters, initial, counter, body } = loop;
    const varying = parameters.filter((parameter, at) => {
      const next = body.results[at];
      const isInvariant = next === parameter || (!isArray(next) && sameAtom(next, initial[at]));
      return !isInvariant || (at === 0 && !counter);
    });
    parameters.forEach(
      (parameter, at) => varying.includes(parameter) || this.bind([parameter], [this.atom(initial[at])]),
    );
    const results = this.loop(loop, varying);
    return parameters.map((parameter, at) => results[varying.indexOf(parameter)] ?? this.atom(initial[at]));
  }
}
