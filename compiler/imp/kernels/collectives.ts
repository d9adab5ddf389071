/**
 * Reductions and scans over one value from each thread of a block, in thread order.
 *
 * On CUDA the threads of a warp exchange values by shuffles, and warps through shared memory. OpenCL promises no warp,
 * so there the whole block is one group that exchanges through shared memory.
 */
import type { Operator } from "../../core/ir.ts";
import { mostThreads } from "../../gpu/resources.ts";
import { byteSize } from "../../syntax/primitive-types.ts";
import type { Expression, Memory, Scalar } from "../code.ts";
import { at, call, expression, infix, integer, load, type Operand, product } from "../writer.ts";
import { blockSize, type ThreadGenerator, threadIndex } from "./thread.ts";

export const warpSize = 32;

export class Collective {
  readonly lane: Expression;
  /** For each component, room for a value from every thread. */
  readonly cells: readonly Memory[];
  private readonly g: ThreadGenerator;
  private readonly operator: Operator;
  private readonly hasWarps: boolean;
  private readonly groupSize: Expression;
  private readonly group: Expression;

  constructor(g: ThreadGenerator, operator: Operator) {
    const { w } = g;
    this.g = g;
    this.operator = operator;
    this.hasWarps = g.host.backend === "cuda";
    this.groupSize = this.hasWarps ? expression(warpSize) : blockSize;
    this.lane = w.define("lane", this.hasWarps ? infix(threadIndex, "&", warpSize - 1) : threadIndex);
    this.group = this.hasWarps ? w.define("warp", infix(threadIndex, ">>", 5)) : expression(0);
    let offset = 0;
    this.cells = operator.neutral.map(({ element }) => {
      const memory = w.memory("exchange", element, "shared");
      w.add({ kind: "shared", memory, offset: integer(offset) });
      offset += mostThreads * Math.max(4, byteSize[element]);
      return memory;
    });
  }

  /** Every thread gets the result. */
  reduce(own: readonly Expression[]): Scalar[] {
    const { g, operator } = this;
    const values = this.reduceGroup(own, (left, right) => g.apply(operator, left, right));
    g.w.if(infix(this.lane, "==", 0), () => this.put(this.group, values));
    g.w.do("kz_barrier");
    g.w.assignAll(values, this.get(0));
    this.overGroups(1, (group) => g.combine(operator, values, this.get(group)));
    g.w.do("kz_barrier");
    return values;
  }

  /** The first lane of each group gets the result. */
  reduceGroup(own: readonly Expression[], join: (lower: Scalar[], higher: Expression[]) => Expression[]): Scalar[] {
    const { w } = this.g;
    const values = w.variables("part", own);
    this.doubling((distance) => {
      const higher = this.neighbour(values, "down", distance);
      w.if(infix(infix(this.lane, "&", infix(product(distance, 2), "-", 1)), "==", 0), () =>
        w.assignAll(values, join(values, higher)),
      );
    });
    return values;
  }

  /** What the threads before this one come to, and what all of them do. */
  scan(own: readonly Expression[]): { before: Scalar[]; total: Scalar[] } {
    const { g, operator, lane } = this;
    const { w } = g;
    const values = w.variables("part", own);
    this.doubling((distance) => {
      const lower = this.neighbour(values, "up", distance);
      w.if(infix(distance, "<=", lane), () => w.assignAll(values, g.apply(operator, lower, values)));
    });
    const previous = this.neighbour(values, "up", expression(1));
    w.if(infix(lane, "==", infix(this.groupSize, "-", 1)), () => this.put(this.group, values));
    w.do("kz_barrier");
    const before = w.variables("before", g.neutral(operator));
    const total = w.variables("total", this.get(0));
    this.overGroups(1, (group) => {
      w.if(infix(group, "==", this.group), () => w.assignAll(before, total));
      g.combine(operator, total, this.get(group));
    });
    w.if(infix(0, "<", lane), () => g.combine(operator, before, previous));
    w.do("kz_barrier");
    return { before, total };
  }

  put(position: Operand, values: readonly Expression[]): void {
    this.cells.forEach((cells, component) => this.g.w.store(at(cells, position), values[component]));
  }

  get(position: Operand): Expression[] {
    return this.cells.map((cells) => load(at(cells, position)));
  }

  private doubling(write: (distance: Expression) => void): void {
    this.g.w.for(
      "distance",
      { start: 1, end: this.groupSize, step: "double", hint: this.hasWarps ? "unroll" : undefined },
      write,
    );
  }

  private overGroups(start: number, write: (group: Expression) => void): void {
    if (this.hasWarps) this.g.w.for("warp", { start, end: infix(blockSize, ">>", 5) }, write);
  }

  /** The values of the thread so many lanes below or above. They mean nothing if the group has no such lane. */
  private neighbour(values: readonly Expression[], direction: "up" | "down", distance: Expression): Expression[] {
    const { w } = this.g;
    if (this.hasWarps)
      return values.map((value) => w.define("other", call(value.type, `kz_shuffle_${direction}`, value, distance)));
    this.put(threadIndex, values);
    w.do("kz_barrier");
    const position = infix(infix(threadIndex, direction === "up" ? "-" : "+", distance), "&", infix(blockSize, "-", 1));
    const others = this.get(position).map((value) => w.define("other", value));
    w.do("kz_barrier");
    return others;
  }
}
