/**
 * Copies the original function's statements, for the first time or again. On the way it can record values from deep
 * inside a statement on tapes, and later take them from there in place of computing them.
 */
import {
  type Accumulate,
  asArray,
  type Atom,
  type Block,
  type Dimension,
  i64,
  is,
  type Loop,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { knownBefore, nestedIn } from "../core/traverse.ts";
import { zeros } from "./linear.ts";

/** The statements around something, outermost first, each with its block that leads there. */
export type Path = readonly { readonly statement: Statement; readonly block: Block }[];

/**
 * A value to record: a scalar of the path's last block, or a parameter of the loop that has that block. Its tape has a
 * dimension for each loop and sweep on the path. Where a branch passes it by, a `bool` is false and others undefined.
 */
export interface Slot {
  readonly atom: Atom;
  readonly path: Path;
}

export interface Place {
  readonly statement: Statement;
  readonly path: Path;
}

/** A statement and all inside it, each before those inside it. */
export function placesIn(statement: Statement, path: Path = [], places: Place[] = []): Place[] {
  places.push({ statement, path });
  for (const { block } of nestedIn(statement.operation)) {
    const inside = [...path, { statement, block }];
    for (const inner of block.statements) placesIn(inner, inside, places);
  }
  return places;
}

export const dimensionsOf = (path: Path): Dimension[] =>
  path.flatMap(({ statement: { operation: op } }) => {
    if (op.kind === "loop" && op.counter) return [{ index: op.counter.index, width: op.counter.count }];
    return op.kind === "sweep" ? [op] : [];
  });

/** Whether a tape for the path has a shape that is known before its first statement runs. */
export function isRegular(path: Path): boolean {
  const isKnown = (width: Atom) => knownBefore(path[0].statement)(width);
  const isCounted = ({ statement: { operation: op }, block }: Path[number]) =>
    op.kind === "branch" || (op.kind === "sweep" && op.body === block) || (op.kind === "loop" && !!op.counter);
  return path.every(isCounted) && dimensionsOf(path).every(({ width }) => isKnown(width));
}

/** Runs `run` with some entries of a table replaced. */
export function withEntries<Key, Value, Result>(
  table: Map<Key, Value>,
  entries: readonly (readonly [Key, Value])[],
  run: () => Result,
): Result {
  const before = entries.map(([key]) => table.get(key));
  for (const [key, value] of entries) table.set(key, value);
  const result = run();
  entries.forEach(([key], at) => (before[at] === undefined ? table.delete(key) : table.set(key, before[at])));
  return result;
}

export type Writer = (write: Accumulate) => void;

export const muted = (targets: readonly Variable[]): [Variable, Writer][] => targets.map((each) => [each, () => {}]);

export class Replay extends Rewriter {
  /** The statements whose results are on tapes. */
  readonly taped = new Map<Statement, () => readonly Atom[]>();
  /** What to do in place of writing to a target. */
  readonly writers = new Map<Variable, Writer>();
  private readonly recording = new Map<Statement, Slot[]>();
  /** Each slot's tape, as far out as it has been built. */
  private readonly tapes = new Map<Slot, Atom>();

  withValues<Result>(values: readonly (readonly [Variable, Atom])[], run: () => Result): Result {
    return withEntries(this.substitution, values, run);
  }

  /** Emits a statement, and gives a tape for each slot. Their paths begin with the statement. */
  record(statement: Statement, slots: readonly Slot[]): Variable[] {
    const around = new Set(slots.flatMap(({ path }) => path.map((step) => step.statement)));
    const entries = [...around].map((each): [Statement, Slot[]] => {
      const own = slots.filter(({ path }) => path.some((step) => step.statement === each));
      return [each, [...(this.recording.get(each) ?? []), ...own]];
    });
    withEntries(this.recording, entries, () => this.statement(statement));
    return slots.map((slot) => asArray(this.tapeOf(slot)));
  }

  protected isRecording(statement: Statement): boolean {
    return this.recording.has(statement);
  }

  tapeShape(path: Path): Atom[] {
    const { b } = this;
    return dimensionsOf(path).map(({ width }) => b.primitive("max", b.convert("i64", this.atom(width)), i64(0)));
  }

  /** The indices on a tape of the iteration that is being emitted. */
  position(path: Path): Atom[] {
    return dimensionsOf(path).map(({ index }) => this.b.convert("i64", this.atom(index)));
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation } = statement;
    const writer = operation.kind === "accumulate" && this.writers.get(operation.targets[0]);
    if (writer) {
      writer(operation);
      return [];
    }
    const slots = this.recording.get(statement);
    if (!slots) return this.taped.get(statement)?.() ?? this.copy(statement);
    const values = this.withTapes(statement, slots);
    slots.forEach((slot, at) => this.tapes.set(slot, values[statement.results.length + at]));
    return values;
  }

  /** The statement's results, and then its tapes. */
  private withTapes(statement: Statement, slots: readonly Slot[]): readonly Atom[] {
    const { b } = this;
    const { operation: op } = statement;
    if (op.kind === "loop") return this.loopWithTapes(statement, op, slots);
    if (op.kind === "branch") {
      const side = (block: Block) => () => [
        ...this.block(block),
        ...slots.map((slot) => this.entry(slot, statement, block)),
      ];
      return b.branch(this.atom(op.condition), side(op.whenTrue), side(op.whenFalse));
    }
    if (!is(statement, "sweep")) throw new Error(`nothing can be recorded inside ${op.kind}`);
    const { width, targets, reductions, sequential, body } = statement.operation;
    const operators = reductions.map((operator) => this.operator(operator));
    return b.sweep(
      { width: this.atom(width), targets: this.arrays(targets), reductions: operators, sequential },
      (i) => {
        const { operands, rows } = this.iteration(statement, i);
        return [...operands, ...rows, ...slots.map((slot) => this.entry(slot, statement, body))];
      },
    );
  }

  private loopWithTapes(statement: Statement, loop: Loop, slots: readonly Slot[]): readonly Atom[] {
    const { b } = this;
    const isCheckpoint = (slot: Slot) => loop.parameters.some((parameter) => parameter === slot.atom);
    const empty = slots.map((slot) =>
      b.name(b.scratch(this.tapeType(slot, statement, 0), "values kept for reverse-mode differentiation"), "tape"),
    );
    const carriers = empty.map((tape) => ({ ...tape }));
    const parameters = [...loop.parameters, ...carriers];
    return this.loop({ ...loop, parameters, initial: [...loop.initial, ...empty] }, parameters, () => {
      const position = this.position([{ statement, block: loop.body }]);
      const write = (at: number, value: Atom) => b.update(asArray(this.atom(carriers[at])), position, value);
      // The body may overwrite its parameters.
      const early = slots.map((slot, at) => (isCheckpoint(slot) ? write(at, this.atom(slot.atom)) : undefined));
      const results = this.block(loop.body);
      return [...results, ...slots.map((slot, at) => early[at] ?? write(at, this.entry(slot, statement, loop.body)))];
    });
  }

  /** What one run of a statement's block, just emitted, has for a slot. */
  private entry(slot: Slot, statement: Statement, block: Block): Atom {
    const step = slot.path.findIndex((each) => each.statement === statement);
    if (slot.path[step].block === block)
      return step === slot.path.length - 1 ? this.atom(slot.atom) : this.tapeOf(slot);
    const type = this.tapeType(slot, statement, 1);
    return type.shape.length > 0 && type.element !== "bool" ? this.b.scratch(type) : zeros(this.b, type);
  }

  private tapeOf(slot: Slot): Atom {
    const tape = this.tapes.get(slot);
    if (!tape) throw new Error("a slot was not recorded");
    return tape;
  }

  /** The type of a slot's tape from a statement on its path inwards, less `skipped` steps. */
  private tapeType({ atom, path }: Slot, statement: Statement, skipped: number) {
    const rest = path.slice(path.findIndex((each) => each.statement === statement) + skipped);
    return { element: atom.element, shape: [...this.tapeShape(rest), ...this.atoms(atom.shape)] };
  }
}
