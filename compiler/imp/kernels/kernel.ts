/** ImpCode for a kernel and for its launch: how the iterations of each schedule map to blocks and threads. */
import { type Atom, is, type Kernel, sameAtom, type Statement, type Sweep, type Variable } from "../../core/ir.ts";
import { hasLoops, operatorsOf, prefixOf, writesOutside } from "../../core/sweeps.ts";
import { canFail, countStatements, forEachStatement, freeVariables, someStatement } from "../../core/traverse.ts";
import { contractionOf } from "../../gpu/contraction.ts";
import {
  exchangeBytes,
  mostThreads,
  sharedAlignment,
  sharedLockBytes,
  tileThreads,
  vectorBytes,
} from "../../gpu/resources.ts";
import { byteSize, type PrimitiveType } from "../../syntax/primitive-types.ts";
import type { Command, Expression, KernelCode, Safety } from "../code.ts";
import { describe } from "../describe.ts";
import type { HostGenerator } from "../host.ts";
import { freeNames } from "../walk.ts";
import { call, divideUp, infix, integer, numberOf, primitive, product, sum, truth } from "../writer.ts";
import { openSharedLocks } from "./atomics.ts";
import { BlockGenerator } from "./block.ts";
import { Chain } from "./chain.ts";
import { globalThread, Launch } from "./launch.ts";
import { Strip } from "./strip.ts";
import { Team } from "./team.ts";
import { blockCount, blockIndex, blockSize, failureRecord, ThreadGenerator, threadIndex } from "./thread.ts";
import { writeTile } from "./tiles.ts";

export function generateKernel(host: HostGenerator, statement: Statement<Kernel>): void {
  const { operation: kernel, results, origin } = statement;
  const { bindings, tables } = host;
  const launch = new Launch(host, statement);
  const { kind } = kernel.schedule;
  const g =
    kind === "blocks" || kind === "chained"
      ? new BlockGenerator(bindings, tables, launch, statement)
      : new ThreadGenerator(bindings, tables, launch);
  const safety = safetyOf(kernel, host.options.kernelsCanFail);
  let strategy = "";
  const work = g.w.collect(() => {
    g.w.comesFrom(origin);

    if (safety !== "ignores_failure") g.w.if(call("bool", "kz_failed_earlier"), () => g.leave());
    strategy = new KernelWriter(host, launch, kernel).write(g);
  });
  const literals = freeNames(work).flatMap((memory): Command[] => {
    const contents = memory.kind === "memory" && host.literals.get(memory);
    return contents ? [{ kind: "private", memory, length: contents.length, contents, isConstant: true }] : [];
  });
  const body = [...literals, ...work];
  const traits = describe(statement, strategy);
  const position = tables.kernel({ ...traits, tunables: [...traits.tunables, ...launch.tunables] });
  host.options.costs?.note(host.w, statement, position);
  const code: KernelCode = {
    name: tables.kernels[position].name,
    safety,
    parameters: freeNames(body).filter((name) => name !== failureRecord),
    stable: [],
    written: new Set([...g.written, ...launch.zeroedMemory]),
    unshared: launch.threadMemory,
    usesShared: kind !== "threads",
    isEven: takesEvenTime(kernel.body.statements, freeVariables(statement)),
    body,
  };
  tables.kernelCode[position] = code;
  const { blocks, threads, sharedBytes } = launch;
  host.w.add({ kind: "launch", kernel: position, code, blocks, threads, sharedBytes });
  results.forEach((result, at) => bindings.place(result, bindings.view(kernel.targets[at])));
}

export const kernelCanFail = ({ body }: Kernel): boolean =>
  someStatement(body.statements, (statement) => is(statement, "assert"));

/**
 * After a failure, arrays hold garbage. That is harmless to a kernel whose addresses and loops do not depend on it.
 * Nor may its addresses rest on the check that failed, as they can in the later parts of a nest that was taken apart.
 */
function safetyOf(kernel: Kernel, othersCanFail: boolean): Safety {
  if (kernelCanFail(kernel)) return "can_fail";
  const isInside = (indices: readonly Atom[], { shape }: Variable) =>
    indices.every((atom, at) => kernel.space.some(({ index, width }) => index === atom && sameAtom(width, shape[at])));
  const isAtRisk = ({ operation: op }: Statement) => {
    if (op.kind === "index") return !isInside(op.indices, op.array);
    if (op.kind === "accumulate") return !isInside(op.indices, op.targets[0]);
    return op.kind !== "primitive" && op.kind !== "branch";
  };
  return othersCanFail && someStatement(kernel.body.statements, isAtRisk) ? "stops_after_failure" : "ignores_failure";
}

