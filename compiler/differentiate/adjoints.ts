/**
 * The adjoints that reverse mode has found so far, and how a contribution to one is added.
 *
 * An array's adjoint is an array of its shape, updated in place, so that a read costs as little backwards as forwards.
 * What the iterations of a sweep contribute to an array from outside takes the cheapest form that the indices allow:
 *
 *   a[i], at the sweep's own index    a mapped result
 *   a[k], the same in each iteration  a reduction
 *   a[f i]                            an atomic addition
 */
import type { Builder } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  i64,
  isArray,
  isConstant,
  range,
  sameAtom,
  selectedShape,
  type Selection,
  type Variable,
} from "../core/ir.ts";
import type { Rewriter } from "../core/rewrite.ts";
import { selectedPlace, writeArray } from "../core/sweeps.ts";
import { plus, plusMasked, sumOperator, zeros } from "./linear.ts";

export interface Adjoint {
  readonly value: Atom;
  /** Whether nothing else refers to the array, so that it may be updated in place. */
  readonly isOwned: boolean;
}

export const borrowed = (value: Atom): Adjoint => ({ value, isOwned: false });
export const owned = (value: Atom): Adjoint => ({ value, isOwned: true });

interface Contribution {
  readonly variable: Atom;
  readonly selection: Selection;
  readonly adjoint: Adjoint;
}

/** A sweep under construction. */
interface Frame {
  /** The builder's depth around the sweep. */
  readonly depth: number;
  readonly index: Variable;
  readonly free: ReadonlySet<Atom>;
  /** Made exactly once by each iteration, to arrays from outside. */
  readonly contributions: Contribution[];
  readonly targets: Map<Atom, Variable>;
}

/** Adjoints are known by the variables of the original function. Their values and selections are new IR. */
export class Adjoints {
  private readonly table = new Map<Atom, Adjoint>();
  private readonly frames: Frame[] = [];
  private readonly b: Builder;
  private readonly primal: Rewriter;
  private readonly active: ReadonlySet<Atom>;

  constructor(primal: Rewriter, active: ReadonlySet<Atom>) {
    this.b = primal.b;
    this.primal = primal;
    this.active = active;
  }

  /** Removes an adjoint. One that is absent is zero. */
  take(variable: Atom): Adjoint | undefined {
    const adjoint = this.table.get(variable);
    this.table.delete(variable);
    return adjoint;
  }

  /** An adjoint that has been taken, or zero, to be read. */
  readable(variable: Atom, adjoint: Adjoint | undefined): Atom {
    return adjoint?.value ?? zeros(this.b, { element: variable.element, shape: this.shapeOf(variable) });
  }

  /** As `readable`, to be consumed. */
  writable(variable: Atom, adjoint = this.take(variable)): Atom {
    return adjoint && !adjoint.isOwned ? this.b.copy(adjoint.value) : this.readable(variable, adjoint);
  }

  add(variable: Atom, adjoint: Adjoint | undefined): void {
    if (!adjoint || !this.active.has(variable)) return;
    const everything = this.shapeOf(variable).map((size) => range(i64(0), size));
    this.addAt(variable, everything, adjoint);
  }

  addAt(variable: Atom, selection: Selection, { value: given, isOwned }: Adjoint): void {
    if (!this.active.has(variable)) return;
    const { b } = this;
    const value = b.name(b.reshape(given, selectedShape(selection)), hintFor(variable));
    const contribution = { variable, selection, adjoint: { value, isOwned } };
    const frame = this.frames.at(-1);
    if (frame && this.isShared(variable)) {
      if (b.depth === frame.depth + 1) frame.contributions.push(contribution);
      else this.addAtomically(contribution);
    } else if (this.isEverything(variable, selection)) {
      const before = this.take(variable);
      this.table.set(variable, before ? owned(this.sum(before.value, value)) : contribution.adjoint);
    } else {
      this.table.set(variable, owned(this.addInPlace(asArray(this.writable(variable)), selection, value)));
    }
  }

  /** Those of the variables whose adjoints have to be passed through a loop or branch that uses them. */
  carried(variables: Iterable<Atom>): Atom[] {
    return [...variables].filter((variable) => this.active.has(variable) && !this.isShared(variable));
  }

  /** A branch whose sides add to the adjoints of `free`. */
  branch(condition: Atom, free: Iterable<Atom>, ifTrue: () => void, ifFalse: () => void): void {
    const variables = this.carried(free);
    const before = variables.map((variable) => this.take(variable));
    const side = (build: () => void) => () => {
      variables.forEach((variable, at) => isArray(variable) && this.add(variable, before[at]));
      build();
      return variables.map((variable) => this.writable(variable));
    };
    const after = this.b.branch(condition, side(ifTrue), side(ifFalse));
    variables.forEach((variable, at) => {
      if (!isArray(variable)) this.add(variable, before[at]);
      this.add(variable, owned(after[at]));
    });
  }

