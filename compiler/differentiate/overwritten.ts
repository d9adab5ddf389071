/**
 * Reverse mode runs the inside of a loop, branch or sweep again, by when an array that it read may have been updated in
 * place. Such an array is either copied beforehand, or, where that is less, the elements read from it are recorded.
 * So a loop that updates one element at a time needs memory in proportion to its iterations alone.
 */
import { type Atom, is, isArray, type Statement, type Variable } from "../core/ir.ts";
import { operationOf } from "../core/operators.ts";
import { freeVariables, operandsOf } from "../core/traverse.ts";
import { dimensionsOf, isRegular, type Place, placesIn } from "./replay.ts";

export interface Preservation {
  /** The `index` statements to record. */
  readonly reads: readonly Place[];
  /** The arrays whose contents, given those records, no longer matter. */
  readonly unread: ReadonlySet<Atom>;
}

/** For some arrays that a statement uses, or that are parameters of it. */
export function planPreservation(statement: Statement, arrays: readonly Variable[]): Preservation {
  const places = arrays.length > 0 ? placesIn(statement) : [];
  const reads = new Set<Place>();
  const unread = new Set<Atom>();
  for (const array of arrays) {
    const versions = versionsOf(array, places);
    const own = places.filter(({ statement }) => is(statement, "index") && versions.has(statement.operation.array));
    // A copy is made for each iteration of the loop whose parameter it is.
    const copyRank = array.shape.length + (freeVariables(statement).has(array) ? 0 : 1);
    const isFew = ({ path }: Place) => isRegular(path) && dimensionsOf(path).length < copyRank;
    if (!own.every(isFew) || places.some((place) => needsContents(place.statement, versions))) continue;
    for (const read of own) reads.add(read);
    for (const version of versions) unread.add(version);
  }
  return { reads: [...reads], unread };
}

/** For each result and loop parameter of a statement, the arrays whose memory it may take over or look at. */
function handovers({ operation: op, results }: Statement): [Atom, Atom][] {
  const pairs = (heirs: readonly Atom[], ...lists: (readonly Atom[])[]) =>
    lists.flatMap((list) => list.map((source, at): [Atom, Atom] => [source, heirs[at]]));
  switch (op.kind) {
    case "slice":
    case "permute":
    case "reshape":
    case "update":
      return pairs(results, [op.array]);
    case "sweep":
      return pairs(results, op.targets);
    case "branch":
      return pairs(results, op.whenTrue.results, op.whenFalse.results);
    case "loop":
      return [...pairs(op.parameters, op.initial, op.body.results), ...pairs(results, op.parameters)];
    default:
      return [];
  }
}

function versionsOf(array: Variable, places: readonly Place[]): Set<Atom> {
  const links = places.flatMap(({ statement }) => handovers(statement)).filter(([source]) => isArray(source));
  const heirs = Map.groupBy(links, ([source]) => source);
  const versions = new Set<Atom>([array]);
  for (const version of versions) for (const [, heir] of heirs.get(version) ?? []) versions.add(heir);
  return versions;
}

/** Whether a statement uses the elements of one of the arrays other than by `index`. */
function needsContents({ operation: op }: Statement, arrays: ReadonlySet<Atom>): boolean {
  const uses = (atoms: readonly Atom[]) => atoms.some((atom) => arrays.has(atom));
  switch (op.kind) {
    case "index":
    case "slice":
    case "permute":
    case "reshape":
    case "loop":
      return false;
    case "update":
      return uses([op.value]);
    case "sweep":
      return uses(op.body.results);
    case "accumulate":
      return uses(op.values) || (!!op.operator && operationOf(op.operator) !== "add" && uses(op.targets));
    default:
      return uses(operandsOf(op));
  }
}
