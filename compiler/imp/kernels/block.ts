/**
 * ImpCode for a body that a whole block runs. Every thread runs the scalar code, and so takes the same path to every
 * barrier. The threads share out the sweeps, and arrays are in shared memory.
 */
import {
  type Accumulate,
  is,
  type Origin,
  perOperator,
  type Prefix,
  type Statement,
  type Sweep,
  type Variable,
} from "../../core/ir.ts";
import { hasLoops, prefixOf, writesOutside } from "../../core/sweeps.ts";
import { canFail, freeInBlock } from "../../core/traverse.ts";
import { elementsPerThread } from "../../gpu/resources.ts";
import type { Element, Expression, Scalar } from "../code.ts";
import { rowMajor } from "../views.ts";
import {
  address,
  at,
  call,
  convert,
  infix,
  integer,
  load,
  numberOf,
  primitive,
  product,
  sum,
  truth,
} from "../writer.ts";
import type { Chain } from "./chain.ts";
import { Collective } from "./collectives.ts";
import { Strip } from "./strip.ts";
import { blockSize, ThreadGenerator, threadIndex } from "./thread.ts";

export class BlockGenerator extends ThreadGenerator {
  /** Makes room in shared memory, and gives the offset in bytes. */
  reserve: (array: Variable) => Expression = () => integer(0);
  /** The block's size, as a constant if it is one. */
  threads: Expression = blockSize;
  chain: Chain | undefined;
  private isInThread = false;
  private isSynchronised = false;
  /** How many sequential sweeps the whole block is inside. */
  private turns = 0;

  override statement(statement: Statement): void {
    const wasSynchronised = this.isSynchronised;
    this.isSynchronised = false;
    if (this.isInThread) return super.statement(statement);
    const { operation } = statement;
    const isShared = is(statement, "sweep") && !statement.operation.sequential;
    // The iterations of a sequential sweep may read what earlier ones wrote to its targets.
    const writesInTurn =
      this.turns > 0 && (isShared || operation.kind === "accumulate") && writesOutside([statement]).length > 0;
    const overwrites =
      operation.kind === "update" || (isShared && statement.operation.targets.length > 0) || writesInTurn;
    if (overwrites && !wasSynchronised) this.w.do("kz_barrier");
    if (isShared) this.shareOut(statement);
    else super.statement(statement);
    if (overwrites) this.w.do("kz_barrier");
    const touchesNothing = ["primitive", "scratch", "slice", "reshape", "permute"].includes(operation.kind);
    this.isSynchronised = overwrites || (wasSynchronised && touchesNothing);
  }

  /** Runs code that only this thread takes part in. */
  alone(write: () => void): void {
    const { isInThread } = this;
    this.isInThread = true;
    write();
    this.isInThread = isInThread;
  }

  override write(element: Element, value: Expression, origin: Origin): void {
    if (this.isInThread) return super.write(element, value, origin);
    this.w.if(infix(threadIndex, "==", 0), () => super.write(element, value, origin));
  }

  protected override accumulate(write: Accumulate, origin: Origin): void {
    if (this.isInThread) return super.accumulate(write, origin);
    this.w.if(infix(threadIndex, "==", 0), () => this.alone(() => super.accumulate(write, origin)));
  }

  protected override sweep(statement: Statement<Sweep>): void {
    if (this.isInThread) return super.sweep(statement);
    this.w.do("kz_barrier");
    this.turns++;
    this.inTurn(statement);
    this.turns--;
    this.w.do("kz_barrier");
  }

  protected override special(statement: Statement): void {
    if (this.isInThread || !is(statement, "scratch")) return super.special(statement);
    const [array] = statement.results;
    const memory = this.w.memory(array.hint, array.element, "shared");
    this.w.add({ kind: "shared", memory, offset: this.reserve(array) });
    this.bindings.place(array, rowMajor(memory, array.shape));
  }

  private shareOut(statement: Statement<Sweep>): void {
    const { w } = this;
    w.comesFrom(statement.origin);
    const failed = canFail([statement]) ? w.variable("failed", "bool", truth(false)) : undefined;
    this.alone(() => new SharedSweep(this, statement, failed).write());
    if (!failed) return;
    const flag = w.memory("any_failed", "i32", "shared");
    w.add({ kind: "shared", memory: flag, offset: integer(0) });
    w.if(call("bool", "kz_any_in_block", address(at(flag, 0)), failed), () => this.leave());
  }
}

/** The block goes through a sweep a tile at a time, in which each thread has a strip of neighbouring iterations. */
class SharedSweep {
  private readonly g: BlockGenerator;
  private readonly statement: Statement<Sweep>;
  /** Set in a thread that has failed. It then skips its iterations, but still meets the others at barriers. */
  private readonly failed: Scalar | undefined;
  private readonly strip: Strip;
  private readonly totals: Scalar[][];
  /** What this thread has reduced: in the whole sweep if the operator commutes, and otherwise in this tile. */
  private readonly partials: Scalar[][];
  private readonly collectives: Collective[];

  constructor(g: BlockGenerator, statement: Statement<Sweep>, failed: Scalar | undefined) {
    const { index, body, reductions } = statement.operation;
    this.g = g;
    this.statement = statement;
    this.failed = failed;
    this.strip = new Strip(g, index, body.statements);
    this.totals = g.startReductions(statement);
    this.partials = reductions.map((operator, position) =>
      operator.commutative ? this.totals[position] : g.w.variables("own", g.neutral(operator)),
    );
    this.collectives = reductions.map((operator) => new Collective(g, operator));
  }

