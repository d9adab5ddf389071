/** ImpCode for a kernel and for its launch: how the iterations of each schedule map to blocks and threads. */
import { type Atom, is, type Kernel, type Operator, type Statement } from "../../core/ir.ts";
import { hasLoops, operatorsOf, prefixOf } from "../../core/sweeps.ts";
import { canFail, countStatements, forEachStatement, someStatement } from "../../core/traverse.ts";
import { contractionOf } from "../../gpu/contraction.ts";
import { exchangeBytes, tileThreads } from "../../gpu/resources.ts";
import type { PrimitiveType } from "../../syntax/primitive-types.ts";
import type { Expression, KernelCode, Safety } from "../code.ts";
import { describe } from "../describe.ts";
import type { HostGenerator } from "../host.ts";
import { freeNames } from "../walk.ts";
import { call, convert, infix, integer, numberOf, primitive, product, sum } from "../writer.ts";
import { BlockGenerator } from "./block.ts";
import { Chain } from "./chain.ts";
import { globalThread, Launch } from "./launch.ts";
import { Strip } from "./strip.ts";
import { blockCount, blockIndex, blockSize, failureRecord, privateLength, ThreadGenerator } from "./thread.ts";
import { writeTile } from "./tiles.ts";

export function generateKernel(host: HostGenerator, statement: Statement<Kernel>): void {
  const { operation: kernel, results, origin } = statement;
  const { bindings, tables } = host;
  const launch = new Launch(host, origin);
  const { kind } = kernel.schedule;
  const g = new (kind === "blocks" || kind === "chained" ? BlockGenerator : ThreadGenerator)(bindings, tables, launch);
  const safety = safetyOf(kernel, host.options.kernelsCanFail);
  let strategy = "";
  const body = g.w.collect(() => {
    g.w.comesFrom(origin);
    if (safety !== "ignores_failure") g.w.if(call("bool", "kz_failed_earlier"), () => g.leave());
    strategy = new KernelWriter(host, launch, kernel).write(g);
  });
  const position = tables.kernel(describe(statement, strategy));
  host.options.costs?.note(host.w, statement, position);
  const code: KernelCode = {
    name: tables.kernels[position].name,
    safety,
    parameters: freeNames(body).filter((name) => name !== failureRecord),
    written: new Set([...g.written, ...launch.zeroedMemory]),
    usesShared: kind !== "threads",
    body,
  };
  tables.kernelCode[position] = code;
  const { blocks, threads, sharedBytes } = launch;
  host.w.add({ kind: "launch", kernel: position, code, blocks, threads, sharedBytes });
  results.forEach((result, at) => bindings.place(result, bindings.view(kernel.targets[at])));
}

export const kernelCanFail = ({ body }: Kernel): boolean =>
  someStatement(body.statements, (statement) => is(statement, "assert"));

/** After a failure, arrays hold garbage. That is harmless to a kernel whose addresses and loops do not depend on it. */
function safetyOf(kernel: Kernel, othersCanFail: boolean): Safety {
  if (kernelCanFail(kernel)) return "can_fail";
  const own = new Set<Atom>(kernel.space.map(({ index }) => index));
  const isAtRisk = ({ operation }: Statement) =>
    "indices" in operation
      ? !operation.indices.every((index) => own.has(index))
      : operation.kind !== "primitive" && operation.kind !== "branch";
  return othersCanFail && someStatement(kernel.body.statements, isAtRisk) ? "stops_after_failure" : "ignores_failure";
}

/** A thread takes this many rows of a stencil, and so reads the rows that they share once. */
const rowsPerThread = 4;
const largestRepeatedBody = 150;

class KernelWriter {
  private readonly host: HostGenerator;
  private readonly launch: Launch;
  private readonly kernel: Kernel;
  private readonly widths: readonly Expression[];

  constructor(host: HostGenerator, launch: Launch, kernel: Kernel) {
    this.host = host;
    this.launch = launch;
    this.kernel = kernel;
    this.widths = host.bindings.values(kernel.space.map(({ width }) => width));
  }

  /** Gives a description of the strategy. */
  write(g: ThreadGenerator): string {
    const { schedule } = this.kernel;
    if (g instanceof BlockGenerator) return this.blocks(g);
    return schedule.kind === "tiles" ? this.tiles(g, schedule.perThread) : this.threads(g);
  }

  /** The widths of the space when the dimensions that `sizes` has an entry for, counted from the end, are cut up. */
  private grid(...sizes: number[]): { widths: Expression[]; total: Expression } {
    const { w } = this.host;
    const widths = this.widths.map((width, at) => {
      const size = sizes[at - this.widths.length + sizes.length] ?? 1;
      return size === 1
        ? width
        : w.define("pieces", infix(sum(primitive("min", width, integer(2n ** 62n)), size - 1), "/", size));
    });
    const total = widths.reduce((all, width) => (numberOf(all) === 1 ? width : call("i64", "kz_times", all, width)));
    return {
      widths,
      total: w.define("total", total.kind === "constant" ? total : primitive("min", total, integer(2n ** 62n))),
    };
  }

