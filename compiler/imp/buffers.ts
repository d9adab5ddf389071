/** The host's references to buffers. Each is dropped after the last statement that uses an array in it. */
import { type Block, isArray, type Origin, type Statement } from "../core/ir.ts";
import { freeVariables } from "../core/traverse.ts";
import { byteSize, type PrimitiveType } from "../syntax/primitive-types.ts";
import type { Bindings } from "./bindings.ts";
import type { Expression, Memory } from "./code.ts";
import type { Tables } from "./tables.ts";
import { call, integer, numberOf, reference, word, type Writer } from "./writer.ts";

export const context = word("context");

interface Frame {
  /** For each buffer that the block must release, the position of the last statement that needs it. */
  readonly expiry: Map<Memory, number>;
  position: number;
}

export class Buffers {
  /** Every buffer variable of the function. */
  readonly all: Memory[] = [];
  private readonly frames: Frame[] = [];
  /** Inside a kernel of a CPU back end: what it has allocated. */
  private kept: Memory[] | undefined;
  private adopted: Memory[] = [];
  private readonly w: Writer;
  private readonly bindings: Bindings;
  private readonly tables: Tables;

  private readonly releasesEarly: boolean;

  constructor(w: Writer, bindings: Bindings, tables: Tables, releasesEarly: boolean) {
    this.releasesEarly = releasesEarly;
    this.w = w;
    this.bindings = bindings;
    this.tables = tables;
  }

  /** A buffer variable that nothing releases yet. */
  declare(hint: string, element: PrimitiveType): Memory {
    const memory = this.w.memory(hint, element, "global");
    this.all.push(memory);
    return memory;
  }

  /** Has the current block release a buffer, once the current statement and the users of its results are done. */
  own(memory: Memory): void {
    const frame = this.frames[this.frames.length - 1];
    frame.expiry.set(memory, frame.position);
  }

  /** Has the next block release buffers that its parameters are in. */
  handToNextBlock(memories: readonly Memory[]): void {
    this.adopted = [...memories];
  }

  allocate(
    hint: string,
    element: PrimitiveType,
    sizes: readonly Expression[],
    origin: Origin,
    reason?: string,
  ): Memory {
    const memory = this.declare(hint, element);
    const times = (a: Expression, b: Expression) =>
      Number.isSafeInteger((numberOf(a) ?? NaN) * (numberOf(b) ?? NaN))
        ? integer(Number(numberOf(a)) * Number(numberOf(b)))
        : call("i64", "kz_times", a, b);
    const bytes = sizes.reduce(times, integer(byteSize[element]));
    this.w.do("kz_allocate", context, reference(memory), bytes, this.tables.site(hint, origin, reason));
    this.w.add({ kind: "open", memory });
    if (this.kept) this.kept.push(memory);
    else this.own(memory);
    return memory;
  }

  share(into: Memory, from: Memory): void {
    this.w.do("kz_share", context, reference(into), from);
    this.w.add({ kind: "open", memory: into });
  }

  release(memory: Memory): void {
    this.w.do("kz_release", context, reference(memory));
  }

  /** Releases a buffer before the current statement ends, if no later one needs it. */
  releaseEarly(memory: Memory): void {
    const { expiry, position } = this.frames[this.frames.length - 1];
    if (!this.releasesEarly || (expiry.get(memory) ?? Infinity) > position) return;
    expiry.delete(memory);
    this.release(memory);
  }

  /** Within `write`, an allocation keeps its buffer for the next time that it runs, so loops need allocate only once. */
  keepingAllocations(write: () => void): void {
    const kept: Memory[] = (this.kept = []);
    write();
    this.kept = undefined;
    for (const memory of kept) this.release(memory);
  }

  block(block: Block, generate: (statement: Statement) => void, finish: () => void): void {
    const lastUses = new Map(
      block.statements.flatMap((statement, position) =>
        [...freeVariables(statement)].filter(isArray).map((array) => [array, position] as const),
      ),
    );
    for (const result of block.results) if (isArray(result)) lastUses.set(result, Infinity);
    const frame: Frame = { expiry: new Map(this.adopted.splice(0).map((memory) => [memory, -1])), position: -1 };
    const extend = (arrays: Iterable<Block["results"][number]>) => {
      for (const array of arrays) {
        const memory = isArray(array) ? this.bindings.view(array).memory : undefined;
        const expiry = memory && frame.expiry.get(memory);
        if (memory && expiry !== undefined && isArray(array))
          frame.expiry.set(memory, Math.max(expiry, lastUses.get(array) ?? -1));
      }
    };
    const releaseUpTo = (position: number) => {
      for (const [memory, expiry] of frame.expiry)
        if (expiry <= position && frame.expiry.delete(memory)) this.release(memory);
    };
    this.frames.push(frame);
    const defined = new Set(block.statements.flatMap(({ results }) => results));
    if (frame.expiry.size > 0) extend([...lastUses.keys()].filter((array) => !defined.has(array)));
    block.statements.forEach((statement, position) => {
      frame.position = position;
      generate(statement);
      extend(statement.results);
      if (this.releasesEarly) releaseUpTo(position);
    });
    finish();
    releaseUpTo(Infinity);
    this.frames.pop();
  }
}
