/**
 * Computes the elements of a mapped array where they are read, so that the array is never stored.
 *
 *   let a = tabulate_2d n m f in tabulate_2d m n (\j i -> a[i, j] + 1)    =>    tabulate_2d m n (\j i -> f i j + 1)
 *
 * Reads are by index, so this goes through transposes, slices, rotations and flattening alike. It applies when an
 * element costs no more than reading it, or when each is read once. A map that can fail must have all of them read.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import type { Definitions } from "../core/definitions.ts";
import {
  type Atom,
  type Block,
  type Definition,
  type Dimension,
  is,
  isArray,
  sameAtom,
  sameAtoms,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { isSlow } from "../core/primitives.ts";
import { isLight, isMap, reindex } from "../core/sweeps.ts";
import { backwardSlice, canFail, definitionsIn, freeVariables } from "../core/traverse.ts";
import { isCapture } from "./lift-captures.ts";
import { type PassContext, rewritten } from "./pass.ts";
import { Simplifier } from "./simplify.ts";
import { pathFrom, type Place, Uses } from "./uses.ts";

/** A read of one element of a producer's result, directly or through a reshape. */
interface Read {
  readonly place: Place;
  readonly array: Variable;
  readonly view: Variable;
  readonly indices: readonly Atom[];
}

interface Plan {
  readonly producer: Statement<Sweep>;
  readonly array: Variable;
  /** The reads that one run of the producer's body serves together. */
  readonly together: readonly Read[];
}

/** In operations. A read from memory counts as `readCost`, so a cheap element has at most one. */
const readCost = 8;
const cheapElement = 15;

/** Gives nothing if there is nothing to fuse. */
export function fuseElements(definition: Definition, context: PassContext): Definition | undefined {
  const planner = new Planner(definition, context);
  if (planner.plans.size === 0) return undefined;
  return rewritten(definition, (b) => new Inliner(b, planner, context));
}

class Planner {
  readonly plans = new Map<Statement, Plan>();
  readonly removed = new Set<Statement>();
  readonly definitions: Definitions;
  private readonly aliases: Aliases;
  private readonly uses: Uses;
  private readonly context: PassContext;

  constructor(definition: Definition, context: PassContext) {
    this.definitions = definitionsIn(definition.body);
    this.aliases = Aliases.of(definition);
    this.uses = new Uses(definition.body);
    this.context = context;
    // A producer that takes in another's elements, or lies in one that moves, waits for the next round: its cost and
    // what it reads are about to change.
    const changing = new Set<Statement>();
    const moving = new Set<Statement>();
    for (const place of this.uses.places) {
      const { statement } = place;
      if (place.parent && moving.has(place.parent.statement)) moving.add(statement);
      if (!isMap(statement) || changing.has(statement) || moving.has(statement)) continue;
      for (const read of this.consider(statement, place)) {
        moving.add(statement);
        for (const around of pathFrom(place.block, read.place)) changing.add(around.statement);
      }
    }
  }

  /** Plans for the reads of a producer's results, and gives those that it will replace. */
  private consider(producer: Statement<Sweep>, place: Place): readonly Read[] {
    const all = producer.results.map((array) => this.readsOf(array, array));
    const isSafe = (read: Read | undefined) => read !== undefined && !this.isClobbered(place, read);
    const fails = canFail([producer]);
    const cheap = fails
      ? []
      : all.flatMap((reads, at) => {
          const cost = this.cost(producer, producer.results[at]);
          const usable = reads.filter((read) => read !== undefined).filter(isSafe);
          return cost < readCost || (cost <= cheapElement && usable.length === reads.length) ? usable : [];
        });
    for (const read of cheap) this.plans.set(read.place.statement, { producer, array: read.array, together: [read] });
    if (cheap.length > 0) return cheap;

    const reads = all.flat().filter((read) => read !== undefined);
    const [first] = reads;
    const isTogether = (read: Read) =>
      read.place.block === first.place.block &&
      sameAtoms(read.indices, first.indices) &&
      sameAtoms(read.view.shape, first.view.shape) &&
      sameAtoms(read.array.shape, first.array.shape);
    const decline = (why: string) => (this.context.remark(producer.origin, false, `not fused: ${why}`), []);
    if (!first) return [];
    const uses = producer.results.flatMap((array) => this.uses.of(array));
    if (uses.some((use) => use && isCapture(use.statement))) return decline("its result is captured");
    if (reads.length < all.flat().length) return decline("its result is also needed as a whole");
    if (!reads.every(isTogether)) return decline("its elements are read in several places, and are dear to compute");
    if (!this.isPerfect(producer, producer.results)) return decline("its elements share work");
    if (!this.isReadOnce(place, first, fails))
      return decline("its elements would be computed more than once, or its checks skipped");
    if (!reads.every(isSafe)) return decline("an array that it reads is updated before its result is used");
    for (const read of reads) this.plans.set(read.place.statement, { producer, array: read.array, together: reads });
    this.removed.add(producer);
    this.context.remark(producer.origin, true, "fused: each element is computed where it is used");
    return reads;
  }

  /** An entry for each use, empty if it needs the array itself. */
  private readsOf(array: Variable, view: Variable): (Read | undefined)[] {
    return this.uses.of(view).flatMap((place) => {
      if (!place) return [undefined];
      const { operation, results } = place.statement;
      if (operation.kind === "reshape") return this.readsOf(array, results[0]);
      return [operation.kind === "index" ? { place, array, view, indices: operation.indices } : undefined];
    });
  }