  private bindSpace(indices: readonly Expression[]): void {
    this.host.bindings.bind(
      this.kernel.space.map(({ index }) => index),
      indices,
    );
  }

  private threads(g: ThreadGenerator): string {
    const { w } = g;
    const { space, body } = this.kernel;
    const last = space.length - 1;
    const isSimple = !hasLoops(body.statements) && countStatements(body.statements) <= largestRepeatedBody;
    const strip = new Strip(g, space[last].index, body.statements);
    const length =
      isSimple && strip.readsOnlyVectors && (numberOf(this.widths[last]) ?? Infinity) >= 4 ? strip.naturalLength : 1;
    const rows = isSimple && length === 1 && last > 0 && !canFail(body.statements) ? rowsPerThread : 1;
    const { widths, total } = this.grid(rows, length);
    const isLimited = someStatement(
      body.statements,
      (each) => is(each, "scratch") && privateLength(each.results[0]) === undefined,
    );
    this.launch.setThreads(total, isLimited);
    const work = (position: Expression) => {
      const indices = this.launch.unravel(w, position, widths);
      this.bindSpace(indices);
      if (rows > 1) return this.severalRows(g, indices);
      if (length === 1) return g.block(body);
      const first = w.define("first", product(indices[last], length));
      strip.open(
        length,
        first,
        w.define("count", convert("i32", primitive("min", integer(length), infix(this.widths[last], "-", first)))),
      );
      strip.load();
      strip.each((_, run) => run(strip.varying));
      strip.store();
    };
    if (isLimited) w.for("position", { start: globalThread, end: total, step: product(blockCount, blockSize) }, work);
    else {
      const position = w.define("position", globalThread);
      w.if(infix(position, "<", total), () => work(position));
    }
    if (numberOf(total) === 1) return "one thread";
    return length > 1
      ? `${length} elements per thread, by vectors`
      : rows > 1
        ? `${rows} rows per thread`
        : "one thread per iteration";
  }

  private severalRows(g: ThreadGenerator, indices: readonly Expression[]): void {
    const { w } = g;
    const at = indices.length - 2;
    const first = w.define("first_row", product(indices[at], rowsPerThread));
    const row = (index: Expression) => {
      this.bindSpace(indices.with(at, index));
      g.block(this.kernel.body);
    };
    w.if(
      infix(sum(first, rowsPerThread), "<=", this.widths[at]),
      () => w.unrolled("slot", rowsPerThread, (slot) => row(w.define("row", sum(first, slot)))),
      () => w.for("row", { start: first, end: this.widths[at], hint: "rolled" }, row),
    );
  }

  private blocks(g: BlockGenerator): string {
    const { launch, host } = this;
    const { schedule, body } = this.kernel;
    const operators: Operator[] = [];
    let isLimited = false;
    forEachStatement(body.statements, (statement) => {
      if (!is(statement, "sweep")) return;
      operators.push(...operatorsOf(statement.operation));
      isLimited ||= someStatement(
        [statement],
        (each) => is(each, "scratch") && privateLength(each.results[0]) === undefined,
      );
    });
    const { widths, total } = this.grid();
    if (schedule.kind === "blocks") launch.threads = host.bindings.value(schedule.threads);
    if (launch.threads.kind === "constant") g.threads = launch.threads;
    launch.setBlocks(total, isLimited);
    launch.sharedBytes = integer(exchangeBytes(operators));
    g.reserve = (array) =>
      launch.reserveShared(
        array.element,
        host.bindings
          .values(array.shape)
          .map((size) => (size.kind === "constant" ? size : primitive("max", size, integer(0)))),
      );
    const work = (block: Expression) => {
      const [scan] =
        schedule.kind === "chained"
          ? body.statements.flatMap((each) => (is(each, "sweep") ? (prefixOf(each.operation) ?? []) : []))
          : [];
      if (scan) g.chain = new Chain(g, scan.operation.operator, total);
      this.bindSpace(launch.unravel(g.w, g.chain?.tile ?? block, widths));
      g.block(body);
    };
    if (isLimited) g.w.for("block", { start: blockIndex, end: total, step: blockCount }, work);
    else work(blockIndex);
    return schedule.kind === "chained"
      ? "one pass, with look-back between blocks"
      : numberOf(total) === 1
        ? "one block"
        : "one block per row or chunk";
  }

  private tiles(g: ThreadGenerator, perThread: number): string {
    const { space, body } = this.kernel;
    const contraction = contractionOf(space, body);
    if (!contraction) throw new Error("a tiled kernel is no contraction");
    const side = perThread * tileThreads;
    const { widths, total } = this.grid(side, side);
    this.launch.setBlocks(total, false);
    const indices = this.launch.unravel(g.w, blockIndex, widths);
    this.bindSpace(indices);
    const reserve = (element: PrimitiveType, length: number) => this.launch.reserveShared(element, [integer(length)]);
    writeTile(g, { contraction, dimensions: space.slice(-2), tile: indices.slice(-2), perThread, reserve });
    return `tiles of ${side} by ${side}`;
  }
}
