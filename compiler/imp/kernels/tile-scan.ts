/**
 * A team's scan, a tile at a time. Each warp has a stretch of the tile and goes through it in rounds, in which each of
 * its threads has a short strip, so that a warp reads and writes neighbouring elements.
 *
 * First each warp scans its own stretch, keeping the results in registers. Then the warps' totals are scanned, and what
 * came before the tile is found. Only then does the rest of the body run.
 */
import type { Prefix, Statement } from "../../core/ir.ts";
import { hasLoops, writesOutside } from "../../core/sweeps.ts";
import { afterPrefix, scanShape } from "../../gpu/scans.ts";
import type { Expression, Memory, Scalar } from "../code.ts";
import {
  at,
  call,
  convert,
  divideUp,
  expression,
  infix,
  integer,
  load,
  primitive,
  product,
  sum,
  truth,
} from "../writer.ts";
import type { BlockGenerator } from "./block.ts";
import { Collective } from "./collectives.ts";
import { type Encoding, encodingOf } from "./monoids.ts";
import type { SharedSweep } from "./shared-sweep.ts";

/** One of a thread's iterations. */
interface Place {
  /** In the strip, and among all of the thread's iterations. */
  readonly slot: Expression;
  readonly cell: Expression;
  readonly index: Expression;
  readonly exists: Expression;
}

export class TileScan {
  private readonly g: BlockGenerator;
  private readonly sweep: SharedSweep;
  private readonly prefix: Statement<Prefix>;
  private readonly encoding: Encoding;
  private readonly collective: Collective;
  /** What the registers have room for. */
  private readonly most: { readonly length: number; readonly rounds: number };
  /** What a sweep of this width uses of that. */
  private readonly length: Expression;
  private readonly rounds: Expression;

  constructor(sweep: SharedSweep, prefix: Statement<Prefix>) {
    const { g, statement } = sweep;
    const { w, team, bindings } = g;
    this.g = g;
    this.sweep = sweep;
    this.prefix = prefix;
    this.encoding = encodingOf(g, bindings.definitions, prefix.operation);
    if (this.encoding.isCounting) g.tables.remark(statement.origin, "counts in 16 bits within each tile");
    this.collective = new Collective(g, this.encoding);
    this.most = g.chain?.shape ?? scanShape(bindings.definitions, statement.operation, prefix);
    const { length, rounds } = this.most;
    const bound = primitive("min", g.boundOf(statement.operation.width), product(team.size, length * rounds));
    const span = w.define("span", convert("i32", bound));
    const isLong = infix(infix(product(team.size, 2), "<", span), "||", truth(rounds === 1));
    this.length = w.define("length", convert("i32", primitive("select", isLong, expression(length), expression(1))));
    this.rounds = w.define("rounds", convert("i32", divideUp(span, product(team.size, this.length))));
  }

  write(): void {
    const { g, sweep } = this;
    const carry = g.w.variables("carry", g.bindings.values(this.prefix.operation.initial));
    const step = product(g.team.size, this.rounds, this.length);
    if (g.chain) this.tile(integer(0), carry);
    else g.w.for("tile", { end: sweep.width, step }, (start) => this.tile(start, carry));
    sweep.strip.release();
  }

  /** Scans counts of 0 or 1 over a whole warp. */
  private vote(own: readonly Expression[]): { before: readonly Expression[]; total: readonly Expression[] } {
    const { encoding, g } = this;
    const votes = encoding
      .decode(own)
      .map((count) => g.w.define("votes", call("u32", "kz_ballot", infix(count, "!=", 0))));
    const lower = infix(infix(integer(1, "u32"), "<<", g.team.lane), "-", 1);
    const counted = (masks: readonly Expression[]) => encoding.encode(masks.map((mask) => primitive("popc", mask)));
    return { before: counted(votes.map((mask) => infix(mask, "&", lower))), total: counted(votes) };
  }

