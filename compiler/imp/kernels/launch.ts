/** The host's side of one launch: its geometry, and the memory that the kernel asks for while it is generated. */
import type { Kernel, Origin, Statement, Variable } from "../../core/ir.ts";
import { freeVariables } from "../../core/traverse.ts";
import { mostThreads, sharedAlignment } from "../../gpu/resources.ts";
import { byteSize, type PrimitiveType } from "../../syntax/primitive-types.ts";
import { context } from "../buffers.ts";
import type { Expression, Memory } from "../code.ts";
import type { HostGenerator } from "../host.ts";
import { rowMajor, type View } from "../views.ts";
import {
  call,
  convert,
  divideUp,
  infix,
  integer,
  numberOf,
  primitive,
  product,
  sum,
  truth,
  type Writer,
} from "../writer.ts";
import { Divider } from "./division.ts";
import { blockIndex, blockSize, type Provider, threadIndex } from "./thread.ts";
import { placeThreadArrays, type ThreadArrays } from "./thread-arrays.ts";

export const globalThread = sum(product(blockIndex, blockSize), threadIndex);

export class Launch implements Provider {
  readonly backend: "opencl" | "cuda";
  blocks: Expression = integer(0);
  threads: Expression = integer(mostThreads);
  sharedBytes: Expression = integer(0);
  /** Threads past these have no iteration. */
  private busyThreads: Expression = integer(2n ** 62n);
  readonly divider: Divider;
  readonly arrays: ThreadArrays;
  private readonly sharedOffsets = new Map<Variable, Expression>();
  readonly zeroedMemory: Memory[] = [];
  /** Holds arrays that only one thread each uses. */
  readonly threadMemory = new Set<Memory>();
  readonly tunables: string[] = [];
  private readonly host: HostGenerator;
  private readonly origin: Origin;

  constructor(host: HostGenerator, statement: Statement<Kernel>) {
    this.divider = new Divider(host.w, host.bindings, freeVariables(statement));
    this.backend = host.options.backend === "cuda" ? "cuda" : "opencl";
    this.arrays = placeThreadArrays(statement.operation, this.backend);
    this.host = host;
    this.origin = statement.origin;
  }

  private get isGpu(): Expression {
    return this.backend === "cuda" ? truth(true) : infix(this.host.limit("cooperative"), "!=", 0);
  }

  private onGpu(yes: Expression, no: Expression): Expression {
    return this.isGpu.kind === "constant" ? yes : primitive("select", this.isGpu, yes, no);
  }

  private tuned(purpose: string, initial: number, candidates: readonly number[]): Expression {
    const { name, value } = this.host.size(purpose, initial, candidates);
    this.tunables.push(name);
    return value;
  }

  prefetchBytes(): Expression {
    const kilobytes = primitive("min", this.tuned("prefetch_kb", 64, [0, 16, 32, 64, 128]), integer(1024));
    return this.host.w.define("prefetch_bytes", product(kilobytes, 1024, this.host.limit("compute_units")));
  }

  /** Whether there are iterations enough to keep a GPU busy if each thread takes so many. */
  isCrowded(total: Expression, each: number): Expression {
    return infix(
      this.isGpu,
      "&&",
      infix(product(this.host.limit("compute_units"), 4 * each * mostThreads), "<=", total),
    );
  }

  /** With few threads in all, blocks are small, so that every compute unit gets some. */
  setThreads(total: Expression, isLimited: boolean): void {
    const { host } = this;
    const limit = this.backend === "cuda" ? integer(this.arrays.mostThreads) : host.limit("block_threads");
    const value = this.tuned("block_size", mostThreads, [32, 64, 128, 256]);
    const most = host.w.define("most_threads", primitive("max", primitive("min", value, limit), integer(1)));
    const few = this.onGpu(primitive("min", integer(64), most), integer(1));
    const isMany = infix(product(host.limit("compute_units"), 2 * mostThreads), "<=", total);
    this.threads = host.w.steady("threads", primitive("select", isMany, most, few));
    this.busyThreads = total;
    this.setBlocks(divideUp(total, this.threads), isLimited);
  }

