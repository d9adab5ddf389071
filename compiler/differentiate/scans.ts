/**
 * The adjoints of a scan's operands. With `y[i] = y[i-1] ⊕ x[i]`, the whole adjoint of `y[i]` is its direct one plus
 * `Jᵀ` times that of `y[i+1]`, where `J` is the Jacobian of `⊕` in its left argument. Affine maps compose, so that is a
 * scan from the other end: one for each set of components that affect each other, without the entries that are zero.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, i64, type Prefix, sameAtom, type Statement, type Sweep } from "../core/ir.ts";
import { masked, sumOperator, times, total, whole } from "./linear.ts";
import { addEach } from "./reductions.ts";
import type { Keep } from "./reverse-sweep.ts";
import type { Back, Reverse } from "./reverse.ts";

export interface Scan {
  /** The scan's results in the iteration that is being emitted. */
  readonly results: () => Atom[];
  /** From the direct adjoints of all results, to the reverse of the `prefix` statement. */
  readonly pull: (direct: readonly Atom[]) => Back;
}

/** An entry of `Jᵀ` that may be nonzero. */
interface Entry {
  readonly row: number;
  readonly column: number;
  /** An array with its value for each step, or one value for all. */
  readonly value: Atom;
}

export function scanRule(r: Reverse, sweep: Sweep, { operation, results }: Statement<Prefix>, keep: Keep): Scan {
  const { b, primal } = r;
  const { operator, values, initial } = operation;
  const [operands, scanned] = [keep(values), keep(results)];
  const at = (arrays: readonly Atom[], index: Atom) => arrays.map((array) => b.index(array, [index]));

  const jacobian = (width: Atom): Entry[] => {
    const entries: Entry[] = [];
    const arrays = b.sweep({ width }, (index) => {
      const last = b.subtract(width, i64(1));
      const [left, right] = [at(scanned(), index), at(operands(), b.primitive("min", b.add(index, i64(1)), last))];
      results.forEach((result, column) => {
        const unit = results.map((each) => (each === result ? whole(result.element, 1) : undefined));
        const found = r.active.has(result) ? r.pullLeft(operator, left, right, unit) : [];
        found.forEach((value, row) => value && entries.push({ row, column, value }));
      });
      return entries.map(({ value }) => masked(b, b.primitive("lt", index, last), value));
    });
    return entries.map((entry, at) => (entry.value.kind === "constant" ? entry : { ...entry, value: arrays[at] }));
  };

  const pull = (direct: readonly Atom[]): Back => {
    const width = primal.atom(sweep.width);
    const entries = jacobian(width);
    const solved = new Map<number, Atom>();
    const active = [...results.keys()].filter((position) => r.active.has(results[position]));
    for (const group of connected(active, entries)) {
      solve(b, width, group, entries, direct).forEach((array, at) => solved.set(group[at], array));
    }
    return () => {
      const index = primal.atom(sweep.index);
      const isFirst = b.primitive("eq", index, i64(0));
      const before = b.branch(
        isFirst,
        () => primal.atoms(initial),
        () => at(scanned(), b.subtract(index, i64(1))),
      );
      const seeds = results.map((_, position) => {
        const array = solved.get(position);
        return array && b.index(array, [mirrored(b, width, index)]);
      });
      const { left, right } = r.pullThrough(operator, before, primal.atoms(values), seeds);
      addEach(r, values, right);
      addEach(
        r,
        initial,
        left.map((adjoint) => adjoint && masked(b, isFirst, adjoint)),
      );
    };
  };
  return { results: () => at(scanned(), primal.atom(sweep.index)), pull };
}

const mirrored = (b: Builder, width: Atom, index: Atom): Atom => b.subtract(b.subtract(width, i64(1)), index);

function connected(positions: readonly number[], entries: readonly Entry[]): number[][] {
  let groups = positions.map((position) => [position]);
  for (const { row, column } of entries) {
    const isLinked = (group: number[]) => group.includes(row) || group.includes(column);
    groups = [...groups.filter((group) => !isLinked(group)), groups.filter(isLinked).flat()];
  }
  return groups;
}

/** The entries that may be nonzero in a product of any number of the matrices, the identity included. */
function closure(group: readonly number[], entries: readonly Entry[]): { row: number; column: number }[] {
  return group.flatMap((row) => {
    const reached = new Set([row]);
    for (const from of reached) for (const entry of entries) if (entry.row === from) reached.add(entry.column);
    return [...reached].map((column) => ({ row, column }));
  });
}

/** The whole adjoints of a group of components, last iteration first. */
function solve(b: Builder, width: Atom, group: readonly number[], all: readonly Entry[], direct: readonly Atom[]) {
  const entries = all.filter(({ row }) => group.includes(row));
  const typeOf = (position: number) => direct[position].element;
  const isSum = group.length === 1 && entries.length === 1 && sameAtom(entries[0].value, whole(typeOf(group[0]), 1));
  const cells = isSum ? [] : closure(group, entries);

  const compose = (first: readonly Atom[], second: readonly Atom[]) => {
    const cell = (map: readonly Atom[], row: number, column: number): Atom | undefined => {
      const at = cells.findIndex((each) => each.row === row && each.column === column);
      return at < 0 ? undefined : map[group.length + at];
    };
    const products = (row: number, vector: (position: number) => Atom | undefined) =>
      group.flatMap((middle) => {
        const [factor, other] = [cell(second, row, middle), vector(middle)];
        return factor && other ? [times(b, factor, b.convert(factor.element, other))] : [];
      });
    const offset = (position: number) => first[group.indexOf(position)];
    const product = (row: number, column: number) => products(row, (middle) => cell(first, middle, column));
    return [
      ...group.map((row, at) => total(b, typeOf(row), [second[at], ...products(row, offset)])),
      ...cells.map(({ row, column }) => total(b, typeOf(row), product(row, column))),
    ];
  };
  const identity = [
    ...group.map((row) => whole(typeOf(row), 0)),
    ...cells.map(({ row, column }) => whole(typeOf(row), Number(row === column))),
  ];
  const operator = isSum ? sumOperator(b, typeOf(group[0])) : b.operator(identity, false, compose);
  return b.sweep({ width }, (step) => {
    const read = (value: Atom) => (value.kind === "constant" ? value : b.index(value, [mirrored(b, width, step)]));
    const matrix = cells.map(({ row, column }) => {
      const entry = entries.find((each) => each.row === row && each.column === column);
      return entry ? read(entry.value) : whole(typeOf(row), 0);
    });
    return b.prefix(operator, [...group.map((row) => read(direct[row])), ...matrix]).slice(0, group.length);
  });
}