  private isClobbered(producer: Place, read: Read): boolean {
    if (![...freeVariables(producer.statement)].some((each) => this.aliases.isEverConsumed(each))) return false;
    const [{ position }] = pathFrom(producer.block, read.place);
    const between = producer.block.statements.slice(producer.position + 1, position + 1);
    return between.some((statement) => this.aliases.clobbers(statement, producer.statement));
  }

  /** The work that one element takes. */
  private cost(producer: Statement<Sweep>, array: Atom): number {
    const { body } = producer.operation;
    const row = rowOf(producer, array);
    const inner = innerMap(this.definitions, body, [row]);
    const own = backwardSlice(body.statements, [row]).filter((statement) => statement !== inner);
    return costOf(own) + (inner ? this.cost(inner, row) : isArray(row) ? Infinity : 0);
  }

  /** Whether only the innermost body does more than a little work. */
  private isPerfect(producer: Statement<Sweep>, arrays: readonly Atom[]): boolean {
    const { body } = producer.operation;
    const rows = arrays.map((array) => rowOf(producer, array));
    if (!rows.some(isArray)) return true;
    const inner = innerMap(this.definitions, body, rows);
    return !!inner && body.statements.every((each) => each === inner || isLight(each)) && this.isPerfect(inner, rows);
  }

  private isReadOnce(producer: Place, { place, view, indices }: Read, needsAll: boolean): boolean {
    const around = pathFrom(producer.block, place).slice(0, -1);
    const space: Dimension[] = [];
    for (const [at, { statement }] of around.entries()) {
      const { operation } = statement;
      const inside = (around[at + 1] ?? place).block;
      if (operation.kind === "sweep" && operation.body === inside) space.push(operation);
      else if (operation.kind === "loop" && operation.counter && this.context.backend === "c") {
        space.push({ index: operation.counter.index, width: operation.counter.count });
      } else if (operation.kind !== "branch" || needsAll) return false;
    }
    if (needsAll) {
      const covers = ({ index, width }: Dimension) =>
        indices.some((atom, at) => atom === index && sameAtom(width, view.shape[at]));
      return space.length === indices.length && space.every(covers);
    }
    const slopes = indices.map((index) => {
      const polynomial = this.definitions.polynomial(this.unwrapped(index));
      return space.map((dimension) => P.polynomialKey(P.linearIn(polynomial, dimension.index)?.slope ?? []));
    });
    const isDistinct = (row: string[]) => new Set(row.filter(Boolean)).size === row.filter(Boolean).length;
    const isUsed = (_: Dimension, at: number) => slopes.some((row) => row[at]);
    return slopes.every((row) => row.some(Boolean) && isDistinct(row)) && space.every(isUsed);
  }

  /** A rotation reads each element as often as the index that it rotates. */
  private unwrapped(index: Atom): Atom {
    return this.definitions.argumentsOf(index, "wrap")?.[0] ?? index;
  }
}

const rowOf = ({ results, operation }: Statement<Sweep>, array: Atom): Atom =>
  operation.body.results[results.findIndex((result) => result === array)];

/** The one map of a block that makes all of the rows. */
function innerMap(definitions: Definitions, body: Block, rows: readonly Atom[]): Statement<Sweep> | undefined {
  const inner = definitions.statement(rows[0]);
  if (!inner || !isMap(inner) || !body.statements.includes(inner)) return undefined;
  return rows.every((row) => definitions.statement(row) === inner) ? inner : undefined;
}

function costOf(statements: readonly Statement[]): number {
  let cost = 0;
  for (const { operation } of statements) {
    if (operation.kind === "primitive") cost += isSlow(operation.name) ? Infinity : 1;
    else if (operation.kind === "index") cost += readCost;
    else if (operation.kind !== "branch") return Infinity;
    else cost += 1 + Math.max(costOf(operation.whenTrue.statements), costOf(operation.whenFalse.statements));
  }
  return cost;
}

class Inliner extends Simplifier {
  private readonly planner: Planner;

  constructor(b: Builder, planner: Planner, context: PassContext) {
    super(b, context);
    this.planner = planner;
  }

  override statement(statement: Statement): void {
    const { plans, removed, definitions } = this.planner;
    const plan = plans.get(statement);
    const base = is(statement, "reshape") && definitions.statement(definitions.base(statement.operation.array));
    if (removed.has(statement) || (base && removed.has(base))) return;
    if (!plan) return super.statement(statement);
    const reads = plan.together.toSorted((a, b) => a.place.position - b.place.position);
    if (reads[0].place.statement !== statement) return;
    const arrays = reads.map((read) => read.array);
    const [{ array, view, indices }] = reads;
    const inProducer = reindex(this.b, this.atoms(indices), this.atoms(view.shape), this.atoms(array.shape));
    const values = this.elements(plan.producer, arrays, inProducer, removed.has(plan.producer));
    reads.forEach((read, at) => this.bind(read.place.statement.results, [values[at]]));
  }

  private elements(producer: Statement<Sweep>, arrays: readonly Atom[], indices: Atom[], whole: boolean): Atom[] {
    const { index, body, fused } = producer.operation;
    const rows = arrays.map((array) => rowOf(producer, array));
    const inner = indices.length > 1 ? innerMap(this.planner.definitions, body, rows) : undefined;
    this.b.noteFused([producer.origin, ...fused]);
    this.bind([index], indices);
    const needed = whole ? body.statements : backwardSlice(body.statements, rows);
    this.statements(needed.filter((statement) => statement !== inner));
    return inner ? this.elements(inner, rows, indices.slice(1), whole) : this.atoms(rows);
  }
}
