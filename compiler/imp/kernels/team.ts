/**
 * The threads that run one iteration of a kernel together: a whole block, or a part of one warp.
 *
 * A warp is the threads that can exchange registers. Where the device promises none it is a single thread, and every
 * team is a block.
 */
import { cudaWarp } from "../../gpu/resources.ts";
import type { Expression } from "../code.ts";
import { address, at, call, convert, divideUp, expression, infix, integer, primitive, truth } from "../writer.ts";
import type { Writer } from "../writer.ts";
import { threadIndex } from "./thread.ts";

export class Team {
  /** A power of two. */
  readonly size: Expression;
  readonly thread: Expression;
  readonly hasWarps: Expression;
  /** The team's threads in one warp. */
  readonly lanes: Expression;
  readonly lane: Expression;
  readonly warps: Expression;
  readonly warp: Expression;
  private readonly mask: Expression;
  private readonly w: Writer;

  /** `keepsStep` says that all the teams of a warp reach the same barriers, so they need not be told apart, which is slow. */
  constructor(w: Writer, backend: "opencl" | "cuda", size: Expression, keepsStep: boolean) {
    const warpSize = backend === "cuda" ? expression(cudaWarp) : call("i32", "kz_warp_size");
    const isBlock = size.kind === "constant" && BigInt(size.value) >= cudaWarp && backend === "cuda";
    this.w = w;
    this.hasWarps = backend === "cuda" ? truth(true) : infix(1, "<", warpSize);
    this.size = size.kind === "constant" ? expression(Number(size.value)) : w.define("team", convert("i32", size));
    this.thread = w.define("thread", infix(threadIndex, "&", infix(this.size, "-", 1)));
    this.lanes = isBlock ? warpSize : w.define("lanes", primitive("min", this.size, warpSize));
    this.lane = w.define("lane", infix(this.thread, "&", infix(warpSize, "-", 1)));
    this.warps = w.define("warps", divideUp(this.size, warpSize));
    this.warp = w.define("warp", infix(this.thread, "/", warpSize));
    this.mask = keepsStep ? integer(2 ** 32 - 1, "u32") : w.define("mask", call("u32", "kz_team_mask", this.size));
  }

  get isFirst(): Expression {
    return infix(this.thread, "==", 0);
  }

  barrier(): void {
    this.w.do("kz_team_barrier", this.size, this.mask);
  }

  /** Whether a condition holds in any thread. */
  any(condition: Expression): Expression {
    const flag = this.w.memory("any", "i32", "shared");
    this.w.add({ kind: "shared", memory: flag, offset: integer(0) });
    return call("bool", "kz_any_in_team", this.size, this.mask, address(at(flag, 0)), condition);
  }

  /** The values of the thread so many lanes below or above, or in that lane. Without such a lane, one's own. */
  shuffle(values: readonly Expression[], from: "up" | "down" | "lane", which: Expression): Expression[] {
    return values.map((value) =>
      this.w.define("other", call(value.type, `kz_shuffle_${from}`, this.mask, value, which, this.lanes)),
    );
  }
}
