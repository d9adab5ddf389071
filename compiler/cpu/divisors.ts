/**
 * Replaces an unsigned 32-bit division by the same divisor throughout a loop with multiplications, after Lemire, Kaser
 * and Kurz. Wider and signed ones are left: processors now do those about as quickly as the tests that they would need.
 */
import { type Atom, constant, type Statement } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { type PassContext, rewritingPass } from "../passes/pass.ts";
import type { Builder } from "../core/builder.ts";

export const multiplyByReciprocals = rewritingPass(
  "multiply-by-reciprocals",
  "parallel",
  (b, _, context) => new Divider(b, context),
);

class Divider extends Rewriter {
  private readonly context: PassContext;

  constructor(b: Builder, context: PassContext) {
    super(b);
    this.context = context;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { b } = this;
    const { operation, origin } = statement;
    if (operation.kind !== "primitive" || !["div", "quot", "mod", "rem"].includes(operation.name))
      return this.copy(statement);
    const [x, y] = this.atoms(operation.args);
    if (y.element !== "u32" || y.kind === "constant" || b.invariantDepth([y]) >= b.invariantDepth([x, y]))
      return this.copy(statement);
    this.context.remark(origin, true, "multiplies by a reciprocal that is worked out before the loop");
    const one = constant("u64", 1n);
    const divisor = b.primitive("max", b.convert("u64", y), one);
    const reciprocal = b.primitive("quot", constant("u64", 2n ** 64n - 1n), divisor);
    const quotient = b.convert("u32", b.primitive("mul_hi", b.add(b.convert("u64", x), one), reciprocal));
    const isQuotient = operation.name === "div" || operation.name === "quot";
    return [isQuotient ? quotient : b.subtract(x, b.primitive("mul", quotient, b.convert("u32", divisor)))];
  }
}
