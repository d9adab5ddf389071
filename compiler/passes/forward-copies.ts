/**
 * Uses an array in place of its copy, when neither is ever updated, or when the copy is its only use.
 *
 *   let b = copy a in loop x = b ...    =>    loop x = a ...
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import type { Definitions } from "../core/definitions.ts";
import {
  type Atom,
  type Definition,
  entryNames,
  is,
  isArray,
  sameAtoms,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { isMap } from "../core/sweeps.ts";
import { definitionsIn } from "../core/traverse.ts";
import { eachDefinition, type Pass, rewritten } from "./pass.ts";
import { pathFrom, type Place, Uses } from "./uses.ts";

export const forwardCopies: Pass = {
  name: "forward-copies",
  stage: "parallel",
  run(program, { switches }) {
    if (!switches.coalescing) return program;
    const entries = entryNames(program);
    return eachDefinition(program, (definition) => {
      const originals = findCopies(definition, entries.has(definition.signature.name));
      return originals.size === 0 ? definition : rewritten(definition, (b) => new Forwarder(b, originals));
    });
  },
};

function findCopies(definition: Definition, isEntry: boolean): Map<Variable, Variable> {
  const aliases = Aliases.of(definition);
  const definitions = definitionsIn(definition.body);
  const uses = new Uses(definition.body);
  // A caller may update what a function returns. Nothing updates an entry point's results.
  const returned = new Set(
    isEntry ? [] : definition.body.results.filter(isArray).map((array) => aliases.classOf(array)),
  );
  const originals = new Map<Variable, Variable>();
  const changes = (array: Variable) => aliases.isEverConsumed(array) || returned.has(aliases.classOf(array));
  const isHandedOver = (original: Variable, { block, statement }: Place) => {
    const maker = definitions.statement(original);
    const isFresh = maker && (is(maker, "sweep") || is(maker, "literal") || is(maker, "scratch"));
    const users = uses.of(original).map((use) => use && pathFrom(block, use)[0].statement);
    return isFresh && block.statements.includes(maker) && users.length === 1 && users[0] === statement;
  };
  for (const place of uses.places) {
    // Rows stay copies: they have to be written to the enclosing map's result anyway.
    const isRow = (array: Variable) =>
      place.parent && is(place.parent.statement, "sweep") && place.block.results.includes(array);
    for (const copy of isMap(place.statement) ? place.statement.results : []) {
      const original = copiedArray(definitions, copy, []);
      if (!original || originals.has(original) || !sameAtoms(original.shape, copy.shape) || isRow(copy)) continue;
      // One sweep can make several copies from a single read. Then only those that never change can share the array.
      const isOnlyCopy = place.statement.results.every(
        (other) => other === copy || copiedArray(definitions, other, []) !== original,
      );
      if ((isOnlyCopy && isHandedOver(original, place)) || !(changes(copy) || changes(original)))
        originals.set(copy, original);
    }
  }
  return originals;
}

/** The array whose element at the indices of a nest of maps is all that the nest yields. */
function copiedArray(definitions: Definitions, value: Atom, indices: readonly Atom[]): Variable | undefined {
  const statement = definitions.statement(value);
  if (statement && is(statement, "index")) {
    return sameAtoms(statement.operation.indices, indices) ? statement.operation.array : undefined;
  }
  if (!statement || !isMap(statement)) return undefined;
  const { index, body } = statement.operation;
  const row = body.results[statement.results.findIndex((result) => result === value)];
  const original = copiedArray(definitions, row, [...indices, index]);
  const maker = original && definitions.statement(original);
  return maker && body.statements.includes(maker) ? undefined : original;
}

class Forwarder extends Rewriter {
  private readonly originals: ReadonlyMap<Variable, Variable>;

  constructor(b: Builder, originals: ReadonlyMap<Variable, Variable>) {
    super(b);
    this.originals = originals;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    return this.copy(statement).map((result, at) => {
      const original = this.originals.get(statement.results[at]);
      return original ? this.atom(original) : result;
    });
  }
}
