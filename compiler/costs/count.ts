/**
 * Counts a kernel's operations and memory accesses in one walk over its core IR. These are what the algorithm needs,
 * whichever way code generation then spreads it over threads.
 */
import {
  type Atom,
  type Block,
  is,
  isArray,
  type Kernel,
  type Loop,
  type Origin,
  scalar,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { hasParallelism } from "../core/sweeps.ts";
import { freeVariables, nestedIn } from "../core/traverse.ts";
import type { Memory } from "../imp/code.ts";
import { offsetOf, permuted, reshaped, sliced, type View } from "../imp/views.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import { apply, productOf } from "./formula.ts";
import type { Access, GlobalArray, KernelCosts, Operations, Part, Serial } from "./model.ts";
import { countPrimitive, noOperations } from "./operations.ts";
import { Places } from "./places.ts";
import { fromData, loopBit, type Scalars } from "./scalars.ts";
import { Scope } from "./scope.ts";

/** Where the host keeps an array, and the whole array of which it is a view. */
export type Locate = (array: Variable) => { readonly view: View; readonly whole: Variable };

export type Counts = Pick<KernelCosts, "places" | "parts" | "arrays" | "accesses" | "serial">;

export function countKernel(statement: Statement<Kernel | Sweep>, scalars: Scalars, locate: Locate): Counts {
  const counter = new Counter(scalars);
  for (const variable of freeVariables(statement)) if (isArray(variable)) counter.receive(variable, locate(variable));
  counter.block({ statements: [statement], results: [] }, new Scope());
  return counter.counts;
}

/** What one block has done so far, with like items merged. */
interface Tally {
  readonly scope: Scope;
  readonly parts: Map<number, Operations>;
  readonly accesses: Map<string, { readonly first: Access; count: number }>;
}

class Counter {
  private readonly places = new Places();
  readonly counts = {
    places: this.places.all,
    parts: [] as Part[],
    arrays: [] as GlobalArray[],
    accesses: [] as Access[],
    serial: [] as Serial[],
  };
  private readonly scalars: Scalars;
  /** Of the arrays that outlive the kernel. Its own arrays have none. */
  private readonly views = new Map<Atom, View | undefined>();
  private readonly memories = new Map<Memory, number>();
  /** The targets that only one thread writes to. */
  private readonly exclusive = new Set<Variable>();
  private sweepsAreLanes = false;
  private extraIndices = 0;

  constructor(scalars: Scalars) {
    this.scalars = scalars;
  }

  receive(array: Variable, { view, whole }: ReturnType<Locate>): void {
    this.views.set(array, view);
    if (this.memories.has(view.memory)) return;
    const length = productOf(whole.shape.map((size) => this.scalars.of(size).formula ?? 0));
    const description = { name: whole.hint || array.hint, elementBytes: byteSize[array.element], length };
    this.memories.set(view.memory, this.counts.arrays.push(description) - 1);
  }

  block({ statements }: Block, scope: Scope): void {
    this.within(scope, (tally) => statements.forEach((statement) => this.statement(statement, tally)));
  }

  private within(scope: Scope, count: (tally: Tally) => void): void {
    const tally: Tally = { scope, parts: new Map(), accesses: new Map() };
    count(tally);
    const { times, certainty } = scope;
    for (const [place, operations] of tally.parts) this.counts.parts.push({ place, times, certainty, ...operations });
    for (const { first, count } of tally.accesses.values()) {
      const [all, distinct] = [first.times, first.distinct].map((formula) => apply("mul", count, formula));
      this.counts.accesses.push({ ...first, times: all, distinct });
    }
  }

  private statement(statement: Statement, tally: Tally): void {
    const { operation: op, results, origin } = statement;
    const { scope } = tally;
    if (op.kind === "primitive") {
      countPrimitive(this.operations(origin, tally), op.name, op.args);
      return this.scalars.definePrimitive(results[0], op.name, op.args);
    }
    const loops = this.scalars.loopsOf(freeVariables(statement));
    this.scalars.define(results, fromData(op.kind === "prefix" ? loops | loopBit(scope.depth - 1) : loops));
    if (is(statement, "kernel")) return this.kernel(statement.operation);
    if (is(statement, "sweep")) return this.sweep(statement, scope);
    if (is(statement, "loop")) return this.loop(statement, scope, loops);
    const view = "array" in op ? this.views.get(op.array) : undefined;
    switch (op.kind) {
      case "index":
        return this.access("read", view, op.indices, origin, tally);
      case "slice":
        return void this.views.set(results[0], view && sliced(view, op.selection));
      case "permute":
        return void this.views.set(results[0], view && permuted(view, op.order));
      case "reshape":
        return void this.views.set(results[0], view && reshaped(view, op.shape));
      case "opaque":
        this.scalars.define(results, this.scalars.of(op.value));
        return this.alias(results, [op.value]);
      case "update":
        this.alias(results, [op.array]);
        return this.eachElement(op.value, scope, (indices, inner) => {
          if (isArray(op.value)) this.access("read", this.views.get(op.value), indices, origin, inner);
          this.access("write", view && sliced(view, op.selection), indices, origin, inner);
        });
      case "accumulate": {
        const kind = op.operator && !this.exclusive.has(op.targets[0]) ? "combine" : "write";
        for (const [at, target] of op.targets.entries())
          if (!isArray(op.values[at])) this.access(kind, this.views.get(target), op.indices, origin, tally);
        break;
      }
      case "call":
        return this.call(op.args, origin, scope);
      case "branch": {
        const condition = this.scalars.of(op.condition);
        // A test with nothing on its other side is mostly a check of bounds, which holds.
        const chance = op.whenTrue.statements.length > 0 && op.whenFalse.statements.length > 0 ? 0.5 : 1;
        this.block(op.whenTrue, scope.inBranch(condition, true, chance));
        this.block(op.whenFalse, scope.inBranch(condition, false, chance));
        return this.alias(results, op.whenTrue.results);
      }
    }
    this.operators(statement, scope);
  }

  private alias(variables: readonly Variable[], arrays: readonly Atom[]): void {
    arrays.forEach((array, at) => this.views.set(variables[at], this.views.get(array)));
  }

  /** Each is applied once for every time that the scope runs. */
  private operators({ operation }: Statement, scope: Scope): void {
    for (const { bound, block } of nestedIn(operation).slice(operation.kind === "sweep" ? 1 : 0)) {
      this.scalars.define(bound, fromData(loopBit(scope.depth) - 1));
      this.block(block, scope);
    }
  }

  private kernel({ space, schedule, body }: Kernel): void {
    const role = schedule.kind === "threads" ? "lane" : "loop";
    this.sweepsAreLanes = schedule.kind !== "threads" && schedule.kind !== "tiles";
    const scope = space.reduce((outer, { index, width }) => {
      this.scalars.defineIndex(index, outer.depth);
      return outer.inLoop(this.scalars.of(width), role);
    }, new Scope());
    this.block(body, scope);
  }

  private sweep(statement: Statement<Sweep>, outer: Scope): void {
    const { index, width, targets, body, sequential } = statement.operation;
    const isLane = this.sweepsAreLanes && !sequential && !outer.hasLanes;
    const scope = outer.inLoop(this.scalars.of(width), isLane ? "lane" : "loop");
    this.scalars.defineIndex(index, outer.depth);
    if (sequential)
      this.counts.serial.push({
        place: this.places.exactly(statement.origin),
        iterations: scope.times,
        starts: outer.times,
        holdsParallelism: hasParallelism(body.statements),
      });
    if (sequential || (outer.depth > 0 && !isLane)) for (const target of targets) this.exclusive.add(target);
    this.block(body, scope);
    this.operators(statement, scope);
    this.alias(statement.results, targets);
  }

  private loop({ operation, results }: Statement<Loop>, outer: Scope, loops: number): void {
    const { parameters, initial, counter, body } = operation;
    this.scalars.define(parameters, fromData(loops | loopBit(outer.depth)));
    if (counter) this.scalars.defineIndex(counter.index, outer.depth);
    this.alias(parameters, initial);
    this.block(body, outer.inLoop(counter ? this.scalars.of(counter.count) : fromData(loops)));
    this.alias(results, body.results);
  }

  /** The callee may do anything with its arguments. */
  private call(args: readonly Atom[], origin: Origin, outer: Scope): void {
    this.within(outer.inLoop(fromData(0)), (tally) =>
      Object.assign(this.operations(origin, tally), { f32: 1, effort: 1 }),
    );
    for (const array of args.filter(isArray)) {
      this.eachElement(array, outer.inBranch(fromData(0), true, 1), (indices, tally) =>
        this.access("read", this.views.get(array), indices, origin, tally),
      );
    }
  }

  private eachElement({ shape }: Atom, outer: Scope, count: (indices: Variable[], tally: Tally) => void): void {
    const indices = shape.map((): Variable => ({
      kind: "variable",
      id: 2 ** 30 + this.extraIndices++,
      hint: "",
      ...scalar("i64"),
    }));
    indices.forEach((index, at) => this.scalars.defineIndex(index, outer.depth + at));
    const scope = shape.reduce((inner, size) => inner.inLoop(this.scalars.of(size)), outer);
    this.within(scope, (tally) => count(indices, tally));
  }

  private access(
    kind: Access["kind"],
    view: View | undefined,
    indices: readonly Atom[],
    origin: Origin,
    tally: Tally,
  ): void {
    this.operations(origin, tally).effort++;
    const array = view && this.memories.get(view.memory);
    if (!view || array === undefined) return;
    const { scope } = tally;
    const place = this.places.exactly(origin);
    const { formula: position, loops } = this.scalars.ofPolynomial(offsetOf(view, indices.map(P.fromAtom)));
    const key = [
      kind,
      array,
      place,
      loops,
      position === undefined,
      ...indices.map((index) => this.scalars.loopsOf([index])),
    ].join();
    const like = tally.accesses.get(key);
    if (like) return void like.count++;
    const distinct = scope.distinct(loops) ?? this.counts.arrays[array].length;
    const isExact = scope.certainty === "exact" && position !== undefined;
    const first = { place, array, kind, times: scope.times, distinct, isExact, position, ...scope.directions(loops) };
    tally.accesses.set(key, { first, count: 1 });
  }

  private operations(origin: Origin, { parts }: Tally): Operations {
    const place = this.places.ofLine(origin);
    const operations = parts.get(place) ?? noOperations();
    parts.set(place, operations);
    return operations;
  }
}
