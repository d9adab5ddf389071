/**
 * Reductions and scans over one value from each thread of a team, in thread order. The threads of a warp exchange
 * values by shuffles, and warps through shared memory.
 */
import { mostWarps } from "../../gpu/resources.ts";
import { byteSize } from "../../syntax/primitive-types.ts";
import type { Expression, Memory, Scalar } from "../code.ts";
import { at, expression, infix, integer, load, type Operand, type Writer } from "../writer.ts";
import type { BlockGenerator } from "./block.ts";
import type { Monoid } from "./monoids.ts";
import type { Team } from "./team.ts";

/** What the threads before this one come to, and what all of them do. */
export interface Scanned {
  readonly before: readonly Scalar[];
  readonly total: readonly Expression[];
}

export class Collective {
  /** For each component, room for a value from every warp. */
  private readonly cells: readonly Memory[];
  private readonly w: Writer;
  private readonly team: Team;
  private readonly monoid: Monoid;

  constructor({ w, team, host }: BlockGenerator, monoid: Monoid) {
    this.w = w;
    this.team = team;
    this.monoid = monoid;
    let offset = 0;
    this.cells = monoid.neutral.map(({ type }) => {
      const memory = w.memory("exchange", type, "shared");
      w.add({ kind: "shared", memory, offset: integer(offset) });
      offset += mostWarps[host.backend] * Math.max(4, byteSize[type]);
      return memory;
    });
  }

  /** Every thread gets the result. */
  reduce(own: readonly Expression[]): Scalar[] {
    const { w, team, monoid } = this;
    const values = this.reduceWarp(own, (lower, higher) => monoid.combine(lower, higher));
    const acrossWarps = () => {
      w.if(infix(team.lane, "==", 0), () => this.put(team.warp, values));
      team.barrier();
      w.if(
        team.hasWarps,
        () => {
          w.assignAll(values, this.get(0));
          w.for("warp", { start: 1, end: team.warps }, (warp) => this.extend(values, this.get(warp)));
        },
        () => {
          this.doubling(team.size, (distance) => {
            w.if(this.takesIn(team.thread, distance), () => {
              this.extend(values, this.get(infix(team.thread, "+", distance)));
              this.put(team.thread, values);
            });
            team.barrier();
          });
          w.assignAll(values, this.get(0));
        },
      );
      team.barrier();
    };
    w.if(this.spansWarps, acrossWarps, () => w.assignAll(values, team.shuffle(values, "lane", expression(0))));
    return values;
  }

  /** The first lane of each warp gets the result. */
  reduceWarp(own: readonly Expression[], join: Monoid["combine"]): Scalar[] {
    const { w, team } = this;
    const values = w.variables("part", own);
    this.doubling(team.lanes, (distance) => {
      const higher = team.shuffle(values, "down", distance);
      w.if(this.takesIn(team.lane, distance), () => w.assignAll(values, join(values, higher)));
    });
    return values;
  }

  scanWarp(own: readonly Expression[]): Scanned {
    const { w, team, monoid } = this;
    const values = w.variables("part", own);
    this.doubling(team.lanes, (distance) => {
      const lower = team.shuffle(values, "up", distance);
      w.if(infix(distance, "<=", team.lane), () => w.assignAll(values, monoid.combine(lower, values)));
    });
    const before = w.variables("before", team.shuffle(values, "up", expression(1)));
    w.if(infix(team.lane, "==", 0), () => w.assignAll(before, monoid.neutral));
    return { before, total: team.shuffle(values, "lane", infix(team.lanes, "-", 1)) };
  }

  /** Scans one value from each warp, which all its threads hold. */
  scanWarps(own: readonly Expression[]): Scanned {
    const { w, team, monoid } = this;
    const before = w.variables("before", monoid.neutral);
    const total = w.variables("total", own);
    const inTurn = () => {
      w.assignAll(total, this.get(0));
      w.for("warp", { start: 1, end: team.warps }, (warp) => {
        w.if(infix(warp, "==", team.warp), () => w.assignAll(before, total));
        this.extend(total, this.get(warp));
      });
    };
    const byDoubling = () => {
      this.doubling(team.size, (distance) => {
        w.if(infix(distance, "<=", team.thread), () =>
          w.assignAll(total, monoid.combine(this.get(infix(team.thread, "-", distance)), total)),
        );
        team.barrier();
        this.put(team.thread, total);
        team.barrier();
      });
      w.if(infix(0, "<", team.thread), () => w.assignAll(before, this.get(infix(team.thread, "-", 1))));
      w.assignAll(total, this.get(infix(team.size, "-", 1)));
    };
    w.if(this.spansWarps, () => {
      w.if(infix(team.lane, "==", 0), () => this.put(team.warp, total));
      team.barrier();
      w.if(team.hasWarps, inTurn, byDoubling);
      team.barrier();
    });
    return { before, total };
  }

  put(position: Operand, values: readonly Expression[]): void {
    this.cells.forEach((cells, component) => this.w.store(at(cells, position), values[component]));
  }

  get(position: Operand): Expression[] {
    return this.cells.map((cells) => load(at(cells, position)));
  }

  private get spansWarps(): Expression {
    return infix(1, "<", this.team.warps);
  }

  private extend(variables: readonly Scalar[], values: readonly Expression[]): void {
    this.w.assignAll(variables, this.monoid.combine(variables, values));
  }

  /** In a tree of neighbours, whether a position takes in the one at a distance above it. */
  private takesIn(position: Expression, distance: Expression): Expression {
    return infix(infix(position, "&", infix(infix(distance, "*", 2), "-", 1)), "==", 0);
  }

  private doubling(end: Expression, write: (distance: Expression) => void): void {
    const { w, team } = this;
    if (end === team.size) return w.for("distance", { start: 1, end, step: "double" }, write);
    w.for("distance", { start: 1, end: 32, step: "double", hint: "unroll" }, (distance) =>
      w.if(infix(distance, "<", end), () => write(distance)),
    );
  }
}
