/**
 * Histograms under several threads. When the bins are few beside the work, each chunk counts in a copy of its own, and
 * the copies are merged in order. Otherwise chunks share the bins, and combine into them atomically or under a lock.
 */
import type { Accumulate, Operator, Origin, Statement, Sweep, Variable } from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { writesOutside } from "../core/sweeps.ts";
import { knownBefore, usedByOperator } from "../core/traverse.ts";
import { atomicInstruction, hasHardwareAtomics } from "../gpu/resources.ts";
import { context } from "../imp/buffers.ts";
import type { Element, Expression } from "../imp/code.ts";
import { bySwapping } from "../imp/kernels/atomics.ts";
import { offsetOf, rowMajor, type View } from "../imp/views.ts";
import { address, at, call, divideUp, infix, integer, load, primitive, product, sum, truth } from "../imp/writer.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import type { Cut, MulticoreGenerator, Sharing } from "./generator.ts";
import { asReal, times, total } from "./work.ts";

/** So many elements lie between the ends of two copies at least, which keeps them off each other's cache lines. */
const padding = 128;

export function combineShared(
  g: MulticoreGenerator,
  operator: Operator,
  elements: readonly Element[],
  values: readonly Expression[],
): void {
  const { w } = g;
  if (hasHardwareAtomics(operator)) {
    const isSum = atomicInstruction(operator) === "add" && !isFloat(values[0].type);
    if (isSum) return w.do("__sync_fetch_and_add", address(elements[0]), values[0]);
    return bySwapping(g, operator, elements[0], values[0]);
  }
  w.do("kz_lock", context, address(elements[0]));
  const before = elements.map((element) => load(element));
  g.apply(operator, before, values).forEach((value, position) => w.store(elements[position], value));
  w.do("kz_unlock", context);
}

interface Histogram {
  readonly targets: readonly Variable[];
  readonly operator: Operator;
}

/** Those that can be copied: every write to them is by one operator, which is the same in every iteration. */
function histogramsIn(sweep: Statement<Sweep>, writes: readonly Accumulate[]): Histogram[] {
  const isKnown = knownBefore(sweep);
  return writes.flatMap((write) => {
    const { targets, operator } = write;
    const [first, ...others] = writes.filter((other) => other.targets.some((target) => targets.includes(target)));
    if (!operator || first !== write) return [];
    const name = atomicInstruction(operator);
    const agree = others.every((other) => name && other.operator && atomicInstruction(other.operator) === name);
    return agree && usedByOperator(operator).every(isKnown) ? [{ targets, operator }] : [];
  });
}

/** Where the chunks find a target: `view` for the first, and `step` elements further on for each after it. */
interface Place {
  readonly original: View;
  readonly view: View;
  readonly step: Expression;
}

/** The histograms of one sweep. Making this emits the choice between copies and sharing. */
export class Histograms {
  /** With copies there are no more chunks than threads. */
  readonly chunks: Expression;
  /** As it is within the chunks. */
  readonly sharing: Sharing;
  private readonly g: MulticoreGenerator;
  private readonly histograms: readonly Histogram[];
  private readonly isCopied: Expression = truth(false);
  private readonly places = new Map<Variable, Place>();

  constructor(g: MulticoreGenerator, sweep: Statement<Sweep>, { width, chunks }: Cut, work: Expression) {
    const { w } = g;
    const writes = writesOutside([sweep], true).map(({ operation }) => operation);
    this.g = g;
    this.chunks = chunks;
    this.histograms = histogramsIn(sweep, writes);
    const copied = this.histograms.flatMap(({ targets }) => targets);
    if (copied.length > 0) {
      const bins = total(copied.map((target) => asReal(this.binsOf(target))));
      const copies = w.define("copies", call("i64", "kz_copy_count", context, width, chunks, work, bins));
      this.isCopied = w.define("is_copied", infix(1, "<", copies));
      this.chunks = w.define("chunks", primitive("select", infix(0, "<", copies), copies, chunks));
      for (const target of copied) this.places.set(target, this.place(target, sweep.origin));
    }
    const counted = new Set(writes.flatMap(({ targets: [first], operator }) => (operator ? [first] : [])));
    this.sharing = new Map(
      [...counted].map((target) => {
        const [isCut, outside] = [infix(1, "<", this.chunks), g.sharing.get(target)];
        const isShared = outside ? infix(outside, "||", isCut) : isCut;
        const isOriginal = copied.includes(target) ? primitive("not", this.isCopied) : truth(true);
        return [target, w.define("is_shared", infix(isShared, "&&", isOriginal))];
      }),
    );
  }

