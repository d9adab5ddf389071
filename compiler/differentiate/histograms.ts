/**
 * The adjoints of what a histogram combines, other than by addition. Each write is recorded with its bin.
 *
 * A minimum or maximum finds the first write to each bin that equals the result. A product of floats divides that of a
 * bin by each factor, counting zeros apart. Any other operator sorts the writes by bin, and treats each as a reduction.
 */
import type { Builder } from "../core/builder.ts";
import { type Accumulate, asArray, type Atom, bool, i64, type Operator, type Variable } from "../core/ir.ts";
import { operationOf } from "../core/operators.ts";
import { ravel } from "../core/sweeps.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import { masked, sumOperator, whole, zero, zeros } from "./linear.ts";
import { addEach, earliest, nowhere, pullBetween, surroundings } from "./reductions.ts";
import type { Path } from "./replay.ts";
import type { Keep } from "./reverse-sweep.ts";
import type { Back, Reverse } from "./reverse.ts";

export interface Histogram {
  /** The adjoints of the targets as they were before. */
  readonly initial: readonly Atom[];
  /** The reverse of the `accumulate` statement. */
  readonly element: Back;
}

/** A histogram that has run. A write that a branch passed by has a position too. */
interface Writes {
  readonly r: Reverse;
  readonly write: Accumulate;
  readonly operator: Operator;
  readonly count: Atom;
  readonly before: readonly Atom[];
  readonly after: readonly Atom[];
  readonly seeds: readonly Atom[];
  readonly happened: (position: Atom) => Atom;
  readonly binAt: (position: Atom) => Atom[];
  readonly valuesAt: (position: Atom) => Atom[];
  /** The position of the write that is being emitted. */
  readonly current: () => Atom;
}

/** In three steps: before the sweep runs, when it has given its results, and when these have their adjoints. */
export function histogramRule(r: Reverse, write: Accumulate, operator: Operator, path: Path, keep: Keep) {
  const { b, primal } = r;
  const before = write.targets.map((target) => b.copy(primal.atom(target)));
  const [flags, bins, values] = [[bool(true)], write.indices, write.values].map((atoms) => keep(atoms, path));
  const name = operationOf(operator);
  const isProduct = name === "mul" && isFloat(before[0].element);
  const rule = name === "min" || name === "max" ? extreme : isProduct ? product : general;
  return (results: readonly Atom[]) => {
    const after = results.map((result) => b.copy(result));
    const [{ shape }] = flags();
    const count = b.multiply(...shape);
    const reader = (tapes: readonly Atom[]) => {
      const flat = tapes.map((tape) => b.reshape(tape, [count]));
      return (position: Atom) => flat.map((tape) => b.index(tape, [position]));
    };
    const [flagAt, binAt, valuesAt] = [flags(), bins(), values()].map(reader);
    const happened = (position: Atom) => flagAt(position)[0];
    const current = () => ravel(b, primal.position(path), shape);
    return (seeds: readonly Atom[]): Histogram =>
      rule({ r, write, operator, count, before, after, seeds, happened, binAt, valuesAt, current });
  };
}

/** Consumes the targets, and runs `emit` for each write that happened. */
function eachWrite(
  { r: { b }, count, happened, binAt, valuesAt }: Writes,
  targets: readonly Atom[],
  emit: (targets: Variable[], bin: Atom[], values: Atom[], position: Atom) => void,
): Variable[] {
  const arrays = targets.map(asArray);
  return b.sweep({ width: count, targets: arrays }, (position) => {
    b.when(happened(position), () => emit(arrays, binAt(position), valuesAt(position), position));
    return [];
  });
}

function extreme(writes: Writes): Histogram {
  const { r, write, before, after, seeds, current } = writes;
  const { b, primal } = r;
  const isBest = (value: Atom, bin: Atom[]) => b.primitive("eq", value, b.index(after[0], bin));
  const wasBest = (bin: Atom[]) => isBest(b.index(before[0], bin), bin);
  const unknown = b.tabulate(before[0].shape, (bin) => [b.primitive("select", wasBest(bin), i64(-1), nowhere)]);
  const [winners] = eachWrite(writes, unknown, (targets, bin, [value], position) =>
    b.when(isBest(value, bin), () => b.accumulate(targets, bin, [position], earliest(r))),
  );
  const share = (position: Atom, bin: Atom[]) =>
    masked(b, b.primitive("eq", b.index(winners, bin), position), b.index(seeds[0], bin));
  return {
    initial: b.tabulate(before[0].shape, (bin) => [share(i64(-1), bin)]),
    element: () => addEach(r, write.values, [share(current(), primal.atoms(write.indices))]),
  };
}

