/**
 * A function, or a loop on the host, hands on its arrays in row-major order. This spells out the copies that that takes,
 * so that they can fuse with what makes the arrays.
 *
 *   transpose (map f a)    =>    copy (transpose (map f a)), which fusion makes one map
 */
import type { Builder } from "../core/builder.ts";
import type { Atom, Block, Statement } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasLayout } from "../memory/layout.ts";
import { rewritingPass } from "./pass.ts";

export const copyViews = rewritingPass("copy-views", "parallel", (b, { body }) => new Copier(b, body));

class Copier extends Rewriter {
  private readonly handedOn: Set<Block>;
  private sweeps = 0;

  constructor(b: Builder, body: Block) {
    super(b);
    this.handedOn = new Set([body]);
  }

  override block(block: Block): readonly Atom[] {
    const { b } = this;
    const results = super.block(block);
    if (!this.handedOn.has(block)) return results;
    return results.map((result) =>
      hasLayout(b.definitions, result, "dense", () => undefined) ? result : this.copyOf(result),
    );
  }

  private copyOf(view: Atom): Atom {
    const { b } = this;
    const { origin } = b;
    b.origin = b.definitions.statement(view)?.origin ?? origin;
    const copy = b.name(b.copy(view), view.kind === "variable" ? view.hint : "");
    b.origin = origin;
    return copy;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation } = statement;
    if (operation.kind === "loop" && this.sweeps === 0) this.handedOn.add(operation.body);
    const deeper = Number(operation.kind === "sweep");
    this.sweeps += deeper;
    const results = this.copy(statement);
    this.sweeps -= deeper;
    return results;
  }
}
