/**
 * A histogram with few bins is counted in a private copy per block, in shared memory, and the copies are added to the
 * result at the end. On a CPU each thread has a copy.
 */
import { asArray, type Atom, i64, isArray, type Schedule, type Variable } from "../core/ir.ts";
import { ravel, unravel, writeElements } from "../core/sweeps.ts";
import { byteSize, isFloat } from "../syntax/primitive-types.ts";
import { Delivery, emptyBins, histogramsOf, sharedBinBytes, withCopiesCombined } from "./bin-copies.ts";
import { chunksOf } from "./chunks.ts";
import type { Host, Version } from "./host.ts";
import { sharedBytes } from "./launch.ts";
import { enter, makeNest, type Nest, widthsOf } from "./nest.ts";
import { atomicInstruction, hasHardwareAtomics } from "./resources.ts";
import { Retargeter } from "./retarget.ts";
import { inSlabs } from "./slabs.ts";
import { wholeBlocks } from "./teams.ts";

/** Copies are added while they hold about this many bins in all. Being odd, their number spreads any stride. */
const spreadBins = 4096;
const mostCopies = 31;

export function privatised(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const histograms = histogramsOf(nest);
  if (histograms.length === 0 || nest.body.results.some(isArray)) return otherwise();
  const total = b.multiply(...widthsOf(nest));
  const targets = histograms.flatMap((histogram) => histogram.targets);
  const sum = (each: (target: Variable) => Atom) => targets.map(each).reduce((all, size) => b.add(all, size));
  const bins = sum(({ shape }) => b.multiply(...shape));
  const binBytes = sum(({ shape, element }) => b.multiply(i64(byteSize[element]), ...shape));
  // Threads that retry on the same bin slow each other down, so a block spreads them over copies.
  const retries = histograms.some(
    ({ operator }) => isFloat(operator.neutral[0].element) || !atomicInstruction(operator),
  );
  const share = (whole: Atom, part: Atom) => b.primitive("quot", whole, b.primitive("max", part, i64(1)));
  const room = b.primitive("max", b.subtract(share(i64(sharedBinBytes), binBytes), i64(1)), i64(0));
  const spare = b.primitive("or", b.primitive("min", share(i64(spreadBins), bins), room), i64(1));
  const copies = b.name(
    retries ? b.primitive("select", host.cooperative, b.primitive("min", spare, i64(mostCopies)), i64(1)) : i64(1),
    "copies",
  );
  const least = b.primitive("max", b.multiply(bins, i64(2)), i64(1024));
  const most = b.primitive("select", host.cooperative, host.perUnit(8), host.perUnit(2));
  const chunks = chunksOf(host, total, least, most);
  const chunked = (delivery: Delivery, arrays: readonly Variable[]) =>
    makeNest(b, [chunks.count], [...delivery.targets, ...arrays], ([chunk]) => {
      const copier = new Retargeter(b);
      const empty = histograms.flatMap((histogram) => emptyBins(b, histogram, [copies, ...histogram.targets[0].shape]));
      const { start, width } = chunks.rangeOf(chunk);
      const counted = b.sweep({ width, targets: empty }, (offset) => {
        const indices = unravel(b, b.add(start, offset), widthsOf(nest));
        copier.retarget(targets, empty, [b.primitive("rem", offset, copies)]);
        const results = enter(copier, nest, indices).block(nest.body);
        results.forEach((value, at) => writeElements(b, arrays[at], indices, value));
        return [];
      });
      for (const histogram of histograms) {
        const { targets: own, operator } = histogram;
        b.tabulate(own[0].shape, (bin) => {
          const total = b.sweep({ width: copies, reductions: [copier.operator(operator)], sequential: true }, (copy) =>
            own.map((target) => b.index(counted[targets.indexOf(target)], [copy, ...bin])),
          );
          delivery.deliver(histogram, chunk, bin, total);
          return [];
        });
      }
      return [];
    });
  const prepare = () => {
    const delivery = new Delivery(host, nest, histograms, chunks.count);
    const arrays = nest.body.results.map(({ element }) => b.scratch({ element, shape: widthsOf(nest) }));
    return { delivery, counting: chunked(delivery, arrays) };
  };
  let bytes: Atom | undefined;
  b.block(false, () => [(bytes = sharedBytes(host, prepare().counting)) ?? i64(0)]);
  if (!bytes) return otherwise();
  host.remark("counted in private copies of the bins, when they are few");
  const isWorthIt = b.all(host.atLeast(total, bins), host.any(host.not(host.cooperative), host.fits(bytes)));
  const by = (schedule: Schedule) => () => {
    const { delivery, counting } = prepare();
    return delivery.finish(host.launch(counting, schedule));
  };
  const [inBlocks, inThreads] = [by(wholeBlocks(host)), by({ kind: "threads" })];
  const ifMany = histograms.length === 1 ? () => inSlabs(host, nest, histograms[0], otherwise) : otherwise;
  return host.choose(isWorthIt, () => host.choose(host.cooperative, inBlocks, inThreads), ifMany);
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
  const { targets } = histogram;
  const { shape } = targets[0];
  const room = b.primitive("min", b.primitive("quot", b.multiply(...widthsOf(nest)), i64(4)), i64(mostSpreadBins));
  const copies = b.name(b.primitive("quot", room, b.primitive("max", b.multiply(...shape), i64(1))), "copies");
  const spread = () => {
    const empty = extraction.emit(() => emptyBins(b, histogram, [copies, ...shape])).map(asArray);
    const replaced = nest.targets.map((target) => empty[targets.indexOf(target)] ?? target);
    const results = run(
      makeNest(b, widthsOf(nest), replaced, (indices) => {
        const copier = enter(new Retargeter(b), nest, indices);
        copier.retarget(targets, empty, [b.primitive("rem", ravel(b, indices, widthsOf(nest)), copies)]);
        return copier.block(nest.body);
      }),
    );
    return withCopiesCombined(host, nest, histogram, results);
  };
  host.remark("counted in many copies of the bins, when they are few");
  return host.choose(b.all(host.cooperative, host.atLeast(copies, 2)), spread, () => run(nest));
}
