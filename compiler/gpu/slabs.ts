/**
 * Bins that are a few times too many for shared memory are cut into slabs. Neighbouring blocks read the same chunk of
 * the input, which the cache then holds, and each counts what falls in its own slab.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, i64, is, type Statement, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasLoops, ravel, unravel } from "../core/sweeps.ts";
import { bytesOfBin, Delivery, emptyBins, type Histogram, sharedBinBytes } from "./bin-copies.ts";
import { chunksOf } from "./chunks.ts";
import type { Host, Version } from "./host.ts";
import { sharedBytes } from "./launch.ts";
import { enter, makeNest, type Nest, widthsOf } from "./nest.ts";
import { hasHardwareAtomics } from "./resources.ts";
import { wholeBlocks } from "./teams.ts";

/** Past this many, reading the input again for each costs more than updating bins in global memory does. */
const mostSlabs = { atomic: 4, locked: 32 };

export function inSlabs(host: Host, nest: Nest, histogram: Histogram, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const { targets, operator } = histogram;
  const [{ shape }] = targets;
  const { statements, results } = nest.body;
  if (results.length > 0 || nest.targets.length > targets.length || hasLoops(statements)) return otherwise();
  const [total, bins] = [b.multiply(...widthsOf(nest)), b.multiply(...shape)];
  const largest = i64(Math.ceil(sharedBinBytes / bytesOfBin(operator)));
  const slabs = b.name(b.primitive("max", b.divideUp(bins, largest), i64(1)), "slabs");
  const size = b.name(b.divideUp(bins, slabs), "slab_size");
  const chunks = chunksOf(host, total, b.primitive("max", bins, i64(1)), b.primitive("quot", host.perUnit(5), slabs));
  const sliced = (delivery: Delivery) =>
    makeNest(b, [chunks.count, slabs], delivery.targets, ([chunk, slab]) => {
      const first = b.multiply(slab, size);
      const empty = emptyBins(b, histogram, [size]);
      const copier = new SlabCounter(b, targets[0], empty, first);
      const { start, width } = chunks.rangeOf(chunk);
      const counted = b.sweep({ width, targets: empty }, (offset) =>
        enter(copier, nest, unravel(b, b.add(start, offset), widthsOf(nest))).block(nest.body),
      );
      b.tabulate([b.primitive("min", size, b.subtract(bins, first))], ([bin]) => {
        const values = counted.map((array) => b.index(array, [bin]));
        delivery.deliver(histogram, chunk, unravel(b, b.add(first, bin), shape), values);
        return [];
      });
      return [];
    });
  const newDelivery = () => new Delivery(host, nest, [histogram], chunks.count);
  let needed: Atom | undefined;
  b.block(false, () => [(needed = sharedBytes(host, sliced(newDelivery()))) ?? i64(0)]);
  if (!needed) return otherwise();
  host.remark("counted a slab of the bins at a time, when they are a few times too many for shared memory");
  const suits = b.all(
    host.fits(needed),
    host.atLeast(host.threshold("slabs_most", mostSlabs[hasHardwareAtomics(operator) ? "atomic" : "locked"]), slabs),
    host.atLeast(total, b.multiply(bins, i64(64))),
  );
  const run = (delivery: Delivery) => delivery.finish(host.launch(sliced(delivery), wholeBlocks(host)));
  return host.choose(suits, () => run(newDelivery()), otherwise);
}

/** Sends the writes that fall in one slab of a target to the slab's own bins, and drops the others. */
class SlabCounter extends Rewriter {
  private readonly target: Variable;
  private readonly bins: readonly Variable[];
  private readonly first: Atom;

  constructor(b: Builder, target: Variable, bins: readonly Variable[], first: Atom) {
    super(b);
    this.target = target;
    this.bins = bins;
    this.first = first;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    if (!is(statement, "accumulate") || statement.operation.targets[0] !== this.target) return this.copy(statement);
    const { b, bins } = this;
    const { indices, values, operator } = statement.operation;
    const bin = b.subtract(ravel(b, this.atoms(indices), this.target.shape), this.first);
    const write = () => {
      b.accumulate(bins, [bin], this.atoms(values), operator && this.operator(operator));
      return [];
    };
    return b.branch(b.all(b.primitive("le", i64(0), bin), b.primitive("lt", bin, bins[0].shape[0])), write, () => []);
  }
}