/** The sum of a bin's zeros is zero too, but it carries their second derivatives. */
function product(writes: Writes): Histogram {
  const { r, write, operator, before, seeds } = writes;
  const { b, primal } = r;
  const { element, shape } = before[0];
  const one = whole(element, 1);
  const parts = (x: Atom) => {
    const isZero = b.primitive("eq", x, zero(element));
    return [b.primitive("select", isZero, one, x), b.convert("i64", isZero), masked(b, isZero, x)];
  };
  const start = b.tabulate(shape, (bin) => parts(b.index(before[0], bin)));
  const totals = eachWrite(writes, start, ([products, ...others], bin, [value]) => {
    const [factor, ...terms] = parts(value);
    b.accumulate([products], bin, [factor], primal.operator(operator));
    b.when(b.primitive("eq", value, zero(element)), () =>
      others.forEach((target, at) => b.accumulate([target], bin, [terms[at]], sumOperator(b, target.element))),
    );
  });
  const share = (x: Atom, bin: Atom[]) => {
    const [factor, count, sum] = parts(x).map((own, at) =>
      b.primitive(at === 0 ? "div" : "sub", b.index(totals[at], bin), own),
    );
    const zeroFactors = b.primitive("select", b.primitive("eq", count, i64(0)), one, sum);
    const others = masked(b, b.primitive("le", count, i64(1)), b.primitive("mul", factor, zeroFactors));
    return b.primitive("mul", others, b.index(seeds[0], bin));
  };
  return {
    initial: b.tabulate(shape, (bin) => [share(b.index(before[0], bin), bin)]),
    element: () => addEach(r, write.values, [share(primal.atom(write.values[0]), primal.atoms(write.indices))]),
  };
}

const sortingReason = "a histogram's writes, sorted to differentiate it";

function general(writes: Writes): Histogram {
  const { r, write, operator, count, before, seeds, happened, binAt, valuesAt, current } = writes;
  const { b, primal } = r;
  const { shape } = before[0];
  const bins = b.multiply(...shape);
  const neutral = primal.atoms(operator.neutral);
  const at = (arrays: readonly Atom[], bin: Atom[]) => arrays.map((array) => b.index(array, bin));
  const orElse = (position: Atom, read: () => readonly Atom[], otherwise: readonly Atom[]) =>
    b.branch(happened(position), read, () => otherwise);

  const [keys] = b.sweep({ width: count }, (i) => orElse(i, () => [ravel(b, binAt(i), shape)], [bins]));
  const [sortedKeys, order] = sortedBy(b, keys, bins);
  const ranks = b.scratch(order, sortingReason);
  const [rankOf] = b.sweep({ width: count, targets: [ranks] }, (rank) => {
    b.accumulate([ranks], [b.index(order, [rank])], [rank]);
    return [];
  });
  const element = (rank: Atom) => {
    const position = b.index(order, [rank]);
    return orElse(position, () => valuesAt(position), neutral);
  };
  const around = surroundings(r, operator, count, element, (rank) => b.index(sortedKeys, [rank]));

  const empty = b.tabulate(shape, () => neutral);
  const totals = eachWrite(writes, empty, (targets, bin, values) =>
    b.accumulate(targets, bin, values, primal.operator(operator)),
  );
  return {
    initial: b.tabulate(shape, (bin) =>
      r
        .pullLeft(operator, at(before, bin), at(totals, bin), at(seeds, bin))
        .map((adjoint, position) => adjoint ?? zeros(b, neutral[position])),
    ),
    element: () => {
      const [rank, bin] = [b.index(rankOf, [current()]), primal.atoms(write.indices)];
      const earlier = primal.apply(operator, at(before, bin), around.before(rank));
      pullBetween(r, operator, earlier, write.values, around.after(rank), at(seeds, bin));
    },
  };
}

/** A stable radix sort of keys from 0 to `highest`. Gives them in order, and the position that each came from. */
function sortedBy(b: Builder, keys: Variable, highest: Atom): readonly Atom[] {
  const [width] = keys.shape;
  const bits = b.subtract(i64(64), b.convert("i64", b.primitive("clz", highest)));
  const initial = b.sweep({ width }, (i) => [b.index(keys, [i]), i]);
  return b.loop({ initial, count: bits }, (arrays, bit) => {
    const digit = (i: Atom) => b.primitive("and", b.primitive("shr", b.index(arrays[0], [i]), bit ?? i64(0)), i64(1));
    const [ones] = b.sweep({ width, reductions: [sumOperator(b, "i64")] }, (i) => [digit(i)]);
    const targets = arrays.map((array) => b.scratch(array, sortingReason));
    return b.sweep({ width, targets }, (i) => {
      const [onesSofar] = b.prefix(sumOperator(b, "i64"), [digit(i)]);
      const amongOnes = b.add(b.subtract(width, ones), b.subtract(onesSofar, i64(1)));
      const place = b.primitive("select", b.primitive("eq", digit(i), i64(1)), amongOnes, b.subtract(i, onesSofar));
      b.accumulate(
        targets,
        [place],
        arrays.map((array) => b.index(array, [i])),
      );
      return [];
    });
  });
}
