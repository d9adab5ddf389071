/**
 * A histogram with few bins is counted in a private copy per block, in shared memory, and the copies are added to the
 * result at the end. On a CPU each thread has a copy.
 */
import { type Accumulate, asArray, type Atom, i64, isArray, type Operator, type Variable } from "../core/ir.ts";
import { unravel, writeElements, writesOutside } from "../core/sweeps.ts";
import { freeIn, nestedInOperator } from "../core/traverse.ts";
import { chunksOf } from "./chunks.ts";
import type { Host, Version } from "./host.ts";
import { sharedBytes } from "./launch.ts";
import { copierAt, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { hasHardwareAtomics } from "./resources.ts";
import { Rewriter } from "../core/rewrite.ts";

interface Histogram {
  readonly target: Variable;
  readonly operator: Operator;
}

export function privatised(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const histograms = histogramsOf(nest);
  if (histograms.length === 0 || nest.body.results.some(isArray)) return otherwise();
  const total = b.multiply(...widthsOf(nest));
  const bins = histograms.map(({ target }) => b.multiply(...target.shape)).reduce((sum, size) => b.add(sum, size));
  const least = b.primitive("max", b.multiply(bins, i64(2)), i64(1024));
  const most = b.primitive("select", host.cooperative, host.perUnit(8), host.perUnit(2));
  const chunks = chunksOf(host, total, least, most);
  const chunked = (arrays: readonly Variable[]) =>
    makeNest(b, [chunks.count], [...nest.targets, ...arrays], ([chunk]) => {
      const copier = new Rewriter(b);
      const empty = histograms.map(({ target, operator }) =>
        b.name(asArray(b.tabulate(target.shape, () => operator.neutral)[0]), "bins"),
      );
      const targets = nest.targets.map(
        (target) => empty[histograms.findIndex((each) => each.target === target)] ?? target,
      );
      const { start, width } = chunks.rangeOf(chunk);
      const counted = b.sweep({ width, targets: empty }, (offset) => {
        const indices = unravel(b, b.add(start, offset), widthsOf(nest));
        const results = copierAt(b, nest, indices, targets).block(nest.body);
        results.forEach((value, at) => writeElements(b, arrays[at], indices, value));
        return [];
      });
      histograms.forEach(({ target, operator }, at) =>
        b.tabulate(target.shape, (bin) => {
          b.accumulate([target], bin, [b.index(counted[at], bin)], copier.operator(operator));
          return [];
        }),
      );
      return [];
    });
  const withArrays = () =>
    chunked(nest.body.results.map(({ element }) => b.scratch({ element, shape: widthsOf(nest) })));
  let bytes: Atom | undefined;
  b.block(false, () => [(bytes = sharedBytes(b, withArrays())) ?? i64(0)]);
  if (!bytes) return otherwise();
  host.remark("counted in private copies of the bins, when they are few");
  const isWorthIt = b.all(host.atLeast(total, bins), host.any(host.not(host.cooperative), host.fits(bytes)));
  const inBlocks = () => host.launch(withArrays(), { kind: "blocks", threads: host.blockThreads });
  const inThreads = () => host.launch(withArrays(), { kind: "threads" });
  return host.choose(isWorthIt, () => host.choose(host.cooperative, inBlocks, inThreads), otherwise);
}

/** The targets that one statement combines into, by an operator that is the same everywhere. */
function histogramsOf(nest: Nest): Histogram[] {
  const isInvariant = invariantIn(nest);
  const writes = writesOutside(nest.body.statements).map((write): Accumulate => write.operation);
  return nest.targets.flatMap((target) => {
    const [{ operator } = { operator: undefined }, ...others] = writes.filter(({ targets }) =>
      targets.includes(target),
    );
    if (!operator || others.length > 0 || !hasHardwareAtomics(operator)) return [];
    return [...operator.neutral, ...freeIn(nestedInOperator(operator))].every(isInvariant)
      ? [{ target, operator }]
      : [];
  });
}
