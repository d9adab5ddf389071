/** A sweep whose iterations the threads of a team share out. */
import { perOperator, type Statement, type Sweep } from "../../core/ir.ts";
import { hasLoops, prefixOf } from "../../core/sweeps.ts";
import { contains } from "../../core/traverse.ts";
import { elementsPerThread } from "../../gpu/scans.ts";
import type { Expression, Scalar } from "../code.ts";
import { convert, infix, integer, numberOf, primitive, product, sum, truth } from "../writer.ts";
import type { BlockGenerator } from "./block.ts";
import { Collective } from "./collectives.ts";
import { monoidOf } from "./monoids.ts";
import { Strip } from "./strip.ts";
import { TileScan } from "./tile-scan.ts";

export class SharedSweep {
  readonly g: BlockGenerator;
  readonly statement: Statement<Sweep>;
  readonly strip: Strip;
  readonly width: Expression;
  /** Set in a thread that has failed. It then skips its iterations, but still meets the others at barriers. */
  private readonly failed: Scalar | undefined;
  private readonly totals: Scalar[][];
  /** What this thread has reduced: in the whole sweep if the operator commutes, and otherwise in this tile. */
  private readonly partials: Scalar[][];
  private readonly collectives: Collective[];

  constructor(g: BlockGenerator, statement: Statement<Sweep>, failed: Scalar | undefined) {
    const { index, width, body, reductions } = statement.operation;
    this.g = g;
    this.statement = statement;
    this.failed = failed;
    this.width = g.bindings.value(width);
    this.strip = new Strip(g, index, body.statements);
    this.totals = g.startReductions(statement);
    this.partials = reductions.map((operator, position) =>
      operator.commutative ? this.totals[position] : g.w.variables("own", g.neutral(operator)),
    );
    this.collectives = reductions.map((operator) => new Collective(g, monoidOf(g, operator)));
  }

  write(): void {
    const { g, width } = this;
    const { reductions } = this.statement.operation;
    const prefix = prefixOf(this.statement.operation);
    // What is the same in every iteration may still be out of bounds if there is none.
    g.w.if(numberOf(width) ? truth(true) : infix(0, "<", width), () => {
      g.statements(this.strip.fixed);
      if (prefix) new TileScan(this, prefix).write();
      else if (reductions.every(({ commutative }) => commutative)) this.inAnyOrder();
      else this.inOrder();
    });
    const results = reductions.flatMap(({ commutative }, position) =>
      commutative ? this.collectives[position].reduce(this.totals[position]) : this.totals[position],
    );
    g.finishSweep(this.statement, results);
  }

  /** Code that a thread skips once it has failed. */
  working(write: () => void): void {
    const { g, failed } = this;
    if (failed) g.w.if(primitive("not", failed), () => g.surviving(failed, write));
    else write();
  }

  reduceIteration(): void {
    const { reductions, body } = this.statement.operation;
    const operands = perOperator(reductions, this.g.bindings.values(body.results));
    reductions.forEach((operator, position) => this.g.combine(operator, this.partials[position], operands[position]));
  }

  /** Brings in what the threads have reduced of one tile, by operators that do not commute. */
  reduceTile(): void {
    const { g } = this;
    this.statement.operation.reductions.forEach((operator, position) => {
      if (operator.commutative) return;
      g.combine(operator, this.totals[position], this.collectives[position].reduce(this.partials[position]));
      g.w.assignAll(this.partials[position], g.neutral(operator));
    });
  }

  private iteration(index: Expression): void {
    this.strip.run(this.strip.varying, index, index);
    this.reduceIteration();
  }

  /** By vectors as far as they go, and then an element at a time. Neighbouring threads take neighbouring ones. */
  private inAnyOrder(): void {
    const { g, strip, width } = this;
    const { w, team } = g;
    const isHeavy = hasLoops(strip.varying);
    const length = isHeavy ? 1 : strip.naturalLength;
    const own = convert("i64", team.thread);
    const turns = (numberOf(width) ?? NaN) / (numberOf(team.size) ?? NaN);
    this.working(() => {
      if (length === 1 && !isHeavy && Number.isInteger(turns) && turns <= 16)
        return w.unrolled("turn", turns, (turn) => this.iteration(sum(own, product(turn, team.size))));
      const hint = !isHeavy && contains(strip.varying, "index") ? "batched" : undefined;
      const suitsVectors = () => infix(strip.isAligned(integer(0), length), "&&", infix(team.size, "<", width));
      const whole = w.define(
        "whole",
        length === 1 ? integer(0) : primitive("select", suitsVectors(), infix(width, "&", -length), integer(0)),
      );
      if (length > 1)
        w.for("first", { start: product(own, length), end: whole, step: product(team.size, length), hint }, (first) =>
          strip.runVectors(first, length, () => this.reduceIteration()),
        );
      w.for("i", { start: sum(whole, own), end: width, step: team.size, hint }, (index) => this.iteration(index));
    });
  }

  /** A tile at a time, in which each thread has a strip of neighbouring iterations. */
  private inOrder(): void {
    const { g, strip, width } = this;
    const { w, team } = g;
    const most = elementsPerThread(this.statement.operation);
    const share = infix(sum(g.boundOf(this.statement.operation.width), infix(team.size, "-", 1)), "/", team.size);
    const length = w.define("length", primitive("min", share, integer(most)));
    w.for("tile", { end: width, step: product(team.size, length) }, (tile) => {
      const first = w.define("first", sum(tile, product(team.thread, length)));
      const end = w.define("end", primitive("min", sum(first, length), width));
      const byElements = () => w.for("i", { start: first, end }, (index) => this.iteration(index));
      const isWhole = () => infix(infix(sum(first, most), "==", end), "&&", strip.isAligned(first, most));
      const byVectors = () => strip.runVectors(first, most, () => this.reduceIteration());
      this.working(() => (most === 1 ? byElements() : w.if(isWhole(), byVectors, byElements)));
      this.reduceTile();
    });
  }
}
