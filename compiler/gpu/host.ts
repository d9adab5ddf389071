/** What the ways of running a nest have in common: choosing between versions at run time, and launching. */
import type { Builder } from "../core/builder.ts";
import { type Atom, bool, i64, type Schedule } from "../core/ir.ts";
import type { PassContext } from "../passes/pass.ts";
import { launch, type LaunchOptions } from "./launch.ts";
import type { Nest } from "./nest.ts";
import { cudaWarp, mostThreads } from "./resources.ts";

/** Emits host code, and gives what a nest yields. */
export type Version = () => readonly Atom[];

export interface Extraction {
  /** Emits the best versions of a nest. */
  parallelise(nest: Nest): readonly Atom[];
  /** Emits code that may hold sweeps of its own. */
  emit(build: Version): readonly Atom[];
  dense(values: readonly Atom[]): Atom[];
}

export class Host {
  readonly b: Builder;
  readonly context: PassContext;
  readonly extraction: Extraction;
  private readonly functionName: string;
  private readonly counts = new Map<string, number>();
  private deciding: readonly string[] = [];
  private unused: string[] = [];

  constructor(b: Builder, context: PassContext, extraction: Extraction, functionName: string) {
    this.b = b;
    this.context = context;
    this.extraction = extraction;
    this.functionName = functionName;
  }

  /** Whether the threads of a block should work together. They should not on a CPU. */
  get cooperative(): Atom {
    return this.context.backend === "cuda" ? bool(true) : this.b.primitive("ne", this.b.limit("cooperative"), i64(0));
  }

  get blockThreads(): Atom {
    return this.context.backend === "cuda" ? i64(mostThreads) : this.b.limit("block_threads");
  }

  /** Whether the threads of a warp can exchange values, and wait for each other apart from their block. */
  get hasWarps(): Atom {
    return this.context.backend === "cuda" ? bool(true) : this.atLeast(this.b.limit("warp_threads"), cudaWarp);
  }

  /** So many for each of the device's compute units. */
  perUnit(count: number): Atom {
    return this.b.multiply(i64(count), this.b.limit("compute_units"));
  }

  /** A bound that the user can tune. The next `choose` is taken to depend on it. */
  threshold(purpose: string, initial: number): Atom {
    const name = this.nameFor(purpose);
    this.unused.push(name);
    return this.b.tunable(name, initial);
  }

  /** A size that the user can tune, which is taken to be at least 1. The next `choose` or launch is taken to depend on it. */
  size(purpose: string, initial: number, candidates: readonly number[]): Atom {
    const name = this.nameFor(purpose);
    this.unused.push(name);
    return this.b.primitive("max", this.b.tunable(name, initial, candidates), i64(1));
  }

  private nameFor(purpose: string): string {
    const count = (this.counts.get(purpose) ?? 0) + 1;
    this.counts.set(purpose, count);
    return `${this.functionName}.${purpose}_${count}`;
  }

  atLeast(value: Atom, least: Atom | number): Atom {
    return this.b.primitive("le", typeof least === "number" ? i64(least) : least, value);
  }

  below(value: Atom, limit: Atom | number): Atom {
    return this.b.primitive("lt", value, typeof limit === "number" ? i64(limit) : limit);
  }

  any(...conditions: Atom[]): Atom {
    return conditions.reduce((any, condition) => this.b.primitive("or", any, condition), bool(false));
  }

  not(condition: Atom): Atom {
    return this.b.primitive("not", condition);
  }

  fits(sharedBytes: Atom): Atom {
    return this.b.all(
      this.cooperative,
      this.atLeast(sharedBytes, 0),
      this.atLeast(this.b.limit("shared_bytes"), sharedBytes),
    );
  }

  choose(condition: Atom, ifTrue: Version, ifFalse: Version): readonly Atom[] {
    const outer = this.deciding;
    const own = [...outer, ...this.unused];
    this.unused = [];
    const side = (version: Version) => () => {
      this.deciding = own;
      const results = version();
      return condition.kind === "constant" ? results : this.extraction.dense(results);
    };
    const results = this.b.branch(condition, side(ifTrue), side(ifFalse));
    this.deciding = outer;
    return results;
  }

  launch(
    nest: Nest,
    schedule: Schedule,
    options: Pick<LaunchOptions, "interleavesRows" | "reason"> = {},
  ): readonly Atom[] {
    return launch(this, nest, { schedule, tunables: [...this.deciding, ...this.unused.splice(0)], ...options }).results;
  }

  remark(message: string, applied = true): void {
    this.context.remark(this.b.origin, applied, message);
  }
}
