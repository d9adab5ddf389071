/**
 * ImpCode for the multicore back end: that of the C back end, with sweeps cut into chunks that the runtime's threads run.
 *
 * A reduction combines its chunks' results in order. A scan first reduces each chunk, to find what the next starts from.
 * A sweep that may be too narrow for the threads has a second version, in which the sweeps inside it are cut as well.
 */
import {
  type Accumulate,
  type Operator,
  type Origin,
  perOperator,
  type Prefix,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import { prefixOf, writesOutside } from "../core/sweeps.ts";
import { someStatement } from "../core/traverse.ts";
import { CpuGenerator } from "../cpu/generator.ts";
import type { LanePlan } from "../cpu/plan.ts";
import type { Bindings } from "../imp/bindings.ts";
import { context } from "../imp/buffers.ts";
import type { Element, Expression, Memory, Scalar } from "../imp/code.ts";
import { describe } from "../imp/describe.ts";
import type { HostOptions } from "../imp/host.ts";
import type { Portion } from "../imp/sequential.ts";
import type { Tables } from "../imp/tables.ts";
import { freeNames } from "../imp/walk.ts";
import { at, call, divideUp, infix, integer, load, primitive, product, truth } from "../imp/writer.ts";
import { combineShared, Histograms } from "./histograms.ts";
import { collapsed, innerSweeps, isWorthCutting } from "./nests.ts";
import { mostWork, type Work, workOf } from "./work.ts";

/** For each histogram's first target, whether other threads may be combining into it. */
export type Sharing = ReadonlyMap<Variable, Expression>;

/** Every level repeats the code of those inside it, so there is a limit. */
const mostLevels = 3;

export interface Cut {
  readonly width: Expression;
  readonly chunks: Expression;
  /** How many of the chunks run, if not all. */
  readonly wanted?: Expression;
}

interface Chunk {
  readonly chunk: Scalar;
  readonly start: Scalar;
  readonly end: Scalar;
}

/** What the code being generated is part of. */
interface Setting {
  /** How many levels of sweeps may still be cut. */
  readonly levels?: number;
  readonly sharing?: Sharing;
  /** Writes that are left to a later pass over the same iterations. */
  readonly skipped?: ReadonlySet<Accumulate>;
}

export class MulticoreGenerator extends CpuGenerator {
  readonly sharing: Sharing;
  private readonly levels: number;
  private readonly skipped: ReadonlySet<Accumulate>;
  /** The sweeps of which this chunk runs only a part. Each is asked once the indices around it are bound. */
  private readonly portions = new Map<Statement, () => Portion>();

  constructor(bindings: Bindings, tables: Tables, options: HostOptions, setting: Setting = { levels: mostLevels }) {
    super(bindings, tables, options);
    this.levels = setting.levels ?? 0;
    this.sharing = setting.sharing ?? new Map();
    this.skipped = setting.skipped ?? new Set();
  }

  protected override strategy(statement: Statement<Sweep>): string {
    const { operation } = statement;
    if (!isWorthCutting(statement)) return operation.sequential ? "a loop, in order" : super.strategy(statement);
    return prefixOf(operation) ? "chunks over threads, in two passes" : "chunks over threads";
  }

  protected override portion(statement: Statement<Sweep>): Portion {
    return this.portions.get(statement)?.() ?? super.portion(statement);
  }

  /** Lanes cannot share loops that are themselves cut into chunks. */
  protected override lanesFor(statement: Statement<Sweep>): LanePlan | undefined {
    const isCut = (inner: Statement) => this.portions.has(inner) || (this.levels > 0 && isWorthCutting(inner));
    return someStatement(statement.operation.body.statements, isCut) ? undefined : super.lanesFor(statement);
  }

  protected override skips(write: Accumulate): boolean {
    return this.skipped.has(write);
  }

  protected override accumulate(write: Accumulate, origin: Origin): void {
    const { targets, indices, values, operator } = write;
    if (this.skips(write)) return;
    if (!operator) return super.accumulate(write, origin);
    const elements = targets.map((target) => this.bindings.element(target, indices));
    this.combineInto(targets[0], operator, elements, this.bindings.values(values));
  }

  combineInto(target: Variable, operator: Operator, elements: readonly Element[], values: readonly Expression[]): void {
    const alone = () => {
      const before = elements.map((element) => load(element));
      this.apply(operator, before, values).forEach((value, position) => this.w.store(elements[position], value));
    };
    this.w.if(this.sharing.get(target) ?? truth(false), () => combineShared(this, operator, elements, values), alone);
  }

  protected override runSweep(statement: Statement<Sweep>): void {
    const isCut = this.levels > 0 && !this.portions.has(statement) && isWorthCutting(statement);
    if (isCut) this.inChunks(statement);
    else this.inTurn(statement);
  }

  cut(width: Expression, { amount, isUneven }: Work): Cut {
    const chunks = call("i64", "kz_chunk_count", context, width, amount, truth(isUneven));
    return { width, chunks: this.w.define("chunks", chunks) };
  }

  /** Makes a function of the code that `write` emits through the generator that it is given, and runs it for each chunk. */
  runChunks(hint: string, cut: Cut, setting: Setting, write: (g: MulticoreGenerator, chunk: Chunk) => void): void {
    const g = new MulticoreGenerator(this.bindings, this.tables, { ...this.options, isInKernel: true }, setting);
    const [chunk, start, end] = ["chunk", "start", "end"].map((name) => g.w.scalar(name, "i64"));
    const body = g.w.collect(() => g.buffers.keepingAllocations(() => write(g, { chunk, start, end })));
    const own = new Set<Scalar | Memory>([chunk, start, end, ...g.buffers.all]);
    const task = {
      name: this.tables.taskName(hint),
      parameters: [chunk, start, end],
      captured: freeNames(body).filter((name) => !own.has(name)),
      buffers: g.buffers.all,
      body,
    };
    this.w.add({ kind: "chunks", task, width: cut.width, count: cut.chunks, wanted: cut.wanted ?? cut.chunks });
  }

  private inChunks(statement: Statement<Sweep>): void {
    const { w, bindings } = this;
    const { reductions } = statement.operation;
    const { reduced } = sweepParts(statement);
    const nest = collapsed(bindings.definitions, statement);
    // The rows of an empty inner sweep still count, as their checks must run.
    const widths = nest.map(({ operation }, level) => {
      const width = bindings.value(operation.width);
      return level === 0 ? width : w.define("row_width", primitive("max", width, integer(1)));
    });
    const width = widths.reduce((outer, inner) => w.define("iterations", call("i64", "kz_times", outer, inner)));
    const { amount, isUneven } = workOf(statement, bindings);
    const work = w.define("work", amount);
    const histograms = new Histograms(this, statement, this.cut(width, { amount: work, isUneven }), work);
    const cut = { width, chunks: histograms.chunks };
    const prefix = prefixOf(statement.operation);
    const starts = prefix && this.startsOf(statement, prefix, cut);
    const partials = this.perChunk(reduced, cut, statement.origin);
    const { kind } = describe(statement, "");
    const version = (levels: number) => () =>
      this.runChunks(kind, cut, { levels, sharing: histograms.sharing }, (g, part) => {
        g.w.comesFrom(statement.origin);
        if (nest.length > 1) g.restrict(nest, widths, () => part);
        else g.portions.set(statement, () => ({ ...part, initial: starts && read(starts, part.chunk) }));
        histograms.within(g, part.chunk, () => g.inTurn(statement));
        g.keep(partials, part.chunk, bindings.values(reduced));
      });
    const inner = this.levels > 1 ? innerSweeps(nest) : [];
    const shouldNest = () => call("bool", "kz_should_nest", context, width, mostWork(inner, bindings, statement));
    w.if(inner.length > 0 ? shouldNest() : truth(false), version(this.levels - 1), version(0));
    histograms.finish();
    const totals = perOperator(reductions, partials).flatMap((arrays, position) => {
      const running = w.variables("total", read(arrays, integer(0)));
      w.for("chunk", { start: 1, end: cut.chunks }, (chunk) =>
        this.combine(reductions[position], running, read(arrays, chunk)),
      );
      return running;
    });
    this.finishSweep(statement, totals);
  }

  /** Has the sweeps of a nest run only those iterations whose numbers, in row-major order, are in `range`. */
  private restrict(nest: readonly Statement<Sweep>[], widths: readonly Expression[], range: () => Portion): void {
    const { w, bindings } = this;
    const [sweep, ...inner] = nest;
    const { index, width } = sweep.operation;
    const row = product(...widths.slice(1));
    this.portions.set(sweep, () => {
      const { start, end } = range();
      const within = (position: Expression) => infix(position, "-", product(bindings.value(index), row));
      if (inner.length > 0) {
        this.restrict(inner, widths.slice(1), () => ({
          start: w.define("start", primitive("max", within(start), integer(0))),
          end: w.define("end", primitive("min", within(end), row)),
        }));
      }
      const last = w.define("last", primitive("min", divideUp(end, row), bindings.value(width)));
      return { start: infix(start, "/", row), end: last };
    });
  }

  private perChunk(values: readonly Variable[], { chunks }: Cut, origin: Origin): Memory[] {
    return values.map(({ hint, element }) => this.buffers.allocate(hint, element, [chunks], origin, "partial results"));
  }

  /** Stores one chunk's values. */
  private keep(arrays: readonly Memory[], chunk: Expression, values: readonly Expression[]): void {
    arrays.forEach((array, position) => this.w.store(at(array, chunk), values[position]));
  }

  /** The value that a scan has reached where each chunk starts. */
  private startsOf(statement: Statement<Sweep>, prefix: Statement<Prefix>, cut: Cut): Memory[] {
    const { w, bindings } = this;
    const { operator, values, initial } = prefix.operation;
    const { statements } = statement.operation.body;
    const body = { statements: statements.slice(0, statements.indexOf(prefix)), results: values };
    const operation = { ...statement.operation, targets: [], reductions: [operator], body };
    const reduction = { ...statement, results: prefix.results, operation };
    const skipped = new Set(writesOutside([statement], true).map((write) => write.operation));
    const starts = this.perChunk(prefix.results, cut, statement.origin);
    const wanted = infix(cut.chunks, "-", 1);
    this.runChunks("totals", { ...cut, wanted }, { skipped }, (g, part) => {
      g.w.comesFrom(statement.origin);
      g.portions.set(reduction, () => part);
      g.inTurn(reduction);
      g.keep(starts, infix(part.chunk, "+", 1), bindings.values(prefix.results));
    });
    const running = w.variables("prefix", bindings.values(initial));
    this.keep(starts, integer(0), running);
    w.for("chunk", { start: 1, end: cut.chunks }, (chunk) => {
      this.combine(operator, running, read(starts, chunk));
      this.keep(starts, chunk, running);
    });
    return starts;
  }
}

const read = (arrays: readonly Memory[], chunk: Expression): Expression[] =>
  arrays.map((array) => load(at(array, chunk)));