  write(): void {
    const { g, strip } = this;
    const { w } = g;
    const { reductions, body } = this.statement.operation;
    const prefix = prefixOf(this.statement.operation);
    const ordered = prefix ? [prefix.operation.operator] : reductions.filter((operator) => !operator.commutative);
    const isHeavy = hasLoops(body.statements);
    const length =
      ordered.length > 0
        ? isHeavy && !g.chain
          ? 1
          : Math.min(...ordered.map(elementsPerThread))
        : !isHeavy && strip.readsOnlyVectors
          ? strip.naturalLength
          : 1;
    const width = w.define("width", g.bindings.value(this.statement.operation.width));
    const own = convert("i64", product(threadIndex, length));
    const step = product(g.threads, length);
    const open = (first: Expression) => {
      const count = w.define(
        "count",
        convert("i32", primitive("max", integer(0), primitive("min", integer(length), infix(width, "-", first)))),
      );
      strip.open(length, first, count);
      return infix(0, "<", count);
    };
    if (ordered.length === 0) {
      const rounds = (numberOf(width) ?? NaN) / (numberOf(step) ?? NaN);
      const round = (first: Expression) => {
        open(first);
        this.working(truth(true), () => this.plainStrip());
      };
      if (Number.isInteger(rounds) && rounds <= 8 && !isHeavy)
        w.unrolled("round", rounds, (done) => round(w.define("first", sum(own, product(done, step)))));
      else w.for("first", { start: own, end: width, step }, round);
    } else {
      const scan = prefix && {
        prefix,
        collective: new Collective(g, prefix.operation.operator),
        carry: w.variables("carry", g.bindings.values(prefix.operation.initial)),
      };
      w.for("tile_start", { end: width, step }, (start) => {
        const hasWork = open(w.define("first", sum(start, own)));
        if (scan) this.scanStrip(scan.prefix, scan.collective, scan.carry, hasWork, length);
        else this.working(hasWork, () => this.plainStrip());
        reductions.forEach((operator, position) => {
          if (operator.commutative) return;
          g.combine(operator, this.totals[position], this.collectives[position].reduce(this.partials[position]));
          w.assignAll(this.partials[position], g.neutral(operator));
        });
      });
    }
    const results = reductions.flatMap(({ commutative }, position) =>
      commutative ? this.collectives[position].reduce(this.totals[position]) : this.totals[position],
    );
    g.finishSweep(this.statement, results);
  }

  private working(hasWork: Expression, write: () => void): void {
    const { g, failed } = this;
    if (!failed) return g.w.if(hasWork, write);
    g.w.if(infix(hasWork, "&&", primitive("not", failed)), () => g.surviving(failed, write));
  }

  private reduceIteration(): void {
    const { reductions, body } = this.statement.operation;
    const operands = perOperator(reductions, this.g.bindings.values(body.results));
    reductions.forEach((operator, position) => this.g.combine(operator, this.partials[position], operands[position]));
  }

  private plainStrip(): void {
    const { strip } = this;
    strip.load();
    strip.each((_, run) => {
      run(strip.varying);
      this.reduceIteration();
    });
    strip.store();
  }

  /** Each thread scans its strip, the block scans the strips' totals, and then the rest of the body runs. */
  private scanStrip(
    prefix: Statement<Prefix>,
    collective: Collective,
    carry: Scalar[],
    hasWork: Expression,
    length: number,
  ): void {
    const { g, strip } = this;
    const { w, bindings } = g;
    const { operator, values } = prefix.operation;
    const cut = strip.varying.indexOf(prefix);
    const [before, after] = [strip.varying.slice(0, cut), strip.varying.slice(cut + 1)];
    const needed = freeInBlock({ statements: after, results: this.statement.operation.body.results });
    const kept = [
      ...prefix.results,
      ...before.flatMap(({ results }) => results).filter((result) => needed.has(result)),
    ];
    const registers = kept.map(({ hint, element }) => w.privateArray(hint || "kept", element, length));
    const fixed = strip.fixedResults.map(({ hint, element }) => w.variable(hint, element));
    const running = w.variables("running", g.neutral(operator));
    this.working(hasWork, () => {
      strip.load();
      w.assignAll(fixed, bindings.values(strip.fixedResults));
      strip.each((slot, run) => {
        run(before);
        g.combine(operator, running, bindings.values(values));
        bindings.bind(prefix.results, running);
        kept.forEach((variable, position) => w.store(at(registers[position], slot), bindings.value(variable)));
      });
    });
    const scanned = collective.scan(running);
    if (g.chain) w.assignAll(carry, g.chain.totalBefore(collective, scanned.total));
    const start = g.apply(operator, carry, scanned.before).map((value) => w.define("start", value));
    this.working(hasWork, () => {
      bindings.bind(strip.fixedResults, fixed);
      strip.each((slot, run) => {
        bindings.bind(
          kept,
          registers.map((memory, position) => w.define(kept[position].hint, load(at(memory, slot)))),
        );
        bindings.bind(prefix.results, g.apply(operator, start, bindings.values(prefix.results)));
        run(after);
        this.reduceIteration();
      });
      strip.store();
    });
    g.combine(operator, carry, scanned.total);
  }
}
