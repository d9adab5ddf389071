/**
 * Makes allocation explicit. Afterwards only `scratch` and `literal` make arrays, and sweeps write into them.
 *
 *   let a = map (\row -> map f row) rows
 *   =>  let a = scratch in sweep i into a { sweep j into a[i] { write a[i][j] = f rows[i, j] } }
 *
 * A row is built where it belongs in the result, also when loops update it on the way, so it is never copied there.
 * A view is copied where a dense array is needed.
 */
import { firstVersion, previousVersion } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import type { Definitions } from "../core/definitions.ts";
import {
  asArray,
  type Atom,
  type Block,
  is,
  isArray,
  type Statement,
  type Sweep,
  sweepParts,
  type Type,
  type Variable,
} from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { writeArray } from "../core/sweeps.ts";
import { definitionsIn } from "../core/traverse.ts";
import { rewritingPass } from "../passes/pass.ts";
import { hasLayout, type Layout } from "./layout.ts";

export const allocate = rewritingPass(
  "allocate",
  "memory",
  (b, { body }, { switches }) => new HostAllocator(b, definitionsIn(body), body, switches.coalescing),
);

/** Where a value goes: `view` gives the part of `target` for an array, and `indices` the place for a scalar. */
export interface Destination {
  readonly target: Variable;
  readonly indices: readonly Atom[];
  view(): Variable;
}

export const rowDestination = (b: Builder, target: Variable, indices: readonly Atom[]): Destination => ({
  target,
  indices,
  view: () => asArray(b.index(target, indices)),
});

export abstract class Allocator extends Rewriter {
  /** For the IR being copied. */
  protected readonly definitions: Definitions;
  /** The views in which arrays are to be built, in place of new memory. */
  private readonly places = new Map<Atom, () => Variable>();
  protected readonly initials = new Map<Atom, Atom>();

  private readonly coalesces: boolean;

  constructor(b: Builder, definitions: Definitions, coalesces: boolean) {
    super(b);
    this.coalesces = coalesces;
    this.definitions = definitions;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    if (is(statement, "sweep")) return this.sweep(statement);
    if (op.kind === "scratch") return [this.memoryFor(results[0], op.reason)];
    if (op.kind !== "reshape" || op.shape.length === op.array.shape.length) return this.copy(statement);
    return [this.b.reshape(this.laidOut(this.atom(op.array), "regular"), this.atoms(op.shape))];
  }

  /** Emits parallel code that this pass makes itself. It has no arrays of its own to allocate. */
  protected emit(build: () => readonly Atom[]): readonly Atom[] {
    return build();
  }

  protected scratch(type: Type, hint: string, reason?: string): Variable {
    return this.b.name(this.b.scratch(type, reason), hint);
  }

  protected memoryFor(array: Variable, reason?: string): Variable {
    const shape = this.atoms(array.shape);
    const place = this.places.get(array);
    return place
      ? asArray(this.b.reshape(place(), shape))
      : this.scratch({ element: array.element, shape }, array.hint, reason);
  }

  protected overwrite(array: Variable, value: Atom): Atom {
    return this.emit(() => [writeArray(this.b, array, [], value)])[0];
  }

  protected copied(array: Variable, reason: string): Atom {
    return this.overwrite(this.scratch(array, array.hint, reason), array);
  }

  laidOut(value: Atom, layout: Layout): Atom {
    if (!isArray(value) || hasLayout(this.b.definitions, value, layout, (array) => this.initials.get(array)))
      return value;
    return this.copied(value, "a copy in row-major order");
  }

  /**
   * Runs `build`, which copies `block` and gives `values` as copied. Each array among them is built in its view if
   * that can be done, and is copied there otherwise.
   */
  protected builtIn(
    block: Block,
    values: readonly Atom[],
    views: readonly (() => Variable)[],
    build: () => readonly Atom[],
  ): Atom[] {
    const placed = values.flatMap((value, at) => {
      const maker = this.coalesces && isArray(value) ? this.makerOf(value, block) : undefined;
      if (!maker || this.places.has(maker)) return [];
      this.places.set(maker, views[at]);
      return [maker];
    });
    const built = build();
    for (const maker of placed) this.places.delete(maker);
    return built.map((value, at) => {
      if (!isArray(value)) return value;
      const view = views[at]();
      return this.memoryOf(value) === this.memoryOf(view)
        ? this.b.reshape(value, view.shape)
        : this.overwrite(view, value);
    });
  }

  protected deliver(
    block: Block,
    rows: readonly Atom[],
    destinations: readonly Destination[],
    build: () => readonly Atom[],
  ): void {
    const views = destinations.map((destination) => () => destination.view());
    this.builtIn(block, rows, views, build).forEach((value, at) => {
      const { target, indices } = destinations[at];
      this.b.accumulate([target], isArray(value) ? [] : indices, [value]);
    });
  }

  /** The variable of the block that gets the memory in which an array ends up. */
  protected makerOf(array: Atom, block: Block): Atom | undefined {
    const statement = this.definitions.statement(array);
    if (!statement || !block.statements.includes(statement)) return undefined;
    const before = is(statement, "reshape") ? statement.operation.array : previousVersion(this.definitions, array);
    return before ? this.makerOf(before, block) : array;
  }

  protected memoryOf(array: Atom): Atom {
    const first = firstVersion(this.b.definitions, array);
    const operation = this.b.definitions.operation(first);
    return operation?.kind === "reshape" ? this.memoryOf(operation.array) : first;
  }

  protected sweep(statement: Statement<Sweep>): readonly Atom[] {
    const { b } = this;
    const { width, targets, reductions, body, sequential } = statement.operation;
    const { mapped, rows } = sweepParts(statement);
    const arrays = mapped.map((array) => this.memoryFor(array));
    const options = {
      width: this.atom(width),
      targets: [...this.arrays(targets), ...arrays],
      reductions: reductions.map((operator) => this.operator(operator)),
      sequential,
    };
    const results = b.sweep(options, (index) => {
      let operands: readonly Atom[] = [];
      const destinations = arrays.map((array) => rowDestination(b, array, [index]));
      this.deliver(body, rows, destinations, () => {
        const iteration = this.iteration(statement, index);
        operands = iteration.operands;
        return iteration.rows;
      });
      return operands;
    });
    const filled = results.slice(targets.length, targets.length + arrays.length);
    return [...results.toSpliced(targets.length, arrays.length), ...filled];
  }
}

/** On the host, loops, branches and functions pass on arrays by reference, and these must be dense. */
export class HostAllocator extends Allocator {
  private readonly passedOn: Set<Block>;

  constructor(b: Builder, definitions: Definitions, functionBody: Block, coalesces: boolean) {
    super(b, definitions, coalesces);
    this.passedOn = new Set([functionBody]);
  }

  dense(values: readonly Atom[]): Atom[] {
    return values.map((value) => this.laidOut(value, "dense"));
  }

  override block(block: Block): readonly Atom[] {
    const results = super.block(block);
    return this.passedOn.has(block) ? this.dense(results) : results;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op } = statement;
    switch (op.kind) {
      case "branch":
        this.passedOn.add(op.whenTrue).add(op.whenFalse);
        return this.copy(statement);
      case "loop":
        this.passedOn.add(op.body);
        return this.loop({ ...op, initial: this.dense(this.atoms(op.initial)) });
      case "trace":
        return this.copy({ ...statement, operation: { ...op, value: this.laidOut(this.atom(op.value), "dense") } });
      case "call":
        return this.copy({ ...statement, operation: { ...op, args: this.dense(this.atoms(op.args)) } });
      default:
        return super.rewrite(statement);
    }
  }
}
