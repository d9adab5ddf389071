/**
 * The single-pass scan's link between blocks, after Merrill and Garland's decoupled look-back. CUDA only.
 *
 * Each block publishes the total of its own tile, then looks back over earlier tiles, a warp's width at a time, until
 * it meets one that has published the total of everything up to it. Blocks take tiles in the order that they start,
 * so those that one waits for are running.
 *
 * Every 32 bits of a value travel in one 64-bit word with their state, so no fence is needed between the two.
 */
import type { Operator } from "../../core/ir.ts";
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
import { type Collective, warpSize } from "./collectives.ts";
import { type ThreadGenerator, threadIndex } from "./thread.ts";

const state = { own: 1, inclusive: 2 };
const wordsFor = (type: PrimitiveType) => (byteSize[type] === 8 ? 2 : 1);

function toWords(value: Expression): Expression[] {
  const wide = wordsFor(value.type) === 2;
  const bits = isFloat(value.type) ? bitcast(wide ? "u64" : "u32", wide ? value : convert("f32", value)) : value;
  return [convert("u32", bits), ...(wide ? [convert("u32", infix(convert("u64", bits), ">>", 32))] : [])];
}

function fromWords(type: PrimitiveType, [low, high]: readonly Expression[]): Expression {
  const bits = high ? infix(infix(high, "<<", 32), "|", convert("u64", convert("u32", low))) : convert("u32", low);
  return convert(type, isFloat(type) ? bitcast(high ? "f64" : "f32", bits) : bits);
}

export class Chain {
  readonly tile: Expression;
  private readonly g: ThreadGenerator;
  private readonly operator: Operator;
  private readonly wordCount: number;
  /** The next tile to take, then the words of each tile. */
  private readonly status: Memory;

  constructor(g: ThreadGenerator, operator: Operator, tiles: Expression) {
    const { w } = g;
    this.g = g;
    this.operator = operator;
    this.wordCount = operator.neutral.reduce((count, { element }) => count + wordsFor(element), 0);
    this.status = g.host.zeroed("tile_status", "u64", product(sum(tiles, 1), this.wordCount), "the progress of a scan");
    const cell = at(w.memory("next_tile", "i64", "shared"), 0);
    w.add({ kind: "shared", memory: cell.memory, offset: integer(0) });
    const take = call("i64", "kz_atomic_add_64", address(at(this.status, 0), "u64"), integer(1, "u64"));
    w.if(infix(threadIndex, "==", 0), () => w.store(cell, take));
    w.do("kz_barrier");
    this.tile = w.define("tile", load(cell));
    w.do("kz_barrier");
  }

  /** Given this tile's total, every thread gets the total of all tiles before it. */
  totalBefore(collective: Collective, total: readonly Expression[]): Expression[] {
    const { g, operator, tile } = this;
    const { w } = g;
    const isFirst = infix(threadIndex, "==", 0);
    w.if(infix(threadIndex, "<", warpSize), () => {
      const before = w.variables("before", g.neutral(operator));
      const isLooking = w.variable("looking", "bool", infix(0, "<", tile));
      w.if(infix(isFirst, "&&", isLooking), () => this.publish(state.own, total));
      const earlier = w.variable("earlier", "i64", infix(infix(tile, "-", 1), "-", threadIndex));
      w.while(isLooking, () => {
        const { values, isInclusive } = this.await(earlier);
        const complete = w.define("complete", call("u32", "kz_ballot", isInclusive));
        w.if(infix(primitive("ctz", complete), "<", threadIndex), () => w.assignAll(values, g.neutral(operator)));
        const window = collective.reduceGroup(values, (later, sooner) => g.apply(operator, sooner, later));
        w.if(isFirst, () => w.assignAll(before, g.apply(operator, window, before)));
        w.assign(isLooking, infix(complete, "==", 0));
        w.assign(earlier, infix(earlier, "-", warpSize));
      });
      w.if(isFirst, () => {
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
    const mark = integer(BigInt(progress) << 32n, "u64");
    const words = values.flatMap(toWords).map((bits) => infix(convert("u64", bits), "|", mark));
    words.forEach((bits, position) => this.g.w.store(this.word(this.tile, position), bits, true));
  }

  private await(tile: Expression): { values: Scalar[]; isInclusive: Expression } {
    const { w } = this.g;
    const values = w.variables("published", this.g.neutral(this.operator));
    const isInclusive = w.variable("inclusive", "bool", truth(true));
    const isWaiting = w.variable("waiting", "bool", infix(0, "<=", tile));
    w.while(isWaiting, () => {
      const words = Array.from({ length: this.wordCount }, (_, position) =>
        w.define("word", load(this.word(tile, position), true)),
      );
      const [first, ...others] = words.map((bits) => infix(bits, ">>", 32));
      w.assign(
        isWaiting,
        others.reduce((any, other) => infix(any, "||", infix(other, "!=", first)), infix(first, "==", 0)),
      );
      w.assign(isInclusive, infix(first, "==", state.inclusive));
      for (const value of values) w.assign(value, fromWords(value.type, words.splice(0, wordsFor(value.type))));
    });
    return { values, isInclusive };
  }
}