  /** A launch whose threads need memory of their own is limited to those that can run at once, and these loop. */
  setBlocks(wanted: Expression, isLimited: boolean): void {
    const { host } = this;
    const perUnit = this.onGpu(infix(2048, "/", this.threads), integer(4));
    this.blocks = host.w.define(
      "blocks",
      isLimited ? primitive("min", wanted, product(host.limit("compute_units"), perUnit)) : wanted,
    );
  }

  /** Gives the offset, in bytes, of new room in shared memory. */
  reserveShared(element: PrimitiveType, sizes: readonly Expression[]): Expression {
    const offset = this.sharedBytes;
    const units = divideUp(product(byteSize[element], ...sizes), sharedAlignment);
    this.sharedBytes = this.host.w.define("shared_bytes", sum(offset, product(units, sharedAlignment)));
    return offset;
  }

  /** On a GPU the threads' arrays are interleaved, so that threads at the same index coalesce. */
  threadArray(array: Variable, origin: Origin): View {
    const { w, bindings, buffers } = this.host;
    const sizes = bindings.values(array.shape).map((size) => primitive("max", size, integer(0)));
    const count = w.define("thread_count", primitive("min", product(this.blocks, this.threads), this.busyThreads));
    const memory = buffers.allocate(array.hint, array.element, [count, ...sizes], origin, "a copy for each thread");
    this.threadMemory.add(memory);
    const perThread = w.define("thread_stride", this.onGpu(integer(1), product(...sizes)));
    const unit = w.define("element_stride", this.onGpu(count, integer(1)));
    return rowMajor(
      memory,
      array.shape,
      bindings.polynomial(product(globalThread, perThread)),
      bindings.polynomial(unit),
    );
  }

  /** Interleaved too. Code that is generated more than once runs one copy at a time, so the copies share the room. */
  sharedArray(array: Variable, w: Writer): View {
    const { bindings } = this.host;
    const offset =
      this.sharedOffsets.get(array) ??
      this.reserveShared(array.element, [this.threads, ...bindings.values(array.shape)]);
    this.sharedOffsets.set(array, offset);
    const memory = w.memory(array.hint, array.element, "shared");
    w.add({ kind: "shared", memory, offset });
    return rowMajor(
      memory,
      array.shape,
      bindings.polynomial(convert("i64", threadIndex)),
      bindings.polynomial(this.threads),
    );
  }

  zeroed(hint: string, element: PrimitiveType, length: Expression, reason: string): Memory {
    const { w, buffers, tables } = this.host;
    const memory = buffers.allocate(hint, element, [length], this.origin, reason);
    w.do("kz_zero", context, memory, tables.site(hint, this.origin, reason));
    this.zeroedMemory.push(memory);
    return memory;
  }

  /** The indices at a position in row-major order. The host works out reciprocals, so the kernel does not divide. */
  unravel(w: Writer, position: Expression, widths: readonly Expression[], total: Expression): Expression[] {
    const indices: Expression[] = [];
    let rest = position;
    for (const [at, width] of [...widths.entries()].reverse()) {
      if (widths.slice(0, at).every((outer) => numberOf(outer) === 1)) {
        return [...widths.slice(0, at).map(() => integer(0)), w.define("index", rest), ...indices];
      }
      const divisor = convert("u64", width);
      const reciprocal = () =>
        this.host.w.define("reciprocal", primitive("quot", integer(2n ** 64n - 1n, "u64"), divisor));
      const whole = convert("u64", rest);
      const quotient = w.define(
        "outer",
        convert(
          "i64",
          width.kind === "constant"
            ? primitive("quot", whole, divisor)
            : call("u64", "kz_divide", whole, divisor, reciprocal(), total),
        ),
      );
      indices.unshift(w.define("index", infix(rest, "-", product(quotient, width))));
      rest = quotient;
    }
    return indices;
  }
}
