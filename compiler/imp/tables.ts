/** What generated code refers to by number: failures, sites, kernels and tunables. The program map comes from these. */
import type { Atom, Origin } from "../core/ir.ts";
import { backtrace, sourceExpression, userFrame } from "../core/origins.ts";
import type { KernelDescription, Site, Tunable } from "../program-map.ts";
import { textOf } from "../syntax/source.ts";
import type { KernelCode } from "./code.ts";
import type { KernelTraits } from "./describe.ts";

export interface Failure {
  readonly format: string;
  readonly backtrace: string;
  readonly argumentCount: number;
}

/** Numbers distinct items in the order in which they first appear. */
class Table<Item> {
  readonly items: Item[] = [];
  private readonly positions = new Map<string, number>();

  positionOf(item: Item): number {
    const key = JSON.stringify(item);
    const position = this.positions.get(key) ?? this.items.push(item) - 1;
    this.positions.set(key, position);
    return position;
  }
}

/** An array with no name goes by the start of its expression. */
function excerpt(origin: Origin): string {
  const letters = [...textOf(userFrame(origin).span).slice(0, 200).replace(/\s+/g, " ")];
  return letters.length > 28 ? `${letters.slice(0, 27).join("").trimEnd()}…` : letters.join("");
}

export class Tables {
  readonly failures = new Table<Failure>();
  readonly sites = new Table<Site>();
  readonly tunables = new Table<Tunable>();
  readonly kernels: KernelDescription[] = [];
  /** What was done to an expression while its code was generated. */
  readonly remarks: { readonly origin: Origin; readonly message: string; readonly applied: boolean }[] = [];
  /** By position in `kernels`. Empty on the CPU back ends. */
  readonly kernelCode: KernelCode[] = [];
  /** Of the expressions that have no line of their own. */
  readonly foldedOrigins = new Map<object, Origin>();
  private readonly counts = new Map<string, number>();

  readonly captures = new Set<string>();

  remark(origin: Origin, message: string, applied = true): void {
    this.remarks.push({ origin, message, applied });
  }

  failure(message: readonly (string | Atom)[], origin: Origin): number {
    const format = message.map((part) => (typeof part === "string" ? part.replaceAll("{}", "{ }") : "{}")).join("");
    const argumentCount = message.filter((part) => typeof part !== "string").length;
    return this.failures.positionOf({ format, backtrace: backtrace(origin), argumentCount });
  }

  site(name: string, origin: Origin, reason?: string): number {
    if (!name && !reason) name = excerpt(origin);
    return this.sites.positionOf({ name, reason, source: sourceExpression(origin) });
  }

  /** A kernel is named after its function, kind and line, and identified by its rank among those like it. */
  kernel(traits: KernelTraits): number {
    const { kind, strategy, sources } = traits;
    const [{ definition, line }] = sources;
    const stem = `${definition.replace(/[^A-Za-z0-9]+/g, "_").replace(/^[_0-9]+/, "") || "kernel"}_${kind}_L${line}`;
    const rank = this.count(stem);
    const likeness = `${definition}/${kind}/${strategy}`;
    const name = rank === 1 ? stem : `${stem}v${rank}`;
    return this.kernels.push({ name, identity: `${likeness}/${this.count(likeness)}`, ...traits }) - 1;
  }

  /** On the multicore back end, a name for a function that runs chunks. */
  taskName(hint: string): string {
    return `${hint}_chunk${this.count(`${hint} chunk`)}`;
  }

  private count(key: string): number {
    const count = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, count);
    return count;
  }
}