/** Whether all that repeats does so in every thread, as often as the host says. Atomic updates may have to wait. */
const takesEvenTime = (statements: readonly Statement[], fromHost: ReadonlySet<Atom>): boolean =>
  statements.every((statement) => {
    const { operation: op } = statement;
    if (op.kind !== "loop" && op.kind !== "sweep")
      return !hasLoops([statement]) && writesOutside([statement]).every(({ operation }) => !operation.operator);
    const count = op.kind === "loop" ? op.counter?.count : op.width;
    const isCommon = count !== undefined && (count.kind === "constant" || fromHost.has(count));
    return isCommon && takesEvenTime(op.body.statements, fromHost);
  });

const largestRepeatedBody = 150;

/** When iterations are plenty, a thread takes enough of a light body to have a vector's worth of reads under way. */
function repeatsFor(statements: readonly Statement[]): number {
  const read = statements.flatMap((statement) => (is(statement, "index") ? statement.results : []));
  const bytes = read.reduce((all, { element }) => all + byteSize[element], 0);
  return bytes === 1 || bytes === 2 ? vectorBytes / bytes : 4;
}

const needsThreadArrays = (statements: readonly Statement[], { arrays }: Launch) =>
  someStatement(statements, (each) => is(each, "scratch") && arrays.homeOf(each.results[0]) === "global");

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
    return schedule.kind === "tiles"
      ? this.tiles(g, schedule.perThread)
      : this.threads(g, schedule.kind === "threads" ? schedule.patch : undefined);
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

  private steady(hint: string, value: Expression): Expression {
    return value.kind === "constant" ? value : this.host.w.steady(hint, value);
  }

  private bindSpace(indices: readonly Expression[]): void {
    this.host.bindings.bind(
      this.kernel.space.map(({ index }) => index),
      indices,
    );
  }

  private threads(g: ThreadGenerator, patch: readonly number[] | undefined): string {
    const { w } = g;
    const { space, body } = this.kernel;
    const last = space.length - 1;
    const isLimited = needsThreadArrays(body.statements, this.launch);
    const isSimple =
      !patch && !isLimited && !hasLoops(body.statements) && countStatements(body.statements) <= largestRepeatedBody;
    const strip = new Strip(g, space[last].index, body.statements);
    const length = isSimple && (numberOf(this.widths[last]) ?? Infinity) >= 4 ? strip.naturalLength : 1;
    const { widths, total } = this.grid(length);
    const work = (position: Expression) => {
      const indices = this.launch.unravel(w, position, widths, total);
      this.bindSpace(indices);
      if (length === 1) return g.block(body);
      g.statements(strip.fixed);
      const first = w.define("first", product(indices[last], length));
      const end = w.define("end", primitive("min", sum(first, length), this.widths[last]));
      w.if(
        infix(infix(sum(first, length), "==", end), "&&", strip.isAligned(first, length)),
        () => strip.runVectors(first, length),
        () => w.for("i", { start: first, end, hint: "batched" }, (index) => strip.run(strip.varying, index, index)),
      );
    };
    if (isSimple && length === 1 && total.kind !== "constant" && !canFail(body.statements)) {
      const repeats = repeatsFor(body.statements);
      this.repeated(g, total, repeats, work);
      return `up to ${repeats} iterations per thread`;
    }
    this.launch.setThreads(total, isLimited);
    if (isLimited) w.for("position", { start: globalThread, end: total, step: product(blockCount, blockSize) }, work);
    else {
      const position = w.define("position", globalThread);
      w.if(infix(position, "<", total), () => work(position));
    }
    if (patch) return `${patch.join(" by ")} elements per thread`;
    if (numberOf(total) === 1) return "one thread";
    return length > 1 ? `${length} elements per thread, by vectors` : "one thread per iteration";
  }

  /** A thread's iterations are a block apart, so neighbouring threads stay on neighbouring ones. */
  private repeated(
    { w }: ThreadGenerator,
    total: Expression,
    repeats: number,
    work: (position: Expression) => void,
  ): void {
    const { host, launch } = this;
    const count = host.w.steady(
      "repeats",
      primitive("select", launch.isCrowded(total, repeats), integer(repeats), integer(1)),
    );
    launch.setThreads(divideUp(total, count), false);
    const span = product(launch.threads, count);
    const start = w.define("start", product(blockIndex, span));
    const first = w.define("first", sum(start, threadIndex));
    const end = w.define("end", primitive("min", sum(start, span), total));
    w.if(
      infix(sum(start, product(launch.threads, repeats)), "==", end),
      () =>
        w.unrolled("turn", repeats, (turn) => work(w.define("position", sum(first, product(turn, launch.threads))))),
      () =>
        w.for("turn", { end: count, hint: "rolled" }, (turn) => {
          const position = w.define("position", sum(first, product(turn, launch.threads)));
          w.if(infix(position, "<", total), () => work(position));
        }),
    );
  }

  private blocks(g: BlockGenerator): string {
    const { launch, host } = this;
    const { w } = g;
    const { schedule, body } = this.kernel;
    const sweeps: Statement<Sweep>[] = [];
    forEachStatement(body.statements, (statement) => is(statement, "sweep") && sweeps.push(statement));
    const isLimited = needsThreadArrays(sweeps, launch);
    const { widths, total } = this.grid();
    const [size, teams] =
      schedule.kind === "blocks"
        ? [schedule.threads, schedule.teams].map((each) =>
            this.steady(each.kind === "variable" ? each.hint : "", host.bindings.value(each)),
          )
        : [integer(mostThreads), integer(1)];
    launch.threads = host.w.define("threads", product(size, teams));
    launch.setBlocks(divideUp(total, teams), isLimited);
    const team = new Team(w, launch.backend, size, !isLimited && g.keepsStep(body.statements));
    const own = numberOf(teams) === 1 ? integer(0) : w.define("own_team", primitive("quot", threadIndex, team.size));
    const locksAt = exchangeBytes(
      launch.backend,
      sweeps.flatMap(({ operation }) => operatorsOf(operation)),
    );
    const common = locksAt + sharedLockBytes(body.statements);
    if (common > locksAt) g.sharedLocks = openSharedLocks(w, locksAt);
    const stride = host.w.scalar("team_bytes", "i64");
    const base = numberOf(teams) === 1 ? integer(common) : sum(product(own, stride), common);
    g.setting = {
      team,
      reserve: ({ element, shape }) => {
        const sizes = host.bindings.values(shape);
        const clamped = sizes.map((each) => (each.kind === "constant" ? each : primitive("max", each, integer(0))));
        return sum(base, launch.reserveShared(element, clamped));
      },
    };
    const work = (position: Expression) => {
      const [scan] = sweeps.flatMap(({ operation }) => prefixOf(operation) ?? []);
      if (scan && schedule.kind === "chained")
        g.chain = new Chain(g, scan.operation, total, widths[widths.length - 1], schedule);
      const indices = launch.unravel(w, g.chain?.tile ?? position, widths, total);
      if (g.chain) g.chain.position = indices[indices.length - 1];
      this.bindSpace(indices);
      g.block(body);
    };
    const first = w.define("iteration", sum(product(blockIndex, teams), own));
    if (isLimited) w.for("iteration", { start: first, end: total, step: product(blockCount, teams) }, work);
    else w.if(numberOf(teams) === 1 ? truth(true) : infix(first, "<", total), () => work(first));
    // An odd number of units apart, the teams' arrays fall in different banks.
    const spread = numberOf(launch.sharedBytes) === 0 ? integer(0) : infix(launch.sharedBytes, "|", sharedAlignment);
    host.w.add({ kind: "declare", scalar: stride, value: spread, isMutable: false });
    launch.sharedBytes = sum(product(teams, stride), common);
    if (schedule.kind === "chained") return "one pass, with look-back between blocks";
    return numberOf(total) === 1 ? "one block" : "a team of threads per row or chunk";
  }

  private tiles(g: ThreadGenerator, perThread: number): string {
    const { space, body } = this.kernel;
    const contraction = contractionOf(space, body);
    if (!contraction) throw new Error("a tiled kernel is no contraction");
    const side = perThread * tileThreads;
    const { widths, total } = this.grid(side, side);
    this.launch.setBlocks(total, false);
    const indices = this.launch.unravel(g.w, blockIndex, widths, total);
    this.bindSpace(indices);
    const reserve = (element: PrimitiveType, length: number) => this.launch.reserveShared(element, [integer(length)]);
    writeTile(g, { contraction, dimensions: space.slice(-2), tile: indices.slice(-2), perThread, reserve });
    return `tiles of ${side} by ${side}`;
  }
}
