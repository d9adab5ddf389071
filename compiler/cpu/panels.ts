/**
 * A contraction, such as a matrix product, on a CPU. The operands of 16 columns are gathered into a panel, which stays in
 * the cache while every row passes it. Four rows go at once, so that each operand is read once for several results.
 */
import type { Builder } from "../core/builder.ts";
import { asArray, type Atom, i64, is, type Statement, type Sweep, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { type Contraction, contractionOf } from "../gpu/contraction.ts";
import { deepened, isDimension, type Nest } from "../gpu/nest.ts";
import { registerBytes } from "../gpu/resources.ts";
import { type PassContext, rewritingPass } from "../passes/pass.ts";
import { vectorLanes } from "./plan.ts";

export const contractInPanels = rewritingPass(
  "contract-in-panels",
  "parallel",
  (b, _, context) => new Panels(b, context),
);

/** What one lane's totals may take, for all the lanes' to stay in registers. */
const mostTotalBytes = 16;

class Panels extends Rewriter {
  private readonly context: PassContext;

  constructor(b: Builder, context: PassContext) {
    super(b);
    this.context = context;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const nest = is(statement, "sweep") && isDimension(statement) ? nestOf(statement) : undefined;
    const contraction = nest?.space.length === 2 ? contractionOf(nest.space, nest.body) : undefined;
    if (!nest || !contraction) return this.copy(statement);
    const { b } = this;
    this.context.remark(statement.origin, true, "in panels of columns, and several rows at once");
    const [rows, columns] = nest.space.map(({ width }) => this.atom(width));
    const isLarge = b.all(b.primitive("le", i64(4), rows), b.primitive("le", i64(vectorLanes / 2), columns));
    return b.branch(
      isLarge,
      () => this.inPanels(nest, contraction),
      () => this.copy(statement),
    );
  }

  private inPanels(nest: Nest, { sweep, shared, sides, combine, finish }: Contraction): readonly Atom[] {
    const { b } = this;
    const { index: step, reductions } = sweep.operation;
    const [[row, rows], [column, columns]] = nest.space.map(({ index, width }) => [index, this.atom(width)] as const);
    const height = Math.max(1, Math.floor(mostTotalBytes / registerBytes(sweep.results)));
    const pieces = (width: Atom, size: number) => b.divideUp(width, i64(size));
    const nth = (piece: Atom, size: number, within: Atom) => b.add(b.multiply(piece, i64(size)), within);
    // Past an edge the last row or column is used again, so that every read is in bounds.
    const clamp = (index: Variable, position: Atom, width: Atom) =>
      this.bind([index], [b.primitive("min", position, b.subtract(width, i64(1)))]);
    const arrays = nest.body.results.map(({ element }) => b.scratch({ element, shape: [rows, columns] }));
    const offsets = Array.from({ length: height }, (_, offset) => i64(offset));
    this.statements(shared);
    const depth = this.atom(sweep.operation.width);

    const runLane = (panel: readonly Atom[], top: Atom, lane: Atom, place: Atom) => {
      const operators = offsets.flatMap(() => reductions.map((operator) => this.operator(operator)));
      const totals = b.sweep({ width: depth, reductions: operators }, (k) =>
        offsets.flatMap((offset) => {
          this.bind([step], [k]);
          clamp(row, nth(top, height, offset), rows);
          this.block(sides[0]);
          this.bind(
            sides[1].results.map(asArray),
            panel.map((operands) => b.index(operands, [k, lane])),
          );
          return this.block(combine);
        }),
      );
      offsets.forEach((offset, at) => {
        const indices = [nth(top, height, offset), place];
        b.when(b.inBounds(indices, [rows, columns]), () => {
          this.bind([row, column], indices);
          this.bind(sweep.results, totals.slice(at * sweep.results.length));
          const values = this.block({ statements: finish, results: nest.body.results });
          values.forEach((value, position) => b.accumulate([arrays[position]], indices, [value]));
        });
      });
      return [];
    };
    return b.sweep(
      { width: pieces(columns, vectorLanes), targets: [...this.arrays(nest.targets), ...arrays] },
      (piece) => {
        b.noteFused([...nest.fused, sweep.origin]);
        const panel = b.tabulate([depth, i64(vectorLanes)], ([k, lane]) => {
          this.bind([step], [k]);
          clamp(column, nth(piece, vectorLanes, lane), columns);
          return this.block(sides[1]);
        });
        for (const operands of panel) b.name(operands, "panel");
        return b.tabulate([pieces(rows, height), i64(vectorLanes)], ([top, lane]) =>
          runLane(panel, top, lane, nth(piece, vectorLanes, lane)),
        );
      },
    );
  }
}

const nestOf = ({ operation }: Statement<Sweep>): Nest => deepened({ ...operation, space: [operation] });
