/** The variables of a nest's body, each with a value for every iteration. */
import type { Builder } from "../core/builder.ts";
import { asArray, type Atom, isArray, type Statement, type Variable } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { unravel } from "../core/sweeps.ts";
import { freeVariables } from "../core/traverse.ts";
import { type Ragged, type Segments, segmentsOfLengths, type Subset, viewOf } from "./segments.ts";

export class Lifted {
  readonly b: Builder;
  /** How many iterations there are. */
  readonly count: Atom;
  /** The latest version of each of the nest's targets. Subsets share it. */
  readonly targets: Map<Variable, Variable>;
  readonly scalars = new Map<Atom, (iteration: Atom) => Atom>();
  readonly arrays = new Map<Atom, Ragged>();
  /** Variables that are not stored, but computed again wherever they are needed. */
  readonly recipes = new Map<Atom, Statement>();

  constructor(b: Builder, count: Atom, targets: Map<Variable, Variable>) {
    this.b = b;
    this.count = count;
    this.targets = targets;
  }

  subset({ count, iterationOf }: Subset): Lifted {
    const part = new Lifted(this.b, count, this.targets);
    for (const [scalar, read] of this.scalars) part.scalars.set(scalar, (at) => read(iterationOf(at)));
    for (const [array, { data, startOf }] of this.arrays)
      part.arrays.set(array, { data, startOf: (at) => startOf(iterationOf(at)) });
    for (const [variable, recipe] of this.recipes) part.recipes.set(variable, recipe);
    return part;
  }

  /** Readies a rewriter to copy code that needs some variables, for one iteration. */
  enter<Copier extends Rewriter>(copier: Copier, iteration: Atom, needed: Iterable<Atom>): Copier {
    copier.bind([...this.targets.keys()], [...this.targets.values()]);
    const supplied = new Set<Atom>();
    const supply = (atom: Atom) => {
      if (atom.kind === "constant" || supplied.has(atom)) return;
      supplied.add(atom);
      atom.shape.forEach(supply);
      const [read, array, recipe] = [this.scalars.get(atom), this.arrays.get(atom), this.recipes.get(atom)];
      if (read) copier.bind([atom], [read(iteration)]);
      else if (array) copier.bind([atom], [viewOf(this.b, array, iteration, copier.atoms(atom.shape))]);
      else if (recipe) {
        for (const result of recipe.results) supplied.add(result);
        freeVariables(recipe).forEach(supply);
        copier.statement(recipe);
      }
    };
    for (const atom of needed) supply(atom);
    return copier;
  }

  valuesAt(iteration: Atom, atoms: readonly Atom[]): Atom[] {
    return this.enter(new Rewriter(this.b), iteration, atoms).atoms(atoms);
  }

  /** A sweep that may write to the nest's targets and to `own`. It yields the updated `own`, then its arrays. */
  sweep(width: Atom, own: readonly Variable[], build: (index: Variable) => readonly Atom[]): Variable[] {
    const names = [...this.targets.keys()];
    const results = this.b.sweep({ width, targets: [...this.targets.values(), ...own] }, build);
    names.forEach((name, at) => this.targets.set(name, results[at]));
    return results.slice(names.length);
  }

  /** Takes a variable's values from an array that has a row for each iteration. */
  store(variable: Variable, rows: Variable): void {
    const { b } = this;
    if (!isArray(variable)) return void this.scalars.set(variable, (iteration) => b.index(rows, [iteration]));
    const data = asArray(b.reshape(rows, [b.multiply(...rows.shape)]));
    this.arrays.set(variable, { data, startOf: (iteration) => b.multiply(iteration, ...rows.shape.slice(1)) });
  }

  /** A segment for each iteration, as long as the product of some sizes. */
  segments(sizes: readonly Atom[]): Segments {
    return segmentsOfLengths(this.b, this.count, (iteration) => this.b.multiply(...this.valuesAt(iteration, sizes)));
  }

  /** New memory for an array in every iteration, one after the other. */
  allocate(array: Variable, { total, starts }: Segments): Ragged {
    const { b } = this;
    const data = b.name(b.scratch({ element: array.element, shape: [total] }), array.hint);
    return { data, startOf: (iteration) => b.index(starts, [iteration]) };
  }

  /** Copies every iteration's array to the place that `startOf` gives, and yields the updated data. */
  copyInto(array: Atom, { data, startOf }: Ragged, segments = this.segments(array.shape)): Variable {
    const { b } = this;
    return b.sweep({ width: segments.total, targets: [data] }, (position) => {
      const { segment, offset } = segments.locate(position);
      const [source] = this.valuesAt(segment, [array]);
      b.accumulate([data], [b.add(startOf(segment), offset)], [b.index(source, unravel(b, offset, source.shape))]);
      return [];
    })[0];
  }

  copy(array: Variable): Ragged {
    const segments = this.segments(array.shape);
    const place = this.allocate(array, segments);
    return { ...place, data: this.copyInto(array, place, segments) };
  }

  /** An array's memory, to be updated. Other iterations may still read theirs under the old name. */
  writable(array: Variable): Ragged {
    const stored = this.arrays.get(array);
    return stored ? { ...stored, data: this.b.opaque(stored.data) } : this.copy(array);
  }
}
