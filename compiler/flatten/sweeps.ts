/**
 * Flattens a sweep of every iteration into one sweep over all their elements. Each element finds its iteration by a
 * search, and reductions and scans become a segmented scan.
 */
import { type Atom, i64, is, perOperator, type Statement, type Sweep, sweepParts, type Variable } from "../core/ir.ts";
import { segmentedOperator } from "../core/operators.ts";
import { Rewriter } from "../core/rewrite.ts";
import { freeVariables } from "../core/traverse.ts";
import type { Lifted } from "./lifted.ts";
import { positionIn, type Ragged } from "./segments.ts";

export function liftSweep(lifted: Lifted, statement: Statement<Sweep>): void {
  const { b } = lifted;
  const { width, targets, reductions } = statement.operation;
  const { updated, reduced, mapped } = sweepParts(statement);
  const segments = lifted.segments([width]);
  const arrays = [
    ...targets.map((target) => lifted.writable(target)),
    ...mapped.map((array) =>
      lifted.allocate(array, array.shape.length === 1 ? segments : lifted.segments(array.shape)),
    ),
  ];
  const neutral = reductions.flatMap((operator) => operator.neutral);
  const totals = b.sweep({ width: lifted.count }, (iteration) => lifted.valuesAt(iteration, neutral));
  const results = lifted.sweep(segments.total, [...arrays.map(({ data }) => data), ...totals], (position) => {
    const { segment, offset } = segments.locate(position);
    const needed = [...freeVariables(statement)].filter((variable) => !targets.includes(variable));
    const places = new Map([...targets, ...mapped].map((array, at) => [array, arrays[at]]));
    const copier = lifted.enter(new ElementCopier(lifted, places, segment, offset), segment, needed);
    const { operands, rows } = copier.iteration(statement, offset);
    rows.forEach((row, at) =>
      b.tabulate(row.shape, (inner) => {
        b.accumulate(
          [arrays[targets.length + at].data],
          [copier.positionOf(mapped[at], [offset, ...inner])],
          [b.index(row, inner)],
        );
        return [];
      }),
    );
    if (reductions.length === 0) return [];
    const sofar = copier.scan(reductions, operands);
    b.when(b.primitive("eq", b.add(offset, i64(1)), copier.atom(width)), () =>
      totals.forEach((total, at) => b.accumulate([total], [segment], [sofar[at]])),
    );
    return [];
  });
  [...updated, ...mapped].forEach((array, at) => lifted.arrays.set(array, { ...arrays[at], data: results[at] }));
  reduced.forEach((result, at) => lifted.store(result, results[arrays.length + at]));
}

/** Copies a sweep's body for one element of one iteration. */
class ElementCopier extends Rewriter {
  private readonly places: ReadonlyMap<Variable, Ragged>;
  private readonly segment: Atom;
  private readonly offset: Atom;
  private readonly ownDepth: number;

  constructor(lifted: Lifted, places: ReadonlyMap<Variable, Ragged>, segment: Atom, offset: Atom) {
    super(lifted.b);
    this.places = places;
    this.segment = segment;
    this.offset = offset;
    this.ownDepth = lifted.b.depth;
  }

  private placeOf(array: Variable): Ragged {
    const place = this.places.get(array);
    if (!place) throw new Error("an array of a flattened sweep has no place");
    return place;
  }

  positionOf(array: Variable, indices: readonly Atom[]): Atom {
    return positionIn(this.b, this.placeOf(array), this.segment, this.atoms(array.shape), indices);
  }

  scan(operators: Sweep["reductions"], values: readonly Atom[]): Variable[] {
    const { b } = this;
    const combine = (left: readonly Atom[], right: readonly Atom[]) => {
      const [lefts, rights] = [perOperator(operators, left), perOperator(operators, right)];
      return operators.flatMap((operator, at) => this.apply(operator, lefts[at], rights[at]));
    };
    const neutral = operators.flatMap((operator) => this.atoms(operator.neutral));
    const isFirst = b.primitive("eq", this.offset, i64(0));
    return b.prefix(segmentedOperator(b, neutral, combine), [isFirst, ...values]).slice(1);
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op } = statement;
    if (is(statement, "prefix") && this.b.depth === this.ownDepth) {
      return this.scan([statement.operation.operator], this.atoms(statement.operation.values));
    }
    if (op.kind !== "accumulate" || !this.places.has(op.targets[0])) return this.copy(statement);
    // The arrays that one operator combines into have the same shape, and so the same positions.
    const targets = op.targets.map((target) => this.placeOf(target).data);
    const indices = [this.positionOf(op.targets[0], this.atoms(op.indices))];
    return this.copy({ ...statement, operation: { ...op, targets, indices } });
  }
}
