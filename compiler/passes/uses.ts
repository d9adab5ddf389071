/** Where each array of a function is used, for the fusion passes. */
import type { Atom, Block, Operation, Statement, Variable } from "../core/ir.ts";
import { nestedIn, operandsOf } from "../core/traverse.ts";

/** A statement, and those around it. */
export interface Place {
  readonly statement: Statement;
  readonly block: Block;
  /** Its position in `block`. */
  readonly position: number;
  readonly parent: Place | undefined;
}

/** A block's results count as used by the statement that holds it. The function's results have no place. */
export type Use = Place | undefined;

export class Uses {
  private readonly uses = new Map<Atom, Use[]>();
  /** Of all statements but the scalar operations. */
  readonly places: Place[] = [];

  constructor(body: Block) {
    this.add(body, undefined);
  }

  of(array: Variable): readonly Use[] {
    return this.uses.get(array) ?? [];
  }

  private add(block: Block, parent: Place | undefined): void {
    block.statements.forEach((statement, position) => {
      if (statement.operation.kind === "primitive") return;
      const place = { statement, block, position, parent };
      this.places.push(place);
      this.record(operandsOf(statement.operation), place);
      for (const nested of nestedIn(statement.operation)) this.add(nested.block, place);
    });
    this.record(block.results, parent);
  }

  private record(atoms: readonly Atom[], use: Use): void {
    for (const atom of atoms) {
      if (atom.shape.length === 0) continue;
      const known = this.uses.get(atom);
      if (known) known.push(use);
      else this.uses.set(atom, [use]);
    }
  }
}

/** The statements around a place that lie within `block`, outermost first, ending with the place itself. */
export function pathFrom(block: Block, place: Place): Place[] {
  const path = [place];
  for (let inner = place; inner.block !== block && inner.parent; inner = inner.parent) path.push(inner.parent);
  return path.reverse();
}

/** The first index with which an operation reads an element or a row of an array. */
export function outerIndex(operation: Operation): Atom | undefined {
  if (operation.kind === "index") return operation.indices[0];
  const [first] = operation.kind === "slice" ? operation.selection : [];
  return first?.kind === "range" ? undefined : first;
}