  private tile(start: Expression, carry: readonly Scalar[]): void {
    const { g, sweep, encoding, most } = this;
    const { w, team, bindings } = g;
    const { strip, width } = sweep;
    const { operator, values } = this.prefix.operation;
    const stride = w.define("stride", infix(team.lanes, "*", this.length));
    const own = sum(infix(infix(team.warp, "*", this.rounds), "*", stride), infix(team.lane, "*", this.length));
    const first = w.define("first", sum(start, convert("i64", own)));
    const left = primitive("min", infix(width, "-", first), integer(2 ** 30));
    const remaining = w.define("remaining", convert("i32", left));
    const isFull = infix(
      infix(this.length, "==", most.length),
      "&&",
      infix(sum(infix(infix(this.rounds, "-", 1), "*", stride), most.length), "<=", remaining),
    );
    const [readsVectors, writesVectors] = (["index", "accumulate"] as const).map((kind) =>
      w.define("by_vectors", infix(isFull, "&&", strip.isAligned(first, most.length, kind))),
    );

    const eachRound = (write: (round: Expression, offset: Expression) => void) =>
      w.unrolled("round", most.rounds, (round) =>
        w.if(infix(round, "<", this.rounds), () => write(round, infix(round, "*", stride))),
      );
    const eachPlace = (round: Expression, offset: Expression, write: (place: Place) => void) =>
      w.unrolled("slot", most.length, (slot) => {
        const cell = sum(infix(round, "*", most.length), slot);
        const within = sum(offset, slot);
        const place = { slot, cell, index: sum(first, within), exists: infix(within, "<", remaining) };
        w.if(infix(slot, "<", this.length), () => write(place));
      });
    // Iterations past the end repeat the last one where that is harmless, so that no branch holds up their reads.
    const clamped = ({ index, exists }: Place) => primitive("select", exists, index, infix(width, "-", 1));
    const registers = (hint: string, types: readonly Expression["type"][], count: number) =>
      types.map((type) => w.privateArray(hint, type, count));
    const put = (arrays: readonly Memory[], cell: Expression, contents: readonly Expression[]) =>
      arrays.forEach((array, component) => w.store(at(array, cell), contents[component]));
    const get = (arrays: readonly Memory[], cell: Expression) => arrays.map((array) => load(at(array, cell)));

    const before = strip.varying.slice(0, strip.varying.indexOf(this.prefix));
    const { after, kept } = afterPrefix(strip.varying, this.prefix, sweep.statement.operation.body.results);
    if (after.some((each) => before.includes(each)))
      g.tables.remark(sweep.statement.origin, "computes its indices again after the scan, to spare registers");
    const cells = most.rounds * most.length;
    const partialTypes = encoding.neutral.map(({ type }) => type);
    const [inStrip, inWarp] = [
      registers("in_strip", partialTypes, cells),
      registers("in_warp", partialTypes, most.rounds),
    ];
    const keptValues = kept.map(({ hint, element }) => w.privateArray(hint || "kept", element, cells));

    strip.hold("index", cells);
    w.if(
      readsVectors,
      () => {
        eachRound((round, offset) =>
          strip.moveVectors("index", infix(round, "*", most.length), sum(first, offset), most.length),
        );
        if (most.length === 1) w.do("kz_keep_branches_apart");
      },
      () =>
        eachRound((round, offset) =>
          eachPlace(round, offset, (place) => strip.moveElements("index", place.cell, clamped(place))),
        ),
    );

    g.chain?.prefetch(strip, w.define("tile_size", infix(infix(team.size, "*", this.rounds), "*", this.length)));

    const isRepeatable = writesOutside(before).length === 0 && !hasLoops(before);
    const warpTotal = w.variables("warp_total", encoding.neutral);
    eachRound((round, offset) => {
      const running = w.variables("running", encoding.neutral);
      const scan = (place: Place) => {
        strip.run(before, clamped(place), place.cell);
        w.assignAll(running, encoding.combine(running, encoding.encode(bindings.values(values))));
        put(inStrip, place.cell, running);
        put(keptValues, place.cell, bindings.values(kept));
      };
      sweep.working(() =>
        eachPlace(round, offset, (place) => w.if(isRepeatable ? truth(true) : place.exists, () => scan(place))),
      );
      const scanned =
        g.chain && encoding.isCounting && most.length === 1 ? this.vote(running) : this.collective.scanWarp(running);
      const stripStart = encoding.combine(warpTotal, scanned.before);
      // A strip of one needs only one register.
      if (most.length === 1) put(inStrip, round, encoding.combine(stripStart, running));
      else put(inWarp, round, stripStart);
      w.assignAll(warpTotal, encoding.combine(warpTotal, scanned.total));
    });

    const warps = this.collective.scanWarps(warpTotal);
    const total = encoding.decode(warps.total);
    if (g.chain) w.assignAll(carry, g.chain.totalBefore(total));
    // Counts stay packed for as long as they can. Other values take in the carry as early as they can.
    const extended = (left: readonly Expression[], right: readonly Expression[]) =>
      encoding.combine(left, right).map((value) => w.define("start", value));
    const warpStart = encoding.isCounting ? warps.before : extended(carry, warps.before);
    const resultOf = (partial: readonly Expression[]) =>
      encoding.isCounting ? g.apply(operator, carry, encoding.decode(partial)) : partial;

    const storesInStrips = !strip.storesAmong(before);
    const finish = (round: Expression, offset: Expression) => {
      const stripStart = most.length === 1 ? warpStart : extended(warpStart, get(inWarp, round));
      if (storesInStrips) strip.hold("accumulate", most.length);
      eachPlace(round, offset, ({ slot, cell, index, exists }) =>
        w.if(exists, () => {
          bindings.bind(
            kept,
            get(keptValues, cell).map((value, position) => w.define(kept[position].hint, value)),
          );
          bindings.bind(this.prefix.results, resultOf(extended(stripStart, get(inStrip, cell))));
          strip.run(after, index, cell, slot);
          sweep.reduceIteration();
        }),
      );
      w.if(
        writesVectors,
        () => strip.moveVectors("accumulate", expression(0), sum(first, offset), most.length),
        () =>
          eachPlace(round, offset, ({ slot, index, exists }) =>
            w.if(exists, () => strip.moveElements("accumulate", slot, index)),
          ),
      );
    };
    sweep.working(() => eachRound(finish));
    sweep.reduceTile();
    if (!g.chain) g.combine(operator, carry, total);
  }
}