  private binsOf(target: Variable): Expression {
    return product(...this.g.bindings.values(target.shape));
  }

  private place(target: Variable, origin: Origin): Place {
    const { w, bindings, buffers } = this.g;
    const original = bindings.view(target);
    const memory = buffers.declare("bins", target.element);
    const length = product(sum(divideUp(this.binsOf(target), padding), 1), padding);
    const step = w.define("copy_stride", primitive("select", this.isCopied, length, integer(0)));
    const copies = () =>
      buffers.allocate(target.hint, target.element, [this.chunks, step], origin, "a histogram for each thread");
    w.if(
      this.isCopied,
      () => buffers.share(memory, copies()),
      () => buffers.share(memory, original.memory),
    );
    const either = (inCopy: P.Polynomial, otherwise: P.Polynomial) => {
      if (P.polynomialKey(inCopy) === P.polynomialKey(otherwise)) return inCopy;
      const chosen = primitive("select", this.isCopied, bindings.evaluate(inCopy), bindings.evaluate(otherwise));
      return bindings.polynomial(w.define("layout", chosen));
    };
    const strides = rowMajor(memory, target.shape).strides.map((dense, at) => either(dense, original.strides[at]));
    return { original, view: { memory, offset: either([], original.offset), strides }, step };
  }

  /** Emits a chunk's code by `write`, with each target standing for the chunk's copy, if it has one. */
  within({ w, bindings }: MulticoreGenerator, chunk: Expression, write: () => void): void {
    for (const { targets, operator } of this.histograms) {
      const neutral = bindings.values(operator.neutral);
      targets.forEach((target, position) => {
        const { view, step } = this.placeOf(target);
        const first = w.define("first_bin", product(chunk, step));
        const clear = (bin: Expression) => w.store(at(view.memory, sum(first, bin)), neutral[position]);
        w.for("bin", { end: step }, clear);
        bindings.place(target, { ...view, offset: P.plus(view.offset, bindings.polynomial(first)) });
      });
    }
    write();
    for (const [target, { original }] of this.places) bindings.place(target, original);
  }

  private placeOf(target: Variable): Place {
    const place = this.places.get(target);
    if (!place) throw new Error("a histogram has no copies");
    return place;
  }

  /** Once the chunks have run. */
  finish(): void {
    const { w, buffers } = this.g;
    w.if(this.isCopied, () => this.histograms.forEach((histogram) => this.merge(histogram)));
    for (const { view } of this.places.values()) buffers.release(view.memory);
  }

  private merge({ targets, operator }: Histogram): void {
    const { w, bindings } = this.g;
    const bins = w.define("bin_count", this.binsOf(targets[0]));
    const work = times(asReal(bins), asReal(product(this.chunks, 4)));
    const cut = this.g.cut(bins, { amount: work, isUneven: false });
    this.g.runChunks("merge", cut, { sharing: this.g.sharing }, (g, { start, end }) => {
      const binOf = (copy: Expression, bin: Expression) =>
        targets
          .map((target) => this.placeOf(target))
          .map(({ view, step }) => at(view.memory, sum(product(copy, step), bin)));
      const read = (copy: Expression, bin: Expression) => binOf(copy, bin).map((element) => load(element));
      g.w.for("copy", { start: 1, end: this.chunks }, (copy) =>
        g.w.for("bin", { start, end }, (bin) => {
          const merged = g.apply(operator, read(integer(0), bin), read(copy, bin));
          binOf(integer(0), bin).forEach((element, position) => g.w.store(element, merged[position]));
        }),
      );
      g.w.for("bin", { start, end }, (bin) => {
        const sizes = bindings.values(targets[0].shape);
        const indices = sizes.map((size, dimension) => {
          const rows = infix(bin, "/", product(...sizes.slice(dimension + 1)));
          return bindings.polynomial(dimension === 0 ? rows : infix(rows, "%", size));
        });
        const elements = targets
          .map((target) => bindings.view(target))
          .map((view) => at(view.memory, bindings.evaluate(offsetOf(view, indices))));
        g.combineInto(targets[0], operator, elements, read(integer(0), bin));
      });
    });
  }
}
