/**
 * The single-pass scan's link between blocks, after Merrill and Garland's decoupled look-back. CUDA only.
 *
 * Each block publishes the total of its own tile, then looks back over earlier tiles, a warp's width at a time, until
 * it meets one that has published the total of everything up to it. Blocks take tiles in the order that they start,
 * so those that one waits for are running.
 *
 * Every 32 bits of a value, or a whole count, travel in one 64-bit word with their state, so no fence is needed.
 */
import type { Operator, Prefix } from "../../core/ir.ts";
import { cudaWarp } from "../../gpu/resources.ts";
import { isCounting, type ScanShape } from "../../gpu/scans.ts";
import { byteSize, isFloat, type PrimitiveType } from "../../syntax/primitive-types.ts";
import type { Expression, Memory, Scalar } from "../code.ts";
import {
  address,
  at,
  bitcast,
  call,
  convert,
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
import { monoidOf } from "./monoids.ts";
import type { Strip } from "./strip.ts";
import { threadIndex } from "./thread.ts";

const state = { own: 1, inclusive: 2 };
const stateShift = 62;

/** With this many tiles the device is full, and looking back at once would only crowd the memory system. */
const crowd = 512;

const wordsFor = (type: PrimitiveType, isCount: boolean) => (byteSize[type] === 8 && !isCount ? 2 : 1);

function toWords(value: Expression, isCount: boolean): Expression[] {
  const wide = byteSize[value.type] === 8;
  const bits = isFloat(value.type) ? bitcast(wide ? "u64" : "u32", wide ? value : convert("f32", value)) : value;
  if (wide && isCount) return [bits];
  return [convert("u32", bits), ...(wide ? [convert("u32", infix(convert("u64", bits), ">>", 32))] : [])];
}

function fromWords(type: PrimitiveType, [low, high]: readonly Expression[]): Expression {
  const whole = byteSize[type] === 8 ? infix(low, "&", integer((1n << 62n) - 1n, "u64")) : convert("u32", low);
  const bits = high ? infix(infix(high, "<<", 32), "|", whole) : whole;
  return convert(type, isFloat(type) ? bitcast(high ? "f64" : "f32", bits) : bits);
}

export class Chain {
  readonly tile: Expression;
  readonly shape: ScanShape;
  /** How many tiles of the same scan come before this one. */
  position: Expression;
  /** How many tiles one scan has. */
  private readonly length: Expression;
  private readonly g: BlockGenerator;
  private readonly operator: Operator;
  private readonly tiles: Expression;
  private readonly isCounting: boolean;
  private readonly wordCount: number;
  /** The next tile to take, then the words of each tile. */
  private readonly status: Memory;

  constructor(g: BlockGenerator, prefix: Prefix, tiles: Expression, length: Expression, shape: ScanShape) {
    const { w } = g;
    this.g = g;
    this.operator = prefix.operator;
    this.tiles = tiles;
    this.length = length;
    this.shape = shape;
    this.isCounting = isCounting(g.bindings.definitions, prefix);
    this.wordCount = prefix.values.reduce((count, { element }) => count + wordsFor(element, this.isCounting), 0);
    this.status = g.host.zeroed("tile_status", "u64", product(sum(tiles, 1), this.wordCount), "the progress of a scan");
    const cell = at(w.memory("next_tile", "i64", "shared"), 0);
    w.add({ kind: "shared", memory: cell.memory, offset: integer(0) });
    const take = call("i64", "kz_atomic_add_64", address(at(this.status, 0), "u64"), integer(1, "u64"));
    w.if(infix(threadIndex, "==", 0), () => w.store(cell, take));
    w.do("kz_barrier");
    this.tile = this.position = w.define("tile", convert("i64", convert("u32", load(cell))));
    w.do("kz_barrier");
  }

  /** A block spends most of its time waiting for others, so it has a later tile's inputs brought to the cache meanwhile. */
  prefetch(strip: Strip, size: Expression): void {
    const { w, team, host } = this.g;
    if (strip.readBytes === 0) return;
    const ahead = w.define("tiles_ahead", primitive("quot", host.prefetchBytes(), product(size, strip.readBytes)));
    const isThere = infix(infix(0, "<", ahead), "&&", infix(sum(this.position, ahead, 1), "<", this.length));
    w.if(isThere, () => strip.prefetch(product(ahead, size), size, team.thread, team.size));
  }

  /** Given this tile's total, every thread gets the total of all tiles before it. */
  totalBefore(total: readonly Expression[]): Expression[] {
    const { g, operator } = this;
    const { w, team } = g;
    const collective = new Collective(g, monoidOf(g, operator));
    w.if(infix(team.warp, "==", 0), () => {
      const before = w.variables("before", g.neutral(operator));
      const isLooking = w.variable("looking", "bool", infix(0, "<", this.position));
      w.if(infix(team.isFirst, "&&", isLooking), () => this.publish(state.own, total));
      w.if(infix(crowd, "<", this.tiles), () => w.do("kz_pause"));
      const distance = w.variable("distance", "i64", sum(team.lane, 1));
      w.while(isLooking, () => {
        const { values, isInclusive } = this.await(distance);
        const complete = w.define("complete", call("u32", "kz_ballot", isInclusive));
        w.if(infix(primitive("ctz", complete), "<", team.lane), () => w.assignAll(values, g.neutral(operator)));
        const window = collective.reduceWarp(values, (later, sooner) => g.apply(operator, sooner, later));
        w.if(team.isFirst, () => w.assignAll(before, g.apply(operator, window, before)));
        w.assign(isLooking, infix(complete, "==", 0));
        w.assign(distance, sum(distance, cudaWarp));
      });
      w.if(team.isFirst, () => {
        this.publish(state.inclusive, g.apply(operator, before, total));
        collective.put(0, before);
      });
    });
    w.do("kz_barrier");
    const before = collective.get(0).map((value) => w.define("carry", value));
    w.do("kz_barrier");
    return before;
  }

  private word(tile: Expression, position: number) {
    return at(this.status, sum(product(sum(tile, 1), this.wordCount), position));
  }

  private publish(progress: number, values: readonly Expression[]): void {
    const mark = integer(BigInt(progress) << BigInt(stateShift), "u64");
    const words = values.flatMap((value) => toWords(value, this.isCounting));
    words.forEach((bits, position) =>
      this.g.w.store(this.word(this.tile, position), infix(convert("u64", bits), "|", mark), true),
    );
  }

  private await(distance: Expression): { values: Scalar[]; isInclusive: Expression } {
    const { w } = this.g;
    const values = w.variables("published", this.g.neutral(this.operator));
    const isInclusive = w.variable("inclusive", "bool", truth(true));
    const isWaiting = w.variable("waiting", "bool", infix(distance, "<=", this.position));
    w.while(isWaiting, () => {
      const words = Array.from({ length: this.wordCount }, (_, position) =>
        w.define("word", load(this.word(infix(this.tile, "-", distance), position), true)),
      );
      const [first, ...others] = words.map((bits) => infix(bits, ">>", stateShift));
      w.assign(
        isWaiting,
        others.reduce((any, other) => infix(any, "||", infix(other, "!=", first)), infix(first, "==", 0)),
      );
      w.assign(isInclusive, infix(first, "==", state.inclusive));
      for (const value of values)
        w.assign(value, fromWords(value.type, words.splice(0, wordsFor(value.type, this.isCounting))));
    });
    return { values, isInclusive };
  }
}
