/** What the ways of counting a histogram in copies of its bins have in common. */
import type { Builder } from "../core/builder.ts";
import { type Accumulate, asArray, type Atom, type Operator, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { writeArray, writesOutside } from "../core/sweeps.ts";
import { usedByOperator } from "../core/traverse.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import type { Host } from "./host.ts";
import { invariantIn, type Nest } from "./nest.ts";
import { hasHardwareAtomics } from "./resources.ts";

export interface Histogram {
  readonly targets: readonly Variable[];
  readonly operator: Operator;
}

/** What bins may take of the shared memory that a block gets. */
export const sharedBinBytes = 39 << 10;

export const bytesOfBin = ({ neutral }: Operator): number =>
  neutral.reduce((bytes, { element }) => bytes + byteSize[element], 0);

/** The targets that only one statement combines into, by an operator that is the same everywhere. */
export function histogramsOf(nest: Nest): Histogram[] {
  const isInvariant = invariantIn(nest);
  const writes = writesOutside(nest.body.statements).map((write): Accumulate => write.operation);
  return writes.flatMap((write) => {
    const { targets, operator } = write;
    const isOwn = (target: Variable) =>
      nest.targets.includes(target) && writes.every((other) => other === write || !other.targets.includes(target));
    if (!operator || !targets.every(isOwn)) return [];
    return usedByOperator(operator).every(isInvariant) ? [{ targets, operator }] : [];
  });
}

export const emptyBins = (b: Builder, { operator }: Histogram, shape: readonly Atom[]): Variable[] =>
  b.tabulate(shape, () => operator.neutral).map((array) => b.name(asArray(array), "bins"));

/** `results` start with the nest's targets, among which those of the histogram are copies. Combines these into the bins. */
export function withCopiesCombined(host: Host, nest: Nest, histogram: Histogram, results: readonly Atom[]): Atom[] {
  const { b } = host;
  const { targets, operator } = histogram;
  const counted = targets.map((target) => results[nest.targets.indexOf(target)]);
  const copier = new Rewriter(b);
  const total = (bin: Atom[]) =>
    copier.apply(
      operator,
      targets.map((target) => b.index(target, bin)),
      b.sweep({ width: counted[0].shape[0], reductions: [copier.operator(operator)] }, (copy) =>
        counted.map((array) => b.index(array, [copy, ...bin])),
      ),
    );
  const updated = host.extraction.emit(() =>
    b.tabulate(targets[0].shape, total).map((all, at) => writeArray(b, targets[at], [], all)),
  );
  return results.map((result, at) => updated[targets.indexOf(nest.targets[at])] ?? result);
}

/**
 * Brings what each chunk of a nest has counted into the result. Chunks would queue for a bin that has a lock, so each
 * stores its own copy of such bins.
 */
export class Delivery {
  /** For the kernel, in the place of the nest's. */
  readonly targets: readonly Variable[];
  private readonly host: Host;
  private readonly nest: Nest;
  private readonly locked: readonly Histogram[];

  constructor(host: Host, nest: Nest, histograms: readonly Histogram[], chunks: Atom) {
    this.host = host;
    this.nest = nest;
    this.locked = histograms.filter(({ operator }) => !hasHardwareAtomics(operator));
    this.targets = nest.targets.map((target) =>
      this.locked.some(({ targets }) => targets.includes(target))
        ? host.b.scratch({ element: target.element, shape: [chunks, ...target.shape] }, "partial results")
        : target,
    );
  }

  /** In the kernel, once for each chunk and bin. */
  deliver(histogram: Histogram, chunk: Atom, bin: readonly Atom[], values: readonly Atom[]): void {
    const { b } = this.host;
    const { targets, operator } = histogram;
    if (!this.locked.includes(histogram)) return b.accumulate(targets, bin, values, new Rewriter(b).operator(operator));
    targets.forEach((target, at) =>
      b.accumulate([this.targets[this.nest.targets.indexOf(target)]], [chunk, ...bin], [values[at]]),
    );
  }

  /** Turns what the kernel yields into what the nest does. */
  finish(results: readonly Atom[]): readonly Atom[] {
    return this.locked.reduce((all, histogram) => withCopiesCombined(this.host, this.nest, histogram, all), results);
  }
}
