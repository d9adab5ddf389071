/**
 * A histogram with few bins is counted in a private copy per block, in shared memory, and the copies are added to the
 * result at the end. On a CPU each thread has a copy.
 */
import { type Accumulate, asArray, type Atom, i64, isArray, type Operator, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { ravel, unravel, writeArray, writeElements, writesOutside } from "../core/sweeps.ts";
import { usedByOperator } from "../core/traverse.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import { chunksOf } from "./chunks.ts";
import type { Host, Version } from "./host.ts";
import { sharedBytes } from "./launch.ts";
import { enter, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { atomicInstruction, hasHardwareAtomics } from "./resources.ts";
import { Retargeter } from "./retarget.ts";
import { wholeBlocks } from "./teams.ts";

/** Copies are added while they hold about this many bins in all. Being odd, their number spreads any stride. */
const spreadBins = 4096;
const mostCopies = 31;

export interface Histogram {
  readonly targets: readonly Variable[];
  readonly operator: Operator;
}

export function privatised(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const histograms = histogramsOf(nest).flatMap(({ targets: [target], operator }) =>
    hasHardwareAtomics(operator) ? [{ target, operator }] : [],
  );
  if (histograms.length === 0 || nest.body.results.some(isArray)) return otherwise();
  const total = b.multiply(...widthsOf(nest));
  const bins = histograms.map(({ target }) => b.multiply(...target.shape)).reduce((sum, size) => b.add(sum, size));
  // Threads that retry a compare-and-swap on the same bin slow each other down, so a block spreads them over copies.
  const retries = histograms.some(
    ({ operator }) => isFloat(operator.neutral[0].element) || !atomicInstruction(operator),
  );
  const spare = b.primitive("or", b.primitive("quot", i64(spreadBins), b.primitive("max", bins, i64(1))), i64(1));
  const copies = b.name(
    retries ? b.primitive("select", host.cooperative, b.primitive("min", spare, i64(mostCopies)), i64(1)) : i64(1),
    "copies",
  );
  const least = b.primitive("max", b.multiply(bins, i64(2)), i64(1024));
  const most = b.primitive("select", host.cooperative, host.perUnit(8), host.perUnit(2));
  const chunks = chunksOf(host, total, least, most);
  const chunked = (arrays: readonly Variable[]) =>
    makeNest(b, [chunks.count], [...nest.targets, ...arrays], ([chunk]) => {
      const copier = new Retargeter(b);
      const empty = histograms.map(({ target, operator }) =>
        b.name(asArray(b.tabulate([copies, ...target.shape], () => operator.neutral)[0]), "bins"),
      );
      const { start, width } = chunks.rangeOf(chunk);
      const counted = b.sweep({ width, targets: empty }, (offset) => {
        const indices = unravel(b, b.add(start, offset), widthsOf(nest));
        copier.retarget(
          histograms.map(({ target }) => target),
          empty,
          [b.primitive("rem", offset, copies)],
        );
        const results = enter(copier, nest, indices).block(nest.body);
        results.forEach((value, at) => writeElements(b, arrays[at], indices, value));
        return [];
      });
      histograms.forEach(({ target, operator }, at) =>
        b.tabulate(target.shape, (bin) => {
          const total = b.sweep(
            { width: copies, reductions: [copier.operator(operator)], sequential: true },
            (copy) => [b.index(counted[at], [copy, ...bin])],
          );
          b.accumulate([target], bin, total, copier.operator(operator));
          return [];
        }),
      );
      return [];
    });
  const withArrays = () =>
    chunked(nest.body.results.map(({ element }) => b.scratch({ element, shape: widthsOf(nest) })));
  let bytes: Atom | undefined;
  b.block(false, () => [(bytes = sharedBytes(host, withArrays())) ?? i64(0)]);
  if (!bytes) return otherwise();
  host.remark("counted in private copies of the bins, when they are few");
  const isWorthIt = b.all(host.atLeast(total, bins), host.any(host.not(host.cooperative), host.fits(bytes)));
  const inBlocks = () => host.launch(withArrays(), wholeBlocks(host));
  const inThreads = () => host.launch(withArrays(), { kind: "threads" });
  return host.choose(isWorthIt, () => host.choose(host.cooperative, inBlocks, inThreads), otherwise);
}

/** About as many as there are threads at once, and few enough to stay in the cache. */
const mostSpreadBins = 2 ** 18;

/**
 * Threads that take the same lock, or retry the same compare-and-swap, go one at a time. So bins in global memory that
 * have no atomic instruction are counted in many copies, which are combined afterwards.
 */
export function withSpreadBins(host: Host, nest: Nest, run: (nest: Nest) => readonly Atom[]): readonly Atom[] {
  const { b, extraction } = host;
  const histogram = histogramsOf(nest).find(
    ({ operator }) => !hasHardwareAtomics(operator) || !atomicInstruction(operator),
  );
  if (!histogram) return run(nest);
  const { targets, operator } = histogram;
  const { shape } = targets[0];
  const room = b.primitive("min", b.primitive("quot", b.multiply(...widthsOf(nest)), i64(4)), i64(mostSpreadBins));
  const copies = b.name(b.primitive("quot", room, b.primitive("max", b.multiply(...shape), i64(1))), "copies");
  const spread = () => {
    const empty = extraction.emit(() => b.tabulate([copies, ...shape], () => operator.neutral)).map(asArray);
    const replaced = nest.targets.map((target) => empty[targets.indexOf(target)] ?? target);
    const results = run(
      makeNest(b, widthsOf(nest), replaced, (indices) => {
        const copier = enter(new Retargeter(b), nest, indices);
        copier.retarget(targets, empty, [b.primitive("rem", ravel(b, indices, widthsOf(nest)), copies)]);
        return copier.block(nest.body);
      }),
    );
    const counted = targets.map((target) => results[nest.targets.indexOf(target)]);
    const copier = new Rewriter(b);
    const total = (bin: Atom[]) =>
      copier.apply(
        operator,
        targets.map((target) => b.index(target, bin)),
        b.sweep({ width: copies, reductions: [copier.operator(operator)] }, (copy) =>
          counted.map((array) => b.index(array, [copy, ...bin])),
        ),
      );
    const updated = extraction.emit(() =>
      b.tabulate(shape, total).map((all, at) => writeArray(b, targets[at], [], all)),
    );
    return results.map((result, at) => updated[targets.indexOf(nest.targets[at])] ?? result);
  };
  host.remark("counted in many copies of the bins, when they are few");
  return host.choose(b.all(host.cooperative, host.atLeast(copies, 2)), spread, () => run(nest));
}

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