  /** A sweep whose body adds to the adjoints of `free`. Gives an array for each scalar that `build` yields. */
  sweep(
    { width, sequential }: { readonly width: Atom; readonly sequential: boolean },
    free: ReadonlySet<Atom>,
    build: (index: Variable) => readonly Atom[],
  ): Variable[] {
    const { b } = this;
    const scalars = this.carried(free).filter((variable) => !isArray(variable));
    const before = scalars.map((variable) => this.take(variable));
    const { depth } = b;
    const [sums, rows, contributions]: Contribution[][] = [[], [], []];
    const written = new Map<Atom, Variable>();
    const { space, body, fused } = b.iterations([width], ([index]) => {
      this.frames.push({ depth, index, free, contributions, targets: written });
      const own = build(index);
      for (const variable of scalars) {
        const adjoint = this.take(variable);
        if (adjoint) sums.push({ variable, selection: [], adjoint });
      }
      for (const contribution of contributions) {
        const { selection, adjoint } = contribution;
        if (!isArray(adjoint.value) && !selection.some((part) => this.varies(part, depth))) sums.push(contribution);
        else if (this.isMapped(contribution)) rows.push(contribution);
        else this.addAtomically(contribution);
      }
      return [...[...sums, ...rows].map(({ adjoint }) => adjoint.value), ...own];
    });
    this.frames.pop();

    const targets = [...written.values()];
    const reductions = sums.map(({ variable }) => sumOperator(b, variable.element));
    const updated = targets.map((target) => b.variable(target, target.hint));
    const results = body.results.map(({ element, shape }, at) =>
      b.variable({ element, shape: at < sums.length ? [] : [width, ...shape] }),
    );
    b.append([...updated, ...results], { kind: "sweep", ...space[0], targets, reductions, body, sequential, fused });

    scalars.forEach((variable, at) => this.add(variable, before[at]));
    [...written.keys()].forEach((variable, at) => this.table.set(variable, owned(updated[at])));
    sums.forEach((contribution, at) => this.addSum(contribution, width, results[at]));
    rows.forEach((contribution, at) => this.addRows(contribution, space[0].index, results[sums.length + at]));
    return results.slice(sums.length + rows.length);
  }

  /** Only a sweep that ran has checked its indices. */
  private addSum({ variable, selection }: Contribution, width: Atom, sum: Atom): void {
    const { b } = this;
    const indices = selection.filter((part) => part.kind !== "range");
    if (isConstant(b.inBounds(indices, this.shapeOf(variable)), true)) return this.addAt(variable, indices, owned(sum));
    const once = b.primitive("min", width, i64(1));
    this.addAt(variable, [range(indices[0], once), ...indices.slice(1)], owned(b.tabulate([once], () => [sum])[0]));
  }

  private addRows({ variable, selection }: Contribution, index: Variable, rows: Variable): void {
    const place = selection.indexOf(index);
    const earlier = selectedShape(selection.slice(0, place)).map((_, at) => at + 1);
    const adjoint = { value: this.b.permute(rows, [...earlier, 0]), isOwned: earlier.length === 0 };
    this.addAt(variable, selection.with(place, range(i64(0), rows.shape[0])), adjoint);
  }

  private addAtomically({ variable, selection, adjoint }: Contribution): void {
    const { b } = this;
    const [outermost] = this.frames.filter(({ free }) => free.has(variable));
    const target =
      outermost.targets.get(variable) ?? b.outside(outermost.depth, () => asArray(this.writable(variable)));
    outermost.targets.set(variable, b.name(target, hintFor(variable)));
    const { value } = adjoint;
    b.tabulate(value.shape, (indices) => {
      const place = selectedPlace(b, target, selection, indices);
      b.accumulate([target], place, [b.index(value, indices)], sumOperator(b, target.element));
      return [];
    });
  }

  private addInPlace(array: Variable, selection: Selection, value: Atom): Variable {
    const { b } = this;
    if (!isArray(value)) return b.update(array, selection, plus(b, b.slice(array, selection), value));
    return writeArray(b, array, selection, value, sumOperator(b, array.element));
  }

  private sum(x: Atom, y: Atom): Atom {
    const { b } = this;
    return b.tabulate(x.shape, (indices) => [plusMasked(b, b.index(x, indices), b.index(y, indices))])[0];
  }

  private shapeOf(variable: Atom): Atom[] {
    return this.primal.atoms(variable.shape);
  }

  /** Whether the iterations of the sweep under construction share an array. */
  private isShared(variable: Atom): boolean {
    return isArray(variable) && !!this.frames.at(-1)?.free.has(variable);
  }

  /** Whether every sweep that shares the array can yield the contribution as rows, which saves all atomics. */
  private isMapped({ variable, selection }: Contribution): boolean {
    const sharing = this.frames.filter(({ free }) => free.has(variable));
    const [{ depth }] = sharing;
    const varying = selection.filter((part) => this.varies(part, depth));
    return (
      varying.length === sharing.length &&
      sharing.every((frame, level) => frame.depth === depth + level && varying.includes(frame.index))
    );
  }

  private varies(part: Selection[number], depth: number): boolean {
    const atoms = part.kind === "range" ? [part.start, part.count, part.stride] : [part];
    return atoms.some((atom) => this.b.depthOf(atom) > depth);
  }

  private isEverything(variable: Atom, selection: Selection): boolean {
    const shape = this.shapeOf(variable);
    return selection.every(
      (part, at) => part.kind === "range" && isConstant(part.stride, 1n) && sameAtom(part.count, shape[at]),
    );
  }
}

const hintFor = (variable: Atom): string => (variable.kind === "variable" && variable.hint ? `d_${variable.hint}` : "");
